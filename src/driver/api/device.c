/* Listing and partitioning devices, and their clocks. */
#include "base/os/clock.h"
#include "driver/api/common.h"
#include "driver/api/platform.h"

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries, cl_device_id *devices,
                      cl_uint *num_devices) {
    cl_int error = lw_check_platform(platform);
    if (error)
        return error;
    if (devices ? !num_entries : !num_devices)
        return lw_fail(NULL, CL_INVALID_VALUE, "there is no room for a device or for their number");
    cl_uint count;
    return lw_find_devices(device_type, devices, devices ? num_entries : 0, num_devices ? num_devices : &count);
}

static bool is_root(cl_device_id device) {
    return lw_is(device, LW_DEVICE) && !device->parent;
}

cl_int clRetainDevice(cl_device_id device) {
    return is_root(device) ? CL_SUCCESS : lw_retain_handle(device, LW_DEVICE, CL_INVALID_DEVICE);
}

cl_int clReleaseDevice(cl_device_id device) {
    return is_root(device) ? CL_SUCCESS : lw_release_handle(device, LW_DEVICE, CL_INVALID_DEVICE);
}

typedef struct {
    cl_uint count;
    size_t length; /* of the properties, with the closing zero */
} partition;

static cl_int check_counts(cl_uint units, const cl_device_partition_property *counts, partition *plan) {
    cl_uint rest = units;
    for (; counts[plan->count] != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; plan->count++) {
        if (counts[plan->count] < 0 || counts[plan->count] > rest)
            return lw_fail(NULL, CL_INVALID_DEVICE_PARTITION_COUNT,
                           "the counts must be positive and add up to at most %u compute units", units);
        rest -= counts[plan->count];
    }
    plan->length = plan->count + 3;
    return plan->count ? CL_SUCCESS : lw_fail(NULL, CL_INVALID_DEVICE_PARTITION_COUNT, "the list of counts is empty");
}

static cl_int plan_partition(cl_device_id device, const cl_device_partition_property *properties, partition *plan) {
    cl_uint units = device->facts.compute_units;
    if (!device->facts.can_partition || units == 1)
        return lw_fail(NULL, CL_INVALID_VALUE, "the device cannot be partitioned");
    if (properties && properties[0] == CL_DEVICE_PARTITION_BY_COUNTS)
        return check_counts(units, properties + 1, plan);
    if (!properties || properties[0] != CL_DEVICE_PARTITION_EQUALLY)
        return lw_fail(NULL, CL_INVALID_VALUE, "a device can be partitioned equally or by counts");
    if (properties[1] <= 0 || properties[1] > units)
        return lw_fail(NULL, properties[1] <= 0 ? CL_INVALID_VALUE : CL_INVALID_DEVICE_PARTITION_COUNT,
                       "a part cannot have %ld of the %u compute units", properties[1], units);
    if (properties[1] == units)
        return lw_fail(NULL, CL_DEVICE_PARTITION_FAILED, "the only part would be the whole device");
    *plan = (partition){units / properties[1], 3};
    return CL_SUCCESS;
}

cl_int clCreateSubDevices(cl_device_id in_device, const cl_device_partition_property *properties, cl_uint num_devices,
                          cl_device_id *out_devices, cl_uint *num_devices_ret) {
    if (!lw_is(in_device, LW_DEVICE))
        return lw_bad_handle(in_device, CL_INVALID_DEVICE);
    partition plan = {0};
    cl_int error = plan_partition(in_device, properties, &plan);
    if (error)
        return error;
    if (out_devices && num_devices < plan.count)
        return lw_fail(NULL, CL_INVALID_VALUE, "there is room for %u of the %u sub-devices", num_devices, plan.count);
    for (cl_uint i = 0; out_devices && i < plan.count; i++) {
        cl_uint units = properties[properties[0] == CL_DEVICE_PARTITION_EQUALLY ? 1 : 1 + i];
        if ((out_devices[i] = lw_sub_device_create(in_device, units, properties, plan.length * sizeof *properties)))
            continue;
        while (i--)
            lw_release(out_devices[i]);
        return lw_no_host_memory(NULL);
    }
    if (num_devices_ret)
        *num_devices_ret = plan.count;
    return CL_SUCCESS;
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *host_timestamp) {
    if (!lw_is(device, LW_DEVICE))
        return lw_bad_handle(device, CL_INVALID_DEVICE);
    if (!host_timestamp)
        return lw_fail(NULL, CL_INVALID_VALUE, "host_timestamp is NULL");
    *host_timestamp = lw_nanoseconds();
    return CL_SUCCESS;
}

/* Every device gives its times on the host's clock. */
cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *device_timestamp, cl_ulong *host_timestamp) {
    cl_int error = clGetHostTimer(device, host_timestamp);
    if (error)
        return error;
    if (!device_timestamp)
        return lw_fail(NULL, CL_INVALID_VALUE, "device_timestamp is NULL");
    *device_timestamp = *host_timestamp;
    return CL_SUCCESS;
}
