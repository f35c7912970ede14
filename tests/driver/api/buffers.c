/* Buffers: making, copying, filling and mapping them, in spans and in rectangles. */
#include "driver/api/fixture.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static unsigned char *pattern_of(size_t size) {
    unsigned char *bytes = malloc(size);
    REQUIRE(bytes);
    for (size_t i = 0; i < size; i++)
        bytes[i] = i * 7 + (i >> 8) + (i >> 16);
    return bytes;
}

static bool holds(const lw_test_cl *cl, cl_mem buffer, const void *expected, size_t size) {
    void *contents = malloc(size);
    REQUIRE(contents);
    lw_test_read(cl, buffer, size, contents);
    bool is_same = !memcmp(contents, expected, size);
    free(contents);
    return is_same;
}

TEST(a_size_that_overflows_is_refused) {
    lw_test_cl cl = open_fixture();
    cl_mem buffer = lw_test_buffer(&cl, 256, NULL);
    char host[256];
    const size_t zero[3] = {0}, huge[3] = {16, SIZE_MAX / 8, 2}, far[3] = {0, SIZE_MAX / 16 + 1, 0},
                 row[3] = {16, 1, 1};
    cl_int status;
    CHECK_NOT_MADE(clCreateBuffer(cl.context, 0, SIZE_MAX, NULL, &status), CL_INVALID_BUFFER_SIZE, "bytes");
    CHECK_NOT_MADE(
        clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){128, SIZE_MAX}, &status),
        CL_INVALID_VALUE, "pass the end");
    CHECK_REFUSED(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, SIZE_MAX, 2, host, NO_EVENTS), CL_INVALID_VALUE,
                  "pass the end of a 256-byte buffer");
    CHECK_REFUSED(clEnqueueCopyBuffer(cl.queue, buffer, buffer, 0, 128, SIZE_MAX - 64, NO_EVENTS), CL_INVALID_VALUE,
                  "pass the end");
    CHECK_REFUSED(clEnqueueReadBufferRect(cl.queue, buffer, CL_TRUE, zero, zero, huge, 0, 0, 0, 0, host, NO_EVENTS),
                  CL_INVALID_VALUE, "overflow");
    CHECK_REFUSED(clEnqueueReadBufferRect(cl.queue, buffer, CL_TRUE, far, zero, row, 16, 0, 0, 0, host, NO_EVENTS),
                  CL_INVALID_VALUE, "overflow");
    CHECK_CL(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof host, host, NO_EVENTS));
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&cl);
}

TEST(flags_are_checked_and_inherited) {
    lw_test_cl cl = open_fixture();
    char host[512] = {0};
    cl_int status;
    CHECK_NOT_MADE(clCreateBuffer(cl.context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, NULL, &status), CL_INVALID_VALUE,
                   "exclude");
    CHECK_NOT_MADE(clCreateBuffer(cl.context, 0, 4, host, &status), CL_INVALID_HOST_PTR, "host_ptr");
    const cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_USE_HOST_PTR;
    cl_mem buffer = clCreateBuffer(cl.context, flags, sizeof host, host, &status);
    const cl_buffer_region region = {128, 64}, misaligned = {4, 64};
    CHECK_NOT_MADE(clCreateSubBuffer(buffer, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region, &status),
                   CL_INVALID_VALUE, "allow more");
    CHECK_NOT_MADE(clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &misaligned, &status),
                   CL_MISALIGNED_SUB_BUFFER_OFFSET, "multiple");
    cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    CHECK_EQUAL(QUERY(cl_mem_flags, clGetMemObjectInfo, part, CL_MEM_FLAGS), flags);
    CHECK_EQUAL(QUERY(size_t, clGetMemObjectInfo, part, CL_MEM_OFFSET), 128);
    CHECK(QUERY(uintptr_t, clGetMemObjectInfo, part, CL_MEM_HOST_PTR) == (uintptr_t)(host + 128));
    CHECK_REFUSED(clEnqueueReadBuffer(cl.queue, part, CL_TRUE, 0, 4, host, NO_EVENTS), CL_INVALID_OPERATION, "forbid");
    CHECK_CL(clReleaseMemObject(buffer));
    CHECK_CL(clReleaseMemObject(part));
    lw_test_close(&cl);
}

TEST(long_copies_and_fills_touch_exactly_their_bytes) {
    enum { SIZE = 5 << 20 };
    lw_test_cl cl = open_fixture();
    unsigned char *source = pattern_of(SIZE), *expected = pattern_of(SIZE);
    cl_mem from = lw_test_buffer(&cl, SIZE, source), to = lw_test_buffer(&cl, SIZE, source);
    CHECK_CL(clEnqueueCopyBuffer(cl.queue, from, to, 3, 1001, SIZE - 2000, NO_EVENTS));
    memcpy(expected + 1001, source + 3, SIZE - 2000);
    CHECK(holds(&cl, to, expected, SIZE));
    for (size_t size = 1; size <= 128; size *= 2) {
        size_t offset = 3 * size, length = (size_t)SIZE / 2 - 5 * size;
        CHECK_CL(clEnqueueFillBuffer(cl.queue, to, source + size, size, offset, length, NO_EVENTS));
        for (size_t i = 0; i < length; i += size)
            memcpy(expected + offset + i, source + size, size);
        CHECK(holds(&cl, to, expected, SIZE));
    }
    CHECK_REFUSED(clEnqueueFillBuffer(cl.queue, to, source, 3, 0, 6, NO_EVENTS), CL_INVALID_VALUE, "power of two");
    CHECK_CL(clReleaseMemObject(from));
    CHECK_CL(clReleaseMemObject(to));
    free(source);
    free(expected);
    lw_test_close(&cl);
}

