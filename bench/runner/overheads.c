/* A driver's fixed costs: starting, launching, and memory. */
#include "base/file.h"
#include "base/os/clock.h"
#include "runner.h"

#include <stdlib.h>
#include <string.h>

enum { LAUNCHES = 2000 };

static double peak_megabytes(void) {
    lw_text status = {0};
    const char *line = lw_file_read("/proc/self/status", 1 << 20, &status) ? strstr(status.data, "VmHWM:") : NULL;
    double kilobytes = line ? strtod(line + strlen("VmHWM:"), NULL) : 0;
    lw_text_free(&status);
    return kilobytes / 1024;
}

static double seconds_per_launch(const driver *cl, cl_kernel kernel, size_t items, int count, bool waits_for_each) {
    double start = lw_seconds();
    for (int i = 0; i < count; i++) {
        CALL(clEnqueueNDRangeKernel, cl->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
        if (waits_for_each)
            CALL(clFinish, cl->queue);
    }
    CALL(clFinish, cl->queue);
    return (lw_seconds() - start) / count;
}

void time_overheads(void) {
    double start = lw_seconds();
    driver cl = open_driver();
    cl_kernel kernel = build_kernel(&cl, "kernel void run(global uint *n) { n[get_global_id(0)] += 1; }");
    array counters = make_array(&cl, "u32[64]=out");
    CALL(clSetKernelArg, kernel, 0, sizeof counters.memory, &counters.memory);
    seconds_per_launch(&cl, kernel, counters.count, 1, false);
    double first_result = lw_seconds() - start;
    double round_trip = seconds_per_launch(&cl, kernel, counters.count, LAUNCHES, true);
    double enqueue = seconds_per_launch(&cl, kernel, counters.count, LAUNCHES, false);

    cl_uint total = 0;
    CALL(clEnqueueReadBuffer, cl.queue, counters.memory, CL_TRUE, 0, sizeof total, &total, 0, NULL, NULL);
    if (total != 2 * LAUNCHES + 1)
        die("%u of %d launches ran", total, 2 * LAUNCHES + 1);
    printf("%.3f %.3f %.3f %.1f\n", first_result * 1e3, round_trip * 1e6, enqueue * 1e6, peak_megabytes());
}
