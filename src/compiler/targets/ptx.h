/* The NVIDIA target, and the passes of its pipeline in their order. abi/cuda.h says how its code is called. */
#pragma once

#include "base/wire.h"
#include "compiler/passes/passes.h"

/* NVPTX's numbering. It has SPIR's for global and local memory; private variables have generic addresses. */
enum { LW_PTX_GENERIC = 0 };

void lw_start_ptx(void);
/* Chooses unit->machine, and leaves the module ready for it. */
void lw_compile_for_ptx(lw_unit *unit);

void lw_use_ptx_math(lw_unit *unit);            /* ptx_math.c */
void lw_use_warp_reductions(lw_unit *unit);     /* ptx_warps.c */
void lw_narrow_fences(lw_unit *unit);           /* ptx_memory.c */
void lw_renumber_address_spaces(lw_unit *unit); /* ptx_memory.c */
void lw_fold_ptx_queries(lw_unit *unit);        /* ptx_queries.c */
void lw_add_ptx_entry(lw_unit *unit);           /* ptx_entry.c */
void lw_align_local_variables(lw_unit *unit);   /* ptx_memory.c */
void lw_answer_ptx_queries(lw_unit *unit);      /* ptx_queries.c */
void lw_lower_warp_primitives(lw_unit *unit);   /* ptx_warps.c */
void lw_align_texels(lw_unit *unit);            /* ptx_memory.c */
void lw_keep_null_pointers(lw_unit *unit);      /* ptx_memory.c */
void lw_promise_read_only(lw_unit *unit);       /* ptx_entry.c */
void lw_place_local_variables(lw_unit *unit);   /* ptx_memory.c */
void lw_scope_atomics(lw_unit *unit);           /* ptx_memory.c */
void lw_relax_divisions(lw_unit *unit);         /* ptx_math.c */
void lw_await_earlier_grid(lw_unit *unit);      /* ptx_wait.c */
void lw_avoid_ptx_faults(lw_unit *unit);        /* ptx_faults.c */

/* On the finished text. */
lw_bytes lw_guard_ptx_text(lw_bytes ptx);

/* The start of dynamic shared memory. */
LLVMValueRef lw_dynamic_shared_memory(LLVMModuleRef module);

#define lw_nvvm(builder, name, ...) lw_call_intrinsic(builder, "llvm.nvvm." name, NULL, 0, LW_VALUES(__VA_ARGS__))
