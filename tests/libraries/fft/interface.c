/* What lanework/fft.h promises besides right answers: errors, events, threads, the cache and source. */
#include "base/text.h"
#include "lanework/fft.h"
#include "support/opencl.h"

#include <complex.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LENGTH = 256, BYTES = LENGTH * sizeof(float complex) }; /* alone, it takes two passes and so needs scratch */

static lw_test_cl cl;

static cl_int create(const lw_fft_description *description, lw_fft_plan **plan) {
    if (!cl.context)
        cl = lw_test_open();
    return lw_fft_create(cl.context, cl.device, description, plan);
}

static lw_fft_plan *forward_plan(void) {
    lw_fft_description description = lw_fft_describe(LW_FFT_FORWARD, LENGTH);
    lw_fft_plan *plan;
    REQUIRE_CL(create(&description, &plan));
    return plan;
}

static cl_mem impulse_at(int place) {
    float complex values[LENGTH] = {0};
    values[place] = 1;
    return lw_test_buffer(&cl, BYTES, values);
}

static void check_spectrum_of_impulse(cl_mem buffer, int length, int place) {
    float complex values[LENGTH];
    lw_test_read(&cl, buffer, length * sizeof *values, values);
    double worst = 0;
    for (int k = 0; k < length; k++)
        worst += cabs(values[k] - cexp(-2 * M_PI * I * k * place / length)) / length;
    CHECK_NEAR(worst, 0, 1e-6);
}

static void check_refused(lw_fft_description description, const char *cause) {
    lw_fft_plan *plan = (lw_fft_plan *)&description;
    CHECK(create(&description, &plan) != CL_SUCCESS);
    CHECK_CONTAINS(lw_fft_error(), cause);
    CHECK(plan == NULL);
}

#define REFUSED(change, cause)                                       \
    do {                                                             \
        lw_fft_description bad = lw_fft_describe(LW_FFT_FORWARD, 8); \
        (change);                                                    \
        check_refused(bad, cause);                                   \
    } while (0)

TEST(bad_descriptions) {
    REFUSED(bad.lengths[0] = 0, "lengths[0] is zero");
    REFUSED(bad.rank = 2, "lengths[1] is zero");
    REFUSED(bad.batch = 0, "batch is zero");
    REFUSED(bad.rank = 4, "rank is 4");
    REFUSED(bad.kind = 99, "kind is 99");
    REFUSED(bad.size = 8, "lw_fft_describe");
    REFUSED(bad.kind = LW_FFT_CONVOLVE, "filter_lengths[0] is zero");
    REFUSED((bad.kind = LW_FFT_DCT1, bad.lengths[0] = 1), "two points");
    REFUSED(bad.lengths[0] = SIZE_MAX, "overflows");
    REFUSED(bad.batch = SIZE_MAX / 8 + 2, "overflows");
    REFUSED(bad.input.offset = SIZE_MAX, "input's size overflows");
    REFUSED(bad.output.strides[0] = SIZE_MAX / 4, "output's size overflows");
    REFUSED(bad.lengths[0] = (size_t)1 << 45, "largest buffer");
    REFUSED((bad.batch = 2, bad.output.distance = 7), "output's strides overlap");
    REFUSED((bad.batch = 2, bad.input.distance = 1), "input's strides overlap");
}

TEST(bad_buffers_leave_the_output_alone) {
    lw_fft_plan *plan = forward_plan();
    cl_mem input = impulse_at(0), output = impulse_at(1), small = lw_test_buffer(&cl, BYTES - 1, NULL);
    CHECK_STATUS(lw_fft_enqueue(plan, cl.queue, small, output, 0, NULL, NULL), CL_INVALID_BUFFER_SIZE);
    CHECK_CONTAINS(lw_fft_error(), "input buffer is too small: it has 2047 bytes, and needs 2048");
    CHECK_STATUS(lw_fft_enqueue(plan, cl.queue, input, small, 0, NULL, NULL), CL_INVALID_BUFFER_SIZE);
    CHECK_STATUS(lw_fft_enqueue(plan, cl.queue, output, output, 0, NULL, NULL), CL_MEM_COPY_OVERLAP);
    CHECK_STATUS(lw_fft_enqueue(plan, cl.queue, NULL, output, 0, NULL, NULL), CL_INVALID_MEM_OBJECT);
    CHECK_STATUS(lw_fft_enqueue(plan, NULL, input, output, 0, NULL, NULL), CL_INVALID_COMMAND_QUEUE);
    CHECK_STATUS(lw_fft_enqueue(plan, cl.queue, input, output, 1, NULL, NULL), CL_INVALID_EVENT_WAIT_LIST);
    CHECK_STATUS(lw_fft_enqueue_convolution(plan, cl.queue, input, input, output, 0, NULL, NULL), CL_INVALID_OPERATION);
    CHECK_CL(lw_fft_enqueue(plan, cl.queue, output, input, 0, NULL, NULL));
    check_spectrum_of_impulse(input, LENGTH, 1);
    clReleaseMemObject(input);
    clReleaseMemObject(output);
    clReleaseMemObject(small);
    lw_fft_destroy(plan);
}

