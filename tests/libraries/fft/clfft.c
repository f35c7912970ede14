/* A program written for clFFT's own header, run on the drop-in. */
#include "support/opencl.h"

#include <clFFT.h>
#include <complex.h>
#include <math.h>

enum { ROOM = 256, PRIME = 17 }; /* clFFT itself refuses 17 */

static lw_test_cl cl;

static clfftPlanHandle create(clfftDim rank, size_t fastest, size_t second) {
    if (!cl.context)
        cl = lw_test_open();
    clfftPlanHandle plan;
    REQUIRE_CL(clfftSetup(NULL));
    REQUIRE_CL(clfftCreateDefaultPlan(&plan, cl.context, rank, (size_t[]){fastest, second}));
    return plan;
}

/* Runs a plan on up to two arrays of floats each way. Those of the output are NULL in place. */
static void run(clfftPlanHandle plan, clfftDirection direction, void *const *inputs, void *const *outputs) {
    void *arrays[] = {inputs[0], inputs[1], outputs[0], outputs[1]};
    cl_mem buffers[4] = {0};
    for (int i = 0; i < 4; i++)
        buffers[i] = arrays[i] ? lw_test_buffer(&cl, ROOM * sizeof(float), arrays[i]) : NULL;
    cl_event done;
    REQUIRE_CL(clfftEnqueueTransform(plan, direction, 1, &cl.queue, 0, NULL, &done, buffers, buffers + 2, NULL));
    CHECK_CL(clWaitForEvents(1, &done));
    clReleaseEvent(done);
    for (int i = 0; i < 4; i++) {
        if (!arrays[i])
            continue;
        lw_test_read(&cl, buffers[i], ROOM * sizeof(float), arrays[i]);
        clReleaseMemObject(buffers[i]);
    }
}

#define ARRAYS(first, second) ((void *[]){first, second})

static double complex root(double turns) {
    return cexp(-2 * M_PI * I * turns);
}

TEST(the_default_plan_goes_there_and_back) {
    clfftPlanHandle plan = create(CLFFT_1D, PRIME, 0);
    float complex values[ROOM / 2] = {[3] = 1};
    run(plan, CLFFT_FORWARD, ARRAYS(values, NULL), ARRAYS(NULL, NULL));
    CHECK_NEAR(cabs(values[5] - root(15.0 / PRIME)), 0, 1e-6);
    run(plan, CLFFT_BACKWARD, ARRAYS(values, NULL), ARRAYS(NULL, NULL));
    CHECK_NEAR(cabs(values[3] - 1) + cabs(values[4]), 0, 1e-6);
    CHECK_CL(clfftDestroyPlan(&plan));
    CHECK_EQUAL(plan, 0);
}

TEST(planar_scaled_and_transposed) {
    clfftPlanHandle plan = create(CLFFT_2D, 20, 3);
    CHECK_CL(clfftSetLayout(plan, CLFFT_COMPLEX_PLANAR, CLFFT_COMPLEX_PLANAR));
    CHECK_CL(clfftSetResultLocation(plan, CLFFT_OUTOFPLACE));
    CHECK_CL(clfftSetPlanTransposeResult(plan, CLFFT_TRANSPOSED));
    CHECK_CL(clfftSetPlanScale(plan, CLFFT_FORWARD, 2));
    float re[ROOM] = {0}, im[ROOM] = {[20 + 3] = 1}, out_re[ROOM] = {0}, out_im[ROOM] = {0};
    run(plan, CLFFT_FORWARD, ARRAYS(re, im), ARRAYS(out_re, out_im));
    for (int x = 0; x < 20; x++)
        for (int y = 0; y < 3; y++)
            CHECK_NEAR(cabs(out_re[3 * x + y] + I * out_im[3 * x + y] - 2 * I * root(3 * x / 20.0 + y / 3.0)), 0, 2e-6);
}

