/* What several of the CPU's passes need to know or do. */
#include "compiler/passes/work.h"

#include "compiler/analysis/instructions.h"
#include "compiler/ir/rewrite.h"
#include "compiler/vectorize/aggregates.h"

#include <string.h>

uint64_t lw_range_limit(const lw_unit *unit) {
    return unit->variant.facts & LW_CPU_SMALL_RANGE ? LW_CPU_SMALL_OBJECT_LIMIT : 0;
}

static lw_shape uniform_below(uint64_t bound, bool positional) {
    lw_shape shape = lw_id_shape(&(lw_lanes){0}, 0, bound);
    shape.positional = positional;
    return shape;
}

lw_shape *lw_parameter_shapes(const lw_unit *unit, const lw_region *region, const lw_lanes *lanes) {
    const lw_work *work = unit->work;
    unsigned count = LLVMCountParams(region ? region->function : work->function);
    lw_shape *shapes = lw_new(lw_shape, count), slot = lw_constant_shape(0, 64);
    for (unsigned i = 0; i < count; i++)
        shapes[i] = lw_opaque_shape(0);
    for (unsigned d = 0; d < 3; d++) {
        uint64_t extent = (region ? region->extent : work->extent)[d];
        uint64_t bound = lw_walks_groups(work) ? LW_CPU_MAX_GROUP_SIZE : lw_range_limit(unit);
        shapes[LW_INPUT_ID + d] = lw_id_shape(lanes, d, extent ? extent : bound);
        shapes[LW_INPUT_ID + d].positional = !lw_walks_groups(work);
        shapes[LW_INPUT_GROUP + d] = uniform_below(lw_range_limit(unit) / LW_MAX(unit->variant.size[d], 1), true);
        shapes[LW_INPUT_LOCAL_SIZE + d] = uniform_below(LW_CPU_MAX_GROUP_SIZE + 1, false);
        if (work->slot_stride[d])
            slot = lw_add_shapes(slot, lw_scale_shape(shapes[LW_INPUT_ID + d], work->slot_stride[d], 64), 64);
    }
    shapes[LW_INPUT_SLOT] = work->has_barriers ? slot : lw_lane_number_shape(lanes);
    for (size_t i = 0; region && i < region->inputs.count; i++)
        shapes[count - region->inputs.count + i] = ((lw_carried *)region->inputs.items[i])->shape;
    return shapes;
}

/* Two parts of one lane each stand for any two work-items. */
lw_divergence *lw_analyze_group(const lw_unit *unit) {
    lw_shape *shapes = lw_parameter_shapes(unit, NULL, &(lw_lanes){0});
    for (unsigned i = LW_INPUT_ID; i <= LW_INPUT_SLOT; i++)
        shapes[i] = lw_opaque_shape(1);
    return lw_analyze_taking_turns(
        (lw_divergence){lw_build_cfg(unit->work->function), {.parts = {1}}, .parameters = shapes});
}

void lw_canonicalize_branches(lw_unit *unit, LLVMValueRef function) {
    lw_each_block (block, function) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        if (lw_opcode(terminator) == LLVMUnreachable) {
            LLVMBuildRetVoid(lw_builder_before(terminator));
            LLVMInstructionEraseFromParent(terminator);
        }
    }
    lw_run_llvm_on(unit, function, "mergereturn,fix-irreducible,loop-simplify,break-crit-edges,lcssa");
}

void lw_canonicalize(lw_unit *unit, LLVMValueRef function) {
    lw_run_llvm_on(unit, function, "lower-switch,unreachableblockelim");
    lw_unpack_aggregates(unit, function);
    lw_canonicalize_branches(unit, function);
}

LLVMValueRef lw_build_ballot(LLVMBuilderRef builder, bool vote) {
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    LLVMTypeRef type = LLVMFunctionType(lw_int_type(64), LW_TYPES(lw_int_type(32)), false);
    LLVMValueRef ballot = lw_declare(module, "__lw_sub_group_ballot", type);
    lw_add_attribute(ballot, LLVMAttributeFunctionIndex, "convergent");
    return lw_call(builder, ballot, LW_VALUES(lw_int32(vote)));
}

void lw_add_way_never_taken(LLVMValueRef before, LLVMBasicBlockRef target) {
    LLVMValueRef first = LLVMGetFirstInstruction(target); /* as the target may be the block that is split */
    LLVMBuilderRef builder = lw_open_gap_before(before);
    LLVMBasicBlockRef from = LLVMGetInsertBlock(builder);
    target = LLVMGetInstructionParent(first);
    LLVMValueRef has_no_votes = LLVMBuildIsNull(builder, lw_build_ballot(builder, false), "");
    LLVMBuildCondBr(builder, has_no_votes, LLVMGetInstructionParent(before), target);
    lw_each_phi (phi, target)
        LLVMAddIncoming(phi, &phi, &from, 1);
}

LLVMValueRef lw_read_launch(LLVMBuilderRef builder, LLVMValueRef launch, size_t offset) {
    LLVMValueRef field =
        LLVMBuildLoad2(builder, lw_int_type(64), lw_byte_offset(builder, launch, lw_int64(offset)), "");
    lw_mark(field, "invariant.load");
    return field;
}

lw_list lw_calls_of(const lw_unit *unit, const char *name) {
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, name);
    return function ? lw_users(function) : (lw_list){0};
}

void lw_remark_on(lw_unit *unit, LLVMValueRef instruction, const char *kind, const char *reason) {
    unsigned length = 0, line = instruction ? LLVMGetDebugLocLine(instruction) : 0;
    const char *name = line ? LLVMGetDebugLocFilename(instruction, &length) : NULL;
    lw_each (lw_remark *, earlier, &unit->remarks)
        if (earlier->line == line && strcmp(earlier->kind, kind) == 0 && strcmp(earlier->reason, reason) == 0 &&
            (!line || strncmp(earlier->file, name, length) == 0))
            return;
    lw_remark *remark = lw_new(lw_remark, 1);
    *remark = (lw_remark){name ? lw_format("%.*s", (int)length, name) : NULL, line, kind, reason};
    lw_push(&unit->remarks, remark);
}
