/* Reads texels and samples images. `dimensions` counts the axes that are filtered. An array's layer comes in z. */
#include "compiler/library/image_sampler.h"

static uint4 load_words(const global char *texel, uint size) {
    if (size == 1)
        return *(const global uchar *)texel;
    if (size == 2)
        return *(const global loose_ushort *)texel;
    if (size == 4)
        return *(const global loose_uint *)texel;
    return size == 8 ? (*(const global loose_uint2 *)texel).xyxy : *(const global loose_uint4 *)texel;
}

/* The power of 2.4 is a square times a fitted polynomial in the square root, good to 1e-5 and exact at 1. */
static float3 from_srgb(float3 encoded) {
    float3 base = (encoded - 1) * (1 / 1.055f) + 1, x = __builtin_elementwise_sqrt(base) - 1;
    float3 tail = 0.010240253f + x * (-0.09617041f + x * (-0.12351032f + x * -0.10214897f));
    float3 power = base * base * (1 + x * (0.7998834f + x * (-0.08272852f + x * tail)));
    return encoded <= 0.04045f ? encoded * (1 / 12.92f) : power;
}

static uint4 decode_components(uint format, uint4 words) {
    texel_fields fields = fields_of(format);
    uint4 word = fields.first_bit >> 5, shift = fields.first_bit & 31, spare = 32 - fields.bit_count;
    uint4 holder = (uint4)(words[word.x], words[word.y], words[word.z], words[word.w]);
    uint4 largest = largest_of(fields), natural = holder >> shift & largest;
    int4 integer = as_int4(holder << (spare - shift)) >> as_int4(spare);

    switch (lw_image_encoding_of(format)) {
    case LW_IMAGE_UINT:
        return natural;
    case LW_IMAGE_SINT:
        return as_uint4(integer);
    case LW_IMAGE_FLOAT:
        return lw_image_channel_size(format) == 4 ? holder
                                                  : as_uint4(convert_float4(as_half4(convert_ushort4(natural))));
    case LW_IMAGE_SNORM:
        return as_uint4(convert_float4(__builtin_elementwise_max(integer, -as_int4(largest >> 1))) *
                        (1 / convert_float4(largest >> 1)));
    default:
        return as_uint4(convert_float4(as_int4(natural)) * (1 / convert_float4(largest)));
    }
}

/* The border's colour is that of a texel whose bits are all zero. */
LW_SHARED uint4 fetch(image source, uint format, int3 at, bool inside) {
    uint4 words = inside ? load_words(address_of(source, at), lw_image_texel_size(format)) : 0;
    uint4 color = decode_components(format, words), sources = sources_of(format);
    if (format & LW_IMAGE_SRGB)
        color.xyz = as_uint3(from_srgb(as_float3(color.xyz)));
    bool is_integer = lw_image_encoding_of(format) == LW_IMAGE_UINT || lw_image_encoding_of(format) == LW_IMAGE_SINT;
    return sources < LW_IMAGE_ZERO ? color : sources == LW_IMAGE_ZERO ? 0 : (uint4)(is_integer ? 1 : as_uint(1.0f));
}

/* Programs do read outside an image with no addressing mode, as GPUs allow. That gives the border's colour here. */
static bool has_border(uint sampler) {
    return addressing_of(sampler) == LW_SAMPLER_CLAMP || addressing_of(sampler) == LW_SAMPLER_ADDRESS_NONE;
}

LW_HELPER uint4 fetch_addressed(image source, uint sampler, int3 at, int dimensions, int layered) {
    int3 size = size_of(source), layer = layered ? (int3)(0, 0, clamp_to_edge(at, size).z) : 0;
    if (addressing_of(sampler) == LW_SAMPLER_REPEAT)
        at = at < 0 ? size - 1 : at < size ? at : 0;
    else if (!has_border(sampler))
        at = clamp_to_edge(at, size);
    int3 is_axis = (int3)(0, 1, 2) < dimensions;
    bool inside = !has_border(sampler) || is_inside(source, is_axis ? at : 0);
    return fetch(source, __lw_image_format(source), is_axis ? at : layer, inside);
}

uint4 __lw_read_image(image source, uint sampler, int3 at, int dimensions, int layered) {
    return fetch_addressed(source, sampler, at, dimensions, layered);
}

LW_SHARED float4 blend_in_row(image source, uint sampler, int3 at, float weight, int dimensions, int layered) {
    float4 left = as_float4(fetch_addressed(source, sampler, at, dimensions, layered));
    float4 right = as_float4(fetch_addressed(source, sampler, at + (int3)(1, 0, 0), dimensions, layered));
    return blend(left, right, weight);
}

static float4 filter(image source, uint sampler, int3 at, float3 weights, int dimensions, int layered) {
    if (addressing_of(sampler) == LW_SAMPLER_ADDRESS_NONE)
        sampler |= LW_SAMPLER_CLAMP_TO_EDGE;
    float4 sum = 0;
#pragma nounroll
    for (int slice = 0; slice < (dimensions == 3 ? 2 : 1); slice++) {
        float4 plane = blend_in_row(source, sampler, at + (int3)(0, 0, slice), weights.x, dimensions, layered);
        if (dimensions > 1) {
            float4 below = blend_in_row(source, sampler, at + (int3)(0, 1, slice), weights.x, dimensions, layered);
            plane = blend(plane, below, weights.y);
        }
        sum = slice ? blend(sum, plane, weights.z) : plane;
    }
    return sum;
}

uint4 __lw_sample_image(image source, uint sampler, float3 at, int dimensions, int layered, int gives_floats) {
#pragma OPENCL FP_CONTRACT OFF
    bool is_linear = gives_floats && sampler & LW_SAMPLER_LINEAR;
    float3 size = convert_float3(size_of(source)), position = in_texels(at, size, sampler);
    if (is_linear)
        position -= 0.5f;
    float3 whole = __builtin_elementwise_floor(position);
    if (layered)
        whole.z = __builtin_elementwise_roundeven(at.z);
    int3 corner = to_index(whole, size);
    if (is_linear)
        return as_uint4(filter(source, sampler, corner, position - whole, dimensions, layered));
    return fetch_addressed(source, sampler, corner, dimensions, layered);
}
