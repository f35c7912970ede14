/* The scalar tests behind speculation. Each operation is monotonic in the difference of its operands, so what holds
 * where that is least and where it is greatest holds for all lanes, provided that the values between do not wrap.
 * A tile whose rows have unrelated values is tested row by row. */
#include "compiler/analysis/speculation.h"
#include "compiler/cpu/vectorize/emitter.h"

#include <string.h>

/* Two operands, at the two ends of the lanes that share a leader. */
typedef struct {
    LLVMValueRef first, second;
    unsigned lowest, highest; /* the lanes where `first - second` is so */
} ends;

static LLVMValueRef both(const lw_emitter *e, LLVMValueRef a, LLVMValueRef b) {
    return LLVMBuildAnd(e->builder, a, b, "");
}

static LLVMValueRef compare(const lw_emitter *e, LLVMIntPredicate predicate, const ends *at, unsigned lane) {
    LLVMValueRef first = lw_scalar_of(e, at->first, lane), second = lw_scalar_of(e, at->second, lane);
    return LLVMBuildICmp(e->builder, predicate, first, second, "");
}

static LLVMValueRef rises(const lw_emitter *e, LLVMValueRef value, unsigned from, unsigned to, bool is_signed) {
    lw_shape shape = lw_shape_of(e->analysis, value);
    if (!lw_strided_bits(&shape) || lw_never_wraps(&shape, lw_shape_width(LLVMTypeOf(value))))
        return lw_integer(lw_int_type(1), 1);
    LLVMValueRef low = lw_scalar_of(e, value, from), high = lw_scalar_of(e, value, to);
    return LLVMBuildICmp(e->builder, is_signed ? LLVMIntSLE : LLVMIntULE, low, high, "");
}

static LLVMValueRef neither_wraps(const lw_emitter *e, const ends *at, bool is_signed) {
    LLVMValueRef first_rises = rises(e, at->first, at->lowest, at->highest, is_signed);
    LLVMValueRef second_falls = rises(e, at->second, at->highest, at->lowest, is_signed);
    return both(e, first_rises, second_falls);
}

static LLVMValueRef span_of(const lw_emitter *e, const ends *at) {
    lw_shape first = lw_shape_of(e->analysis, at->first), second = lw_shape_of(e->analysis, at->second);
    return lw_integer(LLVMTypeOf(at->first), lw_lane_span(&first) + lw_lane_span(&second));
}

/* For == and !=. */
static LLVMValueRef differ_in_every_lane(const lw_emitter *e, const ends *at) {
    LLVMValueRef first = lw_scalar_of(e, at->first, at->lowest), second = lw_scalar_of(e, at->second, at->lowest);
    LLVMValueRef lead = LLVMBuildSub(e->builder, second, first, "");
    return LLVMBuildICmp(e->builder, LLVMIntUGT, lead, span_of(e, at), "");
}

static LLVMValueRef compares_like_first_lane(const lw_emitter *e, LLVMIntPredicate predicate, const ends *at) {
    if (predicate == LLVMIntEQ || predicate == LLVMIntNE)
        return differ_in_every_lane(e, at);
    LLVMValueRef holds = neither_wraps(e, at, predicate >= LLVMIntSGT), shared = compare(e, predicate, at, 0);
    LLVMValueRef at_lowest = compare(e, predicate, at, at->lowest), at_highest = compare(e, predicate, at, at->highest);
    holds = both(e, holds, LLVMBuildICmp(e->builder, LLVMIntEQ, at_lowest, shared, ""));
    return both(e, holds, LLVMBuildICmp(e->builder, LLVMIntEQ, at_highest, shared, ""));
}

/* With both operands positive, signed and unsigned division agree. */
static void require_positive(const lw_emitter *e, const ends *at) {
    LLVMBuilderRef builder = e->builder;
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(at->first));
    LLVMValueRef low = lw_scalar_of(e, at->first, at->lowest), high = lw_scalar_of(e, at->first, at->highest);
    LLVMValueRef dividends_pass = LLVMBuildICmp(builder, LLVMIntSGE, LLVMBuildOr(builder, low, high, ""), zero, "");
    LLVMValueRef divisor_passes = LLVMBuildICmp(builder, LLVMIntSGT, lw_scalar_of(e, at->second, 0), zero, "");
    lw_continue_if(builder, LLVMBuildFreeze(builder, both(e, divisor_passes, dividends_pass), ""), e->give_up, true);
}

