/* Emits a look-up: shuffles each piece of the table by the indexes' low bits, and picks among the results by the rest.
 *
 * Only a constant's size is known. Any other table may end before the last element that an index could name, so it is
 * read whole only where it lies within one page, for which any active lane vouches. */
#include "compiler/analysis/address.h"
#include "compiler/cpu/vectorize/tables.h"
#include "compiler/cpu/vectorize/tiles.h"
#include "compiler/cpu/vectorize/windows.h"

/* Past the table's end it has zeros. */
static LLVMValueRef load_piece(const lw_part_access *t, LLVMValueRef table, unsigned first, unsigned length) {
    LLVMBuilderRef builder = t->e->builder;
    unsigned present =
        t->access->table.kind == LW_WHOLE_CONSTANT ? LW_MIN(t->access->table.length - first, length) : length;
    LLVMTypeRef type = LLVMVectorType(lw_int_type(8 * t->access->size), present);
    LLVMValueRef pointer = lw_byte_offset(builder, table, lw_int64((int64_t)first * t->access->size));
    LLVMValueRef piece = LLVMBuildFreeze(builder, lw_move(t, type, NULL, pointer, NULL), "");
    int *picks = lw_new(int, length);
    for (unsigned i = 0; i < length; i++)
        picks[i] = (int)LW_MIN(i, present);
    return lw_shuffle(builder, piece, LLVMConstNull(type), picks, length);
}

/* As a sign test, which a blend reads directly. */
static LLVMValueRef has_bit(LLVMBuilderRef builder, LLVMValueRef indexes, unsigned bit) {
    LLVMTypeRef type = LLVMTypeOf(indexes);
    unsigned top = lw_shape_width(lw_element_type(type)) - 1;
    LLVMValueRef shifted = LLVMBuildShl(builder, indexes, lw_integer(type, top - bit), "");
    return LLVMBuildICmp(builder, LLVMIntSLT, shifted, LLVMConstNull(type), "");
}

/* From the `count` pieces that begin with piece `first`; `count` is a power of two. */
static LLVMValueRef pick_from(const lw_part_access *t, LLVMValueRef table, LLVMValueRef indexes, unsigned first,
                              unsigned count) {
    const lw_emitter *e = t->e;
    unsigned length = lw_elements_in_shuffle(e->isa, t->access, e->width), half = count / 2;
    if (count == 1) {
        LLVMValueRef piece = load_piece(t, table, first * length, length);
        return t->access->size == 1 ? lw_build_byte_permute(e->builder, piece, indexes)
                                    : lw_build_lane_permute(e->isa, e->builder, piece, indexes);
    }
    LLVMValueRef low = pick_from(t, table, indexes, first, half);
    if ((first + half) * length >= t->access->table.length)
        return low;
    LLVMValueRef high = pick_from(t, table, indexes, first + half, half);
    return LLVMBuildSelect(e->builder, has_bit(e->builder, indexes, __builtin_ctz(half * length)), high, low, "");
}

static LLVMValueRef pick(const lw_part_access *t, LLVMValueRef table, LLVMValueRef indexes) {
    const lw_emitter *e = t->e;
    unsigned pieces = LW_DIVIDE_UP(t->access->table.length, lw_elements_in_shuffle(e->isa, t->access, e->width));
    indexes = LLVMBuildTrunc(e->builder, indexes, lw_widen(e, lw_int_type(8 * t->access->size)), "");
    if (e->masks)
        indexes = LLVMBuildFreeze(e->builder, indexes, "");
    LLVMValueRef picked = pick_from(t, table, indexes, 0, 1U << lw_bits_to_cover(pieces));
    return LLVMBuildBitCast(e->builder, picked, lw_widen(e, t->access->type), "");
}

static LLVMValueRef times(const lw_emitter *e, LLVMValueRef vector, int64_t factor) {
    return LLVMBuildMul(e->builder, vector, lw_integer(LLVMTypeOf(vector), factor), "");
}

