/* Arguments and ranges, and the variants of code that follow from them. */
#include "driver/api/fixture.h"

#include <stdint.h>
#include <stdlib.h>

static const char marking[] =
    "size_t place(void) {\n"
    "    size_t index = 0;\n"
    "    for (int d = 2; d >= 0; d--)\n"
    "        index = index * get_global_size(d) + get_global_id(d) - get_global_offset(d);\n"
    "    return index;\n"
    "}\n"
    "kernel void by_item(global int *marks) { marks[place()]++; }\n"
    "kernel void by_group(global int *marks) {\n"
    "    size_t x = get_group_id(0) * get_enqueued_local_size(0) + get_local_id(0) + get_global_offset(0);\n"
    "    marks[place()] += x == get_global_id(0);\n"
    "}\n";

static void check_marks(const lw_test_cl *cl, cl_kernel kernel, const size_t *offset, const size_t global[3],
                        const size_t *local) {
    enum { LAUNCHES = 3, MARGIN = 64 };
    size_t count = global[0] * global[1] * global[2], wrong = 0;
    int *marks = calloc(count + MARGIN, sizeof *marks);
    REQUIRE(marks);
    cl_mem buffer = lw_test_buffer(cl, (count + MARGIN) * sizeof *marks, marks);
    SET_ARGUMENT(kernel, 0, buffer);
    for (int i = 0; i < LAUNCHES; i++)
        CHECK_CL(clEnqueueNDRangeKernel(cl->queue, kernel, 3, offset, global, local, NO_EVENTS));
    lw_test_read(cl, buffer, (count + MARGIN) * sizeof *marks, marks);
    for (size_t i = 0; i < count + MARGIN; i++)
        wrong += marks[i] != (i < count ? LAUNCHES : 0);
    CHECK_THAT(!wrong, "%zu wrong marks in %zu x %zu x %zu", wrong, global[0], global[1], global[2]);
    CHECK_CL(clReleaseMemObject(buffer));
    free(marks);
}

TEST(every_work_item_runs_once) {
    static const size_t ranges[][3] = {{1, 1, 1}, {100003, 1, 1}, {1, 301, 1}, {3, 5, 700}, {130, 67, 9}, {64, 64, 4}};
    const size_t offset[3] = {5, (size_t)1 << 33, 1}, uneven[3] = {7, 3, 2};
    lw_test_cl cl = open_fixture();
    cl_kernel by_item = lw_test_kernel(&cl, marking, "-cl-std=CL3.0", "by_item");
    cl_kernel by_group = lw_test_kernel(&cl, marking, "-cl-std=CL3.0", "by_group");
    for (size_t i = 0; i < LW_COUNT(ranges); i++) {
        check_marks(&cl, by_item, i % 2 ? offset : NULL, ranges[i], NULL);
        check_marks(&cl, by_group, NULL, ranges[i], NULL);
        check_marks(&cl, by_group, offset, ranges[i], uneven);
    }
    CHECK_CL(clReleaseKernel(by_item));
    CHECK_CL(clReleaseKernel(by_group));
    lw_test_close(&cl);
}

TEST(many_group_sizes_and_local_arguments_share_general_code) {
    const char *source = "kernel void k(global int *out, local char *flags, local int *values) {\n"
                         "    size_t i = get_local_id(0), other = get_local_size(0) - 1 - i;\n"
                         "    values[i] = get_global_id(0);\n"
                         "    flags[i] = 1;\n"
                         "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                         "    out[get_global_id(0)] = values[other] * flags[other];\n"
                         "}";
    lw_test_cl cl = open_fixture();
    cl_kernel kernel = lw_test_kernel(&cl, source, NULL, "k");
    int out[120];
    cl_mem buffer = lw_test_buffer(&cl, sizeof out, NULL);
    SET_ARGUMENT(kernel, 0, buffer);
    for (int size = 1; size <= 40; size++) {
        CHECK_CL(clSetKernelArg(kernel, 1, size, NULL));
        CHECK_CL(clSetKernelArg(kernel, 2, size * sizeof(int), NULL));
        lw_test_launch(&cl, kernel, 3 * size, size);
        lw_test_read(&cl, buffer, sizeof out, out);
        for (int i = 0; i < 3 * size; i++)
            REQUIRE(out[i] == i / size * size + size - 1 - i % size);
    }
    CHECK_CL(clReleaseKernel(kernel));
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&cl);
}

