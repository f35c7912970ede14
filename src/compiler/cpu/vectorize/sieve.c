/* A region may be better off without lanes, and still begin with tests that most work-items fail. Its *sieve* is a copy
 * that makes those tests in lanes, and stops each work-item before its first loop or effect:
 *
 *     if (active[i])                     busy = active[i .. i + 31] != 0;
 *         for (...) ...;        =>       for each i in busy: if (active[i]) for (...) ...;
 *
 * A work-item that is stopped has done nothing yet, so the region can run it from the start. One that reaches the end
 * has been run in full, with what it saves for the next region. */
#include "compiler/cpu/vectorize/sieve.h"

#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/vectorize/access.h"
#include "compiler/cpu/vectorize/control.h"
#include "compiler/cpu/vectorize/region.h"
#include "compiler/cpu/vectorize/tiles.h"
#include "compiler/ir/rewrite.h"
#include "compiler/shims/shims.h"

enum {
    WIDEST_SIEVE = 32,
    LONGEST_SIEVE = 100,   /* instructions; the busy work-items repeat them */
    LARGEST_REGION = 3000, /* instructions; beside more, the visits hardly count */
};

static bool saves_for_later(LLVMValueRef instruction) {
    if (lw_role_of(instruction) != LW_STORE)
        return false;
    LLVMValueRef object = lw_object_of(lw_address_of(instruction)), function = lw_function_of(instruction);
    return object == LLVMGetParam(function, LW_INPUT_SCRATCH) || object == LLVMGetParam(function, LW_INPUT_CARRIED);
}

static bool is_work(const lw_cfg *cfg, LLVMValueRef instruction) {
    lw_role role = lw_role_of(instruction);
    if (role == LW_TERMINATOR) {
        const lw_list *successors = &lw_defining_node(cfg, instruction)->successors;
        return successors->count && lw_is_header(successors->items[0]);
    }
    if (!lw_has_only_scalars(instruction) || (role == LW_LOAD && LLVMGetVolatile(instruction)))
        return true;
    bool is_harmless = role == LW_PURE || role == LW_PHI || role == LW_LOAD || role == LW_HINT || role == LW_ALLOCA;
    return !is_harmless && !saves_for_later(instruction);
}

/* For each block, the instruction at which a work-item is stopped. Nothing is saved on the way to one. */
static lw_list find_stops(const lw_cfg *cfg) {
    lw_list stops = {0};
    bool *leads_to_work = lw_new(bool, cfg->count);
    for (unsigned i = cfg->count; i-- > 0;) {
        const lw_node *node = cfg->nodes[i];
        lw_each (const lw_node *, next, &node->successors)
            leads_to_work[i] |= leads_to_work[next->index];
        LLVMValueRef stop = NULL;
        for (LLVMValueRef at = LLVMGetLastInstruction(node->block); at; at = LLVMGetPreviousInstruction(at)) {
            if (is_work(cfg, at) || (leads_to_work[i] && saves_for_later(at))) {
                stop = lw_role_of(at) == LW_PHI ? lw_first_after_phis(node->block) : at;
                leads_to_work[i] = true;
            }
        }
        if (stop)
            lw_push(&stops, stop);
    }
    return stops;
}

static void leave_before(LLVMValueRef instruction, LLVMValueRef is_busy, bool value) {
    LLVMBuilderRef builder = lw_open_gap_before(instruction);
    LLVMBasicBlockRef from = LLVMGetInsertBlock(builder);
    LLVMAddIncoming(is_busy, (LLVMValueRef[]){lw_int32(value)}, &from, 1);
    LLVMBuildBr(builder, LLVMGetInstructionParent(is_busy));
}

