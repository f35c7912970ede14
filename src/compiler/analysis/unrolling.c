/* Mirrors the rules of LLVM's unroller, roughly. */
#include "compiler/analysis/unrolling.h"

#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/ir/rewrite.h"
#include "compiler/shims/shims.h"

#include <math.h>

enum {
    LARGEST_ARRAY = 1024, /* a larger one would only be spilled */
    DEEPEST_INDEX = 6,
    MOST_DEPENDENT_ROUNDS = 128,
    SIZE_PER_COST = 2, /* LLVM takes addresses, casts and phis to be free, and foresees some simplification */
};

/* Adds the loops whose counters `index` is computed from; returns false if it depends on anything else that varies. */
static bool find_counters(const lw_cfg *cfg, LLVMValueRef index, unsigned depth, lw_list *loops) {
    lw_node *node = lw_defining_node(cfg, index);
    if (!node || depth > DEEPEST_INDEX)
        return LLVMIsAConstant(index) || node;
    if (lw_opcode(index) == LLVMPHI && lw_is_header(node)) {
        lw_push(loops, node);
        return true;
    }
    LLVMValueRef table = lw_opcode(index) == LLVMLoad ? lw_object_of(lw_address_of(index)) : NULL;
    if (lw_role_of(index) != LW_PURE && !(table && LLVMIsAGlobalVariable(table)))
        return lw_opcode(index) == LLVMAlloca;
    for (unsigned i = 0; i < lw_operand_count(index); i++)
        if (!find_counters(cfg, LLVMGetOperand(index, i), depth + 1, loops))
            return false;
    return true;
}

static bool is_small_private_array(LLVMValueRef object, bool parameters_count) {
    if (object && LLVMIsAArgument(object))
        return parameters_count && lw_points_to(object, LW_PRIVATE);
    return object && LLVMIsAAllocaInst(object) && lw_alloca_size(object) <= LARGEST_ARRAY;
}

static void find_wishes_of_arrays(const lw_loops *loops, LLVMValueRef function, bool parameters_count) {
    lw_each_in_function (instruction, function) {
        LLVMValueRef address = lw_address_of(instruction);
        if (!address || !is_small_private_array(lw_object_of(address), parameters_count))
            continue;
        lw_list headers = {0};
        if (find_counters(loops->cfg, address, 0, &headers))
            lw_each (lw_node *, header, &headers)
                loops->facts[header->index].wish = LW_WISH_OF_ARRAY;
    }
}

static void read_wish_of_source(lw_loop_facts *facts, const lw_node *latch) {
    LLVMValueRef properties = lw_get_metadata(LLVMGetBasicBlockTerminator(latch->block), "llvm.loop");
    unsigned count = properties ? LLVMGetMDNodeNumOperands(properties) : 0, length;
    for (unsigned i = 1; i < count; i++) {
        LLVMValueRef property = LLVMGetOperand(properties, i);
        LLVMValueRef key = LLVMGetMDNodeNumOperands(property) ? LLVMGetOperand(property, 0) : NULL;
        const char *characters = key ? LLVMGetMDString(key, &length) : NULL;
        const char *name = characters ? lw_format("%.*s", (int)length, characters) : "";
        if (lw_starts_with(name, "llvm.loop.unroll."))
            facts->wish = lw_ends_with(name, ".disable") ? LW_WISH_AGAINST : LW_WISH_OF_SOURCE;
    }
}

/* A count that depends on an outer loop's counter is fixed once that loop has been unrolled. */
static void note_rounds(void *context, LLVMBasicBlockRef block, unsigned fixed_rounds, unsigned most_rounds) {
    const lw_loops *loops = context;
    const lw_node *header = lw_node_of(loops->cfg, block);
    bool has_counted_parent = header->outer_loop && loops->facts[header->outer_loop->index].rounds;
    bool may_become_fixed = has_counted_parent && most_rounds <= MOST_DEPENDENT_ROUNDS;
    loops->facts[header->index].rounds = !fixed_rounds && may_become_fixed ? most_rounds : fixed_rounds;
}

static bool has_loop(const lw_cfg *cfg) {
    lw_each_node (node, cfg)
        if (lw_is_header(node))
            return true;
    return false;
}

lw_loops lw_study_loops(const lw_unit *unit, LLVMValueRef function, bool will_be_inlined) {
    const lw_cfg *cfg = lw_build_cfg(function);
    lw_loops loops = {unit, cfg, lw_new(lw_loop_facts, cfg->count)};
    if (!has_loop(cfg))
        return loops;
    lw_count_rounds(function, note_rounds, &loops);
    find_wishes_of_arrays(&loops, function, will_be_inlined);
    lw_each_node (latch, cfg)
        lw_each (lw_node *, header, &latch->successors)
            if (lw_is_back_edge(latch, header))
                read_wish_of_source(&loops.facts[header->index], latch);
    return loops;
}

static double limit_of_llvm(const lw_unit *unit, lw_unroll_wish wish) {
    switch (wish) {
    case LW_NO_WISH:
        return SIZE_PER_COST * unit->unroll_threshold;
    case LW_WISH_OF_SOURCE:
        return SIZE_PER_COST * unit->pragma_unroll_threshold;
    case LW_WISH_OF_ARRAY:
        return INFINITY;
    default:
        return 0;
    }
}

static double size_of_loop(const lw_loops *loops, const lw_node *header, double body, double largest) {
    lw_loop_facts *facts = &loops->facts[header->index];
    facts->unrolled_size = body * facts->rounds;
    bool is_wanted = facts->rounds && facts->unrolled_size <= limit_of_llvm(loops->unit, facts->wish);
    /* A source can also ask in a way that knows no limit. */
    bool may_be_wanted = is_wanted || (facts->rounds && facts->wish == LW_WISH_OF_SOURCE);
    facts->is_too_large = may_be_wanted && facts->unrolled_size > largest;
    return is_wanted && !facts->is_too_large ? facts->unrolled_size : body;
}

double lw_foresee_unrolling(const lw_loops *loops, const double *node_sizes, double largest) {
    double total = 0, *bodies = lw_new(double, loops->cfg->count);
    for (unsigned i = loops->cfg->count; i-- > 0;) {
        const lw_node *node = loops->cfg->nodes[i], *around = node->loop;
        double size = node_sizes[i];
        if (lw_is_header(node)) {
            size = size_of_loop(loops, node, size + bodies[i], largest);
            around = node->outer_loop;
        }
        *(around ? &bodies[around->index] : &total) += size;
    }
    return total;
}

double *lw_node_sizes(const lw_cfg *cfg) {
    double *sizes = lw_new(double, cfg->count);
    lw_each_node (node, cfg)
        lw_each_instruction (instruction, node->block)
            sizes[node->index]++;
    return sizes;
}
