/* What reading and writing images share. A colour travels as the bits of four floats, ints or uints.
 *
 * The code branches only on an image's format and a sampler's bits. Both are the same for all work-items, and usually
 * constants, so that a few instructions remain. */
#pragma once

#include "abi/image_layout.h"

typedef const global lw_image_description *image;

/* The linker makes these loads that no store can affect. */
LW_BUILTIN int __lw_load_invariant(const global int *field);
LW_BUILTIN ulong __lw_load_invariant(const global ulong *field);
LW_BUILTIN global char *__lw_load_invariant(global char *const global *field);

LW_HELPER int3 size_of(image source) {
    return (int3)(__lw_load_invariant(&source->width), __lw_load_invariant(&source->height),
                  __lw_load_invariant(&source->depth));
}

LW_HELPER bool is_inside(image source, int3 at) {
    uint3 size = as_uint3(size_of(source));
    return ((uint)at.x < size.x) & ((uint)at.y < size.y) & ((uint)at.z < size.z);
}

/* Offsets of 32 bits make gathers twice as wide. */
LW_HELPER global char *address_of(image source, int3 at) {
    uint format = __lw_image_format(source);
    int size = lw_image_texel_size(format);
    long row = __lw_load_invariant(&source->row_pitch), slice = __lw_load_invariant(&source->slice_pitch);
    global char *texels = __lw_load_invariant(&source->texels);
    if (format & LW_IMAGE_LARGE)
        return texels + (at.z * slice + at.y * row + (long)at.x * size);
    return texels + (at.z * (int)slice + at.y * (int)row + at.x * size);
}

/* Texels are moved as words, whatever their channels, and only a channel's alignment is certain. */
typedef ushort loose_ushort __attribute__((aligned(1)));
typedef uint loose_uint __attribute__((aligned(1)));
typedef uint2 loose_uint2 __attribute__((aligned(1)));
typedef uint4 loose_uint4 __attribute__((aligned(1)));

/* For each component, the channel that holds it. */
LW_HELPER uint4 sources_of(uint format) {
    return (uint4)(lw_image_source(format, 0), lw_image_source(format, 1), lw_image_source(format, 2),
                   lw_image_source(format, 3));
}

/* Where the components lie in a texel. */
typedef struct {
    uint4 first_bit, bit_count;
} texel_fields;

LW_HELPER texel_fields fields_of(uint format) {
    switch (lw_image_encoding_of(format)) {
    case LW_IMAGE_565:
        return (texel_fields){(uint4)(11, 5, 0, 0), (uint4)(5, 6, 5, 5)};
    case LW_IMAGE_555:
        return (texel_fields){(uint4)(10, 5, 0, 0), 5};
    case LW_IMAGE_101010:
        return (texel_fields){(uint4)(20, 10, 0, 0), 10};
    default:
        return (texel_fields){(sources_of(format) & 3) * 8 * lw_image_channel_size(format),
                              8 * lw_image_channel_size(format)};
    }
}

LW_HELPER uint4 largest_of(texel_fields fields) {
    return (uint4)UINT_MAX >> (32 - fields.bit_count);
}
