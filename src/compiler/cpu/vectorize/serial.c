/* Runs an instruction once for each active lane, in order. The loop goes into a function of its own, which calls to
 * one rare routine share; so a kernel's many sines cost one call each, and little time to compile. */
#include "compiler/cpu/state/state.h"
#include "compiler/cpu/vectorize/emitter.h"

typedef struct {
    lw_emitter *e;
    LLVMValueRef instruction;
    LLVMValueRef function; /* (mask, a vector for each operand that is passed) -> the results */
    LLVMBuilderRef builder;
    LLVMValueRef *arrays; /* for each parameter: a copy in memory, or NULL */
} lane_loop;

/* An intrinsic may insist on a constant. */
static bool is_passed(LLVMValueRef instruction, unsigned position) {
    return lw_is_rare_call(instruction) || !LLVMIsAConstant(LLVMGetOperand(instruction, position));
}

static LLVMValueRef insert_lane(LLVMBuilderRef builder, LLVMValueRef results, LLVMValueRef result, LLVMValueRef lane) {
    LLVMTypeRef type = LLVMTypeOf(result);
    if (!lw_is_kind(type, LLVMStructTypeKind))
        return LLVMBuildInsertElement(builder, results, result, lane, "");
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++) {
        LLVMValueRef own = LLVMBuildExtractValue(builder, result, i, "");
        LLVMValueRef others = LLVMBuildExtractValue(builder, results, i, "");
        LLVMValueRef field = insert_lane(builder, others, own, lane);
        results = LLVMBuildInsertValue(builder, results, field, i, "");
    }
    return results;
}

/* Given an extraction, LLVM would work out the lane's value anew from its sources, storing each of those in each round.
 */
static void spill_operands(lane_loop *loop) {
    loop->arrays = lw_new(LLVMValueRef, LLVMCountParams(loop->function));
    for (unsigned i = 1; i < LLVMCountParams(loop->function); i++) {
        LLVMValueRef vector = LLVMGetParam(loop->function, i);
        if (lw_shape_width(lw_element_type(LLVMTypeOf(vector))) % 8 == 0)
            loop->arrays[i] = lw_spill_lanes(loop->builder, vector);
    }
}

static LLVMValueRef lane_of(const lane_loop *loop, unsigned parameter, LLVMValueRef lane) {
    if (loop->arrays[parameter])
        return lw_spilled_lane(loop->builder, loop->arrays[parameter], lane);
    return LLVMBuildExtractElement(loop->builder, LLVMGetParam(loop->function, parameter), lane, "");
}

/* `results` is a variable, or NULL. */
static void run_lane(const lane_loop *loop, LLVMValueRef lane, LLVMValueRef results) {
    LLVMValueRef copy = LLVMInstructionClone(loop->instruction);
    for (unsigned i = 0, passed = 1; i < lw_operand_count(copy); i++)
        if (is_passed(loop->instruction, i))
            LLVMSetOperand(copy, i, lane_of(loop, passed++, lane));
    LLVMInsertIntoBuilder(loop->builder, copy);
    lw_set_metadata(copy, "alias.scope", NULL);
    lw_set_metadata(copy, "noalias", NULL);
    if (results) {
        LLVMValueRef before = LLVMBuildLoad2(loop->builder, LLVMGetAllocatedType(results), results, "");
        LLVMBuildStore(loop->builder, insert_lane(loop->builder, before, copy, lane), results);
    }
}

static LLVMValueRef without_lowest_set_bit(LLVMBuilderRef builder, LLVMValueRef bits) {
    LLVMValueRef one_less = LLVMBuildSub(builder, bits, lw_integer(LLVMTypeOf(bits), 1), "");
    return LLVMBuildAnd(builder, bits, one_less, "");
}

