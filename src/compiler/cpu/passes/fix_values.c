/* Makes constants of the values that an alternative fixes; and in any other code, finds those that are worth it.
 *
 *     in[y * pitch + x]    =>    in[y * 1024 + x]
 *     sum / (float)count   =>    the same: what is computed in reals is never folded, so no bit can change
 */
#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/passes.h"

#include <stddef.h>

enum { NO_VALUE = UINT32_MAX, DEEPEST_EXPRESSION = 8 };

/* The number of the value that this is, if it is one. */
static uint32_t value_number(const lw_unit *unit, LLVMValueRef value) {
    if (!lw_is_kind(LLVMTypeOf(value), LLVMIntegerTypeKind))
        return NO_VALUE;
    if (LLVMIsAArgument(value)) {
        unsigned argument = lw_position_of(value) - LW_INPUT_ARGUMENTS;
        bool is_integer =
            argument < unit->info->argument_count && unit->info->arguments[argument].flags & LW_ARGUMENT_INTEGER;
        return is_integer ? LW_VALUE_ARGUMENTS + argument : NO_VALUE;
    }
    if (lw_opcode(value) != LLVMLoad || LLVMTypeOf(value) != lw_int_type(64))
        return NO_VALUE;
    lw_address address = lw_split_address(lw_address_of(value), false);
    if (address.root != LLVMGetParam(unit->root, LW_INPUT_LAUNCH) || address.count)
        return NO_VALUE;
    for (unsigned d = 0; d < 3; d++) {
        if ((size_t)address.constant == offsetof(lw_cpu_launch, global_size) + d * sizeof(uint64_t))
            return LW_VALUE_GLOBAL_SIZE + d;
        if ((size_t)address.constant == offsetof(lw_cpu_launch, global_offset) + d * sizeof(uint64_t))
            return LW_VALUE_GLOBAL_OFFSET + d;
    }
    return NO_VALUE;
}

/* The values, and the integers that follow from them and from constants alone, each after its operands. */
typedef struct {
    lw_list in_order;
    lw_map members;
} derived_set;

static bool is_derived(const derived_set *set, LLVMValueRef value) {
    return LLVMIsAConstantInt(value) || lw_get(&set->members, value);
}

static bool follows_from(const derived_set *set, LLVMValueRef instruction) {
    if (lw_role_of(instruction) != LW_PURE || !lw_is_kind(LLVMTypeOf(instruction), LLVMIntegerTypeKind))
        return false;
    for (unsigned i = 0; i < lw_operand_count(instruction); i++)
        if (!is_derived(set, LLVMGetOperand(instruction, i)))
            return false;
    return true;
}

static void add_member(derived_set *set, LLVMValueRef value) {
    lw_push(&set->in_order, value);
    lw_put(&set->members, value, value);
}

static derived_set find_derived(const lw_unit *unit) {
    derived_set set = {0};
    for (unsigned i = LW_INPUT_ARGUMENTS; i < LLVMCountParams(unit->root); i++)
        if (value_number(unit, LLVMGetParam(unit->root, i)) != NO_VALUE)
            add_member(&set, LLVMGetParam(unit->root, i));
    lw_each_in_function (instruction, unit->root)
        if (value_number(unit, instruction) != NO_VALUE)
            add_member(&set, instruction);
    lw_each (LLVMValueRef, member, &set.in_order)
        lw_each_use (use, member)
            if (!is_derived(&set, LLVMGetUser(use)) && follows_from(&set, LLVMGetUser(use)))
                add_member(&set, LLVMGetUser(use));
    return set;
}

/* A counter, perhaps after a step or a cast. */
static bool counts_rounds(LLVMValueRef value, unsigned depth) {
    LLVMOpcode opcode = lw_opcode(value);
    if (opcode == LLVMPHI)
        return true;
    bool passes_on = opcode == LLVMAdd || LLVMIsACastInst(value);
    return depth && passes_on && counts_rounds(LLVMGetOperand(value, 0), depth - 1);
}

static bool meets_counter(LLVMValueRef user, LLVMValueRef operand) {
    LLVMValueRef other = LLVMGetOperand(user, LLVMGetOperand(user, 0) == operand);
    return counts_rounds(other, DEEPEST_EXPRESSION);
}

/* A bounds check or an offset costs next to nothing as it is, and so does the count of a long loop. */
typedef enum { NO_GAIN, GAIN_IF_SMALL, GAIN } gain;

