/* A GPU beside a CPU under LANEWORK_CHECK, which is read once and so needs a process of its own. */
#include "driver/cuda/fixture.h"
#include "driver/cuda/mock.h"

#include <stdlib.h>

TEST(what_a_gpu_wrote_counts_as_initialized) {
    enum { COUNT = 8 };
    setenv("LANEWORK_CHECK", "on", 1);
    rig self = open_rig();
    cl_mem buffer = lw_test_buffer(&self.cl, COUNT * sizeof(int), NULL);
    CHECK_CL(clEnqueueFillBuffer(self.cl.queue, buffer, &(int){1}, sizeof(int), 0, COUNT * sizeof(int), NO_EVENTS));
    enqueue_add(&self, self.cl.queue, buffer, COUNT, 2, NULL, NULL);
    CHECK_CL(clFinish(self.cl.queue));
    CHECK(mock.grids > 0);
    enqueue_add(&self, self.cpu_queue, buffer, COUNT, 4, NULL, NULL);
    CHECK_EQUAL(count_equal(self.cpu_queue, buffer, COUNT, 7), COUNT);
    CHECK_CL(clReleaseMemObject(buffer));
    close_rig(&self);
}