static void build_loop(const lane_loop *loop, bool is_hot) {
    LLVMBuilderRef builder = loop->builder;
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(loop->function));
    LLVMValueRef results = lw_is_kind(type, LLVMVoidTypeKind) ? NULL : lw_variable(loop->function, type);
    LLVMValueRef mask = LLVMGetParam(loop->function, 0), bits = lw_mask_bits(builder, mask);
    LLVMValueRef left = lw_variable(loop->function, LLVMTypeOf(bits));
    LLVMBuildStore(builder, bits, left);
    LLVMBasicBlockRef next = lw_next_block(builder, "next_lane"), done = lw_next_block(builder, "done");
    if (is_hot) {
        lw_continue_if(builder, lw_all(builder, mask), next, true);
        for (unsigned lane = 0; lane < loop->e->width; lane++)
            run_lane(loop, lw_int32(lane), results);
    }
    LLVMBuildBr(builder, is_hot ? done : next);

    LLVMPositionBuilderAtEnd(builder, next);
    bits = LLVMBuildLoad2(builder, LLVMTypeOf(bits), left, "");
    lw_continue_if(builder, LLVMBuildIsNotNull(builder, bits, ""), done, false);
    run_lane(loop, lw_lowest_set_bit(builder, bits), results);
    LLVMBuildStore(builder, without_lowest_set_bit(builder, bits), left);
    LLVMBuildBr(builder, next);

    LLVMPositionBuilderAtEnd(builder, done);
    LLVMBuildRet(builder, results ? LLVMBuildLoad2(builder, type, results, "") : NULL);
}

static LLVMValueRef lane_function(lw_emitter *e, LLVMValueRef instruction) {
    bool is_rare = lw_is_rare_call(instruction);
    const char *name = is_rare ? lw_format("%s.lanes%u", lw_callee_name(instruction), e->width) : "lanes";
    LLVMValueRef function = is_rare ? LLVMGetNamedFunction(LLVMGetGlobalParent(e->function), name) : NULL;
    if (function)
        return function;

    LLVMTypeRef *types = lw_new(LLVMTypeRef, lw_operand_count(instruction) + 1);
    unsigned count = 0;
    types[count++] = lw_widen(e, lw_int_type(1));
    for (unsigned i = 0; i < lw_operand_count(instruction); i++)
        if (is_passed(instruction, i))
            types[count++] = lw_widen(e, LLVMTypeOf(LLVMGetOperand(instruction, i)));
    bool returns_results = is_rare || LLVMGetFirstUse(instruction);
    LLVMTypeRef result = returns_results ? lw_widen(e, LLVMTypeOf(instruction)) : lw_void_type();
    function = lw_sibling_function(e->function, name, LLVMFunctionType(result, types, count, false));
    lw_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    if (is_rare) {
        lw_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
        lw_add_attribute(function, LLVMAttributeFunctionIndex, "noinline");
        lw_add_attribute(function, LLVMAttributeFunctionIndex, "cold");
    }
    lane_loop loop = {e, instruction, function, lw_builder_at_end(lw_new_block(function, "")), NULL};
    spill_operands(&loop);
    bool is_hot = lw_points_to(lw_address_of(instruction), LW_LOCAL) || lw_get_metadata(instruction, LW_DEFERRED);
    build_loop(&loop, is_hot);
    return function;
}

/* Where each part is a single lane. */
static void run_part(lw_emitter *e, LLVMValueRef instruction, unsigned part) {
    LLVMBasicBlockRef from[2] = {LLVMGetInsertBlock(e->builder)}, done = lw_next_block(e->builder, "");
    LLVMValueRef is_active = lw_mask_bits(e->builder, lw_mask_of(e, part));
    lw_continue_if(e->builder, is_active, done, false);
    LLVMValueRef copy = lw_emit_scalar_copy(e, instruction, part);
    from[1] = LLVMGetInsertBlock(e->builder);
    lw_continue_in(e->builder, done);
    if (!LLVMGetFirstUse(instruction))
        return;
    LLVMValueRef result = LLVMBuildPhi(e->builder, LLVMTypeOf(copy), "");
    LLVMAddIncoming(result, (LLVMValueRef[]){LLVMGetPoison(LLVMTypeOf(copy)), copy}, from, 2);
    lw_set_part(e, instruction, part, result);
}

void lw_emit_serial(lw_emitter *e, LLVMValueRef instruction) {
    if (e->width == 1) {
        lw_each_part (part, e)
            run_part(e, instruction, part);
        return;
    }
    LLVMValueRef function = lane_function(e, instruction);
    LLVMValueRef *arguments = lw_new(LLVMValueRef, LLVMCountParams(function));
    lw_each_part (part, e) {
        unsigned count = 0;
        arguments[count++] = lw_mask_of(e, part);
        for (unsigned i = 0; i < lw_operand_count(instruction); i++)
            if (is_passed(instruction, i))
                arguments[count++] = lw_vector_of(e, LLVMGetOperand(instruction, i), part);
        LLVMValueRef results = lw_call(e->builder, function, arguments, count);
        if (LLVMGetFirstUse(instruction))
            lw_set_part(e, instruction, part, results);
    }
}