TEST(buffers_that_alias_are_not_taken_for_distinct) {
    const char *source =
        "kernel void k(global int *a, global const int *b) { a[32] = 1; int x = *b; a[32] = 2; a[0] = x; }";
    lw_test_cl cl = open_fixture();
    cl_kernel kernel = lw_test_kernel(&cl, source, NULL, "k");
    int values[64] = {9}, result;
    cl_mem whole = lw_test_buffer(&cl, sizeof values, values), other = lw_test_buffer(&cl, sizeof values, values);
    cl_mem tail = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){128, 128}, NULL);
    SET_ARGUMENT(kernel, 0, whole);
    for (int aliases = 0; aliases < 2; aliases++) {
        CHECK_CL(clSetKernelArg(kernel, 1, sizeof(cl_mem), aliases ? &tail : &other));
        lw_test_launch(&cl, kernel, 1, 0);
        lw_test_read(&cl, whole, sizeof result, &result);
        CHECK_EQUAL(result, aliases ? 1 : 9);
    }
    CHECK_CL(clReleaseKernel(kernel));
    CHECK_CL(clReleaseMemObject(tail));
    CHECK_CL(clReleaseMemObject(other));
    CHECK_CL(clReleaseMemObject(whole));
    lw_test_close(&cl);
}

TEST(a_buffer_may_pass_two_gibibytes) {
    const char *source = "kernel void k(global uchar *p) { uint i = get_global_id(0); p[i * 3] = i; }";
    const size_t size = (size_t)3 << 30, count = 64, offsets[] = {0, size / 3 - count};
    lw_test_cl cl = open_fixture();
    cl_kernel kernel = lw_test_kernel(&cl, source, NULL, "k");
    bool has_room = QUERY(cl_ulong, clGetDeviceInfo, cl.device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) >= size;
    for (int large = 0; large <= has_room; large++) {
        cl_mem buffer = lw_test_buffer(&cl, large ? size : 3 * count, NULL);
        unsigned char last = 0;
        SET_ARGUMENT(kernel, 0, buffer);
        CHECK_CL(clEnqueueNDRangeKernel(cl.queue, kernel, 1, &offsets[large], &count, NULL, NO_EVENTS));
        CHECK_CL(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 3 * (offsets[large] + count - 1), 1, &last, NO_EVENTS));
        CHECK_EQUAL(last, large ? 255 : 63);
        CHECK_CL(clReleaseMemObject(buffer));
    }
    CHECK_CL(clReleaseKernel(kernel));
    lw_test_close(&cl);
}

TEST(a_launch_and_a_clone_keep_the_arguments_that_they_were_given) {
    lw_test_cl cl = open_fixture();
    cl_kernel kernel =
        lw_test_kernel(&cl, "kernel void k(global long *p, char c, long16 v) { *p = *p * 10 + c + v.sf; }", NULL, "k");
    cl_long result = 0;
    cl_mem buffer = lw_test_buffer(&cl, sizeof result, &result);
    cl_event gate = user_event(&cl);
    cl_long16 wide = {.s[15] = 1};
    SET_ARGUMENT(kernel, 0, buffer);
    SET_ARGUMENT(kernel, 1, (char){1});
    SET_ARGUMENT(kernel, 2, wide);
    cl_kernel clone = clCloneKernel(kernel, NULL);
    CHECK_CL(clEnqueueTask(cl.queue, kernel, 1, &gate, NULL));
    SET_ARGUMENT(kernel, 1, (char){2});
    CHECK_CL(clEnqueueTask(cl.queue, kernel, NO_EVENTS));
    CHECK_CL(clEnqueueTask(cl.queue, clone, NO_EVENTS));
    CHECK_CL(clReleaseKernel(kernel));
    CHECK_CL(clReleaseKernel(clone));
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    lw_test_read(&cl, buffer, sizeof result, &result);
    CHECK_EQUAL(result, 232);
    CHECK_CL(clReleaseEvent(gate));
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&cl);
}

