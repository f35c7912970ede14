/* cl_intel_subgroups: shuffles across two values, and the parts of block reads and writes. */
#include "compiler/library/image.h"

#define OWN get_sub_group_local_id()

#define SHUFFLES(type)                                                                                       \
    LW_BUILTIN type intel_sub_group_shuffle(type x, uint lane) {                                             \
        return sub_group_shuffle(x, lane);                                                                   \
    }                                                                                                        \
    LW_BUILTIN type intel_sub_group_shuffle_xor(type x, uint mask) {                                         \
        return sub_group_shuffle_xor(x, mask);                                                               \
    }                                                                                                        \
    LW_BUILTIN type intel_sub_group_shuffle_down(type current, type next, uint distance) {                   \
        type near = sub_group_shuffle_down(current, distance), far = sub_group_shuffle_down(next, distance); \
        return OWN + distance < __lw_sub_group_width() ? near : far;                                         \
    }                                                                                                        \
    LW_BUILTIN type intel_sub_group_shuffle_up(type previous, type current, uint distance) {                 \
        type near = sub_group_shuffle_up(current, distance), far = sub_group_shuffle_up(previous, distance); \
        return distance <= OWN ? near : far;                                                                 \
    }

SHUFFLES(int)
SHUFFLES(uint)
SHUFFLES(long)
SHUFFLES(ulong)
SHUFFLES(half)
SHUFFLES(float)
SHUFFLES(double)

uint __lw_read_block_row(const global uint *block, uint row) {
    return (block + row * __lw_sub_group_width())[OWN];
}

void __lw_write_block_row(global uint *block, uint row, uint value) {
    (block + row * __lw_sub_group_width())[OWN] = value;
}

/* An image's block is raw words, and x counts bytes. */
static global char *row_start(image source, int y) {
    return address_of(source, (int3)(0, y, 0));
}

static int row_size(image source) {
    return size_of(source).x * lw_image_texel_size(__lw_image_format(source));
}

/* Words of narrow texels may straddle the edge, so those are put together from bytes. */
uint __lw_read_image_block_row(image source, int2 corner, uint row) {
    const global uchar *start = (global uchar *)row_start(source, clamp(corner.y + (int)row, 0, size_of(source).y - 1));
    int x = corner.x + 4 * OWN, size = row_size(source);
    if (lw_image_texel_size(__lw_image_format(source)) >= 4)
        return *(const global loose_uint *)(start + clamp(x, 0, size - 4));
    int4 at = clamp(x + (int4)(0, 1, 2, 3), 0, size - 1);
    return as_uint((uchar4)(start[at.x], start[at.y], start[at.z], start[at.w]));
}

void __lw_write_image_block_row(image target, int2 corner, uint row, uint value) {
    int x = corner.x + 4 * OWN, y = corner.y + row, size = row_size(target);
    if (x < 0 || y < 0 || y >= size_of(target).y)
        return;
    if (x + 4 <= size)
        *(global loose_uint *)(row_start(target, y) + x) = value;
    else if (lw_image_texel_size(__lw_image_format(target)) < 4)
        for (; x < size; x++, value >>= 8)
            row_start(target, y)[x] = value;
}