void lw_look_up_constant(lw_part_access *t) {
    const lw_emitter *e = t->e;
    lw_address address = lw_split_address(t->access->address, false);
    int64_t size = t->access->size;
    LLVMTypeRef type = lw_widen(e, lw_int_type(32));
    LLVMValueRef indexes = lw_integer(type, address.constant / size);
    for (const lw_term *term = address.terms; term < address.terms + address.count; term++) {
        LLVMValueRef own = LLVMBuildIntCast2(e->builder, lw_vector_of(e, term->value, t->part), type, true, "");
        indexes = LLVMBuildAdd(e->builder, times(e, own, term->scale / size), indexes, "");
    }
    for (unsigned member = 0; member < t->access->count; member++) {
        LLVMValueRef offset = lw_integer(type, t->access->members[member].offset);
        t->values[member] = pick(t, address.root, LLVMBuildAdd(e->builder, indexes, offset, ""));
    }
}

/* The tables of all members. */
static LLVMValueRef lie_in_one_page(const lw_part_access *t, LLVMValueRef table) {
    const lw_emitter *e = t->e;
    lw_extent members = lw_window_extent(t->access, &t->shape, 0);
    int64_t length = LW_ROUND_UP(t->access->table.length, lw_elements_in_shuffle(e->isa, t->access, e->width));
    int64_t size = t->access->size, page = e->isa->smallest_page, bytes = (length + members.length - 1) * size;
    LLVMValueRef start = lw_byte_offset(e->builder, table, lw_int64(members.first * size));
    LLVMValueRef address = LLVMBuildPtrToInt(e->builder, start, lw_int_type(64), "");
    LLVMValueRef in_page = LLVMBuildAnd(e->builder, address, lw_int64(page - 1), "");
    return LLVMBuildICmp(e->builder, LLVMIntULE, in_page, lw_int64(page - bytes), "");
}

/* Each lane's distance from the first in bytes, and whether those are all whole elements within the table. */
static LLVMValueRef lie_near_first_lane(const lw_part_access *t, const lw_spread *spread, LLVMValueRef *distances) {
    const lw_emitter *e = t->e;
    LLVMValueRef offsets = spread->own ? spread->own : spread->offsets;
    LLVMValueRef first = lw_shuffle(e->builder, offsets, NULL, lw_new(int, e->width), e->width);
    *distances = times(e, LLVMBuildSub(e->builder, offsets, first, ""), spread->scale);
    int64_t allowed_bits = ((int64_t)t->access->table.length - 1) * t->access->size;
    LLVMValueRef excess = LLVMBuildAnd(e->builder, *distances, lw_integer(LLVMTypeOf(first), ~allowed_bits), "");
    LLVMValueRef is_near = LLVMBuildIsNull(e->builder, excess, "");
    return lw_all(e->builder, LLVMBuildAnd(e->builder, is_near, lw_mask_of(e, t->part), ""));
}

void lw_look_up_or(lw_part_access *t, const lw_spread *spread, LLVMBasicBlockRef otherwise) {
    const lw_emitter *e = t->e;
    int64_t size = t->access->size;
    LLVMValueRef table, indexes;
    if (t->access->table.kind == LW_NEAR_FIRST_LANE) {
        lw_continue_if(e->builder, lie_near_first_lane(t, spread, &indexes), otherwise, true);
        indexes = LLVMBuildLShr(e->builder, indexes, lw_integer(LLVMTypeOf(indexes), __builtin_ctzll(size)), "");
        table = lw_spread_lane(e, spread, 0);
    } else {
        indexes = times(e, spread->offsets, spread->scale / size);
        table = e->masks ? lw_spare_if_idle(e, spread->base, t->part) : spread->base;
    }
    /* Scratch memory has slack at both ends. */
    if (!lw_points_to(lw_split_address(t->access->address, false).root, LW_LOCAL))
        lw_continue_if(e->builder, lie_in_one_page(t, table), otherwise, true);
    for (unsigned member = 0; member < t->access->count; member++) {
        LLVMValueRef own = lw_byte_offset(e->builder, table, lw_int64(t->access->members[member].offset * size));
        t->values[member] = pick(t, own, indexes);
    }
}
