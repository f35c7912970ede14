/* Builds addresses from their terms, with 32-bit offsets wherever those are enough: they halve the work of a gather.
 *
 * Where every object is small, an active lane's offset from its root fits 32 bits, so it can be computed modulo 2^32
 * whatever the source's types were. */
#include "compiler/analysis/address.h"
#include "compiler/cpu/vectorize/emitter.h"

/* A constant this small can stay out of the 32-bit sum, and go into the instruction. */
enum { NEAR_CONSTANT = 1 << 20 };

static bool is_near(int64_t constant) {
    return constant > -NEAR_CONSTANT && constant < NEAR_CONSTANT;
}

static LLVMValueRef add_scaled(const lw_emitter *e, LLVMValueRef sum, LLVMValueRef value, int64_t scale) {
    value = LLVMBuildIntCast2(e->builder, value, LLVMTypeOf(sum), true, "");
    if (scale != 1)
        value = LLVMBuildMul(e->builder, value, lw_integer(LLVMTypeOf(sum), scale), "");
    return LLVMIsNull(sum) ? value : LLVMBuildAdd(e->builder, sum, value, "");
}

/* The largest factor that an address can apply and that divides all of the offset. */
static int64_t common_scale(const lw_emitter *e, const lw_address *address, int64_t constant) {
    uint64_t scales = e->isa->largest_scale | constant | address->wrapping_scales;
    for (unsigned i = 0; i < address->count; i++)
        scales |= address->terms[i].scale;
    return (int64_t)(scales & -scales);
}

static LLVMValueRef index_from(const lw_emitter *e, LLVMValueRef base, LLVMValueRef index, int64_t scale) {
    return LLVMBuildGEP2(e->builder, lw_int_type(8 * scale), base, &index, 1, "");
}

static int64_t near_constant(const lw_address *address) {
    return is_near((int32_t)address->constant) ? (int32_t)address->constant : 0;
}

/* The offsets of one lane, or of a part's vector, modulo 2^32. The base lies `near` bytes from the root. */
static lw_spread narrow(const lw_emitter *e, const lw_address *address, int64_t near, unsigned lane, bool as_vector) {
    int64_t far = (int64_t)((uint64_t)address->constant - near);
    lw_spread spread = {.scale = common_scale(e, address, far)};
    LLVMTypeRef type = as_vector ? lw_widen(e, lw_int_type(32)) : lw_int_type(32);
    LLVMValueRef shared = lw_int32(far / spread.scale), own = LLVMConstNull(type);
    for (const lw_term *term = address->terms; term < address->terms + address->count; term++) {
        int64_t scale = term->scale / spread.scale;
        if (as_vector && lw_differs_in_vector(e, term->value))
            own = add_scaled(e, own, lw_vector_of(e, term->value, lane >> e->vector_bits), scale);
        else
            shared = add_scaled(e, shared, lw_extrapolate(e, term->value, lane), scale);
    }
    spread.own = own;
    spread.shared = shared;
    if (as_vector)
        shared = lw_splat(e->builder, shared, e->width);
    spread.offsets = add_scaled(e, own, shared, 1);
    LLVMValueRef root = lw_scalar_of(e, address->root, lane);
    spread.base = lw_byte_offset(e->builder, root, lw_int64(near));
    return spread;
}

LLVMValueRef lw_window_address(const lw_emitter *e, LLVMValueRef address, unsigned lane) {
    lw_shape shape = lw_shape_of(e->analysis, address);
    if (shape.trust == LW_EXACT || !e->masks)
        return lw_extrapolate(e, address, lane);
    lw_address split = lw_split_address(address, true);
    /* From the leader, so that the parts share the arithmetic; but only while all their offsets stay in range. */
    int64_t offset = lw_lane_offset(&shape, lane);
    bool from_leader = is_near(offset);
    unsigned computed_lane = from_leader ? lane & shape.unknown : lane;
    lw_spread spread = narrow(e, &split, near_constant(&split), computed_lane, false);
    LLVMValueRef computed = index_from(e, spread.base, spread.offsets, spread.scale);
    return lw_byte_offset(e->builder, computed, lw_int64(from_leader ? offset : 0));
}

