/* Lays out scratch memory. */
#include "compiler/cpu/state/frames.h"

#include "compiler/analysis/calls.h"
#include "compiler/ir/rewrite.h"

#include <stddef.h>

static uint64_t next_power_of_two(uint64_t value) {
    return value <= 1 ? 1 : UINT64_C(2) << (63 - __builtin_clzll(value - 1));
}

/* Rows are padded so that the lanes of a vector get the consecutive slots of one set of interleaved frames. */
void lw_begin_frames(lw_unit *unit, unsigned frame_lanes) {
    lw_cpu_state *cpu = lw_cpu(unit);
    cpu->frame_lanes = frame_lanes;
    cpu->frame_alignment = 1;
    cpu->slot_count = 1;
    for (unsigned d = 0; cpu->has_barriers && d < 3; d++) {
        uint64_t extent = cpu->extent[d] ? cpu->extent[d] : LW_CPU_MAX_GROUP_SIZE;
        uint64_t lanes_left = LW_MAX(frame_lanes / cpu->slot_count, 1);
        cpu->slot_stride[d] = extent > 1 ? cpu->slot_count : 0;
        cpu->slot_count *= extent < lanes_left ? next_power_of_two(extent) : LW_ROUND_UP(extent, lanes_left);
    }
}

uint64_t lw_reserve_in_frame(lw_cpu_state *cpu, uint64_t size, uint64_t alignment) {
    uint64_t offset = LW_ROUND_UP(cpu->frame_size, alignment);
    cpu->frame_size = offset + size;
    cpu->frame_alignment = LW_MAX(cpu->frame_alignment, alignment);
    return offset;
}

LLVMValueRef lw_frame_address(LLVMBuilderRef builder, const lw_cpu_state *cpu, uint64_t offset, uint64_t unit_size) {
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder));
    LLVMValueRef frame_size =
        lw_declare(LLVMGetGlobalParent(function), "__lw_frame_size", LLVMFunctionType(lw_int_type(64), NULL, 0, false));
    LLVMValueRef slot = LLVMGetParam(function, LW_INPUT_SLOT);
    LLVMValueRef first = LLVMBuildAnd(builder, slot, lw_int64(-(int64_t)cpu->frame_lanes), "");
    LLVMValueRef lane = LLVMBuildAnd(builder, slot, lw_int64(cpu->frame_lanes - 1), "");
    LLVMValueRef address = LLVMGetParam(function, LW_INPUT_SCRATCH);
    address = lw_byte_offset(builder, address, LLVMBuildMul(builder, first, lw_call(builder, frame_size, NULL, 0), ""));
    address = lw_byte_offset(builder, address, LLVMBuildMul(builder, lane, lw_int64(unit_size), ""));
    return lw_byte_offset(builder, address, lw_int64(LW_SPARE_SIZE + offset * cpu->frame_lanes));
}

uint64_t lw_alignment_slack(LLVMValueRef variable) {
    return LLVMGetAlignment(variable) > LW_CPU_SCRATCH_ALIGNMENT ? LLVMGetAlignment(variable) : 0;
}

LLVMValueRef lw_align_within_slack(LLVMBuilderRef builder, LLVMValueRef variable, LLVMValueRef address) {
    uint64_t slack = lw_alignment_slack(variable);
    return slack ? lw_align_up(builder, address, slack) : address;
}

/* A NULL `end` means the end of scratch memory. */
static void answer_range_test(lw_unit *unit, const char *primitive, uint64_t start, LLVMValueRef end) {
    lw_list calls = lw_calls_of(unit, primitive);
    lw_each (LLVMValueRef, call, &calls) {
        LLVMBuilderRef builder = lw_builder_before(call);
        LLVMValueRef function = lw_function_of(call);
        LLVMValueRef offset =
            LLVMBuildSub(builder, LLVMBuildPtrToInt(builder, LLVMGetOperand(call, 0), lw_int_type(64), ""),
                         LLVMBuildPtrToInt(builder, LLVMGetParam(function, LW_INPUT_SCRATCH), lw_int_type(64), ""), "");
        LLVMValueRef last = end ? end
                                : lw_read_launch(builder, LLVMGetParam(function, LW_INPUT_LAUNCH),
                                                 offsetof(lw_cpu_launch, scratch_size));
        LLVMValueRef is_inside = LLVMBuildAnd(builder, LLVMBuildICmp(builder, LLVMIntUGE, offset, lw_int64(start), ""),
                                              LLVMBuildICmp(builder, LLVMIntULT, offset, last, ""), "");
        lw_replace(call, LLVMBuildZExt(builder, is_inside, LLVMTypeOf(call), ""));
    }
}

void lw_end_frames(lw_unit *unit) {
    lw_cpu_state *cpu = lw_cpu(unit);
    cpu->frame_size = LW_ROUND_UP(cpu->frame_size, cpu->frame_alignment);
    uint64_t frames = LW_ROUND_UP(cpu->slot_count, cpu->frame_lanes) * cpu->frame_size;
    cpu->local_start = LW_ROUND_UP(LW_SPARE_SIZE + frames, LW_CPU_SCRATCH_ALIGNMENT);
    if (cpu->local_start >= LW_CPU_SMALL_OBJECT_LIMIT)
        lw_cpu(unit)->variant.facts &= ~LW_CPU_SMALL_OBJECTS;
    lw_list calls = lw_calls_of(unit, "__lw_frame_size");
    lw_each (LLVMValueRef, call, &calls)
        lw_replace(call, lw_int64(cpu->frame_size));
    answer_range_test(unit, "__lw_is_private", 0, lw_int64(cpu->local_start));
    answer_range_test(unit, "__lw_is_local", cpu->local_start, NULL);
}

uint64_t lw_private_size(LLVMValueRef function) {
    uint64_t size = 0;
    lw_list instructions = lw_instructions_below(function);
    lw_each (LLVMValueRef, instruction, &instructions)
        if (LLVMIsAAllocaInst(instruction))
            size += lw_alloca_size(instruction);
    return size;
}