TEST(real_to_hermitian_planes_and_back) {
    clfftPlanHandle plan = create(CLFFT_1D, 40, 0), back;
    CHECK_CL(clfftSetResultLocation(plan, CLFFT_OUTOFPLACE));
    CHECK_CL(clfftSetPlanBatchSize(plan, 2));
    CHECK_CL(clfftCopyPlan(&back, cl.context, plan));
    CHECK_CL(clfftSetLayout(plan, CLFFT_REAL, CLFFT_HERMITIAN_PLANAR));
    CHECK_CL(clfftSetLayout(back, CLFFT_HERMITIAN_PLANAR, CLFFT_REAL));
    float signal[ROOM] = {[40 + 7] = 1}, re[ROOM] = {0}, im[ROOM] = {0}, again[ROOM] = {0};
    run(plan, CLFFT_FORWARD, ARRAYS(signal, NULL), ARRAYS(re, im));
    CHECK_NEAR(cabs(re[40 + 3] + I * im[40 + 3] - root(21 / 40.0)), 0, 1e-6);
    run(back, CLFFT_BACKWARD, ARRAYS(re, im), ARRAYS(again, NULL));
    for (int i = 0; i < 80; i++)
        CHECK_NEAR(again[i], signal[i], 1e-6);
}

TEST(callbacks) {
    clfftPlanHandle plan = create(CLFFT_1D, PRIME, 0);
    cl_mem gain = lw_test_buffer(&cl, sizeof(float), &(float){3});
    CHECK_CL(clfftSetLayout(plan, CLFFT_COMPLEX_INTERLEAVED, CLFFT_COMPLEX_PLANAR));
    CHECK_CL(clfftSetResultLocation(plan, CLFFT_OUTOFPLACE));
    CHECK_CL(clfftSetPlanCallback(plan, "widen",
                                  "float2 widen(global void *in, uint at, global void *gain, local void *room) {"
                                  "    local float *own = (local float *)room + get_local_id(0);"
                                  "    *own = ((global short *)in)[at] * *(global float *)gain;"
                                  "    return (float2)(*own, 0); }",
                                  64 * sizeof(float), PRECALLBACK, &gain, 1));
    CHECK_CL(
        clfftSetPlanCallback(plan, "add",
                             "void add(global void *re, global void *im, uint at, global void *no, float x, float y) {"
                             "    ((global float *)re)[at] += x; ((global float *)im)[at] += y; }",
                             0, POSTCALLBACK, NULL, 0));
    short samples[2 * ROOM] = {[1] = 2};
    float re[ROOM] = {[4] = 10}, im[ROOM] = {0};
    run(plan, CLFFT_FORWARD, ARRAYS(samples, NULL), ARRAYS(re, im));
    CHECK_NEAR(cabs(re[4] + I * im[4] - 10 - 6 * root(4.0 / PRIME)), 0, 1e-5);
    CHECK_CL(clfftSetPlanCallback(plan, "broken", "not OpenCL", 0, PRECALLBACK, NULL, 0));
    CHECK_STATUS(clfftBakePlan(plan, 1, &cl.queue, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    clfftPlanHandle without_callbacks;
    REQUIRE_CL(clfftCopyPlan(&without_callbacks, cl.context, plan));
    CHECK_CL(clfftBakePlan(without_callbacks, 1, &cl.queue, NULL, NULL));
    clReleaseMemObject(gain);
}

TEST(callbacks_may_use_everyday_names) {
    clfftPlanHandle plan = create(CLFFT_1D, PRIME, 0);
    CHECK_CL(clfftSetPlanCallback(plan, "offset",
                                  "#define data 1\n#define rest 2\n#define i (float2)(0, 1)\n"
                                  "float2 offset(global void *in, uint at, global void *no) {"
                                  "    return ((global float2 *)in)[at] + (data + rest) * i; }",
                                  0, PRECALLBACK, NULL, 0));
    float complex values[ROOM / 2] = {1};
    run(plan, CLFFT_FORWARD, ARRAYS(values, NULL), ARRAYS(NULL, NULL));
    CHECK_NEAR(cabs(values[0] - (1 + 3 * PRIME * I)) + cabs(values[1] - 1), 0, 1e-4);
}

/* The caller has one buffer, and the output would need two. */
TEST(a_callback_does_not_make_planes_fit_in_place) {
    clfftPlanHandle plan = create(CLFFT_1D, PRIME, 0);
    CHECK_CL(clfftSetLayout(plan, CLFFT_REAL, CLFFT_HERMITIAN_PLANAR));
    CHECK_CL(clfftSetPlanCallback(plan, "one", "float one(global void *in, uint at, global void *no) { return 1; }", 0,
                                  PRECALLBACK, NULL, 0));
    CHECK_EQUAL(clfftBakePlan(plan, 1, &cl.queue, NULL, NULL), CLFFT_INVALID_PLAN);
}

TEST(runs_that_overlap_keep_their_callbacks_apart) {
    enum { RUNS = 6 };
    clfftPlanHandle plan = create(CLFFT_1D, PRIME, 0);
    CHECK_CL(clfftSetPlanCallback(plan, "get",
                                  "float2 get(global void *in, uint at, global void *no) {"
                                  "    return ((global float2 *)in)[at]; }",
                                  0, PRECALLBACK, NULL, 0));
    CHECK_CL(clfftSetPlanCallback(plan, "put",
                                  "void put(global void *out, uint at, global void *no, float2 value) {"
                                  "    ((global float2 *)out)[at] = value; }",
                                  0, POSTCALLBACK, NULL, 0));
    cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    cl_command_queue queue = clCreateCommandQueueWithProperties(cl.context, cl.device, properties, NULL);
    cl_event gate = clCreateUserEvent(cl.context, NULL);
    cl_mem buffers[RUNS];
    for (int i = 0; i < RUNS; i++) {
        float complex values[PRIME] = {0};
        values[i] = 1;
        buffers[i] = lw_test_buffer(&cl, sizeof values, values);
        REQUIRE_CL(clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &queue, 1, &gate, NULL, &buffers[i], NULL, NULL));
    }
    CHECK_STATUS(clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &queue, 1, NULL, NULL, buffers, NULL, NULL),
                 CL_INVALID_EVENT_WAIT_LIST);
    CHECK_CL(clfftDestroyPlan(&plan));
    clSetUserEventStatus(gate, CL_COMPLETE);
    CHECK_CL(clFinish(queue));
    for (int i = 0; i < RUNS; i++) {
        float complex values[PRIME];
        lw_test_read(&cl, buffers[i], sizeof values, values);
        CHECK_NEAR(cabs(values[1] - root((double)i / PRIME)), 0, 1e-6);
        clReleaseMemObject(buffers[i]);
    }
    clReleaseEvent(gate);
    clReleaseCommandQueue(queue);
}

