/* Sub-devices. */
#include "driver/runtime/device.h"

#include "driver/runtime/error.h"

#include <stdlib.h>
#include <string.h>

static void finalize(void *object) {
    cl_device_id device = object;
    free(device->partition);
    lw_drop(device->parent);
}

cl_device_id lw_sub_device_create(cl_device_id parent, cl_uint compute_units,
                                  const cl_device_partition_property *partition, size_t partition_size) {
    cl_device_id device = lw_object_new(LW_DEVICE, sizeof *device, finalize);
    if (!device)
        return NULL;
    device->operations = parent->operations;
    device->target = parent->target;
    device->parent = lw_hold(parent);
    device->facts = parent->facts;
    device->facts.compute_units = compute_units;
    device->store = parent->store;
    device->state = parent->state;
    device->partition_size = partition_size;
    device->partition = malloc(partition_size);
    if (device->partition) {
        memcpy(device->partition, partition, partition_size);
        return device;
    }
    lw_release(device);
    return NULL;
}

cl_int lw_report_lost_device(cl_device_id device, cl_context context) {
    return lw_fail(context, CL_OUT_OF_RESOURCES, "%s has faulted, and this process cannot use it again",
                   device->facts.name);
}
