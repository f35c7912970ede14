/* How a kernel sees an image and a sampler. This file is both C and OpenCL C. */
#pragma once

#include "abi/shared_types.h"

/* How a channel's bits become a value. */
typedef enum {
    LW_IMAGE_UNORM,
    LW_IMAGE_SNORM,
    LW_IMAGE_UINT,
    LW_IMAGE_SINT,
    LW_IMAGE_FLOAT,
    LW_IMAGE_565, /* these three pack red, green and blue into one channel, red highest */
    LW_IMAGE_555,
    LW_IMAGE_101010,
} lw_image_encoding;

/* What a colour's component is read from, if not from one of the channels 0 to 3. */
enum { LW_IMAGE_ZERO = 4, LW_IMAGE_ONE = 5 };

/* A format code says all that a kernel needs to decode a texel. These are its fields' lowest bits. */
enum {
    LW_IMAGE_ORDER_AT = 0,          /* 5 bits: cl_channel_order - CL_R */
    LW_IMAGE_TYPE_AT = 5,           /* 4 bits: cl_channel_type - CL_SNORM_INT8 */
    LW_IMAGE_HAS_TEXTURES = 1 << 9, /* its description is that of an lw_textured_image */
    LW_IMAGE_CHANNELS_AT = 10,      /* 3 bits: how many are stored */
    LW_IMAGE_CHANNEL_SIZE_AT = 13,  /* 2 bits: the logarithm of its bytes */
    LW_IMAGE_ENCODING_AT = 15,      /* 3 bits */
    LW_IMAGE_SOURCES_AT = 18,       /* 3 bits each for red, green, blue and alpha */
    LW_IMAGE_SRGB = 1 << 30,
};

/* Set in the format code of an image whose bytes span 2 GiB or more. */
#define LW_IMAGE_LARGE 0x80000000U

static inline uint32_t lw_image_channels(uint32_t format) {
    return format >> LW_IMAGE_CHANNELS_AT & 7;
}

static inline uint32_t lw_image_channel_size(uint32_t format) {
    return 1U << (format >> LW_IMAGE_CHANNEL_SIZE_AT & 3);
}

static inline uint32_t lw_image_texel_size(uint32_t format) {
    return lw_image_channels(format) * lw_image_channel_size(format);
}

static inline lw_image_encoding lw_image_encoding_of(uint32_t format) {
    return (lw_image_encoding)(format >> LW_IMAGE_ENCODING_AT & 7);
}

static inline uint32_t lw_image_source(uint32_t format, uint32_t component) {
    return format >> (LW_IMAGE_SOURCES_AT + 3 * component) & 7;
}

/* What an image argument points to. It does not change while a kernel runs. */
typedef struct {
    uint32_t format;
    /* 1 where the image has no such dimension. The layers of an array, 1-D or 2-D, are its depth. */
    int32_t width, height, depth;
    uint64_t row_pitch, slice_pitch; /* in bytes */
    LW_GLOBAL_SPACE char *texels;    /* aligned to a channel's size, like both pitches */
} lw_image_description;

/* How a texture treats coordinates beyond its edges. Only one that wraps takes normalized coordinates. */
typedef enum { LW_TEXTURE_CLAMP, LW_TEXTURE_BORDER, LW_TEXTURE_WRAP, LW_TEXTURE_EDGE_COUNT } lw_texture_edge;

/* What a texture gives: each channel as a float, or a texel's four bytes as one word. */
typedef enum { LW_TEXTURE_OF_FLOATS, LW_TEXTURE_OF_WORDS, LW_TEXTURE_KIND_COUNT } lw_texture_kind;

enum { LW_TEXTURE_COUNT = LW_TEXTURE_KIND_COUNT * LW_TEXTURE_EDGE_COUNT };

static inline uint32_t lw_texture_number(lw_texture_kind kind, lw_texture_edge edge) {
    return kind * LW_TEXTURE_EDGE_COUNT + edge;
}

static inline int lw_image_has_four_unorm_bytes(uint32_t format) {
    return lw_image_channels(format) == 4 && lw_image_channel_size(format) == 1 &&
           lw_image_encoding_of(format) == LW_IMAGE_UNORM;
}

/* An image that a GPU's texture units can filter. If it has slices, they are the textures' layers. */
typedef struct {
    lw_image_description image;
    uint64_t textures[LW_TEXTURE_COUNT]; /* by number; at least those that the kernel reads */
} lw_textured_image;

/* A sampler's bits are those of OpenCL C's CLK_ constants. */
enum {
    LW_SAMPLER_NORMALIZED = 1,
    LW_SAMPLER_ADDRESS_NONE = 0,
    LW_SAMPLER_CLAMP_TO_EDGE = 2,
    LW_SAMPLER_CLAMP = 4,
    LW_SAMPLER_REPEAT = 6,
    LW_SAMPLER_MIRRORED_REPEAT = 8,
    LW_SAMPLER_ADDRESS_MASK = 14,
    LW_SAMPLER_NEAREST = 0x10,
    LW_SAMPLER_LINEAR = 0x20,
};
