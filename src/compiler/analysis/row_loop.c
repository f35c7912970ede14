/* A row loop is one block, all of whose accesses move on by one element a round, and which carries nothing from
 * round to round but counters and sums that may be reordered. */
#include "compiler/analysis/row_loop.h"

#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"

enum { MOST_VISITS = 256 };

static bool is_in(const lw_node *header, LLVMValueRef value) {
    return lw_opcode(value) && LLVMGetInstructionParent(value) == header->block;
}

static LLVMValueRef next_of(const lw_node *header, LLVMValueRef phi) {
    return LLVMGetIncomingValue(phi, is_in(header, LLVMGetIncomingValue(phi, 1)));
}

static bool find_step_of_phi(const lw_node *header, LLVMValueRef phi, int64_t *step) {
    LLVMValueRef next = next_of(header, phi);
    lw_address moved = lw_split_address(next, false);
    *step = moved.constant;
    bool moves_pointer_by_constant = moved.root == phi && !moved.count;
    if (moves_pointer_by_constant)
        return true;
    bool adds_to_itself = lw_opcode(next) == LLVMAdd && LLVMGetOperand(next, 0) == phi;
    return adds_to_itself && lw_is_constant(LLVMGetOperand(next, 1), step);
}

static bool find_step(const lw_node *header, LLVMValueRef value, int64_t *step, int *budget) {
    *step = 0;
    if (!is_in(header, value))
        return true;
    if (--*budget < 0)
        return false;
    LLVMOpcode opcode = lw_opcode(value);
    if (opcode == LLVMPHI)
        return find_step_of_phi(header, value, step);
    if (opcode == LLVMSExt || opcode == LLVMZExt || opcode == LLVMAddrSpaceCast)
        return find_step(header, LLVMGetOperand(value, 0), step, budget);
    int64_t factor;
    bool scales = (opcode == LLVMMul || opcode == LLVMShl) && lw_is_constant(LLVMGetOperand(value, 1), &factor);
    if (scales && factor >= 0 && factor < 32) {
        bool is_constant = find_step(header, LLVMGetOperand(value, 0), step, budget);
        *step *= opcode == LLVMMul ? factor : INT64_C(1) << factor;
        return is_constant;
    }
    if (opcode != LLVMAdd && opcode != LLVMGetElementPtr)
        return false;
    lw_term addend;
    lw_address sum;
    if (opcode == LLVMAdd) {
        addend = (lw_term){LLVMGetOperand(value, 1), 1};
        sum = (lw_address){.root = LLVMGetOperand(value, 0), .terms = &addend, .count = 1};
    } else {
        sum = lw_split_gep(value);
    }
    bool is_constant = find_step(header, sum.root, step, budget);
    for (const lw_term *term = sum.terms; is_constant && term < sum.terms + sum.count; term++) {
        int64_t own;
        is_constant = find_step(header, term->value, &own, budget);
        *step += own * term->scale;
    }
    return is_constant;
}

/* Sums that share their terms have exponentially many paths. */
bool lw_find_step(const lw_node *header, LLVMValueRef value, int64_t *step) {
    return find_step(header, value, step, &(int){MOST_VISITS});
}

static bool is_reorderable_sum(const lw_node *header, LLVMValueRef phi) {
    LLVMValueRef next = next_of(header, phi);
    LLVMUseRef use = LLVMGetFirstUse(phi);
    if (!use || LLVMGetNextUse(use) || LLVMGetUser(use) != next)
        return false;
    LLVMOpcode opcode = lw_opcode(next);
    return opcode == LLVMAdd || opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor || lw_is_min_or_max(next);
}

static bool has_step(const lw_node *header, LLVMValueRef value) {
    int64_t step;
    return lw_find_step(header, value, &step);
}

static bool ends_by_counting(const lw_node *header) {
    LLVMValueRef condition = lw_condition_of(header->block);
    if (!condition || lw_opcode(condition) != LLVMICmp)
        return false;
    return has_step(header, LLVMGetOperand(condition, 0)) && has_step(header, LLVMGetOperand(condition, 1));
}

/* A load may also stay where it is. */
static bool suits_row(const lw_node *header, LLVMValueRef access, int64_t *step) {
    LLVMTypeRef type = lw_accessed_type(access);
    if (lw_element_count(type) > 1 || !lw_find_step(header, lw_address_of(access), step))
        return false;
    int64_t size = lw_size_of(LLVMGetGlobalParent(lw_function_of(access)), type);
    return *step == size || (*step == 0 && lw_role_of(access) == LW_LOAD);
}

bool lw_is_row_loop(const lw_node *header) {
    if (!lw_is_simple_loop(header) || !ends_by_counting(header))
        return false;
    bool walks = false;
    lw_each_instruction (instruction, header->block) {
        lw_role role = lw_role_of(instruction);
        if (role == LW_LOAD || role == LW_STORE) {
            int64_t step;
            if (!suits_row(header, instruction, &step))
                return false;
            walks |= step != 0;
        } else if (role == LW_PHI) {
            if (!has_step(header, instruction) && !is_reorderable_sum(header, instruction))
                return false;
        } else if (role != LW_PURE && role != LW_TERMINATOR) {
            return false;
        }
    }
    return walks;
}
