/* Which instruction set a processor gets, from made-up answers to CPUID. The bits have the compiler's own names. */
#include "base/x86/identify.h"
#include "support/check.h"

#include <cpuid.h>
#include <stdio.h>
#include <string.h>

enum { SSE2, SSE42, AVX2, AVX512 };

#define EXTENDED 0x80000000U

typedef struct {
    char vendor[13], name[49];
    uint32_t last_leaf, last_extended_leaf;
    uint32_t basic, structured, extended, saved;
} chip;

static chip current;

static chip best_of(const char *vendor) {
    chip best = {"", "  A made-up chip  ", 13, EXTENDED + 8, UINT32_MAX, UINT32_MAX, UINT32_MAX, 0xe7};
    snprintf(best.vendor, sizeof best.vendor, "%s", vendor);
    return best;
}

/* What is not modelled has every bit set, so it shows if it is believed. */
static lw_cpuid_answer answer_cpuid(uint32_t leaf) {
    lw_cpuid_answer answer = {UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX};
    if (leaf > (leaf < EXTENDED ? current.last_leaf : current.last_extended_leaf))
        return answer;
    if (leaf == 0) {
        uint32_t letters[3];
        memcpy(letters, current.vendor, sizeof letters);
        answer = (lw_cpuid_answer){current.last_leaf, .ebx = letters[0], .ecx = letters[2], .edx = letters[1]};
    }
    if (leaf == 1)
        answer.ecx = current.basic;
    if (leaf == 7)
        answer.ebx = current.structured;
    if (leaf == EXTENDED)
        answer.eax = current.last_extended_leaf;
    if (leaf == EXTENDED + 1)
        answer.ecx = current.extended;
    if (leaf >= EXTENDED + 2 && leaf <= EXTENDED + 4)
        memcpy(&answer, current.name + (leaf - EXTENDED - 2) * sizeof answer, sizeof answer);
    return answer;
}

static uint64_t answer_xgetbv(void) {
    CHECK(current.basic & bit_OSXSAVE);
    return current.saved;
}

static lw_processor identify(chip made_up) {
    current = made_up;
    return lw_identify_x86(&(lw_x86_questions){answer_cpuid, answer_xgetbv});
}

TEST(the_vendor_does_not_matter) {
    static const char *const vendors[] = {"GenuineIntel", "AuthenticAMD", "HygonGenuine", "  Shanghai  ",
                                          "NobodyWeKnow"};
    for (size_t i = 0; i < LW_COUNT(vendors); i++) {
        chip made_up = best_of(vendors[i]);
        CHECK_EQUAL(identify(made_up).instruction_set, AVX512);
        made_up.structured = bit_AVX2 | bit_BMI | bit_BMI2;
        lw_processor found = identify(made_up);
        CHECK_EQUAL(found.instruction_set, AVX2);
        CHECK_STRING(found.vendor, vendors[i]);
        CHECK_STRING(found.name, "A made-up chip");
    }
    CHECK_EQUAL(identify(best_of("HygonGenuine")).vendor_id, 0x1d94);
}

/* The newest set that is left when one bit of a word is missing. */
static unsigned set_without(uint32_t bit, uint32_t for_sse42, uint32_t for_avx2, uint32_t for_avx512) {
    if (bit & for_sse42)
        return SSE2;
    if (bit & for_avx2)
        return SSE42;
    return bit & for_avx512 ? AVX2 : AVX512;
}

TEST(a_set_needs_each_of_its_features_and_no_other) {
    for (uint32_t bit = 1; bit; bit <<= 1) {
        chip basic = best_of("HygonGenuine"), structured = basic, extended = basic, saved = basic;
        basic.basic &= ~bit;
        structured.structured &= ~bit;
        extended.extended &= ~bit;
        saved.saved &= ~bit;
        CHECK_EQUAL(identify(basic).instruction_set,
                    set_without(bit, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B,
                                bit_AVX | bit_FMA | bit_F16C | bit_MOVBE | bit_OSXSAVE, 0));
        CHECK_EQUAL(identify(structured).instruction_set,
                    set_without(bit, 0, bit_AVX2 | bit_BMI | bit_BMI2,
                                bit_AVX512F | bit_AVX512DQ | bit_AVX512CD | bit_AVX512BW | bit_AVX512VL));
        CHECK_EQUAL(identify(extended).instruction_set, set_without(bit, bit_LAHF_LM, bit_LZCNT, 0));
        CHECK_EQUAL(identify(saved).instruction_set, set_without(bit, 0, 0x06, 0xe0));
    }
}

TEST(floats_have_wide_vectors_before_a_whole_set_does) {
    chip made_up = best_of("GenuineIntel");
    made_up.structured = bit_AVX512F;
    CHECK_EQUAL(identify(made_up).float_vector_bytes, 64);
    made_up.saved = 0x07;
    CHECK_EQUAL(identify(made_up).float_vector_bytes, 32);
    made_up.saved = 0xe7;
    made_up.structured = 0;
    CHECK_EQUAL(identify(made_up).float_vector_bytes, 32);
    made_up.basic &= ~bit_OSXSAVE;
    CHECK_EQUAL(identify(made_up).float_vector_bytes, 16);
}

TEST(a_leaf_past_the_last_is_not_believed) {
    chip made_up = best_of("GenuineIntel");
    made_up.last_leaf = 6;
    CHECK_EQUAL(identify(made_up).instruction_set, SSE42);
    made_up.last_extended_leaf = EXTENDED;
    lw_processor found = identify(made_up);
    CHECK_EQUAL(found.instruction_set, SSE2);
    CHECK_STRING(found.name, "x86-64");
}

TEST(this_processor_gets_no_less_than_the_compilers_library_finds) {
    unsigned found = lw_host_processor()->instruction_set;
    CHECK(found >= AVX2 || !__builtin_cpu_supports("x86-64-v3"));
    CHECK(found >= AVX512 || !__builtin_cpu_supports("x86-64-v4"));
}
