/* Turns what is left of memcpy and memset, which Clang makes of struct assignments and array initializers,
 * into loads and stores that can run in lanes. Hints, which have done their work, go too. */
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/ir/rewrite.h"

enum { MOST_UNROLLED = 16 };

static unsigned alignment_of(LLVMValueRef call, unsigned position) {
    LLVMAttributeRef align =
        LLVMGetCallSiteEnumAttribute(call, position + 1, LLVMGetEnumAttributeKindForName("align", 5));
    return align ? LLVMGetEnumAttributeValue(align) : 1;
}

static void copy_piece(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef offset, unsigned size) {
    LLVMTypeRef type = lw_int_type(8 * size);
    LLVMValueRef source = LLVMGetOperand(call, 1), value;
    bool is_volatile = !LLVMIsNull(LLVMGetOperand(call, 3));
    if (lw_calls(call, "llvm.memset")) {
        LLVMValueRef byte = LLVMBuildZExtOrBitCast(builder, source, type, "");
        LLVMValueRef one_in_each_byte = lw_integer(type, UINT64_MAX / 255);
        value = LLVMBuildMul(builder, byte, one_in_each_byte, "");
    } else {
        value = LLVMBuildLoad2(builder, type, lw_byte_offset(builder, source, offset), "");
        LLVMSetAlignment(value, size);
        LLVMSetVolatile(value, is_volatile);
    }
    LLVMValueRef target = lw_byte_offset(builder, LLVMGetOperand(call, 0), offset);
    LLVMValueRef store = LLVMBuildStore(builder, value, target);
    LLVMSetAlignment(store, size);
    LLVMSetVolatile(store, is_volatile);
}

/* The largest power of two, up to a word, that divides the length and the alignments. */
static unsigned piece_size(LLVMValueRef call, uint64_t length) {
    uint64_t multiples = sizeof(uint32_t) | length | alignment_of(call, 0);
    if (!lw_calls(call, "llvm.memset"))
        multiples |= alignment_of(call, 1);
    return multiples & -multiples;
}

static void expand(LLVMValueRef call, uint64_t length) {
    unsigned size = piece_size(call, length);
    LLVMBuilderRef builder = lw_builder_before(call);
    if (length <= MOST_UNROLLED * size) {
        for (uint64_t offset = 0; offset < length; offset += size)
            copy_piece(builder, call, lw_int64(offset), size);
    } else {
        builder = lw_open_gap_before(call);
        lw_loop loop = lw_begin_loop(builder, lw_int64(0), lw_int64(length), size);
        copy_piece(builder, call, loop.counter, size);
        lw_end_loop(builder, &loop);
        LLVMBuildBr(builder, LLVMGetInstructionParent(call));
    }
    LLVMInstructionEraseFromParent(call);
}

void lw_expand_copies(lw_unit *unit) {
    lw_list calls = {0};
    lw_list instructions = lw_instructions_below(unit->root);
    lw_each (LLVMValueRef, instruction, &instructions) {
        bool is_kept = lw_cpu(unit)->keeps_vectors && lw_calls(instruction, "llvm.prefetch");
        if (lw_role_of(instruction) == LW_HINT && !is_kept)
            LLVMInstructionEraseFromParent(instruction);
        else if (lw_calls(instruction, "llvm.memcpy") || lw_calls(instruction, "llvm.memset"))
            lw_push(&calls, instruction);
    }
    int64_t length;
    lw_each (LLVMValueRef, call, &calls)
        if (lw_is_constant(LLVMGetOperand(call, 2), &length))
            expand(call, length);
}