TEST(buffers_must_allow_what_kernels_do) {
    lw_fft_plan *plan = forward_plan();
    cl_mem any = impulse_at(0), write_only = clCreateBuffer(cl.context, CL_MEM_WRITE_ONLY, BYTES, NULL, NULL);
    cl_mem read_only = clCreateBuffer(cl.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, BYTES,
                                      (float complex[LENGTH]){[2] = 1}, NULL);
    CHECK_STATUS(lw_fft_enqueue(plan, cl.queue, any, read_only, 0, NULL, NULL), CL_INVALID_MEM_OBJECT);
    CHECK_CONTAINS(lw_fft_error(), "output buffer is CL_MEM_READ_ONLY");
    CHECK_STATUS(lw_fft_enqueue(plan, cl.queue, any, write_only, 0, NULL, NULL), CL_INVALID_MEM_OBJECT);
    CHECK_CONTAINS(lw_fft_error(), "output buffer is CL_MEM_WRITE_ONLY");
    CHECK_STATUS(lw_fft_enqueue(plan, cl.queue, write_only, any, 0, NULL, NULL), CL_INVALID_MEM_OBJECT);
    CHECK_CONTAINS(lw_fft_error(), "input buffer is CL_MEM_WRITE_ONLY");
    CHECK_CL(lw_fft_enqueue(plan, cl.queue, read_only, any, 0, NULL, NULL));
    check_spectrum_of_impulse(any, LENGTH, 2);
    clReleaseMemObject(any);
    clReleaseMemObject(write_only);
    clReleaseMemObject(read_only);
    lw_fft_destroy(plan);
}

static cl_mem part_of(cl_mem whole, size_t origin) {
    return clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){origin, BYTES}, NULL);
}

TEST(sub_buffers_may_adjoin_but_not_overlap) {
    lw_fft_plan *plan = forward_plan();
    cl_mem whole = lw_test_buffer(&cl, 2 * BYTES, (float complex[2 * LENGTH]){[LENGTH + 3] = 1});
    cl_mem low = part_of(whole, 0), middle = part_of(whole, BYTES / 2), high = part_of(whole, BYTES);
    CHECK_STATUS(lw_fft_enqueue(plan, cl.queue, high, middle, 0, NULL, NULL), CL_MEM_COPY_OVERLAP);
    CHECK_STATUS(lw_fft_enqueue(plan, cl.queue, whole, middle, 0, NULL, NULL), CL_MEM_COPY_OVERLAP);
    CHECK_CL(lw_fft_enqueue(plan, cl.queue, high, low, 0, NULL, NULL));
    check_spectrum_of_impulse(low, LENGTH, 3);
    clReleaseMemObject(low);
    clReleaseMemObject(middle);
    clReleaseMemObject(high);
    clReleaseMemObject(whole);
    lw_fft_destroy(plan);
}

