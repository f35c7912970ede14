/* From a request's source to portable IR. What fails here ends the process with a log. */
#pragma once

#include "abi/binary.h"
#include "abi/features.h"
#include "abi/request.h"
#include "compiler/ir/memory.h"
#include "compiler/shims/shims.h"

#define LW_PORTABLE_TRIPLE "spir64-unknown-unknown"

/* The attribute of a kernel whose groups must all have one size. */
#define LW_UNIFORM_GROUPS "uniform-work-group-size"

/* A kernel's metadata that says how many sub-groups its work-groups must have. */
#define LW_SUB_GROUP_COUNT "lw.sub_group_count"

typedef struct {
    lw_list clang;           /* the arguments that go on to Clang */
    const char *standard;    /* -cl-std's value */
    const char *source_path; /* or NULL */
    uint32_t flags;          /* lw_binary_flag */
    bool uniform_groups, create_library, enable_link_options;
} lw_options;

lw_options lw_parse_build_options(const char *text, lw_request_kind kind);

bool lw_is_cxx(const lw_options *options);
/* The arguments of `clang -cc1` that decide what a source means: its standard, the features and the user's options. */
lw_list lw_language_arguments(const lw_request *request, const lw_options *options);
LLVMModuleRef lw_compile_source(const lw_request *request, const lw_options *options);

/* The files that Clang sees: the request's inputs, Clang's own header, and then the disk. */
#define LW_BASE_HEADER "/lanework/opencl-c-base.h"
/* The text of library/declarations.h, with which that header ends. */
extern const char lw_declarations[];
void lw_open_files(const lw_request *request);
const lw_source_file *lw_find_file(const char *path);
/* Tells the cache what the build depended on. */
void lw_report_files(lw_reply *reply);

/* Source text as people save it, turned into what Clang reads. Lines keep their numbers. */
lw_bytes lw_clean_source(const char *name, lw_bytes bytes);
/* Leaves out the byte order marks that stand between tokens. Returns how much it wrote to `copy`. */
size_t lw_copy_without_stray_marks(char *copy, lw_bytes source);
/* Takes what lw_clean_source returns. */
lw_bytes lw_allow_ptx_registers(lw_bytes source);

/* Images and pipes become global pointers, samplers 64 bits, and the other opaque types private pointers. */
void lw_lower_opaque_types(LLVMModuleRef module);