TEST(a_bad_argument_is_named) {
    lw_test_cl cl = open_fixture();
    cl_kernel kernel =
        lw_test_kernel(&cl, "kernel void k(global int *out, int count, local int *shared) {}", NULL, "k");
    cl_mem buffer = lw_test_buffer(&cl, 4, NULL);
    CHECK_REFUSED(clSetKernelArg(kernel, 3, 4, "1234"), CL_INVALID_ARG_INDEX, "has 3 arguments");
    CHECK_REFUSED(clSetKernelArg(kernel, 1, 8, "12345678"), CL_INVALID_ARG_SIZE,
                  "(int count) of kernel 'k' takes 4 bytes");
    CHECK_REFUSED(clSetKernelArg(kernel, 0, sizeof cl.queue, &cl.queue), CL_INVALID_MEM_OBJECT, "out");
    CHECK_REFUSED(clSetKernelArg(kernel, 2, 4, "1234"), CL_INVALID_ARG_VALUE, "is local");
    SET_ARGUMENT(kernel, 0, buffer);
    CHECK_CL(clSetKernelArg(kernel, 2, SIZE_MAX, NULL));
    CHECK_REFUSED(clEnqueueTask(cl.queue, kernel, NO_EVENTS), CL_INVALID_KERNEL_ARGS,
                  "count) of kernel 'k' has not been set");
    SET_ARGUMENT(kernel, 1, (int){0});
    CHECK_REFUSED(clEnqueueTask(cl.queue, kernel, NO_EVENTS), CL_OUT_OF_RESOURCES, "local memory");
    CHECK_CL(clReleaseMemObject(buffer));
    CHECK_REFUSED(clEnqueueTask(cl.queue, kernel, NO_EVENTS), CL_INVALID_KERNEL_ARGS, "released");
    CHECK_CL(clReleaseKernel(kernel));
    lw_test_close(&cl);
}

TEST(a_bad_range_is_named) {
    const char *source = "kernel void any(void) {}\n"
                         "__attribute__((reqd_work_group_size(8, 2, 1))) kernel void fixed(void) {}";
    lw_test_cl cl = open_fixture();
    cl_kernel any = lw_test_kernel(&cl, source, NULL, "any"), fixed = lw_test_kernel(&cl, source, NULL, "fixed");
    const size_t global[] = {128, 128}, huge[] = {SIZE_MAX, 2}, odd[] = {3, 1}, empty[] = {0, 1};
    CHECK_REFUSED(clEnqueueNDRangeKernel(cl.queue, any, 4, NULL, global, NULL, NO_EVENTS), CL_INVALID_WORK_DIMENSION,
                  "not 4");
    CHECK_REFUSED(clEnqueueNDRangeKernel(cl.queue, any, 2, NULL, huge, NULL, NO_EVENTS), CL_INVALID_GLOBAL_WORK_SIZE,
                  "overflows");
    CHECK_REFUSED(clEnqueueNDRangeKernel(cl.queue, any, 2, huge, global, NULL, NO_EVENTS), CL_INVALID_GLOBAL_OFFSET,
                  "overflow");
    CHECK_REFUSED(clEnqueueNDRangeKernel(cl.queue, any, 2, NULL, global, odd, NO_EVENTS), CL_INVALID_WORK_GROUP_SIZE,
                  "no multiple");
    CHECK_REFUSED(clEnqueueNDRangeKernel(cl.queue, any, 2, NULL, global, global, NO_EVENTS), CL_INVALID_WORK_GROUP_SIZE,
                  "not 16384");
    CHECK_REFUSED(clEnqueueNDRangeKernel(cl.queue, any, 2, NULL, global, empty, NO_EVENTS), CL_INVALID_WORK_GROUP_SIZE,
                  "not 0");
    CHECK_REFUSED(clEnqueueTask(cl.queue, fixed, NO_EVENTS), CL_INVALID_WORK_GROUP_SIZE,
                  "requires groups of 8 x 2 x 1");
    CHECK_CL(clEnqueueNDRangeKernel(cl.queue, fixed, 2, NULL, global, NULL, NO_EVENTS));
    CHECK_CL(clEnqueueNDRangeKernel(cl.queue, any, 2, NULL, empty, NULL, NO_EVENTS));
    CHECK_CL(clReleaseKernel(any));
    CHECK_CL(clReleaseKernel(fixed));
    lw_test_close(&cl);
}

