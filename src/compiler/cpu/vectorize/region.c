/* Analyses a region for a tile, and tells which lanes a kernel needs or would usually get. */
#include "compiler/cpu/vectorize/region.h"

#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/analysis/speculation.h"

static bool is_shared(LLVMValueRef access) {
    return !lw_points_to(lw_split_address(lw_address_of(access), false).root, LW_PRIVATE);
}

static unsigned items_at_mark(const lw_unit *unit, LLVMValueRef instruction) {
    if (lw_calls(instruction, LW_32_IN_STEP))
        return LW_ITEMS_IN_STEP;
    if (lw_calls(instruction, LW_16_IN_STEP))
        return LW_CPU_GROUP_SIZE_MULTIPLE;
    return lw_calls(instruction, LW_SUB_GROUP_IN_STEP) ? unit->sub_group_size : 0;
}

unsigned lw_items_talking(const lw_unit *unit, LLVMValueRef function) {
    unsigned items = 0;
    bool reads = false, writes = false;
    lw_list instructions = lw_instructions_below(function);
    lw_each (LLVMValueRef, instruction, &instructions) {
        LLVMOpcode opcode = lw_opcode(instruction);
        unsigned marked = items_at_mark(unit, instruction);
        items = LW_MAX(items, marked);
        bool is_copy = LLVMIsAMemIntrinsic(instruction) != NULL;
        reads |= is_copy || (opcode == LLVMLoad && is_shared(instruction));
        writes |= is_copy || (opcode != LLVMLoad && lw_address_of(instruction) && is_shared(instruction));
    }
    return reads && writes ? items : 0;
}

lw_divergence *lw_analyze_region(const lw_unit *unit, const lw_region *region, const lw_cfg *cfg, lw_lanes lanes,
                                 bool partial, bool speculate) {
    LLVMValueRef unshared = lw_cpu(unit)->has_barriers ? NULL : LLVMGetParam(region->function, LW_INPUT_SCRATCH);
    bool buffers_may_overlap = !(lw_cpu(unit)->variant.facts & LW_CPU_DISTINCT_BUFFERS);
    lw_divergence *analysis = lw_new(lw_divergence, 1);
    *analysis = (lw_divergence){
        .cfg = cfg,
        .lanes = lanes,
        .parameters = lw_parameter_shapes(unit, region, &lanes),
        .partial = partial,
        .small_objects = lw_cpu(unit)->variant.facts & LW_CPU_SMALL_OBJECTS,
        .may_speculate = speculate ? lw_find_speculation(cfg, unshared, buffers_may_overlap) : NULL,
    };
    /* Barriers that may diverge seldom do, and such a region begins by asking whether the work-item is due in it. */
    if (speculate && lw_cpu(unit)->barriers_diverge && region->index > 0)
        analysis->usually_true = lw_condition_of(cfg->nodes[0]->block);
    lw_analyze_divergence(analysis);
    return analysis;
}

lw_divergence *lw_analyze_in_usual_vector(const lw_unit *unit, const lw_cfg *cfg) {
    lw_lanes one_vector = {.vector = {__builtin_ctz(lw_usual_width(unit))}};
    return lw_analyze_region(unit, &(lw_region){.function = unit->root}, cfg, one_vector, false, false);
}

bool lw_relies_on_lanes(const lw_unit *unit) {
    return lw_exchanges_in_sub_groups(unit->root) || lw_items_talking(unit, unit->root);
}

unsigned lw_native_width(const lw_unit *unit) {
    unsigned width = lw_cpu(unit)->isa->vector_bytes / sizeof(float);
    if (lw_cpu(unit)->variant.width)
        return LW_MIN(width, lw_cpu(unit)->variant.width);
    return unit->optimize ? width : 1;
}

unsigned lw_usual_width(const lw_unit *unit) {
    if (lw_relies_on_lanes(unit))
        return unit->sub_group_size;
    return lw_cpu(unit)->keeps_vectors ? 1 : lw_native_width(unit);
}