TEST(rectangles_follow_their_pitches) {
    enum { SIZE = 1 << 20 };
    static const struct {
        size_t region[3], from_pitches[2], to_pitches[2];
    } cases[] = {
        {{5, 3, 2}, {8, 32}, {7, 21}},
        {{8, 4, 3}, {8, 32}, {8, 40}},
        {{8, 4, 3}, {8, 32}, {8, 32}},
        {{6, 1, 9}, {6, 12}, {10, 10}},
        {{100, 40, 30}, {128, 6400}, {100, 4000}},
        {{60000, 3, 2}, {60001, 180003}, {70000, 210000}},
    };
    const size_t from_origin[3] = {1, 2, 1}, to_origin[3] = {0, 1, 2};
    lw_test_cl cl = open_fixture();
    unsigned char *source = pattern_of(SIZE);
    cl_mem from = lw_test_buffer(&cl, SIZE, source);
    for (size_t i = 0; i < LW_COUNT(cases); i++) {
        const size_t *region = cases[i].region, *a = cases[i].from_pitches, *b = cases[i].to_pitches;
        unsigned char *expected = calloc(SIZE, 1), *read = calloc(SIZE, 1);
        REQUIRE(expected && read);
        cl_mem to = lw_test_buffer(&cl, SIZE, expected);
        for (size_t z = 0; z < region[2]; z++)
            for (size_t y = 0; y < region[1]; y++)
                memcpy(expected + (y + 1) * b[0] + (z + 2) * b[1], source + 1 + (y + 2) * a[0] + (z + 1) * a[1],
                       region[0]);
        CHECK_CL(clEnqueueCopyBufferRect(cl.queue, from, to, from_origin, to_origin, region, a[0], a[1], b[0], b[1],
                                         NO_EVENTS));
        CHECK_CL(clEnqueueReadBufferRect(cl.queue, from, CL_TRUE, from_origin, to_origin, region, a[0], a[1], b[0],
                                         b[1], read, NO_EVENTS));
        CHECK_THAT(holds(&cl, to, expected, SIZE) && !memcmp(read, expected, SIZE), "case %zu", i);
        CHECK_CL(clReleaseMemObject(to));
        free(expected);
        free(read);
    }
    CHECK_CL(clReleaseMemObject(from));
    free(source);
    lw_test_close(&cl);
}

TEST(only_copies_that_share_a_byte_overlap) {
    lw_test_cl cl = open_fixture();
    cl_mem buffer = lw_test_buffer(&cl, 1024, NULL);
    cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){256, 256}, NULL);
    const size_t left[3] = {0}, right[3] = {8, 0, 0}, touching[3] = {7, 3, 0}, region[3] = {8, 4, 1};
    CHECK_CL(clEnqueueCopyBufferRect(cl.queue, buffer, buffer, left, right, region, 16, 0, 16, 0, NO_EVENTS));
    CHECK_REFUSED(clEnqueueCopyBufferRect(cl.queue, buffer, buffer, left, touching, region, 16, 0, 16, 0, NO_EVENTS),
                  CL_MEM_COPY_OVERLAP, "share bytes");
    CHECK_CL(clEnqueueCopyBuffer(cl.queue, buffer, part, 0, 0, 256, NO_EVENTS));
    CHECK_STATUS(clEnqueueCopyBuffer(cl.queue, buffer, part, 1, 0, 256, NO_EVENTS), CL_MEM_COPY_OVERLAP);
    CHECK_CL(clReleaseMemObject(part));
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&cl);
}

TEST(a_map_shows_the_buffer_and_is_undone_once) {
    lw_test_cl cl = open_fixture();
    cl_mem buffer = lw_test_buffer(&cl, 8, "abcdefg");
    cl_int status;
    char *mapped = clEnqueueMapBuffer(cl.queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 2, 3, NO_EVENTS, &status);
    REQUIRE_CL(status);
    CHECK_EQUAL(mapped[0], 'c');
    mapped[1] = 'D';
    CHECK_EQUAL(QUERY(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 1);
    CHECK_CL(clEnqueueUnmapMemObject(cl.queue, buffer, mapped, NO_EVENTS));
    CHECK_REFUSED(clEnqueueUnmapMemObject(cl.queue, buffer, mapped, NO_EVENTS), CL_INVALID_VALUE,
                  "not a current mapping");
    CHECK(holds(&cl, buffer, "abcDefg", 8));
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&cl);
}

TEST(large_buffers_are_aligned_and_staggered) {
    lw_test_cl cl = open_fixture();
    cl_mem buffers[4];
    uintptr_t addresses[4];
    for (int i = 0; i < 4; i++) {
        buffers[i] = lw_test_buffer(&cl, 4 << 20, NULL);
        addresses[i] = (uintptr_t)clEnqueueMapBuffer(cl.queue, buffers[i], CL_TRUE, CL_MAP_READ, 0, 4, NO_EVENTS, NULL);
        CHECK_EQUAL(addresses[i] % 128, 0);
        for (int j = 0; j < i; j++)
            CHECK(addresses[i] % 4096 != addresses[j] % 4096);
    }
    for (int i = 0; i < 4; i++)
        CHECK_CL(clReleaseMemObject(buffers[i]));
    lw_test_close(&cl);
}
