/* Starts from the hope that every value is zero, and lowers the counts until they hold all round each loop. */
#include "compiler/analysis/trailing_zeros.h"

#include "compiler/analysis/instructions.h"

enum { ALL_BITS = 64, MOST_VALUES = 256 };

static bool passes_zeros_on(LLVMValueRef value) {
    static const LLVMOpcode opcodes[] = {LLVMAdd,  LLVMSub,  LLVMMul,   LLVMShl,    LLVMAnd,    LLVMOr, LLVMXor,
                                         LLVMZExt, LLVMSExt, LLVMTrunc, LLVMSelect, LLVMFreeze, LLVMPHI};
    for (size_t i = 0; i < LW_COUNT(opcodes); i++)
        if (lw_opcode(value) == opcodes[i])
            return true;
    return lw_is_min_or_max(value);
}

static unsigned first_data_operand(LLVMValueRef value) {
    return lw_opcode(value) == LLVMSelect;
}

static unsigned count_so_far(const lw_map *counts, LLVMValueRef value) {
    int64_t constant;
    if (lw_is_constant(value, &constant))
        return constant ? __builtin_ctzll(constant) : ALL_BITS;
    const unsigned *count = lw_get(counts, value);
    return count ? *count : 0;
}

static unsigned derive_count(const lw_map *counts, LLVMValueRef value) {
    unsigned least = ALL_BITS, most = 0, sum = 0;
    for (unsigned i = first_data_operand(value); i < lw_operand_count(value); i++) {
        unsigned count = count_so_far(counts, LLVMGetOperand(value, i));
        least = LW_MIN(least, count);
        most = LW_MAX(most, count);
        sum += count;
    }
    int64_t distance = 0;
    switch (lw_opcode(value)) {
    case LLVMMul:
        return sum;
    case LLVMAnd:
        return most;
    case LLVMShl:
        lw_is_constant(LLVMGetOperand(value, 1), &distance);
        return count_so_far(counts, LLVMGetOperand(value, 0)) + (distance & (ALL_BITS - 1));
    default:
        return least;
    }
}

unsigned lw_trailing_zeros(LLVMValueRef value) {
    lw_list pending = {0}, values = {0};
    lw_map counts = {0};
    lw_push(&pending, value);
    lw_each (LLVMValueRef, source, &pending) {
        if (!passes_zeros_on(source) || lw_get(&counts, source) || values.count == MOST_VALUES)
            continue;
        unsigned *count = lw_new(unsigned, 1);
        *count = ALL_BITS;
        lw_put(&counts, source, count);
        lw_push(&values, source);
        for (unsigned i = first_data_operand(source); i < lw_operand_count(source); i++)
            lw_push(&pending, LLVMGetOperand(source, i));
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = values.count; i-- > 0;) {
            unsigned *count = lw_get(&counts, values.items[i]), derived = derive_count(&counts, values.items[i]);
            has_changed |= derived < *count;
            *count = LW_MIN(*count, derived);
        }
    }
    return count_so_far(&counts, value);
}
