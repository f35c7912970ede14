/* Gives each region the functions that run it in lanes: `full` for whole tiles inside the range, which needs no
 * masks at first and may speculate, and `general` for all the rest. Either is left out where it has nothing to add.
 * Then come the versions of the kept functions that these call. */
#include "compiler/cpu/vectorize/vectorize.h"
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/vectorize/control.h"
#include "compiler/cpu/vectorize/cost.h"
#include "compiler/cpu/vectorize/emitter.h"
#include "compiler/cpu/vectorize/region.h"
#include "compiler/passes/budget.h"

/* Past this many instructions, a second version costs more time to build than it saves. */
enum { LARGEST_DOUBLED = 3000 };
/* Past this many, LLVM's vectorizers take seconds. */
enum { LARGEST_FOR_LLVM = 20000 };

static void remark_on_access(lw_unit *unit, const lw_divergence *analysis, const lw_access *access,
                             LLVMValueRef instruction) {
    const char *kind = access->is_store ? "scatter" : "gather";
    lw_shape shape = lw_shape_of(analysis, access->address);
    if (access->part_run)
        return;
    bool is_scattered = access->method == LW_GATHER || access->method == LW_EACH_LANE;
    bool has_window_for_each_lane = access->method == LW_WINDOWS && !access->window_bits;
    bool lacks_stride = shape.unknown & lw_within_vector(&analysis->lanes);
    if (access->method == LW_IRREGULAR)
        lw_remark_on(unit, instruction, "serial", "the size of this access does not suit a vector");
    else if (is_scattered && lacks_stride)
        lw_remark_on(unit, instruction, kind, "neighbouring work-items' addresses are no fixed distance apart");
    else if (is_scattered || has_window_for_each_lane)
        lw_remark_on(unit, instruction, kind, "neighbouring work-items' addresses are far apart");
}

static void remark_if_serial(lw_unit *unit, const lw_divergence *analysis, LLVMValueRef instruction) {
    bool has_serial_effect = lw_role_of(instruction) == LW_SERIAL && lw_has_effect(instruction);
    if (!has_serial_effect || lw_is_real_call(instruction) || lw_can_combine_atomic(analysis, instruction))
        return;
    if (lw_get_metadata(instruction, LW_RETRIES))
        lw_remark_on(unit, instruction, "serial", "this compare-and-swap is no plain sum, so each lane takes a lock");
    else if (lw_address_of(instruction))
        lw_remark_on(unit, instruction, "serial", "atomics on different addresses run one lane at a time");
    else
        lw_remark_on(unit, instruction, "serial", "this call runs one lane at a time");
}

static void remark_if_uneven(lw_unit *unit, const lw_divergence *analysis, const lw_node *node) {
    if (lw_is_header(node) && lw_ends_raggedly(analysis, node))
        lw_remark_on(unit, LLVMGetBasicBlockTerminator(node->block), "uneven",
                     "work-items may leave this loop at different times, and then their lanes idle");
}

static void remark_on_region(lw_unit *unit, const lw_divergence *analysis) {
    const lw_map *accesses = lw_plan_accesses(analysis, lw_cpu(unit)->isa);
    lw_each_node (node, analysis->cfg) {
        remark_if_uneven(unit, analysis, node);
        lw_each_instruction (instruction, node->block) {
            const lw_access *access = lw_get(accesses, instruction);
            if (access)
                remark_on_access(unit, analysis, access, instruction);
            else
                remark_if_serial(unit, analysis, instruction);
        }
    }
}

/* An extent of 0 may be any. */
static bool may_leave_rest(uint64_t extent, uint64_t size) {
    return extent ? extent % size != 0 : size > 1;
}

typedef struct {
    lw_region *region;
    lw_lane_plan full, general; /* either may lack an analysis */
    unsigned bounded;           /* the dimensions in which `general` must look for the range's end */
} region_plan;

static region_plan *plan_region(lw_unit *unit, lw_region *region) {
    region_plan *plan = lw_new(region_plan, 1);
    plan->region = region;
    const lw_cfg *cfg = lw_build_cfg(region->function);
    if (region->batch.size) {
        /* Its lanes find the end of the range themselves. */
        plan->full.analysis = lw_analyze_region(unit, region, cfg, region->lanes, false, false);
        return plan;
    }
    lw_lanes piece = lw_general_lanes(region);
    bool has_rest = false, has_whole = true;
    for (unsigned d = 0; d < 3; d++) {
        uint64_t extent = region->extent[d], piece_size = 1U << (piece.vector[d] + piece.parts[d]);
        uint64_t tile_size = 1U << (region->lanes.vector[d] + region->lanes.parts[d]);
        if (may_leave_rest(extent, piece_size))
            plan->bounded |= 1U << d;
        has_rest |= may_leave_rest(extent, tile_size);
        has_whole &= !extent || extent >= tile_size;
    }
    size_t size = lw_instructions_below(region->function).count;
    bool can_afford_second_copy = size <= LARGEST_DOUBLED && size <= lw_budget_left(unit);
    bool may_double = can_afford_second_copy || lw_lane_bits(&region->lanes) > lw_lane_bits(&piece);
    if (has_whole && (may_double || !has_rest))
        plan->full.analysis = lw_analyze_region(unit, region, cfg, region->lanes, false, may_double);
    bool needs_general = !plan->full.analysis || has_rest || plan->full.analysis->speculates;
    if (needs_general && !lw_lane_bits(&piece))
        region->general = region->function;
    else if (needs_general)
        plan->general.analysis = lw_analyze_region(unit, region, cfg, piece, plan->bounded, false);
    if (needs_general && plan->full.analysis)
        lw_spend(unit, LW_FOR_SECOND_COPIES, size);
    return plan;
}

