/* Asks a device what it is like. */
#include "libraries/fft/problem/machine.h"

#include "base/processor.h"
#include "libraries/fft/problem/error.h"

#include <stdint.h>

enum { KIB = 1024 };

lw_fft_machine lw_fft_any_gpu(lw_fft_precision precision) {
    bool is_double = precision == LW_FFT_DOUBLE;
    return (lw_fft_machine){
        .real_size = is_double ? sizeof(cl_double) : sizeof(cl_float),
        .width = 1,
        .units = 1,
        .max_items = 1024,
        .local_bytes = 48 * KIB,
        .max_buffer = SIZE_MAX,
        .scratch_limit = SIZE_MAX,
        .easy_radix = 16,
        .item_points = is_double ? 8 : 16,
        .group_items = 128,
        .column_bytes = 128,
        .column_tile = 64 * KIB,
        .exchange_bytes = 48 * KIB,
        .twiddle_bytes = 4 * KIB,
    };
}

/* The answer to a query for an unsigned integer of any size. */
static cl_ulong ask(cl_device_id device, cl_device_info query) {
    union {
        cl_uint narrow;
        cl_ulong wide;
    } value = {0};
    size_t size = 0;
    if (clGetDeviceInfo(device, query, sizeof value, &value, &size) != CL_SUCCESS)
        return 0;
    return size == sizeof value.narrow ? value.narrow : value.wide;
}

/* A driver that vectorizes across work-items may report a width of 1. Its device is the host all the same. */
static size_t vector_floats(cl_device_id device) {
    size_t floats = ask(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
    return floats == 1 ? lw_host_processor()->float_vector_bytes / sizeof(cl_float) : floats;
}

static void adapt_to_cpu(cl_device_id device, lw_fft_machine *machine) {
    size_t floats = vector_floats(device);
    size_t vector_bytes = floats >= 16 ? 64 : floats >= 8 ? 32 : 16;
    machine->width = vector_bytes / machine->real_size;
    machine->easy_radix = vector_bytes == 64 ? 16 : 8; /* vectors so wide come with twice the registers */
    machine->local_bytes = LW_MIN(machine->local_bytes, 640 * KIB);
    machine->long_line_bytes = 16 * KIB * KIB;
}

cl_int lw_fft_inspect(cl_device_id device, lw_fft_precision precision, lw_fft_machine *machine) {
    cl_device_type type = device ? ask(device, CL_DEVICE_TYPE) : 0;
    if (!type)
        return lw_fft_fail(CL_INVALID_DEVICE, "the device is not valid");
    if (precision == LW_FFT_DOUBLE && !ask(device, CL_DEVICE_DOUBLE_FP_CONFIG))
        return lw_fft_fail(CL_INVALID_OPERATION, "the device has no double precision");
    *machine = lw_fft_any_gpu(precision);
    machine->units = LW_MAX(ask(device, CL_DEVICE_MAX_COMPUTE_UNITS), 1);
    machine->max_items = LW_MIN(ask(device, CL_DEVICE_MAX_WORK_GROUP_SIZE), machine->max_items);
    machine->local_bytes = ask(device, CL_DEVICE_LOCAL_MEM_SIZE);
    machine->max_buffer = ask(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    machine->scratch_limit = LW_MIN(machine->max_buffer, ask(device, CL_DEVICE_GLOBAL_MEM_SIZE) / 16);
    if (type & CL_DEVICE_TYPE_CPU || ask(device, CL_DEVICE_VENDOR_ID) == LW_CPU_AS_GPU_VENDOR_ID)
        adapt_to_cpu(device, machine);
    return CL_SUCCESS;
}
