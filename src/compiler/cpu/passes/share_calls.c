/* Each call notes where it came from, and jumps to the one copy. There is no recursion, so one note is enough:
 *
 *     f(a); x; f(b); y;      =>      p = a, from = 0; goto shared;  back0: x;
 *                                    p = b, from = 1; goto shared;  back1: y; return;
 *                                    shared: f(p), inlined; goto from ? back1 : back0;
 */
#include "compiler/cpu/passes/share_calls.h"

#include "compiler/analysis/instructions.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/budget.h"
#include "compiler/shims/shims.h"

static bool dominates_every_return(const lw_cfg *cfg, const lw_node *node) {
    lw_each_node (end, cfg) {
        bool returns = lw_opcode(LLVMGetBasicBlockTerminator(end->block)) == LLVMRet;
        if (returns && (end->index < node->index || end->index >= node->subtree_end))
            return false;
    }
    return true;
}

/* Whether every way through the function has a barrier, so that all the group's work-items come by the same call.
 * `meeting` is the set of its callees of which that is true. */
static bool always_meets(const lw_map *meeting, const lw_cfg *cfg) {
    lw_each_node (node, cfg) {
        bool meets = false;
        lw_each_instruction (instruction, node->block)
            meets |= lw_role_of(instruction) == LW_BARRIER ||
                     (lw_callee(instruction) && lw_get(meeting, lw_callee(instruction)));
        if (meets && dominates_every_return(cfg, node))
            return true;
    }
    return false;
}

/* Work-items that came by different calls would meet in the one copy. That changes who takes part in a sub-group
 * function, and who runs in step.
 *
 * Sharing only some of the large functions would give each very many calls, and a graph that takes LLVM minutes. */
void lw_allow_shared_calls(const lw_unit *unit, const lw_call_graph *graph) {
    bool meetings_matter = lw_uses_primitive(unit, "__lw_sub_group_") || lw_uses_primitive(unit, LW_IN_STEP);
    double most = unit->budget.source_size + lw_budget_left(unit);
    bool all_fit = lw_foresee_inlining(graph, 0, 0) <= most;
    lw_map meeting = {0};
    lw_each (lw_routine *, routine, &graph->routines) {
        if (!routine->needs_root)
            continue;
        if (always_meets(&meeting, routine->loops.cfg))
            lw_put(&meeting, routine->function, routine);
        bool is_safe = !routine->has_address_taken && (!meetings_matter || lw_get(&meeting, routine->function));
        if (is_safe && (!all_fit || routine->wants_to_be_kept))
            routine->must_be_inlined = false;
    }
}

typedef struct {
    LLVMValueRef *arguments, result, origin; /* the result is NULL where there is none */
} variables;

static LLVMValueRef load(LLVMBuilderRef builder, LLVMValueRef variable) {
    return LLVMBuildLoad2(builder, LLVMGetAllocatedType(variable), variable, "");
}

/* Returns the jump that stands where the call did. */
static LLVMValueRef take_out_call(LLVMValueRef call, const variables *v, unsigned number) {
    LLVMBuilderRef builder = lw_open_gap_before(call);
    for (unsigned i = 0; i < lw_operand_count(call); i++)
        LLVMBuildStore(builder, LLVMGetOperand(call, i), v->arguments[i]);
    LLVMBuildStore(builder, lw_int32(number), v->origin);
    LLVMValueRef jump = LLVMBuildBr(builder, LLVMGetInstructionParent(call));
    if (v->result)
        LLVMReplaceAllUsesWith(call, load(lw_builder_before(call), v->result));
    LLVMInstructionEraseFromParent(call);
    return jump;
}

static void build_shared_call(LLVMValueRef root, LLVMValueRef function, const variables *v, const lw_list *jumps) {
    LLVMBasicBlockRef shared = lw_new_block(root, "shared");
    LLVMBuilderRef builder = lw_builder_at_end(shared);
    lw_list arguments = {0};
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        lw_push(&arguments, load(builder, v->arguments[i]));
    LLVMValueRef call = lw_call(builder, function, (LLVMValueRef *)arguments.items, arguments.count);
    if (v->result)
        LLVMBuildStore(builder, call, v->result);
    LLVMValueRef back = LLVMBuildSwitch(builder, load(builder, v->origin), LLVMGetSuccessor(jumps->items[0], 0), 0);
    for (size_t i = 0; i < jumps->count; i++) {
        if (i > 0)
            LLVMAddCase(back, lw_int32(i), LLVMGetSuccessor(jumps->items[i], 0));
        LLVMSetSuccessor(jumps->items[i], 0, shared);
    }
}

static void merge_calls(lw_unit *unit, LLVMValueRef function, const lw_list *calls) {
    LLVMTypeRef result = LLVMTypeOf(calls->items[0]);
    variables v = {
        .arguments = lw_new(LLVMValueRef, LLVMCountParams(function)),
        .result = result == lw_void_type() ? NULL : lw_variable(unit->root, result),
        .origin = lw_variable(unit->root, lw_int_type(32)),
    };
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        v.arguments[i] = lw_variable(unit->root, LLVMTypeOf(LLVMGetParam(function, i)));
    lw_list jumps = {0};
    lw_each (LLVMValueRef, call, calls)
        lw_push(&jumps, take_out_call(call, &v, jumps.count));
    /* What came before a call will no longer dominate what follows it. */
    lw_run_llvm_on(unit, unit->root, "reg2mem");
    build_shared_call(unit->root, function, &v, &jumps);
}

static lw_list calls_in_root(const lw_unit *unit, LLVMValueRef function) {
    lw_list calls = {0};
    lw_each_use (use, function)
        if (lw_callee(LLVMGetUser(use)) == function && lw_function_of(LLVMGetUser(use)) == unit->root)
            lw_push(&calls, LLVMGetUser(use));
    return calls;
}

/* From the top down, so that all the calls of a function are in the root by its turn. */
void lw_share_calls(lw_unit *unit, const lw_call_graph *graph) {
    bool shares = false;
    lw_each (const lw_routine *, routine, &graph->routines)
        shares |= routine->needs_root && routine->is_kept && routine->function != unit->root;
    for (size_t i = graph->routines.count; shares && i-- > 0;) {
        const lw_routine *routine = graph->routines.items[i];
        if (!routine->needs_root || routine->function == unit->root)
            continue;
        lw_list calls = calls_in_root(unit, routine->function);
        if (routine->is_kept && calls.count > 1) {
            merge_calls(unit, routine->function, &calls);
            calls = calls_in_root(unit, routine->function);
        }
        lw_each (LLVMValueRef, call, &calls)
            lw_inline_call(call);
    }
    /* Or the functions that are now in the root would be inlined into each other as well. */
    if (shares)
        lw_run_llvm(unit, "globaldce");
}
