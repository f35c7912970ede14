/* Finds the regions that need not visit every work-item: those that do nothing for any, and those that begin, like
 * the steps of a reduction, with `if (get_local_id(0) < n)`. */
#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/ir/rewrite.h"

static bool works_per_item(LLVMValueRef instruction) {
    LLVMValueRef address = lw_address_of(instruction);
    LLVMValueRef carried = LLVMGetParam(lw_function_of(instruction), LW_INPUT_CARRIED);
    lw_role role = lw_role_of(instruction);
    if (role == LW_SHUFFLE || role == LW_BALLOT)
        return true;
    if (!lw_has_effect(instruction))
        return false;
    bool is_for_whole_group = address && lw_object_of(address) == carried;
    return !is_for_whole_group;
}

static bool is_idle_from(LLVMBasicBlockRef start) {
    lw_list reached = {0};
    lw_push(&reached, start);
    lw_each (LLVMBasicBlockRef, block, &reached) {
        lw_each_instruction (instruction, block)
            if (works_per_item(instruction))
                return false;
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
            if (!lw_contains(&reached, LLVMGetSuccessor(terminator, i)))
                lw_push(&reached, LLVMGetSuccessor(terminator, i));
    }
    return true;
}

static bool comes_from_shared_inputs(LLVMValueRef value, LLVMValueRef function, unsigned depth) {
    for (unsigned i = LW_INPUT_ID; i <= LW_INPUT_SLOT; i++)
        if (value == LLVMGetParam(function, i))
            return false;
    if (lw_opcode(value) && (!depth || lw_role_of(value) != LW_PURE))
        return false;
    for (unsigned i = 0; lw_opcode(value) && i < lw_operand_count(value); i++)
        if (!comes_from_shared_inputs(LLVMGetOperand(value, i), function, depth - 1))
            return false;
    return true;
}

typedef struct {
    unsigned busy; /* the successor that the low ids take */
    LLVMValueRef limit;
} guard;

/* Reads the condition as `id < limit`, or the opposite. */
static guard read_guard(LLVMValueRef condition, LLVMValueRef function) {
    enum { DEEPEST_LIMIT = 4 };
    bool is_swapped = !lw_is_first_id(LLVMGetOperand(condition, 0), function);
    LLVMValueRef id = LLVMGetOperand(condition, is_swapped), bound = LLVMGetOperand(condition, !is_swapped);
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(condition);
    if (!lw_is_first_id(id, function) || !comes_from_shared_inputs(bound, function, DEEPEST_LIMIT))
        return (guard){0};
    if (predicate == LLVMIntEQ || predicate == LLVMIntNE)
        return (guard){predicate == LLVMIntNE, LLVMIsNull(bound) ? lw_int64(1) : NULL};
    bool is_signed = predicate >= LLVMIntSGT;
    predicate -= is_signed ? LLVMIntSGT - LLVMIntUGT : 0;
    bool is_less = (predicate == LLVMIntULT || predicate == LLVMIntULE) != is_swapped;
    bool allows_equal = predicate == LLVMIntULE || predicate == LLVMIntUGE;

    LLVMBuilderRef builder = lw_builder_before(condition);
    LLVMValueRef most = lw_integer(LLVMTypeOf(bound), LW_CPU_MAX_GROUP_SIZE);
    LLVMValueRef is_below_most = LLVMBuildICmp(builder, is_signed ? LLVMIntSLT : LLVMIntULT, bound, most, "");
    bound = LLVMBuildSelect(builder, is_below_most, bound, most, "");
    bound = LLVMBuildSExtOrBitCast(builder, bound, lw_int_type(64), "");
    bool bound_is_low_id = is_less == allows_equal; /* as in `id <= bound` and `id > bound` */
    LLVMValueRef first_high_id = LLVMBuildAdd(builder, bound, lw_int64(bound_is_low_id), "");
    return (guard){.busy = !is_less, .limit = first_high_id};
}

static LLVMValueRef repeat_in(LLVMValueRef function, LLVMValueRef value, const lw_region *region) {
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (value == LLVMGetParam(region->function, i))
            return LLVMGetParam(function, i);
    if (!lw_opcode(value))
        return value;
    LLVMValueRef copy = LLVMInstructionClone(value);
    for (unsigned i = 0; i < lw_operand_count(value); i++)
        LLVMSetOperand(copy, i, repeat_in(function, LLVMGetOperand(value, i), region));
    LLVMInsertIntoBuilder(lw_builder_at_end(LLVMGetEntryBasicBlock(function)), copy);
    return copy;
}

/* The region itself has no use for the value, so any pass there might delete it. */
static LLVMValueRef function_for(LLVMValueRef value, const lw_region *region) {
    LLVMTypeRef type = LLVMFunctionType(LLVMTypeOf(value), lw_parameter_types(region->function, 0),
                                        LLVMCountParams(region->function), false);
    LLVMValueRef function = lw_sibling_function(region->function, "lw.limit", type);
    LLVMBuilderRef builder = lw_builder_at_end(lw_new_block(function, ""));
    LLVMBuildRet(builder, repeat_in(function, value, region));
    return function;
}

static void limit(lw_unit *unit, lw_region *region) {
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(region->function);
    LLVMValueRef condition = lw_condition_of(entry), branch = LLVMGetBasicBlockTerminator(entry);
    if (!condition || lw_opcode(condition) != LLVMICmp)
        return;
    lw_each_instruction (instruction, entry)
        if (works_per_item(instruction))
            return;
    guard found = read_guard(condition, region->function);
    if (!found.limit || !is_idle_from(LLVMGetSuccessor(branch, !found.busy)))
        return;
    int64_t count;
    if (!lw_is_constant(found.limit, &count) || !region->extent[0]) {
        region->limit = function_for(found.limit, region);
    } else if (count > 0) {
        region->extent[0] = LW_MIN(region->extent[0], (uint64_t)count);
        LLVMSetCondition(branch, lw_integer(lw_int_type(1), !found.busy));
        lw_run_llvm_on(unit, region->function, "simplifycfg<no-speculate-blocks>,adce");
    }
}

void lw_limit_regions(lw_unit *unit) {
    lw_each (lw_region *, region, &lw_cpu(unit)->regions) {
        if (!lw_cpu(unit)->has_barriers)
            return;
        region->runs_once = is_idle_from(LLVMGetEntryBasicBlock(region->function));
        if (!region->runs_once)
            limit(unit, region);
    }
}
