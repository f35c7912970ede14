/* Launches that are hard to capture. Each TEST makes one, of a kernel named k, and the argument chooses it. */
#include "support/opencl.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 4096, HALF = SIZE / 2 };

static const cl_image_format format = {CL_R, CL_SIGNED_INT32};
static const char *const copying = "kernel void k(global int *to, global int *from) { to[3] = from[4] + 1; }";
static lw_test_cl cl;
static alignas(SIZE) cl_int numbers[SIZE / sizeof(cl_int)];

static void set_up(void) {
    cl = lw_test_open();
    for (size_t i = 0; i < LW_COUNT(numbers); i++)
        numbers[i] = (cl_int)i;
}

static cl_kernel kernel_of(const char *source) {
    set_up();
    return lw_test_kernel(&cl, source, "-cl-std=CL3.0", "k");
}

static cl_mem new_buffer(void) {
    return lw_test_buffer(&cl, SIZE, numbers);
}

static cl_mem buffer_over(void *bytes, size_t size) {
    return clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, size, bytes, NULL);
}

static cl_mem part_of(cl_mem buffer, size_t offset) {
    return clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){offset, HALF}, NULL);
}

static cl_mem image_of(cl_mem parent, size_t row_pitch) {
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 8, 4, .image_row_pitch = row_pitch, .mem_object = parent};
    return clCreateImage(cl.context, 0, &format, &shape, NULL, NULL);
}

static void *new_svm(void) {
    return memcpy(clSVMAlloc(cl.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, SIZE, 0), numbers, SIZE);
}

static void launch(cl_kernel kernel, cl_mem first, cl_mem second) {
    if (first)
        SET_ARGUMENT(kernel, 0, first);
    if (second)
        SET_ARGUMENT(kernel, 1, second);
    lw_test_launch(&cl, kernel, 1, 1);
}

TEST(one_buffer_twice) {
    cl_kernel kernel = kernel_of(copying);
    cl_mem buffer = new_buffer();
    launch(kernel, buffer, buffer);
}

TEST(overlapping_parts) {
    cl_kernel kernel = kernel_of(copying);
    cl_mem buffer = new_buffer();
    launch(kernel, part_of(buffer, HALF / 2), part_of(buffer, 0));
}

TEST(row_of_a_buffer) {
    cl_kernel kernel = kernel_of("kernel void k(write_only image1d_buffer_t to, global int *from) {"
                                 "write_imagei(to, 3, from[4]); }");
    cl_mem buffer = new_buffer();
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE1D_BUFFER, 8, .mem_object = buffer};
    launch(kernel, clCreateImage(cl.context, 0, &format, &shape, NULL, NULL), buffer);
}

TEST(picture_in_a_part) {
    cl_kernel kernel = kernel_of("kernel void k(global int *to, image2d_t from) {"
                                 "to[512 + 64 + 1] = read_imagei(from, (int2)(2, 3)).x; }");
    cl_mem buffer = new_buffer();
    launch(kernel, buffer, image_of(part_of(buffer, HALF), 256));
}

TEST(picture_of_a_picture) {
    cl_kernel kernel = kernel_of("kernel void k(write_only image2d_t to, image2d_t from) {"
                                 "write_imagei(to, (int2)(1, 1), read_imagei(from, (int2)(2, 3))); }");
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 4};
    cl_mem picture = clCreateImage(cl.context, CL_MEM_COPY_HOST_PTR, &format, &shape, numbers, NULL);
    launch(kernel, image_of(picture, 0), picture);
}

TEST(buffer_over_svm) {
    cl_kernel kernel = kernel_of(copying);
    char *svm = new_svm();
    REQUIRE_CL(clSetKernelArgSVMPointer(kernel, 1, svm + HALF));
    launch(kernel, part_of(buffer_over(svm, SIZE), HALF), NULL);
}

TEST(host_memory_written) {
    cl_kernel kernel = kernel_of(copying);
    launch(kernel, buffer_over(numbers, SIZE), buffer_over(numbers, HALF));
}

TEST(host_memory_read) {
    cl_kernel kernel =
        kernel_of("kernel void k(global int *a, global int *b, global int *sum) { *sum = a[1] + b[2]; }");
    cl_mem sum = new_buffer();
    SET_ARGUMENT(kernel, 2, sum);
    launch(kernel, buffer_over(numbers, SIZE), buffer_over(numbers, HALF));
}