/* It stores a bit for each busy work-item, `offset` bytes into the values that the group shares. */
static LLVMValueRef copy_tests(lw_unit *unit, LLVMValueRef region, uint64_t offset) {
    LLVMValueRef copy = lw_clone_function(region);
    LLVMSetLinkage(copy, LLVMInternalLinkage);
    lw_list stops = find_stops(lw_build_cfg(copy)), returns = {0};
    lw_each_in_function (instruction, copy)
        if (lw_opcode(instruction) == LLVMRet)
            lw_push(&returns, instruction);

    LLVMBuilderRef builder = lw_builder_at_end(lw_new_block(copy, "sieved"));
    LLVMValueRef is_busy = LLVMBuildPhi(builder, lw_int_type(32), ""), bits = lw_build_ballot(builder, true);
    LLVMSetOperand(bits, 0, is_busy);
    LLVMBuildStore(builder, bits, lw_byte_offset(builder, LLVMGetParam(copy, LW_INPUT_CARRIED), lw_int64(offset)));
    LLVMBuildRetVoid(builder);
    lw_each (LLVMValueRef, stop, &stops)
        leave_before(stop, is_busy, true);
    lw_each (LLVMValueRef, end, &returns)
        leave_before(end, is_busy, false);
    lw_run_llvm_on(unit, copy, "unreachableblockelim,adce,simplifycfg");
    lw_canonicalize(unit, copy);
    return copy;
}

static bool suits_lanes(const lw_unit *unit, const lw_divergence *analysis) {
    const lw_map *accesses = lw_plan_accesses(analysis, lw_cpu(unit)->isa);
    bool tells_apart = false;
    lw_each_node (node, analysis->cfg) {
        lw_each_instruction (instruction, node->block) {
            const lw_access *access = lw_get(accesses, instruction);
            bool is_scattered = access && access->method != LW_ONE_ADDRESS && !access->window_bits;
            if (is_scattered || LLVMIsAAllocaInst(instruction) || !lw_has_only_scalars(instruction))
                return false;
            if (lw_role_of(instruction) == LW_BALLOT)
                tells_apart = !lw_is_uniform(analysis, LLVMGetOperand(instruction, 0));
        }
    }
    return tells_apart;
}

/* Frames are interleaved for one width, and without barriers there is only one. */
static unsigned width_for(const lw_unit *unit, const lw_region *region) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    unsigned width = cpu->has_barriers && cpu->frame_size ? LW_MIN(cpu->frame_lanes, WIDEST_SIEVE) : WIDEST_SIEVE;
    bool has_few_items = lw_most_lanes(unit) < width || (region->extent[0] && region->extent[0] < 2 * (uint64_t)width);
    bool has_lone_frame = !cpu->has_barriers && cpu->frame_size;
    return has_few_items || has_lone_frame ? 1 : width;
}

static void add_sieve(lw_unit *unit, lw_region *region) {
    lw_cpu_state *cpu = lw_cpu(unit);
    unsigned width = width_for(unit, region);
    if (width == 1 || lw_instruction_count(region->function) > LARGEST_REGION)
        return;
    uint64_t offset = LW_ROUND_UP(cpu->carried_size, sizeof(uint64_t));
    lw_region tests = *region;
    tests.function = copy_tests(unit, region->function, offset);
    unsigned bounded = !region->extent[0] || region->extent[0] % width ? 1 : 0; /* a bit for the first dimension */
    lw_lanes lanes = {.vector = {lw_bits_to_cover(width)}};
    lw_lane_plan plan = {0};
    if (lw_instruction_count(tests.function) <= LONGEST_SIEVE)
        plan.analysis = lw_analyze_region(unit, &tests, lw_build_cfg(tests.function), lanes, bounded, false);
    if (plan.analysis && suits_lanes(unit, plan.analysis)) {
        region->sieve = (lw_sieve){lw_build_vector_function(&plan, cpu->isa, bounded, false), width, offset};
        cpu->carried_size = offset + sizeof(uint64_t);
    }
    LLVMDeleteFunction(tests.function);
}

void lw_add_sieves(lw_unit *unit) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    if (!unit->optimize || cpu->variant.width || cpu->variant.facts & LW_CPU_CHECKED)
        return;
    lw_each (lw_region *, region, &cpu->regions) {
        if (region->runs_once || region->limit || lw_lane_bits(&region->lanes))
            continue;
        lw_canonicalize(unit, region->function);
        add_sieve(unit, region);
    }
}
