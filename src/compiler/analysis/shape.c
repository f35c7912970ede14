/* The arithmetic of shapes. */
#include "compiler/analysis/shape.h"

#include <string.h>

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name to declare
#define each_bit(bit) for (unsigned bit = 0; (bit) < LW_MAX_LANE_BITS; (bit)++)

static unsigned trailing_zeros(uint64_t value) {
    return value ? __builtin_ctzll(value) : 64;
}

static uint64_t low_mask(unsigned count) {
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static unsigned bit_length(uint64_t value) {
    return value ? 64 - __builtin_clzll(value) : 0;
}

static int64_t wrap(uint64_t value, unsigned width) {
    return (int64_t)(value << (64 - width)) >> (64 - width);
}

unsigned lw_along_dimension(const lw_lanes *lanes, unsigned dimension) {
    unsigned vector_at = 0, parts_at = lw_vector_bits(lanes);
    for (unsigned d = 0; d < dimension; d++) {
        vector_at += lanes->vector[d];
        parts_at += lanes->parts[d];
    }
    return low_mask(lanes->vector[dimension]) << vector_at | low_mask(lanes->parts[dimension]) << parts_at;
}

unsigned lw_shape_width(LLVMTypeRef type) {
    return lw_is_kind(type, LLVMIntegerTypeKind) ? LLVMGetIntTypeWidth(type) : 64;
}

lw_shape lw_opaque_shape(unsigned varies) {
    return (lw_shape){.varies = varies, .unknown = varies, .significant = 64};
}

lw_shape lw_constant_shape(int64_t value, unsigned width) {
    return (lw_shape){.alignment = trailing_zeros(value), .significant = bit_length(value & low_mask(width))};
}

static lw_shape counting_shape(unsigned bits) {
    lw_shape shape = {.varies = bits, .alignment = 64};
    each_bit (bit)
        if (bits >> bit & 1)
            shape.stride[bit] = INT64_C(1) << shape.significant++;
    return shape;
}

lw_shape lw_id_shape(const lw_lanes *lanes, unsigned dimension, uint64_t extent) {
    lw_shape shape = counting_shape(lw_along_dimension(lanes, dimension));
    if (extent == 0 || bit_length(extent - 1) > shape.significant) {
        shape.alignment = shape.significant;
        shape.significant = bit_length(extent - 1);
    }
    return shape;
}

lw_shape lw_lane_number_shape(const lw_lanes *lanes) {
    return counting_shape(lw_whole_tile(lanes));
}

bool lw_same_shape(const lw_shape *a, const lw_shape *b) {
    return a->varies == b->varies && a->unknown == b->unknown && a->trust == b->trust && a->alignment == b->alignment &&
           a->significant == b->significant && a->positional == b->positional && a->strays == b->strays &&
           a->has_seams == b->has_seams && a->is_chosen == b->is_chosen && a->follows_group == b->follows_group &&
           memcmp(a->stride, b->stride, sizeof a->stride) == 0;
}

unsigned lw_highest_lane(const lw_shape *shape) {
    unsigned lane = 0;
    each_bit (bit)
        lane |= (unsigned)(shape->stride[bit] > 0) << bit;
    return lane;
}

unsigned lw_lowest_lane(const lw_shape *shape) {
    unsigned lane = 0;
    each_bit (bit)
        lane |= (unsigned)(shape->stride[bit] < 0) << bit;
    return lane;
}

unsigned lw_strided_bits(const lw_shape *shape) {
    return lw_lowest_lane(shape) | lw_highest_lane(shape);
}

bool lw_are_mirror_images(const lw_shape *a, const lw_shape *b) {
    return lw_strided_bits(a) && lw_lowest_lane(a) == lw_highest_lane(b) && lw_highest_lane(a) == lw_lowest_lane(b);
}

bool lw_has_few_leaders(const lw_shape *shape, unsigned bits) {
    unsigned unknown = shape->unknown & bits;
    return unknown != bits && __builtin_popcount(unknown) <= 2;
}

int64_t lw_lane_offset(const lw_shape *shape, unsigned lane) {
    uint64_t offset = 0;
    each_bit (bit)
        if (lane >> bit & 1)
            offset += shape->stride[bit];
    return (int64_t)offset;
}

uint64_t lw_lane_span(const lw_shape *shape) {
    __int128 span = 0;
    each_bit (bit)
        span += shape->stride[bit] < 0 ? -(__int128)shape->stride[bit] : shape->stride[bit];
    return LW_MIN(span, UINT64_MAX);
}

lw_shape lw_forget_strides(lw_shape shape, unsigned bits) {
    bits &= ~shape.unknown;
    each_bit (bit) {
        if (!(bits >> bit & 1))
            continue;
        shape.alignment = LW_MIN(shape.alignment, trailing_zeros(shape.stride[bit]));
        shape.stride[bit] = 0;
    }
    shape.unknown |= bits;
    shape.varies |= bits;
    return shape;
}

lw_shape lw_guess_shape(lw_shape shape, unsigned also_varies) {
    shape.varies |= also_varies;
    shape.trust = LW_LIKELY;
    shape.significant = 64;
    return shape;
}

/* Gives both the same leaders, and `a` whatever any function of the two inherits. */
static void prepare_pair(lw_shape *a, lw_shape *b) {
    *a = lw_forget_strides(*a, b->unknown);
    *b = lw_forget_strides(*b, a->unknown);
    a->varies |= b->varies;
    a->trust = LW_MAX(a->trust, b->trust);
    a->alignment = LW_MIN(a->alignment, b->alignment);
    a->significant = LW_MAX(a->significant, b->significant);
    a->positional |= b->positional;
    a->strays |= b->strays;
    a->follows_group |= b->follows_group;
    a->is_chosen |= b->is_chosen;
    a->has_seams |= b->has_seams;
}

lw_shape lw_join_shapes(lw_shape a, lw_shape b) {
    unsigned differing = 0;
    each_bit (bit)
        differing |= (unsigned)(a.stride[bit] != b.stride[bit]) << bit;
    a = lw_forget_strides(a, differing);
    prepare_pair(&a, &b);
    return a;
}

lw_shape lw_add_shapes(lw_shape a, lw_shape b, unsigned width) {
    bool carries = a.significant && b.significant;
    /* An id goes to only one of several coordinates, and the guess that pays is the one with the shortest stride. */
    if (a.is_chosen && b.is_chosen && a.stride[0] > 0 && b.stride[0] > 0)
        memset(a.stride[0] > b.stride[0] ? a.stride : b.stride, 0, sizeof a.stride);
    prepare_pair(&a, &b);
    each_bit (bit)
        a.stride[bit] = wrap((uint64_t)a.stride[bit] + b.stride[bit], width);
    a.significant = LW_MIN(a.significant + (unsigned)carries, width);
    return a;
}

lw_shape lw_scale_shape(lw_shape shape, int64_t factor, unsigned width) {
    each_bit (bit)
        shape.stride[bit] = wrap((uint64_t)shape.stride[bit] * factor, width);
    if (shape.trust == LW_LOW_32_BITS && trailing_zeros(factor) >= 32)
        shape.trust = LW_EXACT;
    shape.alignment = LW_MIN(shape.alignment + trailing_zeros(factor), 64);
    shape.significant = LW_MIN(shape.significant + bit_length((uint64_t)factor - 1), width);
    return shape;
}

lw_shape lw_multiply_shapes(lw_shape a, lw_shape b, unsigned width) {
    a = lw_forget_strides(a, lw_strided_bits(&a));
    b = lw_forget_strides(b, lw_strided_bits(&b));
    unsigned alignment = a.alignment + b.alignment, significant = a.significant + b.significant;
    prepare_pair(&a, &b);
    a.alignment = LW_MIN(alignment, 64);
    a.significant = LW_MIN(significant, width);
    return a;
}

/* Whether adding the lanes' offsets, cut to `count` bits, to a leader never carries out of those bits. */
static bool never_carries(const lw_shape *shape, unsigned count) {
    unsigned __int128 sum = 0;
    each_bit (bit)
        sum += shape->stride[bit] & low_mask(count);
    return sum <= low_mask(LW_MIN(shape->alignment, count));
}

bool lw_never_wraps(const lw_shape *shape, unsigned width) {
    return shape->significant < width || (!lw_lowest_lane(shape) && never_carries(shape, width - 1));
}

/* For a result whose strides hold only in its lowest `valid` bits. */
static lw_shape weaken(lw_shape shape, unsigned valid) {
    shape.trust = LW_MAX(shape.trust, valid >= 32 ? LW_LOW_32_BITS : LW_LIKELY);
    return shape;
}

lw_shape lw_shift_shape_right(lw_shape shape, unsigned count, bool is_signed, unsigned width) {
    if (!never_carries(&shape, count)) {
        unsigned carrying = 0;
        each_bit (bit)
            if (shape.stride[bit] & low_mask(count))
                carrying |= 1U << bit;
        shape = lw_forget_strides(shape, carrying);
    }
    if (shape.trust != LW_EXACT)
        shape.trust = LW_LIKELY;
    else if (!lw_never_wraps(&shape, width))
        shape = weaken(shape, width - count);
    each_bit (bit)
        shape.stride[bit] >>= count;
    shape.alignment = shape.alignment > count ? shape.alignment - count : 0;
    unsigned significant = LW_MIN(shape.significant, width);
    if (!is_signed || significant < width)
        shape.significant = significant > count ? significant - count : 0;
    return shape;
}

/* Below the strides' lowest bit, all lanes have their leader's bits. So a mask may clear any of those, and then keep
 * the strides or clear them all. Returns false if it cuts through them. */
static bool mask_beside_strides(lw_shape *shape, int64_t mask, unsigned width) {
    unsigned shared_bits = width;
    each_bit (bit)
        shared_bits = LW_MIN(shared_bits, trailing_zeros(shape->stride[bit]));
    uint64_t moving = low_mask(width) & ~low_mask(shared_bits), kept = mask & moving;
    if (!moving || shape->trust != LW_EXACT || (kept && kept != moving))
        return false;
    if (!kept)
        memset(shape->stride, 0, sizeof shape->stride);
    shape->alignment = LW_MAX(shape->alignment, trailing_zeros(mask));
    shape->significant = LW_MIN(shape->significant, bit_length(mask & low_mask(width)));
    return true;
}

/* The value is split where the leaders' zeros end. Below, each lane bit may own one bit of the value; above, strides
 * survive only if the constant leaves that part alone. */
lw_shape lw_bitwise_shape(lw_shape shape, LLVMOpcode opcode, int64_t constant, unsigned width) {
    bool is_unaligned = shape.alignment < trailing_zeros(lw_lane_offset(&shape, lw_strided_bits(&shape)));
    if (opcode == LLVMAnd && is_unaligned && mask_beside_strides(&shape, constant, width))
        return shape;
    uint64_t low = low_mask(LW_MIN(shape.alignment, width)), owned = 0;
    uint64_t changed = (opcode == LLVMAnd ? ~constant : constant) & low_mask(width);
    if (opcode == LLVMAnd)
        changed &= low_mask(shape.significant);
    uint64_t high = low_mask(LW_MIN(shape.significant, width)) & ~low;
    bool high_is_constant = opcode != LLVMXor && (changed & high) == high;
    unsigned lost = 0;
    lw_shape result = shape;
    each_bit (bit) {
        uint64_t stride = shape.stride[bit] & low_mask(width);
        if (!(stride & low)) {
            bool alters_high_part = (changed & high) && !high_is_constant;
            if (stride && alters_high_part)
                lost |= 1U << bit;
            result.stride[bit] = high_is_constant ? 0 : shape.stride[bit];
        } else if ((stride & (stride - 1)) || (stride & owned)) {
            return lw_opaque_shape(shape.varies);
        } else {
            owned |= stride;
            if (stride & changed)
                result.stride[bit] = opcode == LLVMXor ? wrap(-stride, width) : 0;
        }
    }
    if (high_is_constant && shape.trust == LW_EXACT)
        result.unknown = 0;
    if (opcode == LLVMAnd) {
        result.alignment = high_is_constant ? 64 : LW_MAX(shape.alignment, trailing_zeros(constant));
        result.significant = LW_MIN(shape.significant, bit_length(constant & low_mask(width)));
    } else {
        result.alignment = LW_MIN(shape.alignment, trailing_zeros(constant));
        result.significant = LW_MAX(shape.significant, bit_length(constant & low_mask(width)));
    }
    if (shape.trust != LW_EXACT && (changed >> 32 || shape.alignment > 32))
        result.trust = LW_LIKELY;
    unsigned alignment = result.alignment;
    result = lw_forget_strides(result, lost);
    result.alignment = opcode == LLVMAnd ? alignment : result.alignment;
    return result;
}

lw_shape lw_resize_shape(lw_shape shape, bool is_signed, unsigned from, unsigned to) {
    if (to < from) {
        each_bit (bit)
            shape.stride[bit] = wrap(shape.stride[bit], to);
        if (to <= 32 && shape.trust == LW_LOW_32_BITS)
            shape.trust = LW_EXACT;
        shape.significant = LW_MIN(shape.significant, to);
    } else if (to > from) {
        if (!lw_never_wraps(&shape, from))
            shape = weaken(shape, from);
        shape.significant = is_signed && shape.significant >= from ? to : LW_MIN(shape.significant, from);
    }
    return shape;
}
