/* Emits pure instructions: a scalar copy for each leader, and a vector instruction for each part. */
#include "compiler/cpu/vectorize/emitter.h"

/* Shapes take it for a sum, which in an inactive lane it need not be. */
static bool is_disjoint_or(LLVMValueRef instruction) {
    return lw_opcode(instruction) == LLVMOr && LLVMGetIsDisjoint(instruction);
}

LLVMValueRef lw_emit_scalar_copy(const lw_emitter *e, LLVMValueRef instruction, unsigned lane) {
    unsigned count = lw_operand_count(instruction);
    LLVMValueRef *operands = lw_new(LLVMValueRef, count);
    /* A leader stands for other lanes, even if it is inactive or has no use for the value itself. */
    bool may_be_unused = !lw_get(e->never_poison, instruction), may_break_promises = false;
    for (unsigned i = 0; i < count; i++) {
        operands[i] = lw_scalar_of(e, LLVMGetOperand(instruction, i), lane);
        lw_shape shape = lw_shape_of(e->analysis, LLVMGetOperand(instruction, i));
        if (e->masks)
            may_break_promises |= shape.varies != 0;
        else if (may_be_unused)
            may_break_promises |= lw_strided_bits(&shape) != 0;
    }
    if (may_break_promises && is_disjoint_or(instruction))
        return LLVMBuildAdd(e->builder, operands[0], operands[1], "");
    if (lw_is_division(instruction))
        operands[1] = lw_nonzero(e, operands[1]);
    LLVMValueRef copy = lw_copy(e->builder, instruction);
    for (unsigned i = 0; i < count; i++)
        LLVMSetOperand(copy, i, operands[i]);
    if (may_break_promises)
        lw_drop_promises(copy);
    /* They speak of one work-item, and of the order among its accesses. */
    lw_set_metadata(copy, "alias.scope", NULL);
    lw_set_metadata(copy, "noalias", NULL);
    return copy;
}

LLVMValueRef lw_widen_primitive(LLVMValueRef primitive, unsigned width) {
    LLVMTypeRef vector = LLVMVectorType(LLVMGetReturnType(LLVMGlobalGetValueType(primitive)), width);
    LLVMTypeRef parameters[] = {vector, vector, vector, vector};
    LLVMTypeRef type = LLVMFunctionType(vector, parameters, LLVMCountParams(primitive), false);
    const char *name = lw_format("%s.v%u", lw_name(primitive), width);
    LLVMValueRef widened = lw_declare(LLVMGetGlobalParent(primitive), name, type);
    lw_copy_attributes(widened, primitive, LLVMAttributeFunctionIndex);
    return widened;
}

static LLVMValueRef emit_intrinsic(const lw_emitter *e, LLVMValueRef call, LLVMValueRef *operands, unsigned count) {
    const lw_intrinsic *intrinsic = lw_find_intrinsic(call);
    LLVMTypeRef result = lw_widen(e, LLVMTypeOf(call)), types[2];
    if (!lw_starts_with(intrinsic->name, "llvm."))
        return lw_call(e->builder, lw_widen_primitive(LLVMGetCalledValue(call), e->width), operands, count);
    unsigned type_count = 0;
    for (; type_count < LW_COUNT(types) && intrinsic->overloads[type_count]; type_count++) {
        int from = intrinsic->overloads[type_count];
        types[type_count] = from == LW_RESULT_TYPE ? result : LLVMTypeOf(operands[from - 1]);
    }
    return lw_call_intrinsic(e->builder, intrinsic->name, types, type_count, operands, count);
}

static bool may_stay_scalar(const lw_emitter *e, LLVMValueRef instruction, unsigned position) {
    LLVMOpcode opcode = lw_opcode(instruction);
    if (opcode == LLVMCall)
        return lw_find_intrinsic(instruction)->scalar_operands >> position & 1;
    bool takes_scalar = opcode == LLVMGetElementPtr || (opcode == LLVMSelect && position == 0);
    return takes_scalar && lw_is_uniform(e->analysis, LLVMGetOperand(instruction, position));
}

