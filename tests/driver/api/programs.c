/* Programs and kernels with several devices, or several contexts. */
#include "driver/api/fixture.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

/* One context with two halves of the device, and the whole. */
typedef struct {
    lw_test_cl cl;
    cl_device_id devices[3];
    cl_context context;
    cl_program program;
} trio;

static cl_program program_in(cl_context context, const char *source) {
    return clCreateProgramWithSource(context, 1, &source, NULL, NULL);
}

static trio open_trio(const char *source) {
    setenv("LANEWORK_CACHE", "off", 1); /* so that a build lasts long enough for another to begin */
    trio self = {.cl = open_fixture()};
    self.devices[2] = self.cl.device;
    REQUIRE_CL(clCreateSubDevices(self.cl.device, (cl_device_partition_property[]){CL_DEVICE_PARTITION_EQUALLY, 2, 0},
                                  2, self.devices, NULL));
    self.context = clCreateContext(NULL, 3, self.devices, NULL, NULL, NULL);
    self.program = program_in(self.context, source);
    return self;
}

static void close_trio(trio *self) {
    CHECK_CL(clReleaseProgram(self->program) | clReleaseContext(self->context));
    CHECK_CL(clReleaseDevice(self->devices[0]) | clReleaseDevice(self->devices[1]));
    lw_test_close(&self->cl);
}

static cl_int build_for(const trio *self, int device, const char *options) {
    return clBuildProgram(self->program, 1, &self->devices[device], options, NULL, NULL);
}

static cl_int build_status(const trio *self, int device) {
    return QUERY(cl_int, clGetProgramBuildInfo, self->program, self->devices[device], CL_PROGRAM_BUILD_STATUS);
}

static void *build_for_the_first(void *self) {
    CHECK_CL(build_for(self, 0, NULL));
    return NULL;
}

TEST(threads_build_at_once_but_not_for_one_device) {
    SKIP_ON_GPU("sub-devices");
    cl_int second_build = CL_SUCCESS; /* as it is where the first one had ended */
    for (int attempt = 0; attempt < 20 && second_build == CL_SUCCESS; attempt++) {
        trio self = open_trio("kernel void k(void) {}");
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, build_for_the_first, &self) == 0);
        while (build_status(&self, 0) == CL_BUILD_NONE)
            sched_yield();
        second_build = build_for(&self, 0, NULL);
        CHECK_CL(build_for(&self, 1, NULL));
        pthread_join(thread, NULL);
        CHECK(build_status(&self, 0) == CL_BUILD_SUCCESS && build_status(&self, 1) == CL_BUILD_SUCCESS);
        close_trio(&self);
    }
    CHECK_STATUS(second_build, CL_INVALID_OPERATION);
}

TEST(kernels_that_differ_between_devices_are_left_out) {
    SKIP_ON_GPU("sub-devices");
    trio self = open_trio("kernel void unlike(REAL x) {} kernel void OWN(void) {} kernel void alike(int x) {}");
    REQUIRE_CL(build_for(&self, 0, "-DREAL=float -DOWN=first"));
    REQUIRE_CL(build_for(&self, 1, "-DREAL=double -DOWN=second"));
    char names[32];
    CHECK_EQUAL(QUERY(size_t, clGetProgramInfo, self.program, CL_PROGRAM_NUM_KERNELS), 1);
    CHECK_CL(clGetProgramInfo(self.program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL));
    CHECK_STRING(names, "alike");
    cl_int status;
    CHECK(!clCreateKernel(self.program, "unlike", &status) && status == CL_INVALID_KERNEL_DEFINITION);

    cl_kernel kernel;
    cl_uint count = 0;
    if (CHECK_CL(clCreateKernelsInProgram(self.program, 1, &kernel, &count)) && CHECK_EQUAL(count, 1)) {
        CHECK_CL(clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof names, names, NULL));
        CHECK_STRING(names, "alike");
        CHECK_CL(clReleaseKernel(kernel));
    }
    close_trio(&self);
}

TEST(an_object_for_a_device_links_for_its_parts) {
    SKIP_ON_GPU("sub-devices");
    trio self = open_trio("kernel void k(void) {}");
    REQUIRE_CL(clCompileProgram(self.program, 1, &self.cl.device, NULL, 0, NULL, NULL, NULL, NULL));
    cl_int status;
    cl_program linked = clLinkProgram(self.context, 1, self.devices, NULL, 1, &self.program, NULL, NULL, &status);
    if (CHECK_CL(status)) {
        CHECK_EQUAL(QUERY(size_t, clGetProgramInfo, linked, CL_PROGRAM_NUM_KERNELS), 1);
        CHECK_CL(clReleaseProgram(linked));
    }
    close_trio(&self);
}

TEST(objects_of_another_context_are_refused) {
    lw_test_cl cl = open_fixture();
    cl_int status;
    cl_context other = clCreateContext(NULL, 1, &cl.device, NULL, NULL, NULL);
    cl_program own = program_in(cl.context, ""), foreign = program_in(other, "");
    CHECK_REFUSED(clCompileProgram(own, 0, NULL, NULL, 1, &foreign, (const char *[]){"a.h"}, NULL, NULL),
                  CL_INVALID_CONTEXT, "header 0 belongs to another context");
    REQUIRE_CL(clCompileProgram(foreign, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    CHECK_NOT_MADE(clLinkProgram(cl.context, 0, NULL, NULL, 1, &foreign, NULL, NULL, &status), CL_INVALID_CONTEXT,
                   "input 0 belongs to another context");

    cl_kernel kernel = lw_test_kernel(&cl, "kernel void k(global int *p, sampler_t s) {}", NULL, "k");
    cl_mem buffer = clCreateBuffer(other, 0, 4, NULL, NULL);
    cl_sampler sampler = clCreateSamplerWithProperties(other, NULL, NULL);
    CHECK_REFUSED(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), CL_INVALID_CONTEXT, "another context");
    CHECK_REFUSED(clSetKernelArg(kernel, 1, sizeof sampler, &sampler), CL_INVALID_CONTEXT, "another context");
    CHECK_CL(clReleaseKernel(kernel) | clReleaseMemObject(buffer) | clReleaseSampler(sampler));
    CHECK_CL(clReleaseProgram(own) | clReleaseProgram(foreign) | clReleaseContext(other));
    lw_test_close(&cl);
}
