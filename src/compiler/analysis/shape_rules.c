/* The shape of each pure instruction's result. */
#include "compiler/analysis/address.h"
#include "compiler/analysis/divergence.h"
#include "compiler/analysis/instructions.h"

typedef struct {
    const lw_divergence *analysis;
    LLVMValueRef instruction;
    lw_shape opaque; /* the answer when nothing better is known */
    lw_shape left, right;
    bool has_constant; /* as its second operand */
    int64_t constant;
    unsigned width;
} operation;

static unsigned operand_width(const operation *op) {
    return lw_shape_width(LLVMTypeOf(LLVMGetOperand(op->instruction, 0)));
}

static lw_shape shape_of_gep(const operation *op) {
    lw_address address = lw_split_gep(op->instruction);
    lw_shape shape = op->left;
    for (unsigned i = 0; i < address.count; i++) {
        LLVMValueRef index = address.terms[i].value;
        lw_shape term = lw_resize_shape(lw_shape_of(op->analysis, index), true, lw_shape_width(LLVMTypeOf(index)), 64);
        shape = lw_add_shapes(shape, lw_scale_shape(term, address.terms[i].scale, 64), 64);
    }
    shape.alignment = 0;
    shape.significant = 64;
    return shape;
}

/* A wrap-around that is rare when the period is long, as in `(x + 1) % n`, leaves a good guess. */
static bool is_long_period(const operation *op, uint64_t period) {
    return period >= UINT64_C(4) << lw_vector_bits(&op->analysis->lanes);
}

static lw_shape shape_of_mask(const operation *op, int64_t mask) {
    lw_shape shape = lw_bitwise_shape(op->left, LLVMAnd, mask, op->width);
    unsigned zeros = lw_forget_strides(op->left, op->left.varies).alignment;
    uint64_t kept = mask | (zeros < 64 ? (UINT64_C(1) << zeros) - 1 : 0);
    bool loses_strides = shape.unknown != op->left.unknown;
    bool is_modulo = mask > 0 && !(kept & (kept + 1));
    if (!loses_strides || !is_modulo || !is_long_period(op, kept + 1))
        return shape;
    unsigned count = __builtin_popcountll(kept);
    lw_shape truncated = lw_resize_shape(op->left, false, op->width, count);
    return lw_resize_shape(truncated, false, count, op->width);
}

static lw_shape shape_of_bitwise(const operation *op, LLVMOpcode opcode) {
    if (opcode == LLVMOr && LLVMGetIsDisjoint(op->instruction))
        return lw_add_shapes(op->left, op->right, op->width);
    if (opcode == LLVMXor && op->has_constant && op->constant == -1)
        return lw_add_shapes(lw_scale_shape(op->left, -1, op->width), op->right, op->width);
    if (op->has_constant)
        return opcode == LLVMAnd ? shape_of_mask(op, op->constant)
                                 : lw_bitwise_shape(op->left, opcode, op->constant, op->width);
    bool only_one_varies = !op->left.varies != !op->right.varies;
    if (op->width > 1 && only_one_varies)
        return lw_guess_shape(op->left.varies ? op->left : op->right, 0);
    lw_shape shape = op->opaque;
    shape.significant = opcode == LLVMAnd ? LW_MIN(op->left.significant, op->right.significant)
                                          : LW_MAX(op->left.significant, op->right.significant);
    return shape;
}

static lw_shape likely_uniform(const operation *op) {
    lw_shape shape = op->opaque;
    shape.unknown = op->left.unknown | op->right.unknown;
    return lw_guess_shape(shape, 0);
}

/* Whether the constant divisor makes rows that are short, but no shorter than a vector. */
static bool cuts_vectors_at_most_once(const operation *op) {
    enum { VECTORS_IN_SHORT_ROW = 16 };
    unsigned within = lw_within_vector(&op->analysis->lanes);
    int64_t span = lw_lane_offset(&op->left, within);
    bool rises = span > 0 && !((op->left.unknown | lw_lowest_lane(&op->left)) & within);
    return rises && op->constant > span && op->constant / VECTORS_IN_SHORT_ROW <= span;
}