static LLVMValueRef lanes_share_quotient(const lw_emitter *e, LLVMOpcode opcode, const ends *at) {
    require_positive(e, at);
    LLVMOpcode remainder = opcode == LLVMSDiv || opcode == LLVMSRem ? LLVMSRem : LLVMURem;
    LLVMValueRef low = lw_scalar_of(e, at->first, at->lowest), divisor = lw_scalar_of(e, at->second, 0);
    LLVMValueRef low_rest = LLVMBuildBinOp(e->builder, remainder, low, divisor, "");
    LLVMValueRef high_rest = LLVMBuildAdd(e->builder, low_rest, span_of(e, at), "");
    return LLVMBuildICmp(e->builder, LLVMIntULT, high_rest, divisor, "");
}

/* The first operand is the index. A minimum clamps its highest lane first; a maximum, or a fold, its lowest. */
static LLVMValueRef changes_no_lane(const lw_emitter *e, LLVMValueRef instruction, const ends *at) {
    bool is_signed = !lw_calls(instruction, "llvm.umin") && !lw_calls(instruction, "llvm.umax");
    LLVMValueRef holds;
    if (strstr(lw_callee_name(instruction), "min"))
        holds = compare(e, is_signed ? LLVMIntSLE : LLVMIntULE, at, at->highest);
    else
        holds = compare(e, is_signed ? LLVMIntSGE : LLVMIntUGE, at, at->lowest);
    return both(e, holds, neither_wraps(e, at, is_signed));
}

/* An `int` that has been widened, as to compare it with a `size_t`, has its strides unless it wrapped before. */
static LLVMValueRef kept_strides(const lw_emitter *e, LLVMValueRef value, const ends *at) {
    lw_shape shape = lw_shape_of(e->analysis, value);
    if (shape.trust == LW_EXACT)
        return lw_integer(lw_int_type(1), 1);
    LLVMValueRef low = lw_scalar_of(e, value, at->lowest), high = lw_scalar_of(e, value, at->highest);
    int64_t expected = lw_lane_offset(&shape, at->highest) - lw_lane_offset(&shape, at->lowest);
    LLVMValueRef distance = LLVMBuildSub(e->builder, high, low, "");
    return LLVMBuildICmp(e->builder, LLVMIntEQ, distance, lw_integer(LLVMTypeOf(value), expected), "");
}

static LLVMValueRef test_ends(const lw_emitter *e, LLVMValueRef instruction, const ends *at) {
    if (lw_opcode(instruction) == LLVMICmp)
        return compares_like_first_lane(e, LLVMGetICmpPredicate(instruction), at);
    if (lw_is_division(instruction))
        return lanes_share_quotient(e, lw_opcode(instruction), at);
    return changes_no_lane(e, instruction, at);
}

static LLVMValueRef test_each_leader(const lw_emitter *e, LLVMValueRef instruction, LLVMValueRef first,
                                     LLVMValueRef second) {
    lw_shape a = lw_shape_of(e->analysis, first), b = lw_shape_of(e->analysis, second);
    unsigned unknown = a.unknown | b.unknown;
    a = lw_forget_strides(a, unknown);
    b = lw_forget_strides(b, unknown);
    unsigned lowest = lw_lowest_lane(&a) | lw_highest_lane(&b), highest = lw_highest_lane(&a) | lw_lowest_lane(&b);
    LLVMValueRef holds = lw_integer(lw_int_type(1), 1);
    for (unsigned leader = 0; leader <= unknown; leader++) {
        if (leader & ~unknown)
            continue;
        ends at = {first, second, leader | lowest, leader | highest};
        holds = both(e, both(e, kept_strides(e, first, &at), kept_strides(e, second, &at)), holds);
        holds = both(e, test_ends(e, instruction, &at), holds);
    }
    return holds;
}

static LLVMValueRef build_test(const lw_emitter *e, LLVMValueRef instruction) {
    LLVMValueRef assumed = lw_get(&e->analysis->speculated, instruction);
    LLVMValueRef first = LLVMGetOperand(instruction, 0), second = LLVMGetOperand(instruction, 1);
    if (lw_opcode(instruction) == LLVMSelect) {
        LLVMValueRef condition = lw_scalar_of(e, first, 0);
        return assumed == second ? condition : LLVMBuildNot(e->builder, condition, "");
    }
    if (lw_folded_at_zero(instruction))
        return test_each_leader(e, instruction, assumed, LLVMConstNull(LLVMTypeOf(assumed)));
    bool passes_second = assumed == second;
    return test_each_leader(e, instruction, passes_second ? second : first, passes_second ? first : second);
}

void lw_emit_speculation_check(lw_emitter *e, LLVMValueRef instruction) {
    LLVMValueRef holds = build_test(e, instruction);
    lw_continue_if(e->builder, LLVMBuildFreeze(e->builder, holds, ""), e->give_up, true);
}
