/* Shapes: how a value differs between the work-items that run in step.
 *
 * Those work-items form a tile of the range, a power of two in each dimension, and a lane's number is its position
 * in the tile. A shape says, for each bit of that number, what flipping the bit adds to the value. With lanes 16 by 2:
 *
 *     x            1 2 4 8 0      unit stride along x, the same in both rows
 *     y * n + x    1 2 4 8 ?      two runs of 16
 *     x >> 2       0 0 1 2 0
 *     a[x]         ? ? ? ? 0      varying, but the rows share it
 *
 * A *leader* is a lane in which every bit with a known stride is clear. The leaders' values give all the others. */
#pragma once

#include "compiler/ir/ir.h"

enum { LW_MAX_LANE_BITS = 11 };

/* A tile is one or more vectors, its *parts*. All counts are base-2 logarithms, for each dimension. A lane's number
 * holds, from the lowest bit: the vector's x, y and z, then the part's x, y and z. */
typedef struct {
    unsigned vector[3], parts[3];
} lw_lanes;

static inline unsigned lw_vector_bits(const lw_lanes *lanes) {
    return lanes->vector[0] + lanes->vector[1] + lanes->vector[2];
}

static inline unsigned lw_lane_bits(const lw_lanes *lanes) {
    return lw_vector_bits(lanes) + lanes->parts[0] + lanes->parts[1] + lanes->parts[2];
}

/* These three are sets of a lane number's bits. */
static inline unsigned lw_within_vector(const lw_lanes *lanes) {
    return (1U << lw_vector_bits(lanes)) - 1;
}

static inline unsigned lw_whole_tile(const lw_lanes *lanes) {
    return (1U << lw_lane_bits(lanes)) - 1;
}

unsigned lw_along_dimension(const lw_lanes *lanes, unsigned dimension);

typedef enum {
    LW_EXACT,
    LW_LOW_32_BITS, /* the strides hold modulo 2^32, as after widening a value that may have wrapped */
    LW_LIKELY,      /* the strides are a guess, to be checked at run time, as after a clamp */
} lw_trust;

typedef struct {
    uint16_t varies;  /* the bits on which the value may depend at all; this is never a guess */
    uint16_t unknown; /* those of them that have no stride */
    uint8_t trust;
    uint8_t alignment;   /* each leader's value has this many trailing zeros */
    uint8_t significant; /* each lane's value, unsigned, fits this many bits */
    bool positional;     /* it depends on where in the range the group lies */
    bool follows_group;  /* it moves on a little from one group to the next along x; only a hint */
    bool is_chosen;      /* the guess is that a uniform condition picks an id, as for an axis that an argument names */
    bool has_seams;      /* the guess fails once in many a vector, as where an index is cut into short rows */
    bool strays;         /* a pointer that may lie far from its object, as LLVM splits `p + (a + b)` in two steps */
    int64_t stride[LW_MAX_LANE_BITS];
} lw_shape;

/* The width in which a type's strides wrap. */
unsigned lw_shape_width(LLVMTypeRef type);

lw_shape lw_opaque_shape(unsigned varies);
lw_shape lw_constant_shape(int64_t value, unsigned width);
/* The id along `dimension`, in a range of that extent; 0 means any, and tiles begin at multiples of their size. */
lw_shape lw_id_shape(const lw_lanes *lanes, unsigned dimension, uint64_t extent);
/* The lane's own number. */
lw_shape lw_lane_number_shape(const lw_lanes *lanes);

bool lw_same_shape(const lw_shape *a, const lw_shape *b);
/* The bits that have a stride other than zero. */
unsigned lw_strided_bits(const lw_shape *shape);
/* Whether one falls along just those bits along which the other rises, of which there are some. */
bool lw_are_mirror_images(const lw_shape *a, const lw_shape *b);
/* Whether the lanes that those bits number have at most four leaders, and are not all leaders. */
bool lw_has_few_leaders(const lw_shape *shape, unsigned bits);
/* What `lane` adds to its leader's value. */
int64_t lw_lane_offset(const lw_shape *shape, unsigned lane);
/* The lanes with the least and the greatest offset. */
unsigned lw_lowest_lane(const lw_shape *shape);
unsigned lw_highest_lane(const lw_shape *shape);
/* From the one to the other; UINT64_MAX if it is that or more. */
uint64_t lw_lane_span(const lw_shape *shape);

/* Whether no leader's lanes straddle a point at which a signed or an unsigned value wraps. */
bool lw_never_wraps(const lw_shape *shape, unsigned width);

lw_shape lw_forget_strides(lw_shape shape, unsigned bits);
/* Of a value that is either, in all lanes alike. */
lw_shape lw_join_shapes(lw_shape a, lw_shape b);
/* Keeps the strides as a guess. */
lw_shape lw_guess_shape(lw_shape shape, unsigned also_varies);

/* Arithmetic in `width` bits. */
lw_shape lw_add_shapes(lw_shape a, lw_shape b, unsigned width);
lw_shape lw_scale_shape(lw_shape shape, int64_t factor, unsigned width);
lw_shape lw_multiply_shapes(lw_shape a, lw_shape b, unsigned width);
lw_shape lw_shift_shape_right(lw_shape shape, unsigned count, bool is_signed, unsigned width);
/* `opcode` is LLVMAnd, LLVMOr or LLVMXor. */
lw_shape lw_bitwise_shape(lw_shape shape, LLVMOpcode opcode, int64_t constant, unsigned width);
lw_shape lw_resize_shape(lw_shape shape, bool is_signed, unsigned from, unsigned to);