TEST(the_suggested_group_is_the_one_that_runs) {
    lw_test_cl cl = open_fixture();
    clGetKernelSuggestedLocalWorkSizeKHR_fn suggest =
        clGetExtensionFunctionAddressForPlatform(cl.platform, "clGetKernelSuggestedLocalWorkSizeKHR");
    cl_kernel kernel = lw_test_kernel(
        &cl, "kernel void k(global ulong *p) { if (!get_global_id(0)) *p = get_local_size(0); }", NULL, "k");
    cl_mem buffer = lw_test_buffer(&cl, sizeof(size_t), NULL);
    SET_ARGUMENT(kernel, 0, buffer);
    static const size_t sizes[] = {1024, 48000, 1009};
    for (size_t i = 0; i < LW_COUNT(sizes); i++) {
        size_t suggested = 0, used = 0;
        CHECK_CL(suggest(cl.queue, kernel, 1, NULL, &sizes[i], &suggested));
        lw_test_launch(&cl, kernel, sizes[i], 0);
        lw_test_read(&cl, buffer, sizeof used, &used);
        CHECK_EQUAL(used, suggested);
        CHECK(sizes[i] % 16 || (used % 16 == 0 && sizes[i] / used >= 4));
    }
    CHECK_CL(clReleaseKernel(kernel));
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&cl);
}

TEST(a_required_group_is_not_cut_to_fit_fewer_dimensions) {
    lw_test_cl cl = open_fixture();
    cl_kernel kernel =
        lw_test_kernel(&cl, "kernel __attribute__((reqd_work_group_size(8, 8, 1))) void k() {}", NULL, "k");
    size_t count = QUERY(size_t, clGetKernelSubGroupInfo, kernel, cl.device, CL_KERNEL_MAX_NUM_SUB_GROUPS, 0, NULL);
    for (size_t dimensions = 1; dimensions <= 3; dimensions++) {
        size_t group[3] = {1, 1, 1};
        CHECK_CL(clGetKernelSubGroupInfo(kernel, cl.device, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, sizeof count,
                                         &count, dimensions * sizeof *group, group, NULL));
        CHECK_EQUAL(group[0] * group[1] * group[2], dimensions == 1 ? 0 : 64);
    }
    CHECK_CL(clReleaseKernel(kernel));
    lw_test_close(&cl);
}

TEST(private_memory_is_large_but_not_endless) {
    const char *source = "kernel void k(global int *p) {\n"
                         "    int table[SIZE];\n"
                         "    for (long i = 0; i < SIZE; i += 1024) table[i] = i;\n"
                         "    *p = table[*p];\n"
                         "}";
    lw_test_cl cl = open_fixture();
    const int index = lw_test_is_on_gpu() ? 2048 : 2048000;
    int value = index;
    cl_mem buffer = lw_test_buffer(&cl, sizeof value, &value);
    cl_kernel endless = lw_test_kernel(&cl, source, "-DSIZE=100000000000", "k");
    SET_ARGUMENT(endless, 0, buffer);
    CHECK_REFUSED(clEnqueueTask(cl.queue, endless, NO_EVENTS), CL_OUT_OF_RESOURCES, "private memory");
    cl_kernel large = lw_test_kernel(&cl, source, lw_test_is_on_gpu() ? "-DSIZE=4096" : "-DSIZE=20000000", "k");
    SET_ARGUMENT(large, 0, buffer);
    lw_test_launch(&cl, large, 1, 0);
    lw_test_read(&cl, buffer, sizeof value, &value);
    CHECK_EQUAL(value, index);
    CHECK_CL(clReleaseKernel(endless));
    CHECK_CL(clReleaseKernel(large));
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&cl);
}

TEST(arguments_are_described_if_the_build_asked_for_it) {
    const char *source = "kernel void k(constant float4 *weights) {}";
    lw_test_cl cl = open_fixture();
    cl_kernel plain = lw_test_kernel(&cl, source, NULL, "k");
    cl_kernel described = lw_test_kernel(&cl, source, "-w -cl-kernel-arg-info", "k");
    char text[16] = "";
    CHECK_REFUSED(clGetKernelArgInfo(plain, 0, CL_KERNEL_ARG_NAME, sizeof text, text, NULL),
                  CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "without -cl-kernel-arg-info");
    CHECK_CL(clGetKernelArgInfo(described, 0, CL_KERNEL_ARG_NAME, sizeof text, text, NULL));
    CHECK_CONTAINS(text, "weights");
    CHECK_EQUAL(QUERY(cl_uint, clGetKernelArgInfo, described, 0, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
                CL_KERNEL_ARG_ADDRESS_CONSTANT);
    CHECK_CL(clReleaseKernel(plain));
    CHECK_CL(clReleaseKernel(described));
    lw_test_close(&cl);
}
