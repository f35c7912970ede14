/* Unrolls the loops in which each work-item reads along a row of its own, as in a matrix times a vector. Across the
 * lanes each round is a gather; but several rounds together are one wide load for each lane, and a transposition. */
#include "compiler/analysis/instructions.h"
#include "compiler/analysis/row_loop.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/cpu/vectorize/access.h"
#include "compiler/cpu/vectorize/region.h"
#include "compiler/ir/rewrite.h"

enum { BYTES_PER_LANE = 32, LONGEST_BODY = 32 };

static unsigned rounds_for(const lw_divergence *analysis, const lw_map *accesses, const lw_node *header) {
    unsigned rounds = 0, length = 0;
    lw_each_instruction (instruction, header->block) {
        const lw_access *access = lw_get(accesses, instruction);
        int64_t step;
        if (++length > LONGEST_BODY || lw_role_of(instruction) == LW_SERIAL)
            return 0;
        if (!access || access->method == LW_ONE_ADDRESS)
            continue;
        bool lanes_share_windows = access->method == LW_WINDOWS && access->window_bits;
        if (lanes_share_windows)
            continue;
        bool walks_along_row = lw_find_step(header, access->address, &step) && step == access->size * access->count;
        if (!walks_along_row)
            continue;
        unsigned elements_per_lane = LW_MIN(BYTES_PER_LANE / access->size, LW_MAX_MEMBERS);
        rounds = LW_MAX(rounds, elements_per_lane / access->count);
    }
    return analysis->routes[header->index].diverges ? 0 : rounds;
}

/* By the largest power of two that is at most `rounds`. */
static void ask_to_unroll(const lw_node *latch, unsigned rounds) {
    unsigned count = 1U << (31 - __builtin_clz(rounds));
    LLVMMetadataRef property[] = {lw_metadata_string("llvm.loop.unroll.count"), LLVMValueAsMetadata(lw_int32(count))};
    lw_set_loop_property(LLVMGetBasicBlockTerminator(latch->block), property, LW_COUNT(property));
}

void lw_unroll_rows(lw_unit *unit) {
    LLVMValueRef function = unit->root;
    if (lw_usual_width(unit) == 1)
        return;
    lw_canonicalize(unit, function);
    const lw_cfg *cfg = lw_build_cfg(function);
    const lw_divergence *analysis = NULL;
    const lw_map *accesses = NULL;
    bool unrolls = false;
    lw_each_node (header, cfg) {
        if (!lw_is_simple_loop(header) || lw_is_row_loop(header))
            continue;
        if (!analysis) {
            analysis = lw_analyze_in_usual_vector(unit, cfg);
            accesses = lw_plan_accesses(analysis, lw_cpu(unit)->isa);
        }
        unsigned rounds = rounds_for(analysis, accesses, header);
        if (rounds < 2)
            continue;
        ask_to_unroll(cfg->nodes[header->index + 1], rounds);
        unrolls = true;
    }
    if (unrolls)
        lw_run_llvm_on(unit, function,
                       "simplifycfg,loop-unroll<O1;no-partial;no-peeling;no-upperbound>,early-cse,instcombine<no-"
                       "verify-fixpoint>,simplifycfg");
}
