/* Gives each region the functions that run it in lanes: `full` for whole tiles inside the range, which needs no
 * masks at first and may speculate, and `general` for all the rest. Either is left out where it has nothing to add. */
#include "compiler/cpu/vectorize/vectorize.h"
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/vectorize/control.h"
#include "compiler/cpu/vectorize/emitter.h"
#include "compiler/cpu/vectorize/region.h"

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
    if (!has_serial_effect || lw_can_combine_atomic(analysis, instruction))
        return;
    if (lw_address_of(instruction))
        lw_remark_on(unit, instruction, "serial", "atomics on different addresses run one lane at a time");
    else
        lw_remark_on(unit, instruction, "serial", "this call runs one lane at a time");
}

static void remark_on_region(lw_unit *unit, const lw_divergence *analysis) {
    const lw_map *accesses = lw_plan_accesses(analysis, lw_cpu(unit)->isa);
    lw_each_node (node, analysis->cfg) {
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

static void vectorize_region(lw_unit *unit, lw_region *region) {
    const lw_isa *isa = lw_cpu(unit)->isa;
    const lw_cfg *cfg = lw_build_cfg(region->function);
    lw_lanes piece = lw_general_lanes(region);
    unsigned bounded = 0;
    bool has_rest = false, has_whole = true;
    for (unsigned d = 0; d < 3; d++) {
        uint64_t extent = region->extent[d], piece_size = 1U << (piece.vector[d] + piece.parts[d]);
        uint64_t tile_size = 1U << (region->lanes.vector[d] + region->lanes.parts[d]);
        if (may_leave_rest(extent, piece_size))
            bounded |= 1U << d;
        has_rest |= may_leave_rest(extent, tile_size);
        has_whole &= !extent || extent >= tile_size;
    }
    bool may_double = lw_instruction_count(region->function) <= LARGEST_DOUBLED ||
                      lw_lane_bits(&region->lanes) > lw_lane_bits(&piece);
    lw_divergence *full = NULL, *general = NULL;
    if (has_whole && (may_double || !has_rest)) {
        full = lw_analyze_region(unit, region, cfg, region->lanes, false, may_double);
        bool streams = lw_cpu(unit)->variant.facts & LW_CPU_OUTGROWS_CACHE;
        region->full = lw_build_vector_function(full, isa, 0, streams);
    }
    bool needs_general = !full || has_rest || full->speculates;
    if (needs_general && !lw_lane_bits(&piece)) {
        region->general = region->function;
    } else if (needs_general) {
        general = lw_analyze_region(unit, region, cfg, piece, bounded, false);
        region->general = lw_build_vector_function(general, isa, bounded, false);
    }
    if (full || general)
        remark_on_region(unit, full ? full : general);
}

/* In the notation of the vector function ABI, for each width that LLVM might choose. */
static void offer_vector_forms(LLVMValueRef call, const lw_isa *isa) {
    static const char key[] = "vector-function-abi-variant";
    LLVMValueRef primitive = LLVMGetCalledValue(call);
    lw_text forms = {0};
    const char *parameters = lw_format("%.*s", (int)LLVMCountParams(primitive), "vv"); /* a `v` for each vector */
    for (unsigned width = 2; width * sizeof(float) <= isa->vector_bytes; width *= 2) {
        const char *separator = forms.size ? "," : "", *widened = lw_name(lw_widen_primitive(primitive, width));
        lw_text_format(&forms, "%s_ZGV_LLVM_N%u%s_%s(%s)", separator, width, parameters, lw_name(primitive), widened);
    }
    LLVMAttributeRef offer = LLVMCreateStringAttribute(lw_context(), key, sizeof key - 1, forms.data, forms.size);
    LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, offer);
}

/* A region without lanes of ours may still have loops along rows, which LLVM's vectorizers do well. */
static void vectorize_within_work_item(lw_unit *unit, LLVMValueRef function) {
    if (lw_instruction_count(function) > LARGEST_FOR_LLVM)
        return;
    lw_each_in_function (instruction, function)
        if (lw_find_intrinsic(instruction) && !lw_starts_with(lw_callee_name(instruction), "llvm."))
            offer_vector_forms(instruction, lw_cpu(unit)->isa);
    lw_run_llvm_on(unit, function, "simplifycfg,loop(indvars),loop-vectorize,early-cse,slp-vectorizer");
}

void lw_vectorize(lw_unit *unit) {
    unit->width = 1;
    lw_each (lw_region *, region, &lw_cpu(unit)->regions) {
        if (region->runs_once)
            continue;
        if (!lw_cpu(unit)->has_barriers)
            lw_canonicalize(unit, region->function); /* its frames have been laid out since */
        unit->width = LW_MAX(unit->width, 1U << lw_lane_bits(&region->lanes));
        if (lw_lane_bits(&region->lanes))
            vectorize_region(unit, region);
        else if (unit->optimize && lw_cpu(unit)->variant.width == 0 && !region->limit)
            vectorize_within_work_item(unit, region->function);
    }
    /* Lanes have no use for what only orders them, and neither has a region that runs without them. */
    lw_each (lw_region *, region, &lw_cpu(unit)->regions)
        lw_each_in_function (instruction, region->function)
            if (lw_calls(instruction, "__lw_sub_group_barrier") || lw_calls(instruction, LW_IN_STEP))
                LLVMInstructionEraseFromParent(instruction);
}
