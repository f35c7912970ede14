/* The CPU's own passes, in the pipeline's order, but for those that fill the lanes. Each file says what its pass does.
 */
#pragma once

#include "compiler/cpu/state/state.h"

/* The parameters of the function that lw_add_group_loops makes, which is an lw_cpu_entry. */
enum { LW_ENTRY_ARGUMENTS, LW_ENTRY_LAUNCH, LW_ENTRY_BOX, LW_ENTRY_SCRATCH };

void lw_keep_in_step(lw_unit *unit);
void lw_fold_constant_queries(lw_unit *unit); /* queries.c */
void lw_pin_variables(lw_unit *unit);         /* debug_variables.c */
void lw_wrap_kernel(lw_unit *unit);
void lw_tidy_functions(lw_unit *unit); /* plan_growth.c */
void lw_settle_math(lw_unit *unit);
void lw_plan_growth(lw_unit *unit);
void lw_pass_cpu_inputs(lw_unit *unit); /* plan_growth.c */
void lw_repeat_pins(lw_unit *unit);     /* debug_variables.c */
void lw_find_plain_talk(lw_unit *unit);
void lw_choose_traversal(lw_unit *unit);
void lw_answer_queries(lw_unit *unit); /* queries.c */
void lw_fix_values(lw_unit *unit);
void lw_drop_single_rounds(lw_unit *unit);
void lw_forget_private_volatile(lw_unit *unit); /* forget_volatile.c */
void lw_scalarize(lw_unit *unit);
void lw_expand_copies(lw_unit *unit);
void lw_pass_fields(lw_unit *unit);
void lw_forget_scopes(lw_unit *unit);
void lw_find_retries(lw_unit *unit);
void lw_find_local_atomics(lw_unit *unit);      /* local_atomics.c */
void lw_find_deferrable_atomics(lw_unit *unit); /* defer_atomics.c */
void lw_describe_buffers(lw_unit *unit);
void lw_join_rounds(lw_unit *unit);
void lw_split_inductions(lw_unit *unit);
void lw_split_local_vectors(lw_unit *unit);
void lw_transpose_local_rows(lw_unit *unit);
void lw_forget_global_volatile(lw_unit *unit); /* forget_volatile.c */
void lw_unroll_rows(lw_unit *unit);
void lw_pack_sums(lw_unit *unit);
void lw_narrow_integers(lw_unit *unit);
void lw_split_bounds(lw_unit *unit);
void lw_split_at_barriers(lw_unit *unit);
void lw_limit_regions(lw_unit *unit);
void lw_release_votes(lw_unit *unit);
/* Moves the allocas of the root and of the kept functions into the frame. */
void lw_lay_out_private_arrays(lw_unit *unit);
void lw_lay_out_tile_frames(lw_unit *unit); /* private_arrays.c */
void lw_add_group_loops(lw_unit *unit);
void lw_unlock_local_atomics(lw_unit *unit); /* local_atomics.c */
void lw_simplify_counters(lw_unit *unit);
void lw_defer_atomics(lw_unit *unit);
void lw_widen_masks(lw_unit *unit);
void lw_split_long_blocks(lw_unit *unit);
void lw_show_variables(lw_unit *unit); /* debug_variables.c */

/* Puts one of the LW_IN_STEP marks before the instruction. */
void lw_mark_in_step(LLVMValueRef instruction, const char *name); /* keep_in_step.c */