static gain gain_by_constant(LLVMValueRef user, LLVMValueRef operand) {
    if (LLVMTypeOf(operand) == lw_int_type(1))
        return GAIN_IF_SMALL;
    if (lw_is_division(user) || lw_is_real_call(user))
        return GAIN;
    switch (lw_opcode(user)) {
    case LLVMMul:
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
    case LLVMAnd:
    case LLVMXor:
        return GAIN;
    case LLVMSwitch:
    case LLVMPHI:
        return GAIN_IF_SMALL;
    case LLVMStore: /* into a struct that kept functions are handed */
        return LLVMIsAAllocaInst(lw_split_address(lw_address_of(user), false).root) ? GAIN : NO_GAIN;
    case LLVMAdd:
    case LLVMGetElementPtr:
        return meets_counter(user, operand) ? GAIN : NO_GAIN;
    case LLVMICmp:
        return meets_counter(user, operand) ? GAIN_IF_SMALL : NO_GAIN;
    default:
        return NO_GAIN;
    }
}

/* The range's size may be read in several places. */
static void propose_value(lw_proposals *proposals, uint32_t number, gain expected) {
    uint32_t index = 0;
    while (index < proposals->value_count && proposals->values[index] != number)
        index++;
    if (index == LW_MOST_VALUES)
        return;
    if (index == proposals->value_count) {
        proposals->values[proposals->value_count++] = number;
        proposals->only_if_small |= 1U << index;
    }
    if (expected == GAIN)
        proposals->only_if_small &= ~(1U << index);
}

static void propose_values(lw_unit *unit, const derived_set *set) {
    lw_map gains = {0};
    for (size_t i = set->in_order.count; i-- > 0;) {
        LLVMValueRef member = set->in_order.items[i];
        gain *own = lw_new(gain, 1);
        lw_each_use (use, member) {
            const gain *of_derived = lw_get(&gains, LLVMGetUser(use));
            gain of_use = of_derived ? *of_derived : gain_by_constant(LLVMGetUser(use), member);
            *own = LW_MAX(*own, of_use);
        }
        lw_put(&gains, member, own);
    }
    lw_each (LLVMValueRef, member, &set->in_order) {
        const gain *own = lw_get(&gains, member);
        if (*own != NO_GAIN && value_number(unit, member) != NO_VALUE)
            propose_value(&unit->proposals, value_number(unit, member), *own);
    }
}

static const lw_fixed_value *find_fixed(const lw_alternative *alternative, uint32_t number) {
    for (uint64_t i = 0; i < alternative->fixed_count; i++)
        if (alternative->fixed[i].number == number)
            return &alternative->fixed[i];
    return NULL;
}

/* Gives each derived instruction a twin that goes on reading the launch, and hands those to the conversions to reals.
 * Returns the instructions that must keep their operands. */
static lw_map shield_conversions(const lw_unit *unit, const derived_set *set) {
    lw_map twins = {0}, shielded = {0};
    lw_each (LLVMValueRef, member, &set->in_order) {
        LLVMValueRef twin = member;
        if (value_number(unit, member) == NO_VALUE) {
            twin = LLVMInstructionClone(member);
            LLVMInsertIntoBuilder(lw_builder_before(member), twin);
            for (unsigned i = 0; i < lw_operand_count(twin); i++)
                if (lw_get(&twins, LLVMGetOperand(twin, i)))
                    LLVMSetOperand(twin, i, lw_get(&twins, LLVMGetOperand(twin, i)));
            lw_put(&shielded, twin, twin);
        }
        lw_put(&twins, member, twin);
        lw_list users = lw_users(member);
        lw_each (LLVMValueRef, user, &users) {
            if (!LLVMIsACastInst(user) || !lw_is_real(LLVMTypeOf(user)))
                continue;
            LLVMSetOperand(user, 0, twin);
            lw_put(&shielded, user, user);
        }
    }
    return shielded;
}

static void fix(const lw_unit *unit, const derived_set *set) {
    lw_map shielded = shield_conversions(unit, set);
    lw_each (LLVMValueRef, member, &set->in_order) {
        const lw_fixed_value *fixed = find_fixed(unit->alternative, value_number(unit, member));
        lw_list users = fixed ? lw_users(member) : (lw_list){0};
        lw_each (LLVMValueRef, user, &users)
            for (int i = 0; !lw_get(&shielded, user) && i < LLVMGetNumOperands(user); i++)
                if (LLVMGetOperand(user, i) == member)
                    LLVMSetOperand(user, i, lw_integer(LLVMTypeOf(member), (int64_t)fixed->bits));
    }
}

void lw_fix_values(lw_unit *unit) {
    if (!unit->alternative->fixed_count && !lw_cpu(unit)->has_alternatives)
        return;
    derived_set set = find_derived(unit);
    if (unit->alternative->fixed_count)
        fix(unit, &set);
    else
        propose_values(unit, &set);
}
