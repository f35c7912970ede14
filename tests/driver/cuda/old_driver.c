/* NVIDIA's driver is from before CUDA 11.8. */
#include "driver/api/fixture.h"
#include "driver/cuda/mock.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

TEST(it_is_refused_with_a_reason_and_never_started) {
    setenv("LANEWORK_LOG", "info", true);
    lw_test_cl cl = lw_test_open_type(CL_DEVICE_TYPE_CPU);
    FILE *log = tmpfile();
    int own_errors = dup(STDERR_FILENO);
    REQUIRE(log && own_errors >= 0 && dup2(fileno(log), STDERR_FILENO) >= 0);
    cl_uint count;
    cl_int status = clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_GPU, 0, NULL, &count);
    dup2(own_errors, STDERR_FILENO);
    char logged[1000] = "";
    CHECK(pread(fileno(log), logged, sizeof logged - 1, 0) > 0);
    CHECK_STATUS(status, CL_DEVICE_NOT_FOUND);
    CHECK_CONTAINS(logged, "older than CUDA 11.8");
    CHECK_EQUAL(mock.starts, 0);
    fclose(log);
    lw_test_close(&cl);
}
