/* The instruction sets are the psABI's four levels. Only feature bits decide on one, never the vendor or the model. */
#include "base/x86/identify.h"

#include "base/macros.h"
#include "base/x86/levels.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

const lw_instruction_set lw_instruction_sets[] = {
    [LW_X86_SSE2] = {"sse2", "SSE2", 16},
    [LW_X86_SSE42] = {"sse4.2", "SSE4.2", 16},
    [LW_X86_AVX2] = {"avx2", "AVX2", 32},
    [LW_X86_AVX512] = {"avx512", "AVX-512", 64},
};
const unsigned lw_instruction_set_count = LW_COUNT(lw_instruction_sets);
const char lw_instruction_set_names[] = "sse2|sse4.2|avx2|avx512", lw_last_instruction_set_name[] = "avx512";
const char lw_instruction_set_list[] = "sse2, sse4.2, avx2, avx512";

#define EXTENDED_LEAF 0x80000000U
#define BIT(number) (1U << (number))

typedef struct {
    uint32_t basic;      /* ECX of leaf 1 */
    uint32_t structured; /* EBX of leaf 7 */
    uint32_t extended;   /* ECX of extended leaf 1 */
    uint32_t saved;      /* XCR0: the registers that the system saves for each thread */
} features;

/* The numbers of their bits, word by word. */
enum { SSE3 = 0, SSSE3 = 9, FMA = 12, CMPXCHG16B = 13, SSE41 = 19, SSE42 = 20, MOVBE = 22, POPCNT = 23 };
enum { OSXSAVE = 27, AVX = 28, F16C = 29 };
enum { BMI1 = 3, AVX2 = 5, BMI2 = 8, AVX512F = 16, AVX512DQ = 17, AVX512CD = 28, AVX512BW = 30, AVX512VL = 31 };
enum { LAHF = 0, LZCNT = 5 };
enum { XMM = 1, YMM = 2, MASKS = 5, ZMM_UPPER_HALVES = 6, ZMM_FROM_16 = 7 };

/* What each instruction set needs beyond the one before it. */
static const features needs[LW_COUNT(lw_instruction_sets)] = {
    {0},
    {
        .basic = BIT(SSE3) | BIT(SSSE3) | BIT(SSE41) | BIT(SSE42) | BIT(POPCNT) | BIT(CMPXCHG16B),
        .extended = BIT(LAHF),
    },
    {
        .basic = BIT(AVX) | BIT(FMA) | BIT(F16C) | BIT(MOVBE) | BIT(OSXSAVE),
        .structured = BIT(AVX2) | BIT(BMI1) | BIT(BMI2),
        .extended = BIT(LZCNT),
        .saved = BIT(XMM) | BIT(YMM),
    },
    {
        .structured = BIT(AVX512F) | BIT(AVX512DQ) | BIT(AVX512CD) | BIT(AVX512BW) | BIT(AVX512VL),
        .saved = BIT(MASKS) | BIT(ZMM_UPPER_HALVES) | BIT(ZMM_FROM_16),
    },
};

/* A leaf past the last one would answer with another's words. */
static lw_cpuid_answer ask_up_to(const lw_x86_questions *ask, uint32_t leaf, uint32_t last_leaf) {
    return leaf <= last_leaf ? ask->cpuid(leaf) : (lw_cpuid_answer){0};
}

static bool includes(features present, features needed) {
    uint32_t missing = (needed.basic & ~present.basic) | (needed.structured & ~present.structured) |
                       (needed.extended & ~present.extended) | (needed.saved & ~present.saved);
    return !missing;
}

static features find_features(const lw_x86_questions *ask, uint32_t last_leaf, uint32_t last_extended_leaf) {
    features present = {
        .basic = ask_up_to(ask, 1, last_leaf).ecx,
        .structured = ask_up_to(ask, 7, last_leaf).ebx,
        .extended = ask_up_to(ask, EXTENDED_LEAF + 1, last_extended_leaf).ecx,
    };
    if (present.basic & BIT(OSXSAVE))
        present.saved = (uint32_t)ask->saved_registers();
    return present;
}

static unsigned newest_instruction_set(features present) {
    unsigned newest = 0;
    while (newest + 1 < LW_COUNT(needs) && includes(present, needs[newest + 1]))
        newest++;
    return newest;
}

static unsigned float_vector_bytes(features present) {
    const features avx = {.basic = BIT(AVX), .saved = needs[LW_X86_AVX2].saved};
    const features avx512 = {.structured = BIT(AVX512F), .saved = avx.saved | needs[LW_X86_AVX512].saved};
    if (includes(present, avx512))
        return 64;
    return includes(present, avx) ? 32 : 16;
}

static void find_vendor(lw_cpuid_answer first_leaf, lw_processor *processor) {
    static const struct {
        const char *signature;
        uint32_t id;
    } vendors[] = {{"GenuineIntel", 0x8086}, {"AuthenticAMD", 0x1022}, {"HygonGenuine", 0x1d94}};
    const uint32_t letters[] = {first_leaf.ebx, first_leaf.edx, first_leaf.ecx};
    memcpy(processor->vendor, letters, sizeof letters);
    for (size_t i = 0; i < LW_COUNT(vendors); i++)
        if (strcmp(processor->vendor, vendors[i].signature) == 0)
            processor->vendor_id = vendors[i].id;
}

static void find_name(const lw_x86_questions *ask, uint32_t last_extended_leaf, lw_processor *processor) {
    enum { FIRST_NAME_LEAF = 2, NAME_LEAVES = 3 };
    char padded[NAME_LEAVES * sizeof(lw_cpuid_answer) + 1] = "";
    for (unsigned i = 0; i < NAME_LEAVES; i++) {
        lw_cpuid_answer letters = ask_up_to(ask, EXTENDED_LEAF + FIRST_NAME_LEAF + i, last_extended_leaf);
        memcpy(padded + i * sizeof letters, &letters, sizeof letters);
    }
    for (size_t length = strlen(padded); length && padded[length - 1] == ' '; length--)
        padded[length - 1] = '\0';
    const char *name = padded + strspn(padded, " ");
    snprintf(processor->name, sizeof processor->name, "%s", *name ? name : "x86-64");
}

lw_processor lw_identify_x86(const lw_x86_questions *ask) {
    lw_cpuid_answer first_leaf = ask->cpuid(0);
    uint32_t last_leaf = first_leaf.eax, last_extended_leaf = ask->cpuid(EXTENDED_LEAF).eax;
    features present = find_features(ask, last_leaf, last_extended_leaf);
    lw_processor processor = {
        .instruction_set = newest_instruction_set(present),
        .float_vector_bytes = float_vector_bytes(present),
    };
    find_vendor(first_leaf, &processor);
    find_name(ask, last_extended_leaf, &processor);
    return processor;
}
