/* What several of the CPU's passes need to know or do. */
#include "compiler/cpu/state/state.h"

#include "compiler/ir/rewrite.h"

uint64_t lw_range_limit(const lw_unit *unit) {
    return lw_cpu(unit)->variant.facts & LW_CPU_SMALL_RANGE ? LW_CPU_SMALL_OBJECT_LIMIT : 0;
}

static lw_shape uniform_below(uint64_t bound, bool positional) {
    lw_shape shape = lw_id_shape(&(lw_lanes){0}, 0, bound);
    shape.positional = positional;
    return shape;
}

/* Then a group has an inside of its own, where it pays to speculate. */
static bool has_many_tiles(const lw_lanes *lanes, unsigned dimension, uint64_t extent) {
    enum { MANY_VECTORS = 64 };
    return lanes->vector[dimension] && extent >> lanes->vector[dimension] >= MANY_VECTORS;
}

lw_shape *lw_parameter_shapes(const lw_unit *unit, const lw_region *region, const lw_lanes *lanes) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    unsigned count = LLVMCountParams(region ? region->function : unit->root);
    lw_shape *shapes = lw_new(lw_shape, count), slot = lw_constant_shape(0, 64);
    for (unsigned i = 0; i < count; i++)
        shapes[i] = lw_opaque_shape(0);
    for (unsigned d = 0; d < 3; d++) {
        uint64_t extent = (region ? region->extent : cpu->extent)[d];
        uint64_t bound = lw_walks_groups(cpu) ? LW_CPU_MAX_GROUP_SIZE : lw_range_limit(unit);
        shapes[LW_INPUT_ID + d] = lw_id_shape(lanes, d, extent ? extent : bound);
        shapes[LW_INPUT_ID + d].positional = !lw_walks_groups(cpu) || has_many_tiles(lanes, d, extent);
        shapes[LW_INPUT_GROUP + d] =
            uniform_below(lw_range_limit(unit) / LW_MAX(lw_cpu(unit)->variant.size[d], 1), true);
        shapes[LW_INPUT_GROUP + d].follows_group = d == 0;
        shapes[LW_INPUT_LOCAL_SIZE + d] = uniform_below(LW_CPU_MAX_GROUP_SIZE + 1, false);
        if (cpu->slot_stride[d])
            slot = lw_add_shapes(slot, lw_scale_shape(shapes[LW_INPUT_ID + d], cpu->slot_stride[d], 64), 64);
    }
    shapes[LW_INPUT_SLOT] = cpu->has_barriers ? slot : lw_lane_number_shape(lanes);
    for (size_t i = 0; region && i < region->inputs.count; i++)
        shapes[count - region->inputs.count + i] = ((lw_carried *)region->inputs.items[i])->shape;
    return shapes;
}

/* Two parts of one lane each stand for any two work-items. */
lw_divergence *lw_analyze_group(const lw_unit *unit, LLVMValueRef function) {
    bool is_kept = function != unit->root;
    lw_shape *shapes = lw_parameter_shapes(unit, is_kept ? &(lw_region){.function = function} : NULL, &(lw_lanes){0});
    for (unsigned i = LW_INPUT_ARGUMENTS; is_kept && i < LLVMCountParams(function); i++)
        shapes[i] = lw_opaque_shape(1);
    for (unsigned i = LW_INPUT_ID; i <= LW_INPUT_SLOT; i++)
        shapes[i] = lw_opaque_shape(1);
    return lw_analyze_taking_turns((lw_divergence){lw_build_cfg(function), {.parts = {1}}, .parameters = shapes});
}

bool lw_is_first_id(LLVMValueRef value, LLVMValueRef function) {
    for (LLVMOpcode opcode; (opcode = lw_opcode(value)); value = LLVMGetOperand(value, 0)) {
        bool is_resizing = opcode == LLVMTrunc || opcode == LLVMZExt || opcode == LLVMSExt;
        if (!is_resizing || lw_shape_width(LLVMTypeOf(value)) < 16)
            return false;
    }
    return value == LLVMGetParam(function, LW_INPUT_ID);
}

bool lw_shares_local_memory(const lw_unit *unit) {
    for (unsigned i = LW_INPUT_ARGUMENTS; i < LLVMCountParams(unit->root); i++)
        if (lw_points_to(LLVMGetParam(unit->root, i), LW_LOCAL))
            return true;
    return false;
}

LLVMValueRef lw_read_launch(LLVMBuilderRef builder, LLVMValueRef launch, size_t offset) {
    LLVMValueRef field =
        LLVMBuildLoad2(builder, lw_int_type(64), lw_byte_offset(builder, launch, lw_int64(offset)), "");
    lw_mark(field, "invariant.load");
    return field;
}
