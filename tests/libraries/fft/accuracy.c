/* A quick sample of what sweep.c covers, chosen to reach every layer and every way through the planner. */
#include "libraries/fft/plan/cost.h"
#include "verify.h"

static void check(lw_fft_kind kind, pose machine, size_t batch, size_t first, size_t second, size_t third) {
    lw_fft_description description = describe(kind, batch, first, second, third);
    verify(&description, machine);
}

TEST(lengths) {
    static const size_t lengths[] = {1, 2, 7, 31, 64, 127, 360, 1024, 1009};
    for (size_t i = 0; i < LW_COUNT(lengths); i++)
        check(i % 2 ? LW_FFT_INVERSE : LW_FFT_FORWARD, AS_ITSELF, 19, lengths[i], 0, 0);
}

TEST(real_kinds_at_even_and_odd_lengths) {
    for (lw_fft_kind kind = LW_FFT_REAL_FORWARD; kind <= LW_FFT_DST4; kind++) {
        for (size_t length = 8; length <= 9; length++) {
            lw_fft_description description = describe(kind, 17, length, 0, 0);
            description.scaling = (kind + length) % 3;
            description.precision = length % 2;
            description.in_place = kind % 2;
            verify(&description, AS_ITSELF);
        }
    }
}

TEST(several_axes) {
    check(LW_FFT_FORWARD, AS_ITSELF, 2, 3, 4, 20);
    check(LW_FFT_REAL_INVERSE, AS_ITSELF, 1, 6, 10, 0);
}

TEST(large_prime_radices) {
    check(LW_FFT_FORWARD, AS_ITSELF, 9, 41, 0, 0);
    check(LW_FFT_REAL_INVERSE, AS_ITSELF, 9, 2 * 17 * 43, 0, 0);
    check(LW_FFT_FORWARD, AS_ITSELF, 1, 199 * 16, 0, 0);
}

TEST(real_lines_with_chirps) {
    check(LW_FFT_REAL_FORWARD, AS_ITSELF, 16, 2 * 251, 0, 0);
}

/* A line of several passes is untangled from both ends. Half of the second length is odd, so it has no middle. */
TEST(long_real_lines) {
    for (lw_fft_kind kind = LW_FFT_REAL_FORWARD; kind <= LW_FFT_REAL_INVERSE; kind++) {
        check(kind, AS_ITSELF, 1, 40000, 0, 0);
        lw_fft_description description = describe(kind, 2, 2 * 2025, 0, 0);
        description.in_place = CL_TRUE;
        verify(&description, AS_ITSELF);
    }
}

TEST(columns_that_do_not_fill_their_tiles) {
    check(LW_FFT_FORWARD, AS_ITSELF, 2, 48, 19, 0);
    check(LW_FFT_REAL_FORWARD, AS_ITSELF, 1, 5, 6, 32);
}

TEST(strides_and_offsets) {
    lw_fft_description description = describe(LW_FFT_REAL_FORWARD, 5, 12, 0, 0);
    description.input = (lw_fft_layout){.offset = 3, .strides = {7}, .distance = 1};
    description.output = (lw_fft_layout){.offset = 2, .strides = {2}, .distance = 15};
    verify(&description, AS_ITSELF);
    description.in_place = CL_TRUE;
    verify(&description, AS_ITSELF);
    description.input = (lw_fft_layout){.offset = 4, .strides = {1}, .distance = 18};
    description.output = (lw_fft_layout){.offset = 2, .strides = {1}, .distance = 9};
    verify(&description, AS_ITSELF);
}

TEST(convolutions) {
    for (lw_fft_extent extent = LW_FFT_FULL; extent <= LW_FFT_VALID; extent++) {
        lw_fft_kind kind = extent == LW_FFT_VALID ? LW_FFT_CONVOLVE : LW_FFT_REAL_CONVOLVE;
        lw_fft_description description =
            describe(kind, 2, extent == LW_FFT_SAME ? 7 : 50, extent == LW_FFT_SAME ? 9 : 0, 0);
        description.filter_lengths[0] = 4;
        description.filter_lengths[1] = 3;
        description.extent = extent;
        verify(&description, AS_ITSELF);
    }
}

TEST(filters_longer_than_the_signal) {
    lw_fft_description description = describe(LW_FFT_CONVOLVE, 3, 5, 0, 0);
    description.filter_lengths[0] = 40;
    description.extent = LW_FFT_SAME;
    verify(&description, AS_ITSELF);
    description = describe(LW_FFT_REAL_CONVOLVE, 2, 1, 3, 0);
    description.filter_lengths[0] = 4;
    description.filter_lengths[1] = 6;
    verify(&description, AS_ITSELF);
}

TEST(plans_for_other_devices) {
    check(LW_FFT_FORWARD, AS_GPU, 5, 60, 0, 0);
    check(LW_FFT_REAL_FORWARD, AS_GPU, 3, 32, 0, 0);
    check(LW_FFT_DCT2, AS_SMALL_CPU, 1, 200, 0, 0);
    check(LW_FFT_INVERSE, AS_SMALL_GPU, 7, 2048, 0, 0);
    check(LW_FFT_FORWARD, AS_ITSELF, 1, 2 * 37, 0, 0);
    check(LW_FFT_FORWARD, AS_ITSELF, 1, 2 * 211, 0, 0); /* an even chirp mirrors without a change of sign */
}

TEST(long_lines_that_stay_in_the_output) {
    check(LW_FFT_INVERSE, AS_SMALL_CPU, 1, 27 * 25 * 25, 0, 0);
    check(LW_FFT_REAL_FORWARD, AS_SMALL_CPU, 1, 65536, 0, 0);
}

TEST(long_lines_whose_rows_have_chirps) {
    check(LW_FFT_INVERSE, AS_ITSELF, 2, 160 * 211, 0, 0);
    check(LW_FFT_REAL_FORWARD, AS_ITSELF, 1, 2 * 160 * 211, 0, 0);
    check(LW_FFT_REAL_FORWARD, AS_ITSELF, 1, 165 * 211, 0, 0);
}

TEST(every_width_of_vectors) {
    for (pose machine = AS_NARROW_CPU; machine <= AS_WIDE_CPU; machine++) {
        for (int precision = LW_FFT_SINGLE; precision <= LW_FFT_DOUBLE; precision++) {
            lw_fft_description description = describe(LW_FFT_REAL_FORWARD, 1, 2 * 17 * 64, 0, 0);
            description.precision = precision;
            verify(&description, machine);
        }
    }
}

/* A line is split by the cost of one limit on radices, and its filter's passes then have another. */
TEST(every_pass_has_radices_under_every_limit) {
    static const size_t limits[] = {LW_FFT_THRIFTY_RADIX, LW_FFT_CROWDED_RADIX, LW_FFT_MAX_RADIX};
    lw_fft_machine machine = lw_fft_any_gpu(LW_FFT_SINGLE);
    for (size_t length = 2; length <= LW_FFT_LONGEST_PASS; length++) {
        for (size_t i = 0; i < LW_COUNT(limits) && lw_fft_is_smooth(length); i++) {
            lw_fft_factors radices = lw_fft_choose_radices(&machine, length, limits[i]);
            size_t product = 1;
            for (int stage = 0; stage < radices.count; stage++)
                product *= radices.factors[stage];
            CHECK_THAT(product == length, "%zu has no radices up to %zu", length, limits[i]);
        }
    }
}

TEST(seeded_shapes) {
    for (uint64_t seed = 1; seed <= 4; seed++) {
        lw_fft_description description = random_description(seed, 300);
        verify(&description, AS_ITSELF);
    }
}
