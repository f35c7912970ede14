/* Walks the calls from the root down. OpenCL has no recursion, so they form no circle. */
#include "compiler/passes/call_graph.h"

#include "compiler/analysis/instructions.h"
#include "compiler/analysis/waits.h"

typedef struct {
    const lw_unit *unit;
    lw_root_rules rules;
    lw_map naming_local_variables; /* a set of functions */
    lw_call_graph graph;
} walker;

static void note_users_of_local_variable(walker *w, LLVMValueRef constant) {
    lw_each_use (use, constant) {
        LLVMValueRef user = LLVMGetUser(use);
        if (lw_opcode(user))
            lw_put(&w->naming_local_variables, lw_function_of(user), user);
        else
            note_users_of_local_variable(w, user);
    }
}

/* As a block's is. Its call shows only once the code around that has been simplified. */
static bool has_address_taken(LLVMValueRef function) {
    lw_each_use (use, function)
        if (lw_callee(LLVMGetUser(use)) != function)
            return true;
    return false;
}

static bool needs_root(const lw_root_rules *rules, LLVMValueRef instruction) {
    return (rules->barriers && lw_role_of(instruction) == LW_BARRIER) ||
           (rules->exchanges && lw_involves_sub_group(instruction)) || (rules->locks && lw_may_signal(instruction));
}

static lw_routine *routine_for(walker *w, LLVMValueRef function);

static void note_instruction(walker *w, lw_routine *routine, LLVMValueRef instruction) {
    routine->exchanges |= lw_involves_sub_group(instruction);
    routine->polls |= lw_may_poll(instruction);
    routine->needs_root |= needs_root(&w->rules, instruction);
    if (!lw_callee(instruction) || LLVMIsDeclaration(lw_callee(instruction)))
        return;
    lw_routine *callee = routine_for(w, lw_callee(instruction));
    lw_push(&routine->calls, instruction);
    callee->call_count++;
    routine->exchanges |= callee->exchanges;
    /* printf's atomic only finds room for its record. */
    routine->polls |= callee->polls && !lw_is_rare_call(instruction);
    routine->needs_root |= callee->needs_root;
}

static lw_routine *routine_for(walker *w, LLVMValueRef function) {
    lw_routine *routine = lw_get(&w->graph.by_function, function);
    if (routine)
        return routine;
    lw_put(&w->graph.by_function, function, routine = lw_new(lw_routine, 1));
    routine->function = function;
    routine->loops = lw_study_loops(w->unit, function, true);
    routine->node_sizes = lw_node_sizes(routine->loops.cfg);
    routine->is_rare = lw_is_rare_function(function);
    routine->has_address_taken = has_address_taken(function);
    routine->needs_root = lw_get(&w->naming_local_variables, function) || routine->has_address_taken;
    lw_each_node (node, routine->loops.cfg) {
        w->graph.source_size += routine->is_rare ? 0 : routine->node_sizes[node->index];
        lw_each_instruction (instruction, node->block) {
            note_instruction(w, routine, instruction);
            if (lw_role_of(instruction) == LW_BARRIER)
                routine->node_sizes[node->index] += w->rules.barrier_size - 1;
        }
    }
    routine->must_be_inlined = routine->needs_root;
    routine->wants_to_be_kept = lw_find_attribute(function, LLVMAttributeFunctionIndex, "noinline") != NULL;
    lw_push(&w->graph.routines, routine);
    return routine;
}

/* A rare function knows nothing of lanes or of the launch, and so can make no real call. */
static void inline_into_rare_functions(const lw_call_graph *graph) {
    lw_map is_below_rare = {0};
    for (size_t i = graph->routines.count; i-- > 0;) {
        const lw_routine *caller = graph->routines.items[i];
        if (!caller->is_rare && !lw_get(&is_below_rare, caller))
            continue;
        lw_each (LLVMValueRef, call, &caller->calls) {
            lw_routine *callee = lw_get(&graph->by_function, lw_callee(call));
            callee->must_be_inlined = true;
            lw_put(&is_below_rare, callee, callee);
        }
    }
}

lw_call_graph lw_build_call_graph(const lw_unit *unit, lw_root_rules rules) {
    rules.locks = rules.locks && lw_has_polling_loop(unit->root);
    walker w = {.unit = unit, .rules = rules};
    lw_each_global (global, unit->module)
        if (lw_points_to(global, LW_LOCAL))
            note_users_of_local_variable(&w, global);
    routine_for(&w, unit->root);
    inline_into_rare_functions(&w.graph);
    return w.graph;
}

/* Registers are saved around a call, and a vector goes through memory element by element. */
static double size_of_call(LLVMValueRef function) {
    enum { SAVING_REGISTERS = 8 };
    double size = SAVING_REGISTERS + lw_element_count(LLVMGetReturnType(LLVMGlobalGetValueType(function)));
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        size += lw_element_count(LLVMTypeOf(LLVMGetParam(function, i)));
    return size;
}

static double size_with_callees(const lw_call_graph *graph, const lw_routine *routine, double largest_loop) {
    const lw_cfg *cfg = routine->loops.cfg;
    double *sizes = lw_new(double, cfg->count);
    for (unsigned i = 0; i < cfg->count; i++)
        sizes[i] = routine->node_sizes[i];
    lw_each (LLVMValueRef, call, &routine->calls) {
        const lw_routine *callee = lw_get(&graph->by_function, lw_callee(call));
        double own_size = callee->is_kept ? size_of_call(callee->function) : callee->size - 1;
        sizes[lw_defining_node(cfg, call)->index] += own_size - 1; /* inlining also does away with the return */
    }
    return lw_foresee_unrolling(&routine->loops, sizes, largest_loop);
}

static bool is_worth_keeping(const lw_routine *routine, double largest_inlined) {
    if (routine->must_be_inlined)
        return false;
    /* What the root holds for several calls loses what was known of each, and all that lives across them is kept. */
    enum { SMALLEST_SHARED = 300 };
    double tiny = 2 * size_of_call(routine->function);
    bool is_large = routine->size > (routine->needs_root ? SMALLEST_SHARED : LW_MAX(largest_inlined, tiny));
    return routine->wants_to_be_kept || (routine->call_count > 1 && is_large);
}

double lw_foresee_inlining(const lw_call_graph *graph, double largest_inlined, double largest_loop) {
    double total = 0;
    lw_each (lw_routine *, routine, &graph->routines) {
        routine->size = size_with_callees(graph, routine, largest_loop);
        bool is_root = routine->call_count == 0;
        routine->is_kept = is_root || routine->is_rare || is_worth_keeping(routine, largest_inlined);
        if (routine->is_kept && !routine->is_rare)
            total += routine->size;
    }
    return total;
}
