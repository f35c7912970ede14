/* Follows the chains of dependent instructions in one block. A loop of one block waits in each round for the longest
 * chain that leads from a phi back to it, its *recurrence*. Any other chain overlaps the work that follows, the less so
 * the more of the CPU's horizon the block itself fills. */
#include "compiler/cpu/vectorize/latency.h"

#include "compiler/analysis/instructions.h"
#include "compiler/analysis/row_loop.h"
#include "compiler/ir/rewrite.h"

/* In cycles, to an instruction's result. */
typedef struct {
    double from_start; /* of its block */
    double from_phis;  /* from those that are no mere counters; 0 if it depends on none */
} chain;

typedef struct {
    lw_map by_instruction;
    double longest;
    unsigned length; /* of the block */
} chains;

static bool is_slow(LLVMValueRef instruction) {
    return lw_opcode(instruction) == LLVMFDiv || lw_calls(instruction, "llvm.sqrt") || lw_is_division(instruction);
}

static bool is_free(LLVMValueRef instruction) {
    LLVMOpcode opcode = lw_opcode(instruction);
    return opcode == LLVMPHI || opcode == LLVMBitCast || opcode == LLVMFreeze || opcode == LLVMGetElementPtr ||
           opcode == LLVMAddrSpaceCast || opcode == LLVMAlloca || opcode == LLVMBr || opcode == LLVMRet;
}

double lw_work_of(const lw_costs *costs, LLVMValueRef instruction) {
    if (is_free(instruction))
        return 0;
    return is_slow(instruction) ? costs->slow_operation : 1;
}

static double latency_of(const lw_costs *costs, const lw_map *accesses, LLVMValueRef instruction) {
    if (lw_opcode(instruction) == LLVMLoad) {
        const lw_access *access = accesses ? lw_get(accesses, instruction) : NULL;
        return access && access->method > LW_WINDOWS ? costs->gather_latency : costs->load_latency;
    }
    if (is_slow(instruction))
        return costs->slow_latency;
    if (is_free(instruction))
        return 0;
    return lw_is_real(LLVMTypeOf(instruction)) ? costs->real_latency : 1;
}

static chain chain_to(const chains *found, LLVMValueRef instruction, double latency) {
    if (lw_opcode(instruction) == LLVMPHI)
        return (chain){.from_phis = !lw_is_counter(instruction)};
    chain own = {0};
    for (unsigned i = 0; i < lw_operand_count(instruction); i++) {
        const chain *in_block = lw_get(&found->by_instruction, LLVMGetOperand(instruction, i));
        chain before = in_block ? *in_block : (chain){0};
        own.from_start = LW_MAX(own.from_start, before.from_start + latency);
        if (before.from_phis)
            own.from_phis = LW_MAX(own.from_phis, before.from_phis + latency);
    }
    return own;
}

static chains find_chains(const lw_costs *costs, const lw_node *node, const lw_map *accesses) {
    chains found = {0};
    lw_each_instruction (instruction, node->block) {
        chain *own = lw_new(chain, 1);
        *own = chain_to(&found, instruction, latency_of(costs, accesses, instruction));
        lw_put(&found.by_instruction, instruction, own);
        found.longest = LW_MAX(found.longest, own->from_start);
        found.length++;
    }
    return found;
}

/* Of a phi's two values, only the one that comes round the loop has a chain in the block. */
static double find_recurrence(const chains *found, const lw_node *header) {
    double recurrence = 0;
    lw_each_phi (phi, header->block) {
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
            const chain *carried = lw_get(&found->by_instruction, LLVMGetIncomingValue(phi, i));
            if (carried)
                recurrence = LW_MAX(recurrence, carried->from_phis);
        }
    }
    return recurrence;
}

static double add_overlapped(const lw_costs *costs, const lw_node *node, chains found, double work) {
    double seen = LW_MIN(found.length, costs->horizon);
    double exposure = costs->overlapped + (costs->recurring - costs->overlapped) * seen / costs->horizon / 2;
    if (lw_is_simple_loop(node)) {
        double round = LW_MAX(work, find_recurrence(&found, node) * costs->recurring);
        return round + found.longest * (exposure - costs->overlapped / 2);
    }
    /* In a loop of several blocks, the recurrence is taken to run through each. */
    if (node->loop)
        return work + found.longest * 2 * costs->overlapped;
    bool is_whole_function = !node->parent && !node->successors.count;
    if (is_whole_function && found.length < costs->tiny_function)
        return work;
    return work + found.longest * exposure;
}

/* While the CPU works through a chain that outlasts its horizon, it sees nothing else to do. */
double lw_add_waiting(const lw_costs *costs, const lw_node *node, const lw_map *accesses, double work) {
    chains found = find_chains(costs, node, accesses);
    double alone = found.longest > costs->long_chain ? found.longest * costs->stalled : 0;
    return LW_MAX(add_overlapped(costs, node, found, work), alone);
}
