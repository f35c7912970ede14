/* Follows each field that is read back through phis and selects, to the instruction that made its struct. */
#include "compiler/vectorize/pairs.h"

#include "compiler/ir/rewrite.h"

typedef struct {
    lw_map fields; /* for each struct: an array of those made so far */
    bool leaves_dead_code;
} unpacker;

static bool is_flat_struct(LLVMTypeRef type) {
    if (!lw_is_kind(type, LLVMStructTypeKind))
        return false;
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++) {
        LLVMTypeRef field = LLVMStructGetTypeAtIndex(type, i);
        if (lw_is_kind(field, LLVMStructTypeKind) || lw_is_kind(field, LLVMArrayTypeKind))
            return false;
    }
    return true;
}

static LLVMBuilderRef builder_after(LLVMValueRef value) {
    return lw_builder_before(lw_opcode(value)
                                 ? LLVMGetNextInstruction(value)
                                 : LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(LLVMGetParamParent(value))));
}

static LLVMValueRef field_of(unpacker *u, LLVMValueRef pair, unsigned index) {
    if (LLVMIsAConstant(pair))
        return LLVMGetAggregateElement(pair, index);
    LLVMOpcode opcode = lw_opcode(pair);
    u->leaves_dead_code |=
        opcode == LLVMInsertValue || opcode == LLVMPHI || opcode == LLVMSelect || opcode == LLVMFreeze;
    if (opcode == LLVMInsertValue)
        return LLVMGetIndices(pair)[0] == index ? LLVMGetOperand(pair, 1) : field_of(u, LLVMGetOperand(pair, 0), index);
    LLVMValueRef *fields = lw_get(&u->fields, pair);
    if (!fields)
        lw_put(&u->fields, pair, fields = lw_new(LLVMValueRef, LLVMCountStructElementTypes(LLVMTypeOf(pair))));
    if (fields[index])
        return fields[index];

    if (opcode == LLVMPHI) {
        fields[index] = LLVMBuildPhi(lw_builder_before(pair), LLVMStructGetTypeAtIndex(LLVMTypeOf(pair), index), "");
        for (unsigned i = 0; i < LLVMCountIncoming(pair); i++) {
            LLVMValueRef incoming = field_of(u, LLVMGetIncomingValue(pair, i), index);
            LLVMAddIncoming(fields[index], &incoming, (LLVMBasicBlockRef[]){LLVMGetIncomingBlock(pair, i)}, 1);
        }
    } else if (opcode == LLVMSelect) {
        LLVMValueRef chosen = field_of(u, LLVMGetOperand(pair, 1), index);
        LLVMValueRef otherwise = field_of(u, LLVMGetOperand(pair, 2), index);
        fields[index] = LLVMBuildSelect(builder_after(pair), LLVMGetOperand(pair, 0), chosen, otherwise, "");
    } else if (opcode == LLVMFreeze) {
        LLVMValueRef field = field_of(u, LLVMGetOperand(pair, 0), index);
        fields[index] = LLVMBuildFreeze(builder_after(pair), field, "");
    } else {
        fields[index] = LLVMBuildExtractValue(builder_after(pair), pair, index, "");
    }
    return fields[index];
}

void lw_unpack_pairs(lw_unit *unit, LLVMValueRef function) {
    unpacker u = {0};
    lw_list reads = {0};
    lw_each_in_function (instruction, function)
        if (lw_opcode(instruction) == LLVMExtractValue && is_flat_struct(LLVMTypeOf(LLVMGetOperand(instruction, 0))))
            lw_push(&reads, instruction);
    lw_each (LLVMValueRef, read, &reads)
        lw_replace(read, field_of(&u, LLVMGetOperand(read, 0), LLVMGetIndices(read)[0]));
    if (u.leaves_dead_code)
        lw_run_llvm_on(unit, function, "adce");
}
