/* C computes with bytes as `int`s. Where every step provably fits 16 bits, a register can hold twice the lanes:
 *
 *     min(zext32(a) + 2 * zext32(b), 255)   ->   zext32(min(zext16(a) + 2 * zext16(b), 255))
 */
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/passes.h"

#include <stdlib.h>

/* Fewer operations would not repay the widening of their result. */
enum { FEWEST_OPERATIONS = 3 };

typedef struct {
    int64_t low, high;
    unsigned operations; /* that lead to the value, counted as far as FEWEST_OPERATIONS */
    LLVMValueRef narrow;
} bounds;

static bool fits_signed(const bounds *b) {
    return b->low >= INT16_MIN && b->high <= INT16_MAX;
}

static bool fits_unsigned(const bounds *b) {
    return b->low >= 0 && b->high <= UINT16_MAX;
}

static bounds product(const bounds *x, const bounds *y) {
    int64_t a = x->low * y->low, b = x->low * y->high, c = x->high * y->low, d = x->high * y->high;
    return (bounds){.low = LW_MIN(LW_MIN(a, b), LW_MIN(c, d)), .high = LW_MAX(LW_MAX(a, b), LW_MAX(c, d))};
}

static const bounds UNKNOWN = {.low = INT32_MIN, .high = INT32_MAX};

/* Sums and products are right modulo 2^16 however their operands are read. The others must read them rightly. */
static bounds bounds_of_operation(LLVMValueRef operation, const bounds *x, const bounds *y) {
    bool are_signed = fits_signed(x) && fits_signed(y), are_unsigned = fits_unsigned(x) && fits_unsigned(y);
    bool is_shift = y->low == y->high && y->low >= 0 && y->low < 16;
    LLVMOpcode opcode = lw_opcode(operation);
    if (opcode == LLVMAdd || (opcode == LLVMOr && LLVMGetIsDisjoint(operation)))
        return (bounds){.low = x->low + y->low, .high = x->high + y->high};
    if (opcode == LLVMSub)
        return (bounds){.low = x->low - y->high, .high = x->high - y->low};
    if (opcode == LLVMMul)
        return product(x, y);
    if (opcode == LLVMShl && is_shift)
        return product(x, &(bounds){.low = 1 << y->low, .high = 1 << y->low});
    bool shifts_right = (opcode == LLVMLShr && fits_unsigned(x)) || (opcode == LLVMAShr && fits_signed(x));
    if (shifts_right && is_shift)
        return (bounds){.low = x->low >> y->low, .high = x->high >> y->low};
    if (opcode == LLVMUDiv && are_unsigned && y->low == y->high && y->low > 0)
        return (bounds){.low = x->low / y->low, .high = x->high / y->low};
    if (lw_calls(operation, "llvm.abs") && fits_signed(x))
        return (bounds){.high = LW_MAX(llabs(x->low), llabs(x->high))};
    if ((are_signed && lw_calls(operation, "llvm.smin")) || (are_unsigned && lw_calls(operation, "llvm.umin")))
        return (bounds){.low = LW_MIN(x->low, y->low), .high = LW_MIN(x->high, y->high)};
    if ((are_signed && lw_calls(operation, "llvm.smax")) || (are_unsigned && lw_calls(operation, "llvm.umax")))
        return (bounds){.low = LW_MAX(x->low, y->low), .high = LW_MAX(x->high, y->high)};
    return UNKNOWN;
}

static bool is_widened_byte(LLVMValueRef value) {
    return (lw_opcode(value) == LLVMZExt || lw_opcode(value) == LLVMSExt) &&
           LLVMTypeOf(LLVMGetOperand(value, 0)) == lw_int_type(8);
}

/* NULL for what may not fit. */
static bounds *bounds_of(const lw_map *known, LLVMValueRef value) {
    int64_t constant;
    if (!lw_is_constant(value, &constant) || constant < INT16_MIN || constant > UINT16_MAX)
        return lw_get(known, value);
    bounds *exact = lw_new(bounds, 1);
    *exact = (bounds){constant, constant, 0, lw_integer(lw_int_type(16), constant)};
    return exact;
}

static bounds derive_bounds(const lw_map *known, LLVMValueRef instruction) {
    if (is_widened_byte(instruction))
        return lw_opcode(instruction) == LLVMZExt ? (bounds){.high = UINT8_MAX}
                                                  : (bounds){.low = INT8_MIN, .high = INT8_MAX};
    if (lw_operand_count(instruction) != 2)
        return UNKNOWN;
    const bounds *x = bounds_of(known, LLVMGetOperand(instruction, 0));
    const bounds *y = bounds_of(known, LLVMGetOperand(instruction, 1));
    if (!x || !y)
        return UNKNOWN;
    bounds result = bounds_of_operation(instruction, x, y);
    result.operations = LW_MIN(x->operations + y->operations + 1, FEWEST_OPERATIONS);
    return result;
}

static LLVMValueRef narrow(const lw_map *known, LLVMValueRef value);

static LLVMValueRef build_narrow(const lw_map *known, LLVMValueRef value) {
    LLVMTypeRef type = lw_int_type(16);
    LLVMBuilderRef builder = lw_builder_before(value);
    if (is_widened_byte(value))
        return LLVMBuildCast(builder, lw_opcode(value), LLVMGetOperand(value, 0), type, "");
    LLVMValueRef x = narrow(known, LLVMGetOperand(value, 0));
    LLVMValueRef y =
        lw_calls(value, "llvm.abs") ? lw_integer(lw_int_type(1), 0) : narrow(known, LLVMGetOperand(value, 1));
    if (lw_opcode(value) == LLVMCall)
        return lw_call_intrinsic(builder, lw_find_intrinsic(value)->name, LW_TYPES(type), LW_VALUES(x, y));
    return LLVMBuildBinOp(builder, lw_opcode(value), x, y, "");
}

static LLVMValueRef narrow(const lw_map *known, LLVMValueRef value) {
    bounds *own = bounds_of(known, value);
    if (!own->narrow)
        own->narrow = build_narrow(known, value);
    return own->narrow;
}

static void narrow_in(lw_unit *unit, LLVMValueRef function) {
    lw_map known = {0};
    lw_list worthwhile = {0};
    lw_each_in_function (instruction, function) {
        bounds found = LLVMTypeOf(instruction) == lw_int_type(32) ? derive_bounds(&known, instruction) : UNKNOWN;
        if (!fits_signed(&found) && !fits_unsigned(&found))
            continue;
        bounds *kept = lw_new(bounds, 1);
        *kept = found;
        lw_put(&known, instruction, kept);
        if (found.operations == FEWEST_OPERATIONS) {
            narrow(&known, instruction);
            lw_push(&worthwhile, instruction);
        }
    }
    lw_each (LLVMValueRef, wide, &worthwhile) {
        const bounds *own = lw_get(&known, wide);
        bool is_signed = own->low < 0;
        lw_replace(wide, LLVMBuildIntCast2(lw_builder_before(wide), own->narrow, lw_int_type(32), is_signed, ""));
    }
    if (worthwhile.count)
        lw_run_llvm_on(unit, function, "adce");
}

void lw_narrow_integers(lw_unit *unit) {
    if (!unit->optimize || lw_cpu(unit)->variant.width == 1)
        return;
    lw_list functions = lw_call_tree(unit->root);
    lw_each (LLVMValueRef, function, &functions)
        narrow_in(unit, function);
}
