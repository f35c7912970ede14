/* Changes which device the program sees, what that device says about itself, and the size of groups. */
#include "tools/trace/layer/layer.h"

#include <string.h>

static cl_icd_dispatch next;
static lw_client_device chosen;

static void choose_device(void) {
    if (!lw_find_device(lw_layer_plan->device, &chosen))
        lw_note("no device matches '%s'; `lanework devices` lists them", lw_layer_plan->device);
}

static bool has_device(void) {
    static lw_once once;
    lw_run_once(&once, choose_device);
    return chosen.id != NULL;
}

static cl_int list_one(const void *handle, cl_uint capacity, void *list, cl_uint *count, cl_int if_absent) {
    if (list ? capacity == 0 : !count)
        return CL_INVALID_VALUE;
    if (count)
        *count = has_device();
    if (!has_device())
        return if_absent;
    if (list)
        memcpy(list, handle, sizeof(void *));
    return CL_SUCCESS;
}

static cl_int get_platforms(cl_uint capacity, cl_platform_id *platforms, cl_uint *count) {
    return list_one(&chosen.platform, capacity, platforms, count, CL_PLATFORM_NOT_FOUND_KHR);
}

/* The chosen device stands in for every type, so that a program which insists on a GPU runs on it too. */
static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id *devices,
                          cl_uint *count) {
    (void)platform;
    (void)type;
    return list_one(&chosen.id, capacity, devices, count, CL_DEVICE_NOT_FOUND);
}

static cl_context create_context_from_type(const cl_context_properties *properties, cl_device_type type,
                                           void (*notify)(const char *, const void *, size_t, void *), void *user_data,
                                           cl_int *errcode_ret) {
    (void)type;
    if (has_device())
        return next.clCreateContext(properties, 1, &chosen.id, notify, user_data, errcode_ret);
    if (errcode_ret)
        *errcode_ret = CL_DEVICE_NOT_FOUND;
    return NULL;
}

/* Numbers take the width of the driver's own answer. */
static cl_int answer_instead(const lw_info_change *change, size_t true_size, size_t capacity, void *value,
                             size_t *size) {
    if (!change->number_count)
        return lw_give_answer(change->string, strlen(change->string) + 1, capacity, value, size);
    if (true_size == sizeof(cl_uint))
        return lw_give_answer(&(cl_uint){change->numbers[0]}, true_size, capacity, value, size);
    uint64_t numbers[LW_COUNT(change->numbers)];
    for (size_t i = 0; i < LW_COUNT(numbers); i++)
        numbers[i] = change->numbers[LW_MIN(i, change->number_count - 1)];
    return lw_give_answer(numbers, LW_MIN(true_size, sizeof numbers), capacity, value, size);
}

static cl_int get_device_info(cl_device_id device, cl_device_info query, size_t capacity, void *value, size_t *size) {
    for (uint32_t i = lw_layer_plan->info_count; i-- > 0;) {
        lw_info_change *change = &lw_layer_plan->infos[i];
        size_t true_size = sizeof(cl_uint);
        if (change->query == query && next.clGetDeviceInfo(device, query, 0, NULL, &true_size) != CL_INVALID_DEVICE) {
            change->uses++;
            return answer_instead(change, true_size, capacity, value, size);
        }
    }
    return next.clGetDeviceInfo(device, query, capacity, value, size);
}

lw_group_change *lw_group_change_for(const char *kernel) {
    lw_group_change *found = NULL;
    for (uint32_t i = 0; i < lw_layer_plan->group_count; i++) {
        lw_group_change *change = &lw_layer_plan->groups[i];
        if (*change->kernel ? strcmp(change->kernel, kernel) == 0 : !found)
            found = change;
    }
    return found;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                     const size_t *global, const size_t *local, cl_uint wait_count, const cl_event *waits,
                     cl_event *event) {
    char name[LW_NAME_SIZE];
    lw_kernel_name(kernel, name);
    lw_group_change *change = lw_group_change_for(name);
    if (change) {
        change->uses++;
        local = change->size[0] ? change->size : NULL;
    }
    return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, wait_count, waits, event);
}

void lw_install_changes(cl_icd_dispatch *table) {
    next = *table;
    if (*lw_layer_plan->device) {
        table->clGetPlatformIDs = get_platforms;
        table->clGetDeviceIDs = get_devices;
        table->clCreateContextFromType = create_context_from_type;
    }
    if (lw_layer_plan->info_count)
        table->clGetDeviceInfo = get_device_info;
    if (lw_layer_plan->group_count)
        table->clEnqueueNDRangeKernel = launch;
}