TEST(svm_with_pointers) {
    cl_kernel kernel = kernel_of("kernel void k(global ulong *links) { ++*(global ulong *)links[0]; }");
    cl_ulong *links = new_svm();
    links[0] = (cl_ulong)&links[1];
    links[1] = 0;
    REQUIRE_CL(clSetKernelArgSVMPointer(kernel, 0, links));
    launch(kernel, NULL, NULL);
    CHECK_EQUAL(links[1], 1);
}

TEST(svm_in_pieces) {
    cl_kernel kernel = kernel_of("kernel void k(global int *counts, global float *reals) {"
                                 "counts[-2] = 70; reals[1] = 0.5f; }");
    char *svm = new_svm();
    REQUIRE_CL(clSetKernelArgSVMPointer(kernel, 0, svm + 16) | clSetKernelArgSVMPointer(kernel, 1, svm + HALF));
    launch(kernel, NULL, NULL);
}

TEST(program_variables) {
    cl_kernel kernel = kernel_of("global int count; kernel void k(global int *out) { *out = ++count; }");
    launch(kernel, new_buffer(), NULL);
}

TEST(options_by_device) {
    setenv("LANEWORK_THREADS", "2", 1);
    set_up();
    cl_device_id parts[2];
    REQUIRE_CL(clCreateSubDevices(cl.device, (cl_device_partition_property[]){CL_DEVICE_PARTITION_EQUALLY, 1, 0}, 2,
                                  parts, NULL));
    cl.context = clCreateContext(NULL, 2, parts, NULL, NULL, NULL);
    cl.queue = clCreateCommandQueue(cl.context, parts[0], 0, NULL);
    const char *source = "kernel void k(global int *out) { *out = VALUE; }";
    cl_program program = clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL);
    REQUIRE_CL(clBuildProgram(program, 1, &parts[0], "-DVALUE=5", NULL, NULL));
    REQUIRE_CL(clBuildProgram(program, 1, &parts[1], "-DVALUE=6", NULL, NULL));
    launch(clCreateKernel(program, "k", NULL), new_buffer(), NULL);
}

TEST(options_of_a_link) {
    set_up();
    const char *source = "kernel void k(global float *tiny) { tiny[1] += tiny[8]; }";
    cl_program object = clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL);
    REQUIRE_CL(clCompileProgram(object, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    cl_program program = clLinkProgram(cl.context, 0, NULL, "-cl-denorms-are-zero", 1, &object, NULL, NULL, NULL);
    launch(clCreateKernel(program, "k", NULL), new_buffer(), NULL);
}

/* A new kernel gets the address of one that could not have been captured. */
TEST(kernels_made_at_once) {
    set_up();
    cl_program program = lw_test_program(&cl, "kernel void k(void) {}", NULL);
    void *svm = new_svm();
    cl_kernel earlier[500], kernel = NULL;
    for (size_t i = 0; i < LW_COUNT(earlier); i++) {
        earlier[i] = clCreateKernel(program, "k", NULL);
        REQUIRE_CL(clSetKernelExecInfo(earlier[i], CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof svm, &svm));
    }
    for (size_t i = 0; i < LW_COUNT(earlier); i++)
        clReleaseKernel(earlier[i]);
    for (size_t i = 0; i < LW_COUNT(earlier) && !memmem(earlier, sizeof earlier, &kernel, sizeof kernel); i++)
        REQUIRE_CL(clCreateKernelsInProgram(program, 1, &kernel, NULL));
    launch(kernel, NULL, NULL);
}

TEST(before_and_after_a_fork) {
    cl_kernel kernel = kernel_of(copying);
    launch(kernel, new_buffer(), new_buffer());
    pid_t child = fork();
    if (child == 0) {
        alarm(20);
        kernel = kernel_of(copying);
        launch(kernel, new_buffer(), new_buffer());
        _exit(lw_test_failures());
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* Launches every kernel of source.cl, which it passes on as it was saved. */
TEST(from_a_file) {
    static char text[SIZE];
    FILE *file = fopen("source.cl", "rb");
    REQUIRE(file);
    size_t size = fread(text, 1, sizeof text, file);
    fclose(file);
    set_up();
    cl_program program = clCreateProgramWithSource(cl.context, 1, (const char *[]){text}, &size, NULL);
    REQUIRE_CL(clBuildProgram(program, 0, NULL, "-I .", NULL, NULL));
    cl_kernel kernels[2];
    cl_uint count = 0;
    REQUIRE_CL(clCreateKernelsInProgram(program, LW_COUNT(kernels), kernels, &count));
    for (cl_uint i = 0; i < count; i++)
        launch(kernels[i], new_buffer(), NULL);
}
