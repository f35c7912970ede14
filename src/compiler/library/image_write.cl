/* Writes texels. A write outside the image does nothing. */
#include "compiler/library/image.h"

/* NaN becomes zero. */
static uint4 normalize_to(float4 value, float lowest, uint4 scale) {
    value = value > lowest ? value : value == value ? lowest : 0.0f;
    value = value < 1 ? value : 1;
    return as_uint4(__builtin_convertvector(__builtin_elementwise_roundeven(value * convert_float4(scale)), int4));
}

static uint4 encode_components(uint format, uint4 color, uint4 largest) {
    int4 highest = as_int4(largest >> 1);
    switch (lw_image_encoding_of(format)) {
    case LW_IMAGE_UINT:
        return __builtin_elementwise_min(color, largest);
    case LW_IMAGE_SINT:
        return as_uint4(__builtin_elementwise_min(__builtin_elementwise_max(as_int4(color), ~highest), highest)) &
               largest;
    case LW_IMAGE_FLOAT:
        return lw_image_channel_size(format) == 4 ? color : convert_uint4(as_ushort4(convert_half4(as_float4(color))));
    case LW_IMAGE_SNORM:
        return normalize_to(as_float4(color), -1, largest >> 1) & largest;
    default:
        return normalize_to(as_float4(color), 0, largest);
    }
}

static uint4 encode(uint format, uint4 color) {
    texel_fields fields = fields_of(format);
    uint4 sources = sources_of(format), words = 0;
    uint4 placed = encode_components(format, color, largest_of(fields)) << fields.first_bit;
    /* Where components share a channel, red is the one stored. */
    int4 is_stored = (sources < LW_IMAGE_ZERO) & ((sources != sources.x) | (int4)(-1, 0, 0, 0));
#pragma unroll
    for (int i = 0; i < 4; i++)
        words |= ((uint4)(0, 1, 2, 3) == fields.first_bit[i] >> 5) & is_stored[i] ? placed[i] : 0;
    return words;
}

void __lw_write_image(image target, int3 at, uint4 color) {
    if (!is_inside(target, at))
        return;
    uint format = __lw_image_format(target), size = lw_image_texel_size(format);
    uint4 words = encode(format, color);
    global char *texel = address_of(target, at);
    if (size == 1)
        *texel = words.x;
    else if (size == 2)
        *(global loose_ushort *)texel = words.x;
    else if (size == 4)
        *(global loose_uint *)texel = words.x;
    else if (size == 8)
        *(global loose_uint2 *)texel = words.xy;
    else
        *(global loose_uint4 *)texel = words;
}