static lw_shape shape_of_division(const operation *op, bool is_signed, bool is_remainder) {
    bool is_natural = !is_signed || op->left.significant < op->width;
    bool is_by_power_of_two = op->has_constant && op->constant > 0 && !(op->constant & (op->constant - 1));
    if (is_by_power_of_two && is_natural)
        return is_remainder ? shape_of_mask(op, op->constant - 1)
                            : lw_shift_shape_right(op->left, __builtin_ctzll(op->constant), false, op->width);
    lw_shape shape = op->opaque;
    bool only_dividend_varies = op->left.varies && !op->right.varies;
    bool has_seams = op->has_constant && cuts_vectors_at_most_once(op);
    bool has_short_period = op->has_constant && !is_long_period(op, op->constant) && !has_seams;
    if (only_dividend_varies && !has_short_period) {
        shape = is_remainder ? lw_guess_shape(op->left, 0) : likely_uniform(op);
        shape.has_seams = has_seams;
    }
    bool divisor_may_negate = is_signed && !is_remainder && op->right.significant >= op->width;
    if (is_natural && !divisor_may_negate)
        shape.significant = op->left.significant;
    if (is_natural && is_remainder && op->has_constant && op->constant > 0)
        shape.significant = LW_MIN(shape.significant, op->right.significant);
    return shape;
}

/* Of a value that is `a` in some lanes and `b` in others, where that changes seldom from lane to lane. */
static lw_shape shape_of_choice(const operation *op, lw_shape a, lw_shape b) {
    unsigned within = lw_within_vector(&op->analysis->lanes);
    if (!(op->opaque.varies & within))
        return op->opaque;
    lw_shape shape;
    if (!(b.varies & within))
        shape = a;
    else if (!(a.varies & within))
        shape = b;
    else if (lw_are_mirror_images(&a, &b))
        shape = lw_lowest_lane(&a) ? b : a;
    else
        shape = lw_join_shapes(a, b);
    shape = lw_forget_strides(shape, a.unknown | b.unknown);
    return lw_guess_shape(shape, op->opaque.varies);
}

static lw_shape shape_of_select(const operation *op) {
    lw_shape condition = op->left, otherwise = lw_shape_of(op->analysis, LLVMGetOperand(op->instruction, 2));
    unsigned within = lw_within_vector(&op->analysis->lanes);
    lw_shape shape = lw_forget_strides(lw_join_shapes(op->right, otherwise), condition.varies);
    unsigned likely_to_differ = condition.unknown | lw_strided_bits(&condition);
    bool is_seldom = (condition.varies & within) && !(likely_to_differ & within);
    if (is_seldom)
        return shape_of_choice(op, op->right, otherwise);
    bool only_one_varies = !(op->right.varies & within) != !(otherwise.varies & within);
    bool loses_strides = shape.unknown & within & ~(op->right.unknown | otherwise.unknown);
    if (condition.varies || !loses_strides || !(only_one_varies || lw_are_mirror_images(&op->right, &otherwise)))
        return shape;
    shape = shape_of_choice(op, op->right, otherwise);
    shape.is_chosen = true;
    return shape;
}

/* `x < c` is the same for all lanes that share x's bits from c's lowest one up. */
static lw_shape shape_of_comparison(const operation *op) {
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(op->instruction);
    bool is_less = predicate == LLVMIntULT || predicate == LLVMIntSLT;
    bool is_greater = predicate == LLVMIntUGT || predicate == LLVMIntSGT;
    lw_shape shape = op->opaque;
    if (op->has_constant && (is_less || is_greater)) {
        uint64_t boundary = (uint64_t)op->constant + is_greater;
        unsigned width = operand_width(op), count = boundary ? (unsigned)__builtin_ctzll(boundary) : width - 1;
        lw_shape high = lw_shift_shape_right(op->left, LW_MIN(count, width - 1), false, width);
        if (high.trust == LW_EXACT)
            shape.varies = shape.unknown = high.unknown | lw_strided_bits(&high);
    }
    if (shape.varies != op->opaque.varies || !(shape.varies & lw_within_vector(&op->analysis->lanes)))
        return shape;
    return likely_uniform(op);
}

