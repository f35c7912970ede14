/* Keeps x86's traps, and the faults of LLVM 22's code generator for it, from the kernel. */
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/state/state.h"
#include "compiler/ir/rewrite.h"

static bool is_false(LLVMValueRef shuffle, int index) {
    if (index < 0)
        return false;
    unsigned length = lw_element_count(LLVMTypeOf(LLVMGetOperand(shuffle, 0)));
    LLVMValueRef source = LLVMGetOperand(shuffle, index / length);
    if (!LLVMIsAConstant(source))
        return false;
    LLVMValueRef element = LLVMGetAggregateElement(source, index % length);
    return element && LLVMIsNull(element);
}

/* LLVM 22 turns a shuffle that shifts a part of a mask register, and fills with zeros, into a shift of the whole
 * register, which fills with the next part's bits. So the zeros get a step of their own:
 *
 *     shuffle(m, 0, <4, 5, 16, 16>)   =>   freeze(shuffle(m, 0, <4, 5, poison, poison>)) & <1, 1, 0, 0> */
static void clear_separately(LLVMValueRef shuffle) {
    unsigned count = LLVMGetNumMaskElements(shuffle);
    int *indexes = lw_new(int, count);
    LLVMValueRef *kept = lw_new(LLVMValueRef, count);
    bool has_zeros = false;
    for (unsigned i = 0; i < count; i++) {
        bool is_zero = is_false(shuffle, LLVMGetMaskValue(shuffle, i));
        indexes[i] = is_zero ? -1 : LLVMGetMaskValue(shuffle, i);
        kept[i] = lw_integer(lw_int_type(1), !is_zero);
        has_zeros |= is_zero;
    }
    if (!has_zeros)
        return;
    LLVMBuilderRef builder = lw_builder_before(shuffle);
    LLVMValueRef moved = lw_shuffle(builder, LLVMGetOperand(shuffle, 0), LLVMGetOperand(shuffle, 1), indexes, count);
    LLVMValueRef frozen = LLVMBuildFreeze(builder, moved, "");
    lw_replace(shuffle, LLVMBuildAnd(builder, frozen, LLVMConstVector(kept, count), ""));
}

static void guard_mask_shifts(lw_unit *unit) {
    if (!lw_cpu(unit)->isa->has_mask_registers)
        return;
    lw_each_function (function, unit->module)
        lw_each_in_function (instruction, function)
            if (lw_opcode(instruction) == LLVMShuffleVector &&
                lw_element_type(LLVMTypeOf(instruction)) == lw_int_type(1))
                clear_separately(instruction);
}

/* INT_MIN / -1 traps. This comes last, as the test ties the divisor to the dividend and would hide a uniform divisor
 * from the vectorizer. */
static void guard_quotient(LLVMValueRef division) {
    LLVMBuilderRef builder = lw_builder_before(division);
    LLVMTypeRef type = LLVMTypeOf(division);
    LLVMValueRef dividend = LLVMGetOperand(division, 0), divisor = LLVMGetOperand(division, 1);
    LLVMValueRef ones = LLVMConstAllOnes(type), one = lw_integer(type, 1);
    LLVMValueRef greatest = LLVMBuildLShr(builder, ones, one, ""), least = LLVMBuildNot(builder, greatest, "");
    LLVMValueRef is_by_minus_one = LLVMBuildICmp(builder, LLVMIntEQ, divisor, ones, "");
    LLVMValueRef is_of_least = LLVMBuildICmp(builder, LLVMIntEQ, dividend, least, "");
    LLVMValueRef overflows = LLVMBuildAnd(builder, is_of_least, is_by_minus_one, "");
    LLVMSetOperand(division, 1, LLVMBuildSelect(builder, overflows, one, divisor, ""));
}

static bool may_overflow(LLVMValueRef instruction) {
    bool is_signed_division = lw_opcode(instruction) == LLVMSDiv || lw_opcode(instruction) == LLVMSRem;
    return is_signed_division && lw_may_hold(LLVMGetOperand(instruction, 1), -1);
}

static void guard_quotients(lw_unit *unit) {
    lw_each_function (function, unit->module)
        lw_each_in_function (division, function)
            if (may_overflow(division))
                guard_quotient(division);
}

static LLVMValueRef before_bitcast(LLVMValueRef value) {
    return lw_opcode(value) == LLVMBitCast ? LLVMGetOperand(value, 0) : value;
}

/* LLVM 22 makes a masked store of `*p = c ? x : *p`, which without mask registers is ten times as slow on some CPUs.
 * It does so only if the load is a plain one. */
static void keep_blends(lw_unit *unit) {
    if (lw_cpu(unit)->isa->has_mask_registers)
        return;
    lw_each_function (function, unit->module) {
        lw_each_in_function (store, function) {
            LLVMValueRef value = lw_opcode(store) == LLVMStore ? before_bitcast(LLVMGetOperand(store, 0)) : NULL;
            if (!value || lw_opcode(value) != LLVMSelect || !lw_is_vector(LLVMTypeOf(LLVMGetOperand(value, 0))))
                continue;
            for (unsigned arm = 1; arm <= 2; arm++) {
                LLVMValueRef old = before_bitcast(LLVMGetOperand(value, arm));
                if (lw_opcode(old) == LLVMLoad && lw_address_of(old) == lw_address_of(store))
                    LLVMSetVolatile(old, true);
            }
        }
    }
}

void lw_avoid_processor_faults(lw_unit *unit) {
    static const lw_pass passes[] = {
        {"guard-mask-shifts", .run = guard_mask_shifts},
        {"keep-blends", .run = keep_blends},
        {"guard-quotients", .run = guard_quotients},
    };
    lw_run_passes(unit, passes, LW_COUNT(passes));
}
