/* The passes of the CPU's pipeline, in its order. Each file says what its pass does. */
#pragma once

#include "compiler/passes/work.h"

/* The parameters of the function that lw_add_group_loops makes, which is an lw_cpu_entry. */
enum { LW_ENTRY_ARGUMENTS, LW_ENTRY_LAUNCH, LW_ENTRY_BOX, LW_ENTRY_SCRATCH };

void lw_keep_in_step(lw_unit *unit);
void lw_fold_constant_queries(lw_unit *unit); /* queries.c */
void lw_guard_divisors(lw_unit *unit);        /* division.c */
void lw_hold_votes_in_regions(lw_unit *unit); /* hold_votes.c */
void lw_pin_variables(lw_unit *unit);         /* debug_variables.c */
void lw_wrap_kernel(lw_unit *unit);
void lw_repeat_pins(lw_unit *unit); /* debug_variables.c */
void lw_find_plain_talk(lw_unit *unit);
void lw_choose_traversal(lw_unit *unit);
void lw_answer_queries(lw_unit *unit); /* queries.c */
void lw_mark_unrolling(lw_unit *unit);
void lw_scalarize(lw_unit *unit);
void lw_expand_copies(lw_unit *unit);
void lw_forget_scopes(lw_unit *unit);
void lw_narrow_integers(lw_unit *unit);
void lw_find_local_atomics(lw_unit *unit);      /* local_atomics.c */
void lw_find_deferrable_atomics(lw_unit *unit); /* defer_atomics.c */
void lw_describe_buffers(lw_unit *unit);
void lw_split_inductions(lw_unit *unit);
void lw_unroll_rows(lw_unit *unit);
void lw_split_at_barriers(lw_unit *unit);
void lw_limit_regions(lw_unit *unit);
void lw_vectorize(lw_unit *unit); /* in vectorize/ */
void lw_add_group_loops(lw_unit *unit);
void lw_unlock_local_atomics(lw_unit *unit); /* local_atomics.c */
void lw_simplify_counters(lw_unit *unit);
void lw_defer_atomics(lw_unit *unit);
void lw_widen_masks(lw_unit *unit);
void lw_split_long_blocks(lw_unit *unit);
void lw_guard_quotients(lw_unit *unit); /* division.c */
void lw_show_variables(lw_unit *unit);  /* debug_variables.c */

/* Puts one of the LW_IN_STEP marks before the instruction. */
void lw_mark_in_step(LLVMValueRef instruction, const char *name); /* keep_in_step.c */
/* How many work-items of a function, or region, pass values to each other at such marks; or 0. */
unsigned lw_items_talking(const lw_unit *unit, LLVMValueRef function); /* keep_in_step.c */

/* What the GPU's pipeline uses too. */
void lw_hold_votes(lw_unit *unit);
/* For the analysed function, which must be canonical, and stays so. Returns whether it has changed. */
bool lw_take_turns(lw_unit *unit, const lw_divergence *analysis);
void lw_fold_query(lw_unit *unit, const char *primitive, int64_t value); /* queries.c */
/* Of every function but the library's rare routines. */
void lw_force_inlining(LLVMValueRef function);  /* wrap_kernel.c */
void lw_empty_inlined_functions(lw_unit *unit); /* wrap_kernel.c */
