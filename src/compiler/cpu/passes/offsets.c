/* A kept function gets the offset in place of the pointer, under the pointer's type. An offset is mostly the same in
 * all lanes, so the function's accesses are plain vector moves, as its caller's are:
 *
 *     f(&b[2]);      =>      f((pointer)(start of b + 8));
 */
#include "compiler/cpu/passes/offsets.h"

#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/analysis/trailing_zeros.h"
#include "compiler/ir/rewrite.h"

/* It is aligned, and far from every variable. */
#define OFFSET_OF_NULL INT32_MIN

static LLVMValueRef build_offset(lw_offsets *offsets, LLVMValueRef pointer) {
    LLVMTypeRef word = lw_int_type(32);
    LLVMBuilderRef builder = lw_builder_before(pointer);
    if (lw_opcode(pointer) == LLVMSelect) {
        LLVMValueRef if_false = lw_offset_of(offsets, LLVMGetOperand(pointer, 2));
        LLVMValueRef if_true = lw_offset_of(offsets, LLVMGetOperand(pointer, 1));
        return LLVMBuildSelect(builder, LLVMGetOperand(pointer, 0), if_true, if_false, "");
    }
    LLVMValueRef offset = lw_offset_of(offsets, LLVMGetOperand(pointer, 0));
    if (lw_opcode(pointer) == LLVMAddrSpaceCast)
        return offset;
    if (lw_opcode(pointer) == LLVMFreeze)
        return LLVMBuildFreeze(builder, offset, "");
    lw_address step = lw_split_gep(pointer);
    for (const lw_term *term = step.terms; term < step.terms + step.count; term++) {
        LLVMValueRef index = LLVMBuildIntCast2(builder, term->value, word, true, "");
        LLVMValueRef bytes = LLVMBuildMul(builder, index, lw_int32(term->scale), "");
        offset = LLVMBuildAdd(builder, offset, bytes, "");
    }
    return step.constant ? LLVMBuildAdd(builder, offset, lw_int32(step.constant), "") : offset;
}

LLVMValueRef lw_offset_of(lw_offsets *offsets, LLVMValueRef pointer) {
    if (LLVMIsAConstant(pointer))
        return lw_int32(LLVMIsUndef(pointer) ? 0 : OFFSET_OF_NULL);
    if (!lw_get(&offsets->by_pointer, pointer))
        lw_put(&offsets->by_pointer, pointer, build_offset(offsets, pointer));
    return lw_get(&offsets->by_pointer, pointer);
}

/* The `and` changes nothing, but shows the offset's alignment. It starts from the hope of the best. */
static LLVMValueRef receive_offset(LLVMValueRef parameter) {
    LLVMBuilderRef builder = lw_builder_after(parameter);
    LLVMValueRef offset = LLVMBuildPtrToInt(builder, parameter, lw_int_type(32), "");
    return LLVMBuildAnd(builder, offset, lw_int32(-LW_LARGEST_UNIT), "");
}

static void mirror_sources(lw_offsets *offsets) {
    lw_each (LLVMValueRef, pointer, &offsets->family->pointers) {
        if (LLVMIsAAllocaInst(pointer)) {
            uint64_t start = LW_ROUND_UP(offsets->size, LW_LARGEST_UNIT);
            lw_put(&offsets->by_pointer, pointer, lw_int32(start));
            offsets->size = start + lw_alloca_size(pointer);
        } else if (LLVMIsAArgument(pointer)) {
            lw_put(&offsets->by_pointer, pointer, receive_offset(pointer));
        } else if (lw_opcode(pointer) == LLVMPHI) {
            lw_put(&offsets->by_pointer, pointer, LLVMBuildPhi(lw_builder_before(pointer), lw_int_type(32), ""));
        }
    }
}

static void fill_phi(lw_offsets *offsets, LLVMValueRef phi) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef incoming = lw_offset_of(offsets, LLVMGetIncomingValue(phi, i));
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        LLVMAddIncoming(lw_offset_of(offsets, phi), &incoming, &from, 1);
    }
}

/* Returns whether some call has shown the parameter to be less aligned than was hoped. */
static bool lower_alignment(lw_offsets *offsets, LLVMValueRef parameter) {
    LLVMValueRef received = lw_offset_of(offsets, parameter);
    unsigned hoped = lw_trailing_zeros(received), least = hoped;
    lw_each_use (use, LLVMGetParamParent(parameter)) {
        LLVMValueRef passed = LLVMGetOperand(LLVMGetUser(use), lw_position_of(parameter));
        unsigned zeros = lw_trailing_zeros(lw_offset_of(offsets, passed));
        least = LW_MIN(least, zeros);
    }
    LLVMSetOperand(received, 1, lw_int32(-(1 << least)));
    return least < hoped;
}

static void find_alignments(lw_offsets *offsets) {
    for (bool has_lowered = true; has_lowered;) {
        has_lowered = false;
        lw_each (LLVMValueRef, pointer, &offsets->family->pointers)
            has_lowered |= LLVMIsAArgument(pointer) && lower_alignment(offsets, pointer);
    }
}

static void pass_offsets(lw_offsets *offsets, LLVMValueRef call) {
    for (unsigned i = 0; i < lw_operand_count(call); i++) {
        LLVMValueRef parameter = LLVMGetParam(lw_callee(call), i);
        if (!lw_get(&offsets->family->members, parameter))
            continue;
        LLVMValueRef offset = lw_offset_of(offsets, LLVMGetOperand(call, i));
        LLVMSetOperand(call, i, LLVMBuildIntToPtr(lw_builder_before(call), offset, LLVMTypeOf(parameter), ""));
        /* LLVM may have found that the pointer is aligned, or not null. */
        lw_forget_argument_attributes(call, i);
    }
}

/* Signed, so that a walk may go a step before the first variable. */
static void compare_offsets(lw_offsets *offsets, LLVMValueRef comparison) {
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    if (predicate >= LLVMIntUGT && predicate <= LLVMIntULE)
        predicate += LLVMIntSGT - LLVMIntUGT;
    LLVMValueRef left = lw_offset_of(offsets, LLVMGetOperand(comparison, 0));
    LLVMValueRef right = lw_offset_of(offsets, LLVMGetOperand(comparison, 1));
    lw_replace(comparison, LLVMBuildICmp(lw_builder_before(comparison), predicate, left, right, ""));
}

lw_offsets lw_mirror_pointers(const lw_private_family *family) {
    lw_offsets offsets = {.family = family};
    mirror_sources(&offsets);
    lw_each (LLVMValueRef, pointer, &family->pointers)
        if (lw_opcode(pointer) == LLVMPHI)
            fill_phi(&offsets, pointer);
    find_alignments(&offsets);
    lw_each (LLVMValueRef, call, &family->calls)
        pass_offsets(&offsets, call);
    lw_each (LLVMValueRef, comparison, &family->comparisons)
        compare_offsets(&offsets, comparison);
    return offsets;
}
