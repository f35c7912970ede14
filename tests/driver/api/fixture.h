/* A context whose errors the tests can read. */
#pragma once

#define CL_ENABLE_BETA_EXTENSIONS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "support/opencl.h"

#include <CL/cl_ext.h>
#include <stdatomic.h>

#ifndef cl_ext_buffer_device_address
#define CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT 0x5000
#define CL_MEM_DEVICE_ADDRESS_EXT 0x5001
#define CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT 0x5002
#endif

/* Four threads run its kernels, however many cores there are. */
lw_test_cl open_fixture(void);
cl_command_queue open_queue(const lw_test_cl *cl, cl_command_queue_properties flags);

/* The latest reason that this thread's calls were given. Reading it clears it. */
const char *take_reason(void);

/* The call must fail with that code, and the context's callback must hear a reason that has those words. */
#define CHECK_REFUSED(call, code, words) (CHECK_STATUS(call, code), CHECK_CONTAINS(take_reason(), words))
/* For a call that makes an object, and is given `&status`. */
#define CHECK_NOT_MADE(call, code, words) (CHECK((call) == NULL), CHECK_REFUSED(status, code, words))

/* The answer to a query, such as QUERY(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT). */
#define QUERY(type, function, ...)                                       \
    __extension__({                                                      \
        type answer_ = (type){0};                                        \
        CHECK_CL(function(__VA_ARGS__, sizeof answer_, &answer_, NULL)); \
        answer_;                                                         \
    })

#define NO_EVENTS 0, NULL, NULL

/* Of cl_ext_buffer_device_address. The buffer copies `contents`, unless that is NULL. */
cl_mem addressed_buffer(const lw_test_cl *cl, size_t size, const void *contents);
cl_int set_device_pointer(const lw_test_cl *cl, cl_kernel kernel, cl_uint index, cl_ulong address);

cl_int status_of(cl_event event);
cl_event user_event(const lw_test_cl *cl);

/* Sleeps until the counter reaches the goal, without calling OpenCL. False after ten seconds. */
bool await_count(const atomic_int *counter, int goal);