static void build_region(lw_unit *unit, const region_plan *plan) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    bool streams = cpu->variant.facts & LW_CPU_OUTGROWS_CACHE;
    if (plan->full.analysis)
        plan->region->full = lw_build_vector_function(&plan->full, cpu->isa, 0, streams);
    if (plan->general.analysis)
        plan->region->general = lw_build_vector_function(&plan->general, cpu->isa, plan->bounded, false);
    if (plan->full.analysis || plan->general.analysis)
        remark_on_region(unit, plan->full.analysis ? plan->full.analysis : plan->general.analysis);
}

static void vectorize_in_lanes(lw_unit *unit) {
    lw_list region_plans = {0}, lane_plans = {0};
    lw_each (lw_region *, region, &lw_cpu(unit)->regions) {
        if (region->runs_once || !lw_lane_bits(&region->lanes))
            continue;
        unit->width = LW_MAX(unit->width, 1U << lw_lane_bits(&region->lanes));
        region_plan *plan = plan_region(unit, region);
        lw_push(&region_plans, plan);
        if (plan->full.analysis)
            lw_push(&lane_plans, &plan->full);
        if (plan->general.analysis)
            lw_push(&lane_plans, &plan->general);
    }
    lw_list versions = lw_plan_versions(unit, &lane_plans);
    lw_each (const region_plan *, plan, &region_plans)
        build_region(unit, plan);
    lw_each (const lw_version *, version, &versions) {
        lw_build_version(version, lw_cpu(unit)->isa);
        remark_on_region(unit, version->plan.analysis);
    }
}

/* In the notation of the vector function ABI, for each width that LLVM might choose. */
static void offer_vector_forms(LLVMValueRef call, const lw_isa *isa) {
    static const char key[] = "vector-function-abi-variant";
    LLVMValueRef primitive = LLVMGetCalledValue(call);
    lw_text forms = {0};
    const char *parameters = lw_format("%.*s", (int)LLVMCountParams(primitive), "vvvv"); /* a `v` for each vector */
    for (unsigned width = 2; width * sizeof(float) <= isa->vector_bytes; width *= 2) {
        const char *separator = forms.size ? "," : "", *widened = lw_name(lw_widen_primitive(primitive, width));
        lw_text_format(&forms, "%s_ZGV_LLVM_N%u%s_%s(%s)", separator, width, parameters, lw_name(primitive), widened);
    }
    LLVMAttributeRef offer = LLVMCreateStringAttribute(lw_context(), key, sizeof key - 1, forms.data, forms.size);
    LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, offer);
}

/* LLVM's analysis of loops writes sums and products out as trees, though their terms may be shared many times over. */
static bool has_huge_sum(LLVMValueRef function) {
    enum { MOST_TERMS = 1 << 16 };
    lw_map terms = {0};
    lw_each_node (node, lw_build_cfg(function)) {
        lw_each_instruction (instruction, node->block) {
            LLVMOpcode opcode = lw_opcode(instruction);
            if (!node->loop || (opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMMul && opcode != LLVMShl))
                continue;
            uintptr_t left = (uintptr_t)lw_get(&terms, LLVMGetOperand(instruction, 0));
            uintptr_t right = (uintptr_t)lw_get(&terms, LLVMGetOperand(instruction, 1));
            if (left + right > MOST_TERMS)
                return true;
            lw_put(&terms, instruction, (void *)(left + right + 1));
        }
    }
    return false;
}

/* A region without lanes of ours may still have loops along rows, which LLVM's vectorizers do well. */
static void vectorize_within_work_item(lw_unit *unit, LLVMValueRef function) {
    if (lw_instruction_count(function) > LARGEST_FOR_LLVM || has_huge_sum(function))
        return;
    lw_each_in_function (instruction, function)
        if (lw_find_intrinsic(instruction) && !lw_starts_with(lw_callee_name(instruction), "llvm."))
            offer_vector_forms(instruction, lw_cpu(unit)->isa);
    lw_run_llvm_on(unit, function, "simplifycfg,loop(indvars),loop-vectorize,early-cse,slp-vectorizer");
}

/* This comes last, as a region with lanes may have wanted the same kept functions as they were. */
static void vectorize_without_lanes(lw_unit *unit) {
    lw_map is_done = {0};
    lw_each (lw_region *, region, &lw_cpu(unit)->regions) {
        if (region->runs_once || region->limit || lw_lane_bits(&region->lanes))
            continue;
        lw_list functions = lw_call_tree(region->function);
        lw_each (LLVMValueRef, function, &functions) {
            if (!lw_get(&is_done, function))
                vectorize_within_work_item(unit, function);
            lw_put(&is_done, function, function);
        }
    }
}

/* Lanes have no use for what only orders them, and neither has code that runs without them. */
static void erase_marks(const lw_unit *unit) {
    lw_each_function (primitive, unit->module) {
        const char *name = lw_name(primitive);
        bool is_mark = lw_starts_with(name, "__lw_sub_group_barrier") || lw_starts_with(name, LW_IN_STEP);
        lw_list calls = is_mark ? lw_users(primitive) : (lw_list){0};
        lw_each (LLVMValueRef, call, &calls)
            LLVMInstructionEraseFromParent(call);
    }
}

void lw_vectorize(lw_unit *unit) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    unit->width = 1;
    if (!cpu->has_barriers)
        lw_canonicalize(unit, unit->root); /* its frames have been laid out since */
    vectorize_in_lanes(unit);
    if (unit->optimize && !unit->is_quick && cpu->variant.width == 0)
        vectorize_without_lanes(unit);
    erase_marks(unit);
}
