/* Splitting, copying and building IR. */
#include "compiler/ir/rewrite.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

LLVMValueRef lw_incoming_from(LLVMValueRef phi, LLVMBasicBlockRef block) {
    unsigned incoming = 0;
    while (LLVMGetIncomingBlock(phi, incoming) != block)
        incoming++;
    return LLVMGetIncomingValue(phi, incoming);
}

LLVMValueRef lw_first_after_phis(LLVMBasicBlockRef block) {
    LLVMValueRef first = LLVMGetFirstInstruction(block);
    while (lw_opcode(first) == LLVMPHI)
        first = LLVMGetNextInstruction(first);
    return first;
}

LLVMBasicBlockRef lw_split_block_before(LLVMValueRef instruction) {
    LLVMBasicBlockRef tail = LLVMGetInstructionParent(instruction);
    LLVMBasicBlockRef head = LLVMInsertBasicBlockInContext(lw_context(), tail, "");
    lw_list jumps = lw_users(LLVMBasicBlockAsValue(tail));
    lw_each (LLVMValueRef, jump, &jumps)
        for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++)
            if (LLVMGetSuccessor(jump, i) == tail)
                LLVMSetSuccessor(jump, i, head);
    LLVMBuilderRef builder = lw_builder_at_end(head);
    for (LLVMValueRef first; (first = LLVMGetFirstInstruction(tail)) != instruction;) {
        LLVMInstructionRemoveFromParent(first);
        LLVMInsertIntoBuilder(builder, first);
    }
    LLVMBuildBr(builder, tail);
    LLVMDisposeBuilder(builder);
    return head;
}

LLVMBuilderRef lw_open_gap_before(LLVMValueRef instruction) {
    LLVMBuilderRef builder = lw_builder_before(instruction);
    LLVMBasicBlockRef head = lw_split_block_before(instruction);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(head));
    LLVMPositionBuilderAtEnd(builder, head);
    return builder;
}

LLVMValueRef lw_copy(LLVMBuilderRef builder, LLVMValueRef instruction) {
    LLVMValueRef copy = LLVMInstructionClone(instruction);
    LLVMInsertIntoBuilder(builder, copy);
    LLVMInstructionSetDebugLoc(copy, LLVMInstructionGetDebugLoc(instruction));
    return copy;
}

void lw_drop_promises(LLVMValueRef instruction) {
    switch (lw_opcode(instruction)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl:
    case LLVMTrunc:
        LLVMSetNSW(instruction, false);
        LLVMSetNUW(instruction, false);
        break;
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMLShr:
    case LLVMAShr:
        LLVMSetExact(instruction, false);
        break;
    case LLVMZExt:
    case LLVMUIToFP:
        LLVMSetNNeg(instruction, false);
        break;
    case LLVMOr:
        LLVMSetIsDisjoint(instruction, false);
        break;
    case LLVMICmp:
        LLVMSetICmpSameSign(instruction, false);
        break;
    case LLVMGetElementPtr:
        LLVMGEPSetNoWrapFlags(instruction, 0);
        break;
    default:
        break;
    }
}

/* Where a value that operand `position` of `user` needs can be computed last. */
static LLVMValueRef point_of_use(LLVMValueRef user, unsigned position) {
    return lw_opcode(user) == LLVMPHI ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, position)) : user;
}

