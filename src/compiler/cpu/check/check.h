/* Makes checked code, as abi/check.h describes it. */
#pragma once

#include "abi/check.h"
#include "compiler/cpu/state/state.h"

/* The passes. They do nothing unless the variant has LW_CPU_CHECKED. The first needs the source's own calls. */
void lw_excuse_offered_values(lw_unit *unit);
void lw_add_checks(lw_unit *unit);

/* The rest is shared by their files. */
typedef struct {
    lw_unit *unit;
    LLVMValueRef function, item;
    uint32_t site_count, common_flags;
    lw_map sources, strings;
} lw_checking;

/* Where a pointer comes from: an lw_check_origin, and the base. Both are plain pointers. */
typedef struct {
    LLVMValueRef origin, base;
} lw_source;

/* hooks.c */
LLVMValueRef lw_site_of(lw_checking *checking, LLVMValueRef instruction, uint32_t flags, uint32_t size,
                        uint32_t alignment);
LLVMValueRef lw_origin_constant(lw_checking *checking, lw_check_origin origin);
LLVMValueRef lw_plain_pointer(LLVMBuilderRef builder, LLVMValueRef pointer);
/* Integers are widened to 64 bits, and pointers lose their address space. */
LLVMValueRef lw_call_hook(LLVMBuilderRef builder, const char *name, LLVMTypeRef result, LLVMValueRef *arguments,
                          unsigned count);

/* variables.c */
void lw_promote_variables(lw_checking *checking);
void lw_shadow_private_memory(lw_checking *checking);

/* narrow.c */
void lw_narrow_vector_accesses(LLVMValueRef function);

/* sources.c */
lw_source lw_source_of(lw_checking *checking, LLVMValueRef pointer);
void lw_set_source(lw_checking *checking, LLVMValueRef pointer, lw_source source);
