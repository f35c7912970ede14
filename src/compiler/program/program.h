/* Makes a program of portable IR, and opens one. What fails here ends the process with a log. */
#pragma once

#include "abi/binary.h"
#include "abi/request.h"
#include "compiler/ir/portable.h"

void lw_make_program(const lw_request *request, lw_reply *reply);

/* Reads a program binary. Its IR is loaded as far as a link into another module needs it. */
LLVMModuleRef lw_open_binary(const lw_input *input, lw_binary *binary);
LLVMModuleRef lw_empty_module(void);
lw_bytes lw_bytes_of_buffer(LLVMMemoryBufferRef buffer);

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
