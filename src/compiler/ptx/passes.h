/* The passes of the NVIDIA target in their order, and what they hand on to each other. */
#pragma once

#include "compiler/passes/passes.h"

typedef struct {
    lw_cuda_variant variant;
    lw_list lone_buffers;         /* the entry's parameters that reach bytes which no other does */
    bool has_null_local_pointers; /* no variable may then lie at address 0 */
    bool has_waits;               /* a work-item may spin until another stores */
} lw_ptx_state;

static inline lw_ptx_state *lw_ptx(const lw_unit *unit) {
    return unit->target;
}

/* NVPTX's numbering. It has SPIR's for global and local memory; private variables have generic addresses. */
enum { LW_PTX_GENERIC = 0 };
/* As a mask of lanes. */
enum { LW_WHOLE_WARP = -1 };

#define LW_SUMS_TO_TILES "__lw_warp_sums_to_tiles"
#define LW_SUMS_FROM_TILES "__lw_warp_sums_from_tiles"

void lw_use_ptx_math(lw_unit *unit);            /* math.c */
void lw_use_warp_reductions(lw_unit *unit);     /* warps.c */
void lw_narrow_fences(lw_unit *unit);           /* memory.c */
void lw_renumber_address_spaces(lw_unit *unit); /* memory.c */
void lw_fold_ptx_queries(lw_unit *unit);        /* queries.c */
void lw_add_ptx_entry(lw_unit *unit);           /* entry.c */
void lw_forget_names(lw_unit *unit);            /* entry.c */
void lw_align_local_variables(lw_unit *unit);   /* memory.c */
void lw_answer_ptx_queries(lw_unit *unit);      /* queries.c */
void lw_find_whole_warps(lw_unit *unit);        /* whole_warps.c */
void lw_lower_warp_primitives(lw_unit *unit);   /* warps.c */
void lw_align_texels(lw_unit *unit);            /* memory.c */
void lw_fold_null_casts(lw_unit *unit);         /* memory.c */
void lw_keep_null_pointers(lw_unit *unit);      /* memory.c */
void lw_keep_sums_in_tiles(lw_unit *unit);      /* whole_warps.c */
void lw_promise_read_only(lw_unit *unit);       /* entry.c */
void lw_place_local_variables(lw_unit *unit);   /* memory.c */
void lw_lower_matrix_primitives(lw_unit *unit); /* tensor_cores.c */
void lw_scope_atomics(lw_unit *unit);           /* memory.c */
void lw_keep_atomic_denormals(lw_unit *unit);   /* float_atomics.c */
void lw_import_ptx_variables(lw_unit *unit);    /* variables.c */
void lw_export_ptx_variables(lw_unit *unit);    /* variables.c */
void lw_lower_texture_reads(lw_unit *unit);     /* textures.c */
void lw_relax_divisions(lw_unit *unit);         /* math.c */
void lw_await_earlier_grid(lw_unit *unit);      /* wait.c */
void lw_avoid_ptx_faults(lw_unit *unit);        /* faults.c */

/* The start of dynamic shared memory. */
LLVMValueRef lw_dynamic_shared_memory(LLVMModuleRef module);

#define lw_nvvm(builder, name, ...) lw_call_intrinsic(builder, "llvm.nvvm." name, NULL, 0, LW_VALUES(__VA_ARGS__))
