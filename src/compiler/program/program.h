/* Makes a program of portable IR, and opens one. What fails here ends the process with a log. */
#pragma once

#include "abi/binary.h"
#include "abi/request.h"
#include "compiler/ir/portable.h"

void lw_make_program(const lw_request *request, lw_reply *reply);

/* Fills in the binary's bitcode and pieces, and those of its kernels. It uses the module up. */
void lw_write_ir(LLVMModuleRef module, lw_binary *binary);
/* Marks what had private linkage, and not internal, before pieces came to share it. */
#define LW_VISIBILITY_OF_PRIVATE LLVMHiddenVisibility

lw_binary lw_open_binary(const lw_input *input);
/* The kernel of that name, if there is one, with what it uses and maybe some variables. For NULL, everything. */
LLVMModuleRef lw_read_executable(const lw_input *input, const lw_binary *binary, const char *kernel);
/* The IR is loaded as far as a link into another module needs it. */
LLVMModuleRef lw_read_for_link(const lw_input *input, const lw_binary *binary);
LLVMModuleRef lw_empty_module(void);

/* Goes before any pass. */
void lw_drop_broken_promises(LLVMModuleRef module);

/* Returns the kernel that runs them, or NULL where there are none. */
LLVMValueRef lw_gather_constructors(LLVMModuleRef module);

/* What a function uses itself, or through what it calls. */
typedef struct {
    uint32_t flags; /* lw_kernel_flag */
    uint64_t private_size;
    lw_list local_variables;
} lw_usage;

/* Reports what no device can run: recursion, and the use of what nobody defines. */
const lw_usage *lw_check_function(LLVMValueRef function, uint32_t target);

bool lw_is_only_read(LLVMValueRef pointer);
lw_kernel_info lw_describe_kernel(LLVMValueRef kernel, uint32_t target);