TEST(no_plane_is_written_over_another) {
    clfftPlanHandle plan = create(CLFFT_1D, PRIME, 0);
    CHECK_CL(clfftSetLayout(plan, CLFFT_COMPLEX_PLANAR, CLFFT_COMPLEX_PLANAR));
    CHECK_CL(clfftSetResultLocation(plan, CLFFT_OUTOFPLACE));
    static const struct {
        int planes[4]; /* the input's, then the output's */
        cl_int status;
    } cases[] = {
        {{0, 1, 2, 3}, CL_SUCCESS},          {{0, 0, 2, 3}, CL_SUCCESS},          {{0, 1, 0, 1}, CL_SUCCESS},
        {{0, 1, 0, 3}, CL_SUCCESS},          {{0, 1, 1, 0}, CL_MEM_COPY_OVERLAP}, {{0, 1, 2, 1}, CL_MEM_COPY_OVERLAP},
        {{0, 1, 2, 0}, CL_MEM_COPY_OVERLAP}, {{0, 1, 1, 3}, CL_MEM_COPY_OVERLAP}, {{0, 1, 2, 2}, CL_MEM_COPY_OVERLAP},
        {{0, 0, 0, 0}, CL_MEM_COPY_OVERLAP},
    };
    cl_mem buffers[4], given[4];
    for (size_t i = 0; i < LW_COUNT(buffers); i++)
        buffers[i] = lw_test_buffer(&cl, ROOM * sizeof(float), (float[ROOM]){0});
    for (size_t i = 0; i < LW_COUNT(cases); i++) {
        for (size_t j = 0; j < LW_COUNT(given); j++)
            given[j] = buffers[cases[i].planes[j]];
        CHECK_STATUS(clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &cl.queue, 0, NULL, NULL, given, given + 2, NULL),
                     cases[i].status);
    }
    CHECK_CL(clFinish(cl.queue));
    for (size_t i = 0; i < LW_COUNT(buffers); i++)
        clReleaseMemObject(buffers[i]);
}