TEST(a_waiting_run_holds_up_no_other) {
    lw_fft_plan *plan = forward_plan();
    cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    cl_command_queue queue = clCreateCommandQueueWithProperties(cl.context, cl.device, properties, NULL);
    cl_mem buffers[] = {impulse_at(3), impulse_at(0), impulse_at(5), impulse_at(0)};
    cl_event gate = clCreateUserEvent(cl.context, NULL), held, unheld;
    REQUIRE_CL(lw_fft_enqueue(plan, queue, buffers[0], buffers[1], 1, &gate, &held));
    REQUIRE_CL(lw_fft_enqueue(plan, cl.queue, buffers[2], buffers[3], 0, NULL, &unheld));
    lw_fft_destroy(plan);
    CHECK_CL(clWaitForEvents(1, &unheld));
    check_spectrum_of_impulse(buffers[3], LENGTH, 5);
    cl_int state;
    clGetEventInfo(held, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    CHECK(state > CL_RUNNING);
    clSetUserEventStatus(gate, CL_COMPLETE);
    CHECK_CL(clWaitForEvents(1, &held));
    check_spectrum_of_impulse(buffers[1], LENGTH, 3);
    for (size_t i = 0; i < LW_COUNT(buffers); i++)
        clReleaseMemObject(buffers[i]);
    clReleaseEvent(gate);
    clReleaseEvent(held);
    clReleaseEvent(unheld);
    clReleaseCommandQueue(queue);
}

typedef struct {
    lw_fft_plan *shared;
    int place;
} errand;

static void *run_many_times(void *argument) {
    const errand *task = argument;
    cl_command_queue queue = clCreateCommandQueueWithProperties(cl.context, cl.device, NULL, NULL);
    cl_mem input = impulse_at(task->place), output = impulse_at(0);
    for (int round = 0; round < 40; round++) {
        lw_fft_plan *own = forward_plan();
        CHECK_CL(lw_fft_enqueue(round % 2 ? own : task->shared, queue, input, output, 0, NULL, NULL));
        lw_fft_destroy(own);
        clFinish(queue);
        check_spectrum_of_impulse(output, LENGTH, task->place);
    }
    clReleaseMemObject(input);
    clReleaseMemObject(output);
    clReleaseCommandQueue(queue);
    return NULL;
}

TEST(threads_share_a_plan) {
    lw_fft_plan *plan = forward_plan();
    pthread_t threads[4];
    errand tasks[LW_COUNT(threads)];
    for (size_t i = 0; i < LW_COUNT(threads); i++) {
        tasks[i] = (errand){plan, (int)i + 1};
        REQUIRE(pthread_create(&threads[i], NULL, run_many_times, &tasks[i]) == 0);
    }
    for (size_t i = 0; i < LW_COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    lw_fft_destroy(plan);
}

TEST(a_plan_prints_itself_and_outlives_the_cache) {
    lw_fft_plan *plan = forward_plan();
    lw_fft_clear_cache();
    CHECK_CONTAINS(lw_fft_plan_text(plan), "forward of 256, batch 1, single precision");
    CHECK_CONTAINS(lw_fft_plan_text(plan), "kernel: input > ");
    lw_fft_destroy(plan);
}

static void CL_CALLBACK note_end(cl_context context, void *has_ended) {
    (void)context;
    *(atomic_bool *)has_ended = true;
}

/* Whatever the cache kept of the plan would keep its context alive. */
TEST(the_cache_does_not_keep_the_large_tables_of_a_destroyed_plan) {
    static atomic_bool has_ended;
    lw_test_cl own = lw_test_open();
    CHECK_CL(clSetContextDestructorCallback(own.context, note_end, &has_ended));
    lw_fft_description description = lw_fft_describe(LW_FFT_FORWARD, 1000003);
    lw_fft_plan *plans[2];
    for (size_t i = 0; i < LW_COUNT(plans); i++)
        REQUIRE_CL(lw_fft_create(own.context, own.device, &description, &plans[i]));
    for (size_t i = 0; i < LW_COUNT(plans); i++)
        lw_fft_destroy(plans[i]);
    lw_test_close(&own);
    for (int tries = 0; tries < 1000 && !has_ended; tries++)
        usleep(10 * 1000);
    CHECK(has_ended);
}

static void add_source(lw_text *text, lw_fft_kind kind, size_t length, const char *name) {
    lw_fft_description description = lw_fft_describe(kind, length);
    description.scaling = kind == LW_FFT_REAL_INVERSE ? LW_FFT_NORMALIZED : LW_FFT_UNSCALED;
    char *source;
    REQUIRE_CL(lw_fft_source(&description, name, 16, &source));
    lw_text_add(text, source);
    free(source);
}

TEST(source_runs_inside_a_kernel) {
    lw_fft_destroy(forward_plan());
    lw_text text = {0};
    add_source(&text, LW_FFT_FORWARD, 37, "fft");
    add_source(&text, LW_FFT_REAL_FORWARD, 12, "there");
    add_source(&text, LW_FFT_REAL_INVERSE, 12, "back");
    lw_text_add(&text, "kernel void run(global float2 *values) {\n"
                       "    local float2 data[37], work[fft_work + there_work + back_work];\n"
                       "    int item = get_local_id(0);\n"
                       "    for (int i = item; i < 37; i += 16) data[i] = values[i];\n"
                       "    there(data + 1, work, item);\n"
                       "    back(data + 1, work, item);\n"
                       "    if (item == 0) data[7] = 0;\n"
                       "    fft(data, work, item);\n"
                       "    for (int i = item; i < 37; i += 16) values[i] = data[i];\n"
                       "}\n");
    cl_kernel kernel = lw_test_kernel(&cl, lw_text_string(&text), NULL, "run");
    cl_mem values = impulse_at(2);
    SET_ARGUMENT(kernel, 0, values);
    lw_test_launch(&cl, kernel, 16, 16);
    check_spectrum_of_impulse(values, 37, 2);
    clReleaseMemObject(values);
    clReleaseKernel(kernel);
    lw_text_free(&text);
}

TEST(source_is_refused_for_what_cannot_be_a_function) {
    char *source;
    lw_fft_description description = lw_fft_describe(LW_FFT_FORWARD, 1 << 16);
    CHECK_STATUS(lw_fft_source(&description, "f", 1024, &source), CL_INVALID_VALUE);
    CHECK_CONTAINS(lw_fft_error(), "does not fit in one work-group");
    CHECK_STATUS(lw_fft_source(&description, "f(); g", 1024, &source), CL_INVALID_VALUE);
    CHECK_CONTAINS(lw_fft_error(), "identifier");
    description.lengths[0] = 1000;
    for (size_t items = 0; items < 4; items++) {
        CHECK_STATUS(lw_fft_source(&description, "f", items, &source), CL_INVALID_VALUE);
        CHECK_CONTAINS(lw_fft_error(), "at least 4 work-items");
    }
    CHECK(source == NULL);
}

/* The tables for the longer ones would fill any memory. */
TEST(source_is_refused_for_a_huge_length_of_any_kind) {
    static const size_t lengths[] = {40000, (size_t)1 << 36, ((size_t)1 << 54) - 1};
    for (lw_fft_kind kind = LW_FFT_FORWARD; kind <= LW_FFT_DST4; kind++) {
        for (size_t i = 0; i < LW_COUNT(lengths); i++) {
            lw_fft_description description = lw_fft_describe(kind, lengths[i]);
            char *source, cause[80];
            snprintf(cause, sizeof cause, "of %zu points does not fit in one work-group", lengths[i]);
            CHECK_STATUS(lw_fft_source(&description, "f", 64, &source), CL_INVALID_VALUE);
            CHECK_CONTAINS(lw_fft_error(), cause);
        }
    }
}

/* The data fits a buffer, and the chirps for its factor of 37 do not. */
TEST(a_length_whose_tables_fit_no_buffer_is_refused) {
    lw_fft_destroy(forward_plan());
    cl_ulong largest;
    REQUIRE_CL(clGetDeviceInfo(cl.device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, NULL));
    size_t length = largest / sizeof(float complex) / 74 * 74;
    char cause[80];
    snprintf(cause, sizeof cause, "of %zu points needs at least", length);
    check_refused(lw_fft_describe(LW_FFT_FORWARD, length), cause);
    check_refused(lw_fft_describe(LW_FFT_DCT2, length), cause);
}

/* The gap between the two transforms is never touched, so this costs address space and no memory. */
TEST(addresses_pass_32_bits) {
    lw_fft_description description = lw_fft_describe(LW_FFT_FORWARD, 16);
    description.batch = 2;
    description.input.distance = ((size_t)1 << 29) + 8;
    size_t second = description.input.distance * sizeof(float complex);
    lw_fft_plan *plan;
    if (create(&description, &plan) != CL_SUCCESS) {
        CHECK_CONTAINS(lw_fft_error(), "largest buffer");
        return;
    }
    cl_mem input = lw_test_buffer(&cl, second + BYTES, NULL), output = impulse_at(0), impulse = impulse_at(3);
    CHECK_CL(clEnqueueCopyBuffer(cl.queue, output, input, 0, 0, BYTES, 0, NULL, NULL));
    CHECK_CL(clEnqueueCopyBuffer(cl.queue, impulse, input, 0, second, BYTES, 0, NULL, NULL));
    CHECK_CL(lw_fft_enqueue(plan, cl.queue, input, output, 0, NULL, NULL));
    CHECK_CL(clEnqueueCopyBuffer(cl.queue, output, impulse, 16 * sizeof(float complex), 0, BYTES / 2, 0, NULL, NULL));
    check_spectrum_of_impulse(impulse, 16, 3);
    clReleaseMemObject(input);
    clReleaseMemObject(output);
    clReleaseMemObject(impulse);
    lw_fft_destroy(plan);
}