/* The value as a 32-bit vector, if that loses nothing. */
static LLVMValueRef exactly_narrowed(const lw_emitter *e, LLVMValueRef value, unsigned part) {
    LLVMOpcode opcode = lw_opcode(value);
    bool extends_sign = opcode == LLVMSExt || (opcode == LLVMZExt && LLVMGetNNeg(value));
    LLVMValueRef source = extends_sign ? LLVMGetOperand(value, 0) : value;
    bool fits = lw_shape_width(LLVMTypeOf(source)) <= 32 || lw_shape_of(e->analysis, source).significant < 32;
    if (!fits)
        return NULL;
    return LLVMBuildIntCast2(e->builder, lw_vector_of(e, source, part), lw_widen(e, lw_int_type(32)), true, "");
}

/* With one varying term that fits, all the others can go into the base. */
static lw_spread around_one_term(const lw_emitter *e, const lw_address *address, unsigned part) {
    lw_spread spread = {0};
    LLVMValueRef shared = lw_int64(address->constant);
    for (const lw_term *term = address->terms; term < address->terms + address->count; term++) {
        if (!lw_differs_in_vector(e, term->value)) {
            shared = add_scaled(e, shared, lw_scalar_of(e, term->value, part << e->vector_bits), term->scale);
            continue;
        }
        bool can_apply_scale = term->scale > 0 && e->isa->largest_scale % term->scale == 0;
        if (spread.offsets || !can_apply_scale)
            return (lw_spread){0};
        spread = (lw_spread){.offsets = exactly_narrowed(e, term->value, part), .scale = term->scale};
        if (!spread.offsets)
            return spread;
    }
    spread.base = lw_byte_offset(e->builder, lw_scalar_of(e, address->root, part << e->vector_bits), shared);
    return spread;
}

lw_spread lw_spread_address(const lw_emitter *e, LLVMValueRef address, unsigned part, bool wants_own) {
    lw_address split = lw_split_address(address, false);
    lw_spread spread = {0};
    if (!lw_differs_in_vector(e, split.root)) {
        spread = around_one_term(e, &split, part);
        spread.may_be_far = split.count > 1 || !is_near(split.constant) || !lw_is_near_root(e->analysis, address);
        if ((wants_own || !spread.offsets) && lw_is_near_root(e->analysis, address)) {
            split = lw_split_address(address, true);
            spread = narrow(e, &split, near_constant(&split), part << e->vector_bits, true);
            spread.own = wants_own ? spread.own : NULL;
        }
    }
    return spread.offsets ? spread : (lw_spread){.offsets = lw_vector_of(e, address, part), .scale = 1};
}

lw_spread lw_spread_from_root(const lw_emitter *e, LLVMValueRef address, unsigned part) {
    lw_address split = lw_split_address(address, true);
    lw_spread spread = narrow(e, &split, 0, part << e->vector_bits, true);
    spread.own = NULL;
    return spread;
}

LLVMValueRef lw_spread_pointers(const lw_emitter *e, const lw_spread *spread) {
    return spread->base ? index_from(e, spread->base, spread->offsets, spread->scale) : spread->offsets;
}

LLVMValueRef lw_spread_lane(const lw_emitter *e, const lw_spread *spread, unsigned lane) {
    LLVMValueRef offset = lw_element_of(e->builder, spread->own ? spread->own : spread->offsets, lane);
    if (spread->own)
        offset = LLVMBuildAdd(e->builder, offset, spread->shared, "");
    return spread->base ? index_from(e, spread->base, offset, spread->scale) : offset;
}

/* Volatile, or LLVM would turn the loads back into extractions. */
LLVMValueRef lw_spill_lanes(LLVMBuilderRef builder, LLVMValueRef vector) {
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder));
    LLVMValueRef spilled = lw_variable(function, LLVMTypeOf(vector));
    LLVMSetVolatile(LLVMBuildStore(builder, vector, spilled), true);
    return spilled;
}

LLVMValueRef lw_spilled_lane(LLVMBuilderRef builder, LLVMValueRef spilled, LLVMValueRef lane) {
    LLVMTypeRef type = lw_element_type(LLVMGetAllocatedType(spilled));
    lane = LLVMBuildZExt(builder, lane, lw_int_type(64), "");
    LLVMValueRef address = LLVMBuildGEP2(builder, type, spilled, &lane, 1, "");
    LLVMValueRef load = LLVMBuildLoad2(builder, type, address, "");
    LLVMSetVolatile(load, true);
    return load;
}
