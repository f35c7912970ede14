/* A GPU beside a CPU under LANEWORK_AS_GPU, which is read once and so needs a process of its own. */
#include "driver/api/fixture.h"
#include "driver/cuda/mock.h"

#include <stdlib.h>

enum { NVIDIA = 0x10de };

TEST(real_gpus_come_first_and_the_cpu_stays_the_default) {
    setenv("LANEWORK_AS_GPU", "on", 1);
    lw_test_cl cl = lw_test_open_type(CL_DEVICE_TYPE_DEFAULT);
    CHECK_EQUAL(mock.starts, 0);
    CHECK_EQUAL(QUERY(cl_device_type, clGetDeviceInfo, cl.device, CL_DEVICE_TYPE), CL_DEVICE_TYPE_GPU);
    const cl_device_type searches[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
    for (size_t i = 0; i < 2; i++) {
        cl_device_id devices[8];
        cl_uint count = 0;
        REQUIRE_CL(clGetDeviceIDs(cl.platform, searches[i], 8, devices, &count));
        REQUIRE(count >= 2 && count <= 8);
        for (cl_uint d = 0; d < count - 1; d++)
            CHECK_EQUAL(QUERY(cl_uint, clGetDeviceInfo, devices[d], CL_DEVICE_VENDOR_ID), NVIDIA);
        CHECK(devices[count - 1] == cl.device);
    }
    lw_test_close(&cl);
}
