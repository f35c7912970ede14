/* Linear filtering through a GPU's texture units, in 2-D and 3-D. The slices of a 3-D image are a texture's layers.
 *
 * The hardware's own filter has weights of only eight bits, so it serves under relaxed math. Otherwise the hardware
 * *gathers* one channel of the four texels at a time, or all four bytes of each as a word, and the weights are applied
 * here. */
#include "compiler/library/image_sampler.h"

#define BASE 0x1p23f

typedef const global lw_textured_image *textured_image;

uint4 __lw_sample_image(image source, uint sampler, float3 at, int dimensions, int layered, int gives_floats);

static lw_texture_edge edge_of(uint sampler) {
    if (addressing_of(sampler) == LW_SAMPLER_REPEAT)
        return LW_TEXTURE_WRAP;
    return addressing_of(sampler) == LW_SAMPLER_CLAMP ? LW_TEXTURE_BORDER : LW_TEXTURE_CLAMP;
}

/* A texture that wraps takes normalized coordinates. */
static float2 in_texture(float2 position, float2 size, uint sampler) {
    return addressing_of(sampler) == LW_SAMPLER_REPEAT ? position * (1 / size) : position;
}

/* A gather's texels go anticlockwise from the lower left. */
static float blend_gathered(float4 texels, float2 weights) {
    return blend(blend(texels.w, texels.z, weights.x), blend(texels.x, texels.y, weights.x), weights.y);
}

/* A byte in the low bits of 2^23 adds its value to that, which is much cheaper than a conversion. */
static float4 bytes_above_base(uint word) {
    uint base = as_uint(BASE);
    return as_float4((uint4)(__lw_insert_byte(base, word, 0), __lw_insert_byte(base, word, 1),
                             __lw_insert_byte(base, word, 2), __lw_insert_byte(base, word, 3)));
}

static float4 blend_words(uint4 texels, float2 weights) {
    float4 upper_left = bytes_above_base(texels.w), lower_left = bytes_above_base(texels.x);
    float4 upper = (upper_left - BASE) + weights.x * (bytes_above_base(texels.z) - upper_left);
    float4 lower = (lower_left - BASE) + weights.x * (bytes_above_base(texels.y) - lower_left);
    return (upper + weights.y * (lower - upper)) * (1 / 255.0f);
}

/* Gives the channels as they are stored. */
LW_SHARED float4 filter_layer(image source, uint sampler, float2 position, int layer, int has_layers, int is_relaxed) {
    uint format = __lw_image_format(source);
    bool takes_words = !is_relaxed && lw_image_has_four_unorm_bytes(format);
    uint number = lw_texture_number(takes_words ? LW_TEXTURE_OF_WORDS : LW_TEXTURE_OF_FLOATS, edge_of(sampler));
    ulong texture = __lw_load_invariant(&((textured_image)source)->textures[number]);
    float2 size = convert_float2(size_of(source).xy), at = in_texture(position, size, sampler);
#define READ(primitive)                                                        \
    (has_layers ? primitive##_a2d(texture, at.x, at.y, layer, format, number) \
                : primitive##_2d(texture, at.x, at.y, 0, format, number))
    if (is_relaxed)
        return READ(__lw_filter_texture);

    position -= 0.5f;
    float2 whole = __builtin_elementwise_floor(position), weights = position - whole;
    at = in_texture(whole + 1, size, sampler); /* amid the four, where no rounding can pick others */
    if (takes_words)
        return blend_words(READ(__lw_gather_words), weights);
    float4 channels = (float4)(blend_gathered(READ(__lw_gather_first), weights), 0, 0, 0);
    if (lw_image_channels(format) > 1)
        channels.y = blend_gathered(READ(__lw_gather_second), weights);
    return channels;
}

LW_HELPER float4 filter_slice(image source, uint sampler, float2 position, int slice, int is_relaxed) {
    int depth = size_of(source).z, nearest = __builtin_elementwise_min(__builtin_elementwise_max(slice, 0), depth - 1);
    if (addressing_of(sampler) == LW_SAMPLER_REPEAT)
        nearest = slice < 0 ? depth - 1 : slice < depth ? slice : 0;
    float4 channels = filter_layer(source, sampler, position, nearest, true, is_relaxed);
    return addressing_of(sampler) == LW_SAMPLER_CLAMP && nearest != slice ? 0 : channels;
}

LW_HELPER float4 filter_volume(image source, uint sampler, float3 position, int is_relaxed) {
    float z = position.z - 0.5f, whole = __builtin_elementwise_floor(z);
    int slice = to_index(whole, convert_float3(size_of(source))).z;
    float4 near = filter_slice(source, sampler, position.xy, slice, is_relaxed);
    float4 far = filter_slice(source, sampler, position.xy, slice + 1, is_relaxed);
    return blend(near, far, z - whole);
}

static float4 color_of(uint format, float4 channels) {
    uint4 sources = sources_of(format), index = sources & 3;
    float4 stored = (float4)(channels[index.x], channels[index.y], channels[index.z], channels[index.w]);
    return sources < LW_IMAGE_ZERO ? stored : sources == LW_IMAGE_ZERO ? 0.0f : 1.0f;
}

/* As measured on an H200. A gather of floats gains so little that a texture of layers, which is a copy, does not pay. */
LW_HELPER bool beats_loads(uint format, bool has_layers, int is_relaxed) {
    if (is_relaxed)
        return lw_image_texel_size(format) < sizeof(float4);
    if (lw_image_channel_size(format) == sizeof(float))
        return lw_image_channels(format) == 1 && !has_layers;
    return lw_image_channels(format) <= 2 || lw_image_has_four_unorm_bytes(format);
}

uint4 __lw_sample_texture(image source, uint sampler, float3 at, int dimensions, int layered, int is_relaxed) {
#pragma OPENCL FP_CONTRACT OFF
    uint format = __lw_image_format(source);
    bool is_linear = sampler & LW_SAMPLER_LINEAR, has_layers = dimensions == 3 || layered;
    if (!(format & LW_IMAGE_HAS_TEXTURES) || !is_linear || !beats_loads(format, has_layers, is_relaxed))
        return __lw_sample_image(source, sampler, at, dimensions, layered, true);
    float3 size = convert_float3(size_of(source)), position = in_texels(at, size, sampler);
    if (dimensions == 3)
        return as_uint4(color_of(format, filter_volume(source, sampler, position, is_relaxed)));
    int layer = clamp_to_edge(to_index(__builtin_elementwise_roundeven(at.z), size), size_of(source)).z;
    return as_uint4(color_of(format, filter_layer(source, sampler, position.xy, layer, layered, is_relaxed)));
}
