/* What lies in files and in compiled programs from release 0.1 on. */
#include "base/file.h"
#include "driver/runtime/cache.h"
#include "lanework/fft.h"
#include "support/check.h"

#include <stdlib.h>

TEST(a_cache_entry_of_version_1_is_read) {
    lw_text path = {0}, entry = {0};
    lw_text_format(&path, "%s/tests/releases/samples/cache-entry-1", getenv("LW_SOURCE_DIR"));
    REQUIRE(lw_file_read(lw_text_string(&path), 1000, &entry));
    lw_bytes value;
    REQUIRE(lw_cache_read_entry((lw_hash){.low = 1, .high = 2}, lw_bytes_of_text(&entry), &value));
    CHECK_STRING(value.data, "a reply");
    lw_text_free(&entry);
    lw_text_free(&path);
}

#define CHECK_PLACE(field, place) CHECK_EQUAL(offsetof(lw_fft_description, field), place)

TEST(the_description_of_a_transform_only_grows) {
    CHECK_PLACE(size, 0);
    CHECK_PLACE(kind, 8);
    CHECK_PLACE(precision, 12);
    CHECK_PLACE(scaling, 16);
    CHECK_PLACE(in_place, 20);
    CHECK_PLACE(rank, 24);
    CHECK_PLACE(extent, 28);
    CHECK_PLACE(lengths, 32);
    CHECK_PLACE(filter_lengths, 56);
    CHECK_PLACE(batch, 80);
    CHECK_PLACE(input.offset, 88);
    CHECK_PLACE(input.strides, 96);
    CHECK_PLACE(input.distance, 120);
    CHECK_PLACE(output, 128);
}

static void check_numbered_in_order(const int *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        CHECK_EQUAL(values[i], i);
}

#define CHECK_IN_ORDER(...) check_numbered_in_order((int[]){__VA_ARGS__}, LW_COUNT(((int[]){__VA_ARGS__})))

TEST(the_constants_of_a_transform_keep_their_numbers) {
    CHECK_IN_ORDER(LW_FFT_FORWARD, LW_FFT_INVERSE, LW_FFT_REAL_FORWARD, LW_FFT_REAL_INVERSE, LW_FFT_DCT1, LW_FFT_DCT2,
                   LW_FFT_DCT3, LW_FFT_DCT4, LW_FFT_DST1, LW_FFT_DST2, LW_FFT_DST3, LW_FFT_DST4, LW_FFT_CONVOLVE,
                   LW_FFT_REAL_CONVOLVE);
    CHECK_IN_ORDER(LW_FFT_SINGLE, LW_FFT_DOUBLE);
    CHECK_IN_ORDER(LW_FFT_UNSCALED, LW_FFT_NORMALIZED, LW_FFT_ORTHONORMAL);
    CHECK_IN_ORDER(LW_FFT_FULL, LW_FFT_SAME, LW_FFT_VALID);
}