static LLVMValueRef emit_cast(const lw_emitter *e, LLVMValueRef cast, LLVMValueRef source) {
    LLVMOpcode opcode = lw_opcode(cast);
    LLVMTypeRef type = lw_widen(e, LLVMTypeOf(cast)), float_type = LLVMFloatTypeInContext(lw_context());
    if (opcode == LLVMPtrToInt)
        return LLVMBuildIntCast2(e->builder, lw_addresses_as_integers(e, source), type, false, "");
    /* Kernels always run in the mode that rounds to nearest, so one instruction does both. */
    bool is_rounded = lw_calls(source, "llvm.roundeven") && lw_element_type(LLVMTypeOf(source)) == float_type;
    if (opcode == LLVMFPToSI && is_rounded && LLVMTypeOf(cast) == lw_int_type(32)) {
        LLVMValueRef real = LLVMGetOperand(source, 0);
        return lw_call_intrinsic(e->builder, "llvm.lrint", LW_TYPES(type, LLVMTypeOf(real)), LW_VALUES(real));
    }
    /* Many processors convert only from signed. */
    if (opcode == LLVMUIToFP && LLVMGetNNeg(cast))
        opcode = LLVMSIToFP;
    return LLVMBuildCast(e->builder, opcode, source, type, "");
}

static LLVMValueRef emit_vector(const lw_emitter *e, LLVMValueRef instruction, unsigned part) {
    LLVMBuilderRef builder = e->builder;
    unsigned count = lw_operand_count(instruction);
    LLVMValueRef *operands = lw_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        operands[i] = may_stay_scalar(e, instruction, i) ? lw_scalar_of(e, operand, 0) : lw_vector_of(e, operand, part);
    }
    LLVMOpcode opcode = is_disjoint_or(instruction) ? LLVMAdd : lw_opcode(instruction);
    switch (opcode) {
    case LLVMFNeg:
        return LLVMBuildFNeg(builder, operands[0], "");
    case LLVMFreeze:
        return LLVMBuildFreeze(builder, operands[0], "");
    case LLVMICmp:
        for (unsigned i = 0; i < count; i++)
            if (lw_is_kind(LLVMTypeOf(LLVMGetOperand(instruction, i)), LLVMPointerTypeKind))
                operands[i] = lw_addresses_as_integers(e, operands[i]);
        return LLVMBuildICmp(builder, LLVMGetICmpPredicate(instruction), operands[0], operands[1], "");
    case LLVMFCmp:
        return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(instruction), operands[0], operands[1], "");
    case LLVMSelect:
        return LLVMBuildSelect(builder, operands[0], operands[1], operands[2], "");
    case LLVMGetElementPtr:
        return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(instruction), operands[0], operands + 1, count - 1,
                             "");
    case LLVMExtractValue:
        return LLVMBuildExtractValue(builder, operands[0], LLVMGetIndices(instruction)[0], "");
    case LLVMCall:
        return emit_intrinsic(e, instruction, operands, count);
    default:
        if (lw_is_division(instruction))
            return lw_emit_division(e, instruction, operands);
        if (LLVMIsACastInst(instruction))
            return emit_cast(e, instruction, operands[0]);
        return LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
    }
}

void lw_emit_pure(lw_emitter *e, LLVMValueRef instruction) {
    if (instruction == e->analysis->usually_true) {
        lw_each_part (part, e) {
            LLVMValueRef holds = emit_vector(e, instruction, part);
            lw_continue_if(e->builder, lw_all(e->builder, holds), e->give_up, true);
        }
        lw_set_part(e, instruction, 0, lw_integer(lw_int_type(1), 1));
        return;
    }
    LLVMValueRef assumed = lw_get(&e->analysis->speculated, instruction);
    if (assumed)
        lw_emit_speculation_check(e, instruction);
    if (assumed && assumed != instruction) {
        lw_put(&e->forms, instruction, lw_get(&e->forms, assumed));
        return;
    }
    lw_forms *forms = lw_define(e, instruction);
    for (unsigned i = 0; i < forms->scalar_count; i++)
        forms->scalars[i] = lw_emit_scalar_copy(e, instruction, lw_leader_lane(forms, i));
    for (unsigned i = 0; i < forms->vector_count; i++) {
        LLVMValueRef vector = forms->vectors[i] = emit_vector(e, instruction, lw_distinct_part(e, forms, i));
        if (LLVMCanValueUseFastMathFlags(instruction) && lw_opcode(vector) && LLVMCanValueUseFastMathFlags(vector))
            LLVMSetFastMathFlags(vector, LLVMGetFastMathFlags(instruction));
    }
}