/* The builder would fold a constant right back, so it is given frozen operands, which LLVM later sees through. */
static LLVMValueRef build_constant(LLVMBuilderRef builder, LLVMValueRef constant) {
    unsigned count = LLVMGetNumOperands(constant);
    LLVMValueRef *operands = lw_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        operands[i] = LLVMGetOperand(constant, i);
    if (!LLVMIsAConstantExpr(constant)) {
        LLVMValueRef whole = LLVMGetPoison(LLVMTypeOf(constant));
        for (unsigned i = 0; i < count; i++) {
            LLVMValueRef element = LLVMBuildFreeze(builder, operands[i], "");
            whole = LLVMIsAConstantVector(constant) ? LLVMBuildInsertElement(builder, whole, element, lw_int32(i), "")
                                                    : LLVMBuildInsertValue(builder, whole, element, i, "");
        }
        return whole;
    }
    LLVMValueRef first = LLVMBuildFreeze(builder, operands[0], ""), built;
    LLVMOpcode opcode = LLVMGetConstOpcode(constant);
    if (opcode == LLVMGetElementPtr)
        built = LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(constant), first, operands + 1, count - 1, "");
    else if (count == 1)
        built = LLVMBuildCast(builder, opcode, first, LLVMTypeOf(constant), "");
    else
        built = LLVMBuildBinOp(builder, opcode, first, operands[1], "");
    lw_replace(first, operands[0]);
    return built;
}

static void expand_in_instruction(LLVMValueRef user, LLVMValueRef constant) {
    lw_map built_at = {0}; /* a phi needs one value for all its edges from a block */
    for (int i = 0; i < LLVMGetNumOperands(user); i++) {
        if (LLVMGetOperand(user, i) != constant)
            continue;
        LLVMValueRef point = point_of_use(user, i);
        if (!lw_get(&built_at, point))
            lw_put(&built_at, point, build_constant(lw_builder_before(point), constant));
        LLVMSetOperand(user, i, lw_get(&built_at, point));
    }
}

void lw_expand_constant_users(LLVMValueRef global) {
    lw_list users = lw_users(global);
    lw_each (LLVMValueRef, constant, &users) {
        if (!LLVMIsAConstant(constant) || LLVMIsAGlobalValue(constant))
            continue;
        lw_expand_constant_users(constant);
        lw_list outer_users = lw_users(constant);
        lw_each (LLVMValueRef, user, &outer_users)
            if (lw_opcode(user))
                expand_in_instruction(user, constant);
    }
}

void lw_replace_uses_in(LLVMValueRef function, LLVMValueRef value, LLVMValueRef replacement) {
    lw_list users = lw_users(value);
    lw_each (LLVMValueRef, user, &users) {
        if (!lw_opcode(user) || lw_function_of(user) != function)
            continue;
        for (int operand = 0; operand < LLVMGetNumOperands(user); operand++)
            if (LLVMGetOperand(user, operand) == value)
                LLVMSetOperand(user, operand, replacement);
    }
}

void lw_copy_attributes(LLVMValueRef to, LLVMValueRef from, LLVMAttributeIndex index) {
    unsigned count = LLVMGetAttributeCountAtIndex(from, index);
    LLVMAttributeRef *attributes = lw_new(LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(from, index, attributes);
    for (unsigned i = 0; i < count; i++)
        LLVMAddAttributeAtIndex(to, index, attributes[i]);
}

void lw_forget_argument_attributes(LLVMValueRef call, unsigned position) {
    unsigned count = LLVMGetCallSiteAttributeCount(call, position + 1);
    LLVMAttributeRef *attributes = lw_new(LLVMAttributeRef, count);
    LLVMGetCallSiteAttributes(call, position + 1, attributes);
    for (unsigned i = 0; i < count; i++)
        if (!LLVMIsStringAttribute(attributes[i]))
            LLVMRemoveCallSiteEnumAttribute(call, position + 1, LLVMGetEnumAttributeKind(attributes[i]));
}

LLVMValueRef lw_sibling_function(LLVMValueRef model, const char *name, LLVMTypeRef type) {
    LLVMValueRef function = LLVMAddFunction(LLVMGetGlobalParent(model), name, type);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    lw_copy_attributes(function, model, LLVMAttributeFunctionIndex);
    return function;
}

LLVMValueRef lw_take_over_function(LLVMValueRef old, LLVMTypeRef type) {
    const char *name = lw_format("%s", lw_name(old));
    LLVMSetValueName2(old, "", 0);
    LLVMValueRef fresh = lw_sibling_function(old, name, type);
    for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(old));) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(fresh, block);
    }
    return fresh;
}

