/* The levels of x86-64. */
#include "base/x86/levels.h"

#include "compiler/cpu/state/processor.h"
#include "compiler/cpu/x86/costs.h"

#define X86 .largest_scale = 8, .smallest_page = 4096, .costs = &lw_x86_costs

static const lw_isa levels[] = {
    [LW_X86_SSE2] = {X86, .cpu = "x86-64", .vector_bytes = 16, .registers = 16, .estimate_bits = 11},
    [LW_X86_SSE42] = {X86, .cpu = "x86-64-v2", .vector_bytes = 16, .registers = 16, .estimate_bits = 11,
                      .shuffles_bytes = true},
    [LW_X86_AVX2] = {X86, .cpu = "x86-64-v3", .vector_bytes = 32, .registers = 16, .estimate_bits = 11,
                     .smallest_masked = 4, .shuffles_bytes = true, .shuffles_words = true, .has_gather = true,
                     .has_fma = true},
    [LW_X86_AVX512] = {X86, .cpu = "x86-64-v4", .vector_bytes = 64, .registers = 32, .estimate_bits = 14,
                       .smallest_masked = 1, .shuffles_bytes = true, .shuffles_words = true, .has_gather = true,
                       .has_fma = true, .has_mask_registers = true, .has_scatter = true,
                       .has_exponent_instructions = true},
};

const lw_isa *lw_isa_of(lw_cpu_isa level) {
    return &levels[level];
}
