/* What each level of x86-64 offers the vectorizer. */
#pragma once

#include "abi/cpu.h"

#include <stdbool.h>

typedef struct {
    const char *cpu; /* LLVM's name for the level */
    unsigned vector_bytes;
    unsigned registers;
    unsigned smallest_masked; /* the smallest element, in bytes, that loads and stores can mask; 0 for none */
    bool has_mask_registers, has_gather, has_scatter, has_fma;
    unsigned estimate_bits; /* of the reciprocal square root */
    bool has_exponent_instructions;
} lw_isa;

static inline const lw_isa *lw_isa_of(const lw_cpu_variant *variant) {
    static const lw_isa levels[] = {
        [LW_CPU_SSE2] = {"x86-64", 16, 16, 0, false, false, false, false, 11, false},
        [LW_CPU_SSE42] = {"x86-64-v2", 16, 16, 0, false, false, false, false, 11, false},
        [LW_CPU_AVX2] = {"x86-64-v3", 32, 16, 4, false, true, false, true, 11, false},
        [LW_CPU_AVX512] = {"x86-64-v4", 64, 32, 1, true, true, true, true, 14, true},
    };
    return &levels[variant->isa];
}