static lw_shape shape_of_integer(const operation *op) {
    LLVMOpcode opcode = lw_opcode(op->instruction);
    bool shifts = op->has_constant && op->constant >= 0 && op->constant < op->width;
    LLVMValueRef folded = lw_folded_at_zero(op->instruction);
    if (folded)
        return shape_of_choice(op, lw_shape_of(op->analysis, folded), lw_opaque_shape(0));
    switch (opcode) {
    case LLVMAdd:
        return lw_add_shapes(op->left, op->right, op->width);
    case LLVMSub:
        return lw_add_shapes(op->left, lw_scale_shape(op->right, -1, op->width), op->width);
    case LLVMMul:
        return op->has_constant ? lw_scale_shape(op->left, op->constant, op->width)
                                : lw_multiply_shapes(op->left, op->right, op->width);
    case LLVMShl:
        return shifts ? lw_scale_shape(op->left, (int64_t)(UINT64_C(1) << op->constant), op->width) : op->opaque;
    case LLVMLShr:
    case LLVMAShr:
        return shifts ? lw_shift_shape_right(op->left, op->constant, opcode == LLVMAShr, op->width) : op->opaque;
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
        return shape_of_bitwise(op, opcode);
    case LLVMUDiv:
    case LLVMURem:
    case LLVMSDiv:
    case LLVMSRem:
        return shape_of_division(op, opcode == LLVMSDiv || opcode == LLVMSRem,
                                 opcode == LLVMURem || opcode == LLVMSRem);
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMPtrToInt:
    case LLVMIntToPtr:
        return lw_resize_shape(op->left, opcode == LLVMSExt, operand_width(op), op->width);
    case LLVMAddrSpaceCast:
    case LLVMFreeze:
        return op->left;
    case LLVMGetElementPtr:
        return shape_of_gep(op);
    case LLVMSelect:
        return shape_of_select(op);
    case LLVMICmp:
        return shape_of_comparison(op);
    default:
        return lw_is_min_or_max(op->instruction) ? shape_of_choice(op, op->left, op->right) : op->opaque;
    }
}

/* Whether it multiplies by a row's length, or cuts its operand into rows. */
static bool makes_rows(const operation *op) {
    enum { SHORTEST_ROW = 512, ITS_BITS = 9, SIGN_EXTENSION = 32 };
    if (lw_opcode(op->instruction) == LLVMMul)
        return !op->has_constant || op->constant >= SHORTEST_ROW;
    if (lw_opcode(op->instruction) == LLVMShl)
        return !op->has_constant || (op->constant >= ITS_BITS && op->constant != SIGN_EXTENSION);
    return lw_is_division(op->instruction);
}

static bool has_strides(LLVMTypeRef type) {
    return lw_is_kind(type, LLVMPointerTypeKind) ||
           (lw_is_kind(type, LLVMIntegerTypeKind) && LLVMGetIntTypeWidth(type) <= 64);
}

static bool only_shifts_or_clamps(LLVMValueRef real) {
    static const char *const calls[] = {"llvm.floor", "llvm.ceil", "llvm.trunc", "llvm.roundeven", "llvm.round"};
    for (size_t i = 0; i < LW_COUNT(calls); i++)
        if (lw_calls(real, calls[i]))
            return true;
    LLVMOpcode opcode = lw_opcode(real);
    return opcode == LLVMFAdd || opcode == LLVMFSub || opcode == LLVMSelect || opcode == LLVMFreeze;
}

