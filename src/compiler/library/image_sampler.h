/* What a sampler does to coordinates, whether the texels then come from loads or from the texture units. */
#pragma once

#include "compiler/library/image.h"

LW_HELPER uint addressing_of(uint sampler) {
    return sampler & LW_SAMPLER_ADDRESS_MASK;
}

LW_HELPER int3 clamp_to_edge(int3 at, int3 size) {
    return __builtin_elementwise_min(__builtin_elementwise_max(at, (int3)0), size - 1);
}

LW_HELPER float3 in_texels(float3 at, float3 size, uint sampler) {
    if (addressing_of(sampler) == LW_SAMPLER_REPEAT)
        at -= __builtin_elementwise_floor(at);
    else if (addressing_of(sampler) == LW_SAMPLER_MIRRORED_REPEAT)
        at = __builtin_elementwise_abs(at - 2 * __builtin_elementwise_roundeven(0.5f * at));
    return sampler & LW_SAMPLER_NORMALIZED ? at * size : at;
}

/* All whole numbers far outside the image, and NaN, may as well be just outside it. */
LW_HELPER int3 to_index(float3 whole, float3 size) {
    whole = whole > -2 ? whole : -2;
    return __builtin_convertvector(whole < size ? whole : size, int3);
}

/* Weights, unlike a + t * (b - a), keep an infinite texel from turning into NaN. */
#define LW_DEFINE_BLEND(type)                                 \
    LW_HELPER type blend(type low, type high, float weight) { \
        return (1 - weight) * low + weight * high;            \
    }
LW_DEFINE_BLEND(float)
LW_DEFINE_BLEND(float4)
