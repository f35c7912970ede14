/* Without mask registers, a comparison gives a vector of whole words, all ones or all zeros. Between blocks LLVM
 * would pack such a mask into the narrowest vector that is legal and unpack it again; so it travels as words. */
#include "compiler/cpu/passes/passes.h"
#include "compiler/cpu/state/state.h"
#include "compiler/ir/rewrite.h"

static bool is_mask(LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    return lw_element_count(type) >= 4 && lw_element_type(type) == lw_int_type(1);
}

static LLVMTypeRef words_like(LLVMValueRef mask) {
    return LLVMVectorType(lw_int_type(32), lw_element_count(LLVMTypeOf(mask)));
}

static bool is_logic(LLVMValueRef mask) {
    LLVMOpcode opcode = lw_opcode(mask);
    if (opcode == LLVMShuffleVector)
        return is_mask(LLVMGetOperand(mask, 0));
    return opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor || opcode == LLVMSelect || opcode == LLVMFreeze;
}

/* A select hides poison on the side that it does not take, but the code generator lets it through an `and`. */
static LLVMValueRef keep_where(LLVMBuilderRef builder, LLVMValueRef taken, LLVMValueRef side) {
    return LLVMIsNull(side) ? side : LLVMBuildAnd(builder, taken, LLVMBuildFreeze(builder, side, ""), "");
}

static LLVMValueRef words_of(lw_map *words, LLVMValueRef mask);

static LLVMValueRef build_logic(lw_map *words, LLVMValueRef mask) {
    LLVMValueRef operands[3] = {0};
    for (int i = 0; i < LLVMGetNumOperands(mask); i++) {
        LLVMValueRef operand = LLVMGetOperand(mask, i);
        operands[i] = is_mask(operand) ? words_of(words, operand) : operand;
    }
    LLVMBuilderRef builder = lw_builder_before(mask);
    if (lw_opcode(mask) == LLVMFreeze)
        return LLVMBuildFreeze(builder, operands[0], "");
    if (lw_opcode(mask) == LLVMShuffleVector) {
        int *indexes = lw_new(int, LLVMGetNumMaskElements(mask));
        for (unsigned i = 0; i < LLVMGetNumMaskElements(mask); i++)
            indexes[i] = LLVMGetMaskValue(mask, i);
        return lw_shuffle(builder, operands[0], operands[1], indexes, LLVMGetNumMaskElements(mask));
    }
    if (lw_opcode(mask) != LLVMSelect)
        return LLVMBuildBinOp(builder, lw_opcode(mask), operands[0], operands[1], "");
    if (!is_mask(LLVMGetOperand(mask, 0)))
        return LLVMBuildSelect(builder, operands[0], operands[1], operands[2], "");
    LLVMValueRef opposite = LLVMBuildNot(builder, operands[0], "");
    LLVMValueRef if_false = keep_where(builder, opposite, operands[2]);
    LLVMValueRef if_true = keep_where(builder, operands[0], operands[1]);
    return LLVMBuildOr(builder, if_true, if_false, "");
}

static LLVMValueRef words_of(lw_map *words, LLVMValueRef mask) {
    if (lw_get(words, mask))
        return lw_get(words, mask);
    LLVMBuilderRef builder = LLVMIsAConstant(mask) ? LLVMCreateBuilderInContext(lw_context()) : lw_builder_after(mask);
    LLVMValueRef built = is_logic(mask) ? build_logic(words, mask) : LLVMBuildSExt(builder, mask, words_like(mask), "");
    lw_put(words, mask, built);
    return built;
}

static LLVMValueRef mask_from_words(LLVMValueRef words, LLVMValueRef user) {
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(words));
    return LLVMBuildICmp(lw_builder_before(user), LLVMIntSLT, words, zero, "");
}

static void rewrite_uses(lw_map *words, LLVMValueRef mask) {
    lw_list users = lw_users(mask);
    lw_each (LLVMValueRef, user, &users) {
        bool is_near = lw_opcode(mask) != LLVMPHI && !is_logic(mask) &&
                       LLVMGetInstructionParent(user) == LLVMGetInstructionParent(mask);
        bool is_replaced = lw_opcode(user) == LLVMPHI || (is_mask(user) && is_logic(user));
        if (is_near || is_replaced)
            continue;
        for (int i = 0; i < LLVMGetNumOperands(user); i++)
            if (LLVMGetOperand(user, i) == mask)
                LLVMSetOperand(user, i, mask_from_words(words_of(words, mask), user));
    }
}

static void fill_phi(lw_map *words, LLVMValueRef phi) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef incoming = words_of(words, LLVMGetIncomingValue(phi, i));
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        LLVMAddIncoming(words_of(words, phi), &incoming, &from, 1);
    }
}

static void widen_in(LLVMValueRef function) {
    lw_list masks = {0};
    lw_map words = {0};
    lw_each_in_function (instruction, function)
        if (is_mask(instruction))
            lw_push(&masks, instruction);
    lw_each (LLVMValueRef, mask, &masks)
        if (lw_opcode(mask) == LLVMPHI)
            lw_put(&words, mask, LLVMBuildPhi(lw_builder_before(mask), words_like(mask), ""));
    lw_each (LLVMValueRef, mask, &masks) {
        if (lw_opcode(mask) == LLVMPHI)
            fill_phi(&words, mask);
        rewrite_uses(&words, mask);
    }
}

void lw_widen_masks(lw_unit *unit) {
    if (lw_cpu(unit)->isa->has_mask_registers)
        return;
    lw_each_function (function, unit->module)
        if (!LLVMIsDeclaration(function) && !lw_find_attribute(function, LLVMAttributeFunctionIndex, "cold"))
            widen_in(function);
    lw_run_llvm(unit, "function(adce)");
}
