/* NVIDIA's driver is there, and does not start. */
#include "driver/api/fixture.h"
#include "driver/cuda/mock.h"

#include <stdlib.h>

TEST(the_cpu_works_and_only_a_search_for_gpus_starts_cuda) {
    enum { DRIVER_MISMATCH = 803 };
    mock.start_result = DRIVER_MISMATCH;
    lw_test_cl cl = lw_test_open_type(CL_DEVICE_TYPE_CPU);
    CHECK_EQUAL(mock.starts, 0);
    cl_uint count;
    CHECK_STATUS(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_GPU, 0, NULL, &count), CL_DEVICE_NOT_FOUND);
    CHECK_CL(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count));
    CHECK_EQUAL(count, 1);
    CHECK_EQUAL(mock.starts, 1);
    int value = 0;
    cl_mem buffer = lw_test_buffer(&cl, sizeof value, &(int){5});
    lw_test_read(&cl, buffer, sizeof value, &value);
    CHECK_EQUAL(value, 5);
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&cl);
}
