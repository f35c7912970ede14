/* Keeps each value's scalar and vector forms, and makes one from the other on demand. */
#include "compiler/cpu/vectorize/emitter.h"

/* The bits of `value` that `mask` selects, packed together; and the reverse. */
static unsigned pack_bits(unsigned value, unsigned mask) {
    unsigned packed = 0;
    for (unsigned at = 0; mask; mask &= mask - 1, at++) {
        unsigned lowest_bit = mask & -mask;
        if (value & lowest_bit)
            packed |= 1U << at;
    }
    return packed;
}

static unsigned unpack_bits(unsigned packed, unsigned mask) {
    unsigned value = 0;
    for (; mask; mask &= mask - 1, packed >>= 1) {
        unsigned lowest_bit = mask & -mask;
        if (packed & 1)
            value |= lowest_bit;
    }
    return value;
}

LLVMTypeRef lw_widen(const lw_emitter *e, LLVMTypeRef type) {
    if (lw_is_kind(type, LLVMVoidTypeKind))
        return type;
    if (!lw_is_kind(type, LLVMStructTypeKind))
        return LLVMVectorType(type, e->width);
    unsigned count = LLVMCountStructElementTypes(type);
    LLVMTypeRef *fields = lw_new(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        fields[i] = lw_widen(e, LLVMStructGetTypeAtIndex(type, i));
    return LLVMStructTypeInContext(lw_context(), fields, count, false);
}

bool lw_differs_in_vector(const lw_emitter *e, LLVMValueRef value) {
    return lw_shape_of(e->analysis, value).varies & (e->width - 1);
}

static bool leaders_make_good_addresses(const lw_emitter *e, LLVMValueRef value, const lw_shape *shape) {
    LLVMTypeRef type = LLVMTypeOf(value);
    bool is_number = lw_is_kind(type, LLVMIntegerTypeKind) && lw_shape_width(type) > 1;
    bool is_index = is_number || lw_is_kind(type, LLVMPointerTypeKind);
    bool is_computed = lw_opcode(value) && (lw_role_of(value) == LW_PURE || lw_role_of(value) == LW_PHI);
    return is_index && is_computed && shape->trust != LW_LIKELY && lw_has_few_leaders(shape, e->width - 1);
}

lw_forms *lw_new_forms(const lw_emitter *e, lw_shape shape, bool wants_scalars) {
    lw_forms *forms = lw_new(lw_forms, 1);
    forms->shape = shape;
    unsigned within = e->width - 1;
    bool needs_vectors = (shape.unknown & within) || shape.trust != LW_EXACT;
    if (!needs_vectors || wants_scalars) {
        forms->scalar_count = 1U << __builtin_popcount(shape.unknown);
        forms->scalars = lw_new(LLVMValueRef, forms->scalar_count);
    }
    if (needs_vectors) {
        forms->vector_count = 1U << __builtin_popcount(shape.varies & ~within);
        forms->vectors = lw_new(LLVMValueRef, forms->vector_count);
    }
    return forms;
}

lw_forms *lw_define(lw_emitter *e, LLVMValueRef value) {
    lw_shape shape = lw_shape_of(e->analysis, value);
    lw_forms *forms = lw_new_forms(e, shape, leaders_make_good_addresses(e, value, &shape));
    lw_put(&e->forms, value, forms);
    return forms;
}

unsigned lw_leader_lane(const lw_forms *forms, unsigned index) {
    return unpack_bits(index, forms->shape.unknown);
}

unsigned lw_distinct_part(const lw_emitter *e, const lw_forms *forms, unsigned index) {
    return unpack_bits(index, forms->shape.varies >> e->vector_bits);
}

/* The reverse of lw_distinct_part. */
static unsigned index_of_part(const lw_emitter *e, const lw_forms *forms, unsigned part) {
    return pack_bits(part, forms->shape.varies >> e->vector_bits);
}

void lw_set_part(lw_emitter *e, LLVMValueRef value, unsigned part, LLVMValueRef result) {
    lw_forms *forms = lw_get(&e->forms, value);
    if (!forms)
        forms = lw_define(e, value);
    LLVMValueRef *results = forms->vectors ? forms->vectors : forms->scalars;
    results[index_of_part(e, forms, part)] = result;
}

LLVMValueRef lw_lane_offsets(const lw_emitter *e, const lw_shape *shape, unsigned bits, int64_t scale,
                             LLVMTypeRef type) {
    LLVMValueRef *offsets = lw_new(LLVMValueRef, e->width);
    for (unsigned lane = 0; lane < e->width; lane++)
        offsets[lane] = lw_integer(type, lw_lane_offset(shape, lane & bits) / scale);
    return LLVMConstVector(offsets, e->width);
}

static LLVMTypeRef offset_type(LLVMValueRef value) {
    return lw_int_type(lw_shape_width(LLVMTypeOf(value)));
}

static LLVMValueRef add_offset(const lw_emitter *e, LLVMValueRef value, LLVMValueRef offset) {
    bool is_pointer = lw_is_kind(lw_element_type(LLVMTypeOf(value)), LLVMPointerTypeKind);
    return is_pointer ? lw_byte_offset(e->builder, value, offset) : LLVMBuildAdd(e->builder, value, offset, "");
}

LLVMValueRef lw_vector_of(const lw_emitter *e, LLVMValueRef value, unsigned part) {
    const lw_forms *forms = lw_get(&e->forms, value);
    if (forms && forms->vectors)
        return forms->vectors[index_of_part(e, forms, part)];
    unsigned first = part << e->vector_bits;
    if (!forms || !(forms->shape.varies & (e->width - 1)))
        return lw_splat(e->builder, lw_scalar_of(e, value, first), e->width);
    /* The parts share one broadcast, and differ in a constant. */
    LLVMValueRef leader = lw_scalar_of(e, value, first & forms->shape.unknown);
    LLVMValueRef broadcast = lw_splat(e->builder, leader, e->width);
    LLVMValueRef lane_offsets = lw_lane_offsets(e, &forms->shape, ~0U, 1, offset_type(value));
    LLVMValueRef part_offset = lw_integer(LLVMTypeOf(lane_offsets), lw_lane_offset(&forms->shape, first));
    return add_offset(e, broadcast, LLVMConstAdd(lane_offsets, part_offset));
}

LLVMValueRef lw_extrapolate(const lw_emitter *e, LLVMValueRef value, unsigned lane) {
    const lw_forms *forms = lw_get(&e->forms, value);
    if (!forms || !forms->scalars)
        return lw_scalar_of(e, value, lane);
    LLVMValueRef leader = forms->scalars[pack_bits(lane, forms->shape.unknown)];
    int64_t offset = lw_lane_offset(&forms->shape, lane);
    return offset ? add_offset(e, leader, lw_integer(offset_type(value), offset)) : leader;
}

/* A struct, such as a product and its overflow, is widened field by field. */
static LLVMValueRef extract_lane(LLVMBuilderRef builder, LLVMValueRef widened, LLVMTypeRef type, unsigned lane) {
    if (!lw_is_kind(type, LLVMStructTypeKind))
        return LLVMBuildFreeze(builder, LLVMBuildExtractElement(builder, widened, lw_int32(lane), ""), "");
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++) {
        LLVMValueRef widened_field = LLVMBuildExtractValue(builder, widened, i, "");
        LLVMValueRef field = extract_lane(builder, widened_field, LLVMStructGetTypeAtIndex(type, i), lane);
        result = LLVMBuildInsertValue(builder, result, field, i, "");
    }
    return result;
}