void lw_empty_function(LLVMValueRef function) {
    lw_each_in_function (instruction, function) {
        if (LLVMGetFirstUse(instruction))
            LLVMReplaceAllUsesWith(instruction, LLVMGetPoison(LLVMTypeOf(instruction)));
        LLVMInstructionEraseFromParent(instruction);
    }
    while (LLVMGetFirstBasicBlock(function))
        LLVMDeleteBasicBlock(LLVMGetFirstBasicBlock(function));
    LLVMBuildUnreachable(lw_builder_at_end(lw_new_block(function, "")));
}

void lw_use_c_convention(LLVMValueRef function) {
    LLVMSetFunctionCallConv(function, LLVMCCallConv);
    lw_each_use (use, function)
        if (lw_opcode(LLVMGetUser(use)) == LLVMCall)
            LLVMSetInstructionCallConv(LLVMGetUser(use), LLVMCCallConv);
}

LLVMTypeRef *lw_parameter_types(LLVMValueRef function, unsigned extra) {
    LLVMTypeRef *types = lw_new(LLVMTypeRef, LLVMCountParams(function) + extra);
    LLVMGetParamTypes(LLVMGlobalGetValueType(function), types);
    return types;
}

LLVMValueRef lw_byte_offset(LLVMBuilderRef builder, LLVMValueRef pointer, LLVMValueRef offset) {
    return LLVMIsNull(offset) ? pointer : LLVMBuildGEP2(builder, lw_int_type(8), pointer, &offset, 1, "");
}

LLVMValueRef lw_align_up(LLVMBuilderRef builder, LLVMValueRef pointer, uint64_t alignment) {
    LLVMValueRef negated = LLVMBuildNeg(builder, LLVMBuildPtrToInt(builder, pointer, lw_int_type(64), ""), "");
    return lw_byte_offset(builder, pointer, LLVMBuildAnd(builder, negated, lw_int64(alignment - 1), ""));
}

LLVMValueRef lw_element_of(LLVMBuilderRef builder, LLVMValueRef value, unsigned index) {
    return lw_is_vector(LLVMTypeOf(value)) ? LLVMBuildExtractElement(builder, value, lw_int32(index), "") : value;
}

LLVMValueRef lw_with_element(LLVMBuilderRef builder, LLVMValueRef value, unsigned index, LLVMValueRef element) {
    return lw_is_vector(LLVMTypeOf(value)) ? LLVMBuildInsertElement(builder, value, element, lw_int32(index), "")
                                           : element;
}

LLVMValueRef lw_shuffle(LLVMBuilderRef builder, LLVMValueRef first, LLVMValueRef second, const int *indexes,
                        unsigned count) {
    LLVMValueRef *elements = lw_new(LLVMValueRef, count);
    bool is_identity = count == lw_element_count(LLVMTypeOf(first));
    for (unsigned i = 0; i < count; i++) {
        elements[i] = indexes[i] < 0 ? LLVMGetPoison(lw_int_type(32)) : lw_int32(indexes[i]);
        is_identity &= indexes[i] == (int)i;
    }
    if (is_identity)
        return first;
    second = second ? second : LLVMGetPoison(LLVMTypeOf(first));
    return LLVMBuildShuffleVector(builder, first, second, LLVMConstVector(elements, count), "");
}

LLVMValueRef lw_lowest_set_bit(LLVMBuilderRef builder, LLVMValueRef bits) {
    LLVMValueRef zero_is_poison = lw_integer(lw_int_type(1), 1);
    return lw_call_intrinsic(builder, "llvm.cttz", LW_TYPES(LLVMTypeOf(bits)), LW_VALUES(bits, zero_is_poison));
}

