/* What a driver's scheduler adds to launches of different lengths, on the first CPU device.
 *
 * The kernel is a chain of arithmetic in 4,096 work-items, and a loop count sets its length. Each row gives the median
 * microseconds for a launch that is waited for, for one among many in a row, and for one after the driver has idled. */
#include "base/macros.h"
#include "base/os/clock.h"
#include "libraries/client/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { ITEMS = 4096, SAMPLES = 15, IDLE_MICROSECONDS = 15000 };

static const char source[] = "kernel void run(global uint *out, int rounds) {\n"
                             "    uint x = get_global_id(0);\n"
                             "    for (int i = 0; i < rounds; i++) x = x * x + i;\n"
                             "    out[get_global_id(0)] = x;\n"
                             "}";

static cl_command_queue queue;
static cl_kernel kernel;

static void require(bool holds, const char *complaint) {
    if (holds)
        return;
    fprintf(stderr, "scheduling: %s\n", complaint);
    exit(1);
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_microseconds(int launches, int per_wait, bool after_idling) {
    double samples[SAMPLES];
    for (int sample = 0; sample < SAMPLES; sample++) {
        if (after_idling)
            usleep(IDLE_MICROSECONDS);
        double start = lw_seconds();
        for (int i = 1; i <= launches; i++) {
            require(!clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, NULL),
                    "a launch failed");
            if (i % per_wait == 0)
                clFinish(queue);
        }
        samples[sample] = (lw_seconds() - start) * 1e6 / launches;
    }
    qsort(samples, SAMPLES, sizeof *samples, compare);
    return samples[SAMPLES / 2];
}

static void check_result(cl_mem buffer, cl_uint rounds) {
    cl_uint last = 0, expected = ITEMS - 1;
    for (cl_uint i = 0; i < rounds; i++)
        expected = expected * expected + i;
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, (ITEMS - 1) * sizeof last, sizeof last, &last, 0, NULL, NULL);
    require(last == expected, "the result is wrong");
}

int main(void) {
    lw_client_device device;
    lw_text log = {0};
    require(!lw_loader_open() && lw_find_device("cpu", &device), "there is no CPU device");
    cl_context context = clCreateContext(NULL, 1, &device.id, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device.id, NULL, NULL);
    cl_program program = lw_build_source(context, device.id, source, NULL, &log);
    require(program, lw_text_string(&log));
    kernel = clCreateKernel(program, "run", NULL);
    cl_mem buffer = clCreateBuffer(context, 0, ITEMS * sizeof(cl_uint), NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);

    printf("%s, %lu threads\n%8s %10s %10s %10s\n", device.platform_name,
           lw_device_number(device.id, CL_DEVICE_MAX_COMPUTE_UNITS), "rounds", "waited", "in a row", "after idle");
    for (cl_uint rounds = 4; rounds <= 1 << 14; rounds *= 8) {
        int launches = LW_MAX(32768 / (int)rounds, 2);
        clSetKernelArg(kernel, 1, sizeof rounds, &rounds);
        double waited = median_microseconds(launches, 1, false);
        double in_a_row = median_microseconds(launches, launches, false);
        printf("%8u %10.2f %10.2f %10.2f\n", rounds, waited, in_a_row, median_microseconds(1, 1, true));
        check_result(buffer, rounds);
    }
    return 0;
}
