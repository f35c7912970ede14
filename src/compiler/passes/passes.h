/* The passes, and parts of passes, that every target uses. None of them knows which target it serves. */
#pragma once

#include "compiler/analysis/divergence.h"
#include "compiler/passes/call_graph.h"

void lw_guard_divisors(lw_unit *unit); /* division.c */
void lw_clear_variables(lw_unit *unit);
void lw_mark_unrolling(lw_unit *unit);

/* hold_votes.c. The second is for a target that cuts loops at their barriers. */
void lw_hold_votes(lw_unit *unit);
void lw_hold_votes_in_regions(lw_unit *unit);
/* For the analysed function, which must be canonical, and stays so. Returns whether it has changed. */
bool lw_take_turns(lw_unit *unit, const lw_divergence *analysis);

/* `known` are the launch's images and samplers, by their index among the kernel's arguments, of which the root's
 * parameter `first_argument` is the first. */
void lw_specialize_images(lw_unit *unit, unsigned first_argument, const lw_known_argument *known, unsigned count);

/* inlining.c. The first is for each function below the root. The choice itself needs an open budget. */
void lw_ready_for_inlining(const lw_unit *unit, LLVMValueRef function);
double lw_largest_inlined(const lw_unit *unit, const lw_call_graph *graph);
void lw_choose_inlined(lw_unit *unit, const lw_call_graph *graph);
void lw_inline_everything(lw_unit *unit);
void lw_empty_inlined_functions(lw_unit *unit);

/* signatures.c: each kept function gets the root's first `input_count` parameters ahead of its own. With `is_plain`,
 * it returns nothing and takes only scalars. */
void lw_pass_inputs(lw_unit *unit, unsigned input_count, bool is_plain);

/* control_flow.c */
/* Before inlining: turns variables into values, so that sizes mean something. */
void lw_tidy_each_function(lw_unit *unit);
/* Brings a function into the form that lw_linearize and the vectorizer need. */
void lw_canonicalize(lw_unit *unit, LLVMValueRef function);
/* The part of that which lw_linearize needs, for a function that has no switch and no unreachable block. */
void lw_canonicalize_branches(lw_unit *unit, LLVMValueRef function);
/* The sub-group's active lanes, or none, as bits. */
LLVMValueRef lw_build_ballot(LLVMBuilderRef builder, bool vote);
/* Adds a branch to `target` that no work-item takes, though LLVM cannot tell. It shapes the loops, and so the order
 * in which lanes that went different ways are run. */
void lw_add_way_never_taken(LLVMValueRef before, LLVMBasicBlockRef target);