LLVMValueRef lw_scalar_of(const lw_emitter *e, LLVMValueRef value, unsigned lane) {
    const lw_forms *forms = lw_get(&e->forms, value);
    if (!forms)
        return value;
    bool equals_leader = !(lane & forms->shape.varies & ~forms->shape.unknown);
    if (forms->scalars && (forms->shape.trust == LW_EXACT || equals_leader))
        return lw_extrapolate(e, value, lane);
    LLVMValueRef vector = lw_vector_of(e, value, lane >> e->vector_bits);
    return extract_lane(e->builder, vector, LLVMTypeOf(value), lane % e->width);
}

/* LLVM 22 simplifies a comparison or a difference of two such vectors by rewriting the steps that lead to them, and
 * then puts vectors in the place of scalar steps. The fence hides the steps, and is no instruction. */
LLVMValueRef lw_addresses_as_integers(const lw_emitter *e, LLVMValueRef pointers) {
    LLVMTypeRef integers = lw_widen(e, lw_int_type(64)), reals = lw_widen(e, LLVMDoubleTypeInContext(lw_context()));
    LLVMValueRef addresses = LLVMBuildPtrToInt(e->builder, pointers, integers, "");
    LLVMValueRef bits = LLVMBuildBitCast(e->builder, addresses, reals, "");
    LLVMValueRef hidden = lw_call_intrinsic(e->builder, "llvm.arithmetic.fence", LW_TYPES(reals), LW_VALUES(bits));
    return LLVMBuildBitCast(e->builder, hidden, integers, "");
}

LLVMValueRef lw_mask_of(const lw_emitter *e, unsigned part) {
    return e->masks ? e->masks[part] : LLVMConstAllOnes(lw_widen(e, lw_int_type(1)));
}

LLVMValueRef lw_mask_bits(LLVMBuilderRef builder, LLVMValueRef mask) {
    return LLVMBuildBitCast(builder, mask, lw_int_type(lw_element_count(LLVMTypeOf(mask))), "");
}

LLVMValueRef lw_any(LLVMBuilderRef builder, LLVMValueRef mask) {
    return LLVMBuildIsNotNull(builder, lw_mask_bits(builder, mask), "");
}

LLVMValueRef lw_all(LLVMBuilderRef builder, LLVMValueRef mask) {
    LLVMValueRef bits = lw_mask_bits(builder, mask);
    return LLVMBuildICmp(builder, LLVMIntEQ, bits, LLVMConstAllOnes(LLVMTypeOf(bits)), "");
}