LLVMValueRef lw_splat(LLVMBuilderRef builder, LLVMValueRef scalar, unsigned count) {
    LLVMValueRef empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), count));
    LLVMValueRef first = LLVMBuildInsertElement(builder, empty, scalar, lw_int64(0), "");
    return LLVMBuildShuffleVector(builder, first, empty, LLVMConstNull(LLVMVectorType(lw_int_type(32), count)), "");
}

LLVMBasicBlockRef lw_next_block(LLVMBuilderRef builder, const char *name) {
    return lw_new_block(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)), name);
}

void lw_continue_in(LLVMBuilderRef builder, LLVMBasicBlockRef block) {
    LLVMBuildBr(builder, block);
    LLVMPositionBuilderAtEnd(builder, block);
}

LLVMMetadataRef lw_metadata_string(const char *string) {
    return LLVMMDStringInContext2(lw_context(), string, strlen(string));
}

LLVMValueRef lw_get_metadata(LLVMValueRef instruction, const char *kind) {
    return LLVMGetMetadata(instruction, LLVMGetMDKindIDInContext(lw_context(), kind, strlen(kind)));
}

void lw_set_metadata(LLVMValueRef instruction, const char *kind, LLVMMetadataRef node) {
    unsigned id = LLVMGetMDKindIDInContext(lw_context(), kind, strlen(kind));
    LLVMSetMetadata(instruction, id, node ? LLVMMetadataAsValue(lw_context(), node) : NULL);
}

void lw_mark(LLVMValueRef instruction, const char *kind) {
    lw_set_metadata(instruction, kind, LLVMMDNodeInContext2(lw_context(), NULL, 0));
}

/* A loop's properties must begin with themselves. */
void lw_set_loop_property(LLVMValueRef latch, LLVMMetadataRef *property, size_t count) {
    LLVMMetadataRef properties[] = {LLVMTemporaryMDNode(lw_context(), NULL, 0),
                                    LLVMMDNodeInContext2(lw_context(), property, count)};
    LLVMMetadataRef node = LLVMMDNodeInContext2(lw_context(), properties, LW_COUNT(properties));
    LLVMMetadataReplaceAllUsesWith(properties[0], node);
    lw_set_metadata(latch, "llvm.loop", node);
}

void lw_continue_if(LLVMBuilderRef builder, LLVMValueRef condition, LLVMBasicBlockRef otherwise, bool likely) {
    LLVMBasicBlockRef next = lw_next_block(builder, "");
    LLVMValueRef branch = LLVMBuildCondBr(builder, condition, next, otherwise);
    if (likely) {
        LLVMMetadataRef weights[] = {lw_metadata_string("branch_weights"), LLVMValueAsMetadata(lw_int32(63)),
                                     LLVMValueAsMetadata(lw_int32(1))};
        lw_set_metadata(branch, "prof", LLVMMDNodeInContext2(lw_context(), weights, LW_COUNT(weights)));
    }
    LLVMPositionBuilderAtEnd(builder, next);
}

lw_loop lw_begin_loop(LLVMBuilderRef builder, LLVMValueRef first, LLVMValueRef end, uint64_t step) {
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder);
    lw_loop loop = {.end = end, .step = lw_integer(LLVMTypeOf(first), step), .header = lw_next_block(builder, "loop")};
    lw_continue_in(builder, loop.header);
    loop.counter = LLVMBuildPhi(builder, LLVMTypeOf(first), "");
    LLVMAddIncoming(loop.counter, &first, &before, 1);
    return loop;
}

void lw_end_loop(LLVMBuilderRef builder, const lw_loop *loop) {
    LLVMBasicBlockRef latch = LLVMGetInsertBlock(builder), after = lw_next_block(builder, "");
    LLVMValueRef next = LLVMBuildNUWAdd(builder, loop->counter, loop->step, "");
    LLVMAddIncoming(loop->counter, &next, &latch, 1);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, next, loop->end, ""), loop->header, after);
    LLVMPositionBuilderAtEnd(builder, after);
}