static void CL_CALLBACK count_call(clfftPlanHandle plan, void *calls) {
    *(int *)calls += plan != 0;
}

TEST(baking_needs_no_queue_and_always_notifies) {
    clfftPlanHandle plan = create(CLFFT_1D, PRIME, 0);
    int calls = 0;
    size_t size;
    CHECK_CL(clfftBakePlan(plan, 0, NULL, count_call, &calls));
    CHECK_CL(clfftGetTmpBufSize(plan, &size));
    CHECK_CL(clfftSetLayout(plan, CLFFT_REAL, CLFFT_HERMITIAN_PLANAR));
    CHECK_EQUAL(clfftBakePlan(plan, 1, &cl.queue, count_call, &calls), CLFFT_INVALID_PLAN);
    CHECK_EQUAL(calls, 2);
}

TEST(a_distance_of_zero_is_not_taken_for_packed) {
    clfftPlanHandle plan = create(CLFFT_1D, PRIME, 0);
    CHECK_CL(clfftSetPlanDistance(plan, 0, 0));
    CHECK_CL(clfftBakePlan(plan, 1, &cl.queue, NULL, NULL));
    CHECK_CL(clfftSetPlanBatchSize(plan, 2));
    CHECK_EQUAL(clfftBakePlan(plan, 1, &cl.queue, NULL, NULL), CLFFT_NOTIMPLEMENTED);
}

TEST(settings_read_back) {
    clfftPlanHandle plan = create(CLFFT_2D, 4, 5);
    size_t sizes[3], other;
    cl_uint count;
    cl_float scale;
    cl_context context;
    clfftDim rank;
    clfftLayout layouts[2];
    clfftPrecision precision;
    clfftResultLocation location;
    clfftResultTransposed transposed;
    CHECK(!clfftGetPlanContext(plan, &context) && context == cl.context);
    CHECK(!clfftGetPlanDim(plan, &rank, &count) && rank == CLFFT_2D && count == 2);
    CHECK(!clfftGetPlanScale(plan, CLFFT_BACKWARD, &scale) && scale == 1 / 20.0F);
    CHECK(!clfftGetPlanInStride(plan, CLFFT_2D, sizes) && sizes[0] == 1 && sizes[1] == 4);
    CHECK(!clfftSetPlanOutStride(plan, CLFFT_2D, (size_t[]){2, 9}) && !clfftGetPlanOutStride(plan, CLFFT_2D, sizes) &&
          sizes[1] == 9);
    CHECK(!clfftSetPlanDistance(plan, 30, 50) && !clfftGetPlanDistance(plan, sizes, &other) && *sizes == 30 &&
          other == 50);
    CHECK(!clfftSetPlanLength(plan, CLFFT_1D, (size_t[]){7}) && !clfftGetPlanLength(plan, CLFFT_1D, sizes) &&
          *sizes == 7);
    CHECK(!clfftSetPlanPrecision(plan, CLFFT_DOUBLE) && !clfftGetPlanPrecision(plan, &precision) &&
          precision == CLFFT_DOUBLE);
    CHECK(!clfftGetPlanBatchSize(plan, sizes) && *sizes == 1);
    CHECK(!clfftGetLayout(plan, layouts, layouts + 1) && layouts[1] == CLFFT_COMPLEX_INTERLEAVED);
    CHECK(!clfftGetResultLocation(plan, &location) && location == CLFFT_INPLACE);
    CHECK(!clfftGetPlanTransposeResult(plan, &transposed) && transposed == CLFFT_NOTRANSPOSE);
    CHECK_EQUAL(clfftGetPlanLength(plan, CLFFT_2D, sizes), CLFFT_INVALID_ARG_INDEX);
    CHECK_EQUAL(clfftSetPlanLength(plan, CLFFT_1D, (size_t[]){0}), CLFFT_INVALID_ARG_VALUE);
    CHECK_EQUAL(clfftSetLayout(plan, CLFFT_REAL, CLFFT_REAL), CLFFT_NOTIMPLEMENTED);
    CHECK_EQUAL(clfftGetTmpBufSize(plan, sizes), CLFFT_INVALID_OPERATION);
    CHECK_CL(clfftTeardown());
    CHECK_EQUAL(clfftGetPlanBatchSize(plan, sizes), CLFFT_INVALID_PLAN);
}