/* The one operand that differs within a vector, a select's condition apart; or NULL. What is subtracted is no use. */
static LLVMValueRef only_varying_operand(const lw_divergence *analysis, LLVMValueRef real) {
    LLVMValueRef found = NULL;
    for (unsigned i = lw_opcode(real) == LLVMSelect; i < lw_operand_count(real); i++) {
        if (!(lw_shape_of(analysis, LLVMGetOperand(real, i)).varies & lw_within_vector(&analysis->lanes)))
            continue;
        if (found || (i == 1 && lw_opcode(real) == LLVMFSub))
            return NULL;
        found = LLVMGetOperand(real, i);
    }
    return found;
}

/* An id that has become a coordinate such as `x + 0.5f`, and then an integer again, most likely has its strides. */
static lw_shape shape_of_coordinate(const operation *op) {
    enum { LONGEST_CHAIN = 12 };
    LLVMValueRef real = LLVMGetOperand(op->instruction, 0);
    for (unsigned steps = 0; real && steps < LONGEST_CHAIN && only_shifts_or_clamps(real); steps++)
        real = only_varying_operand(op->analysis, real);
    if (!real || (lw_opcode(real) != LLVMSIToFP && lw_opcode(real) != LLVMUIToFP))
        return op->opaque;
    lw_shape id = lw_shape_of(op->analysis, LLVMGetOperand(real, 0));
    id = lw_forget_strides(id, op->opaque.varies & ~lw_within_vector(&op->analysis->lanes));
    id.alignment = 0;
    return lw_guess_shape(id, op->opaque.varies);
}

/* What a result has if any of its operands has. */
static void inherit_traits(lw_shape *traits, const lw_shape *operand) {
    traits->varies |= operand->varies;
    traits->positional |= operand->positional;
    traits->follows_group |= operand->follows_group;
    traits->has_seams |= operand->has_seams;
    traits->is_chosen |= operand->is_chosen;
    traits->strays |= operand->strays;
}

lw_shape lw_derive_shape(const lw_divergence *analysis, LLVMValueRef instruction) {
    operation op = {analysis, instruction, .width = lw_shape_width(LLVMTypeOf(instruction))};
    LLVMOpcode opcode = lw_opcode(instruction);
    unsigned count = lw_operand_count(instruction);
    bool is_integer = count > 0 && has_strides(LLVMTypeOf(instruction));
    bool is_rounded = is_integer && (opcode == LLVMFPToSI || opcode == LLVMFPToUI) && op.width >= 32;
    lw_shape traits = {0};
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        lw_shape shape = lw_shape_of(analysis, operand);
        inherit_traits(&traits, &shape);
        is_integer &= has_strides(LLVMTypeOf(operand));
        if (i == 0) {
            op.left = shape;
        } else if (i == 1) {
            op.right = shape;
            op.has_constant = lw_is_constant(operand, &op.constant);
        }
    }
    op.opaque = lw_opaque_shape(traits.varies);
    lw_shape shape = is_integer ? shape_of_integer(&op) : is_rounded ? shape_of_coordinate(&op) : op.opaque;
    /* A truth value is a mask, and a stride would only make it dearer. */
    if (op.width == 1)
        shape = lw_forget_strides(shape, lw_strided_bits(&shape));
    shape.positional = traits.positional;
    shape.follows_group = traits.follows_group && !makes_rows(&op);
    shape.has_seams = (shape.has_seams || traits.has_seams) && shape.trust == LW_LIKELY;
    shape.is_chosen = (shape.is_chosen || traits.is_chosen) && shape.trust == LW_LIKELY;
    if (opcode == LLVMGetElementPtr)
        shape.strays = !LLVMIsInBounds(instruction);
    else
        shape.strays = traits.strays && lw_is_kind(LLVMTypeOf(instruction), LLVMPointerTypeKind);
    return shape;
}
