/* Running kernels and native functions. */
#include "driver/api/kernel.h"
#include "driver/api/memory.h"

#include <inttypes.h>
#include <string.h>

static cl_int check_kernel(cl_command_queue queue, cl_kernel kernel) {
    if (!lw_is(kernel, LW_KERNEL))
        return lw_bad_argument(queue->context, kernel, CL_INVALID_KERNEL);
    if (kernel->context != queue->context)
        return lw_fail(queue->context, CL_INVALID_CONTEXT, "the kernel belongs to another context than the queue");
    if (!lw_kernel_build_for(kernel, queue->device))
        return lw_fail(queue->context, CL_INVALID_PROGRAM_EXECUTABLE,
                       "kernel '%s' was not built for the queue's device", kernel->info->name);
    return CL_SUCCESS;
}

static cl_int check_arguments(cl_kernel kernel, cl_device_id device) {
    for (cl_uint i = 0; i < kernel->info->argument_count; i++) {
        const lw_argument *argument = &kernel->arguments[i];
        if (!argument->is_set)
            return lw_refuse_argument(kernel, i, CL_INVALID_KERNEL_ARGS, "has not been set");
        if (argument->memory && !lw_is(argument->memory, LW_MEMORY))
            return lw_refuse_argument(kernel, i, CL_INVALID_KERNEL_ARGS, "was released after it was set");
    }
    uint64_t local_size = lw_kernel_local_size(kernel, lw_kernel_build_for(kernel, device)->info);
    if (local_size > device->facts.local_memory_size)
        return lw_fail(kernel->context, CL_OUT_OF_RESOURCES,
                       "kernel '%s' needs %" PRIu64 " bytes of local memory, and the device has %" PRIu64,
                       kernel->info->name, local_size, device->facts.local_memory_size);
    return CL_SUCCESS;
}

static cl_int read_global_range(cl_context context, lw_given_range given, lw_range *range) {
    if (given.dimensions < 1 || given.dimensions > 3)
        return lw_fail(context, CL_INVALID_WORK_DIMENSION, "a range has 1 to 3 dimensions, not %u", given.dimensions);
    *range = (lw_range){.dimensions = given.dimensions, .global = {1, 1, 1}, .local = {1, 1, 1}};
    size_t items = 1;
    for (cl_uint d = 0; d < given.dimensions; d++) {
        range->global[d] = given.global ? given.global[d] : 0;
        range->offset[d] = given.offset ? given.offset[d] : 0;
        if (range->offset[d] > SIZE_MAX - range->global[d])
            return lw_fail(context, CL_INVALID_GLOBAL_OFFSET, "offset and size overflow in dimension %u", d);
        if (__builtin_mul_overflow(items, range->global[d], &items))
            return lw_fail(context, CL_INVALID_GLOBAL_WORK_SIZE, "the number of work-items overflows");
    }
    return CL_SUCCESS;
}

static bool is_empty(const lw_range *range) {
    return !range->global[0] || !range->global[1] || !range->global[2];
}

static cl_int check_group_size(cl_kernel kernel, cl_device_id device, const lw_range *range) {
    const lw_kernel_info *info = lw_kernel_build_for(kernel, device)->info;
    const size_t *local = range->local;
    const uint32_t *required = info->required_group_size;
    lw_kernel_limits limits = device->operations->kernel_limits(device, kernel);
    size_t items, limit = limits.max_group_size;
    for (unsigned d = 0; d < 3; d++) {
        if (local[d] > device->facts.max_group_sizes[d])
            return lw_fail(kernel->context, CL_INVALID_WORK_ITEM_SIZE,
                           "the local size in dimension %u is %zu, and the device's limit is %zu", d, local[d],
                           device->facts.max_group_sizes[d]);
        if (required[0] && local[d] != required[d])
            return lw_fail(kernel->context, CL_INVALID_WORK_GROUP_SIZE,
                           "kernel '%s' requires groups of %u x %u x %u, not %zu x %zu x %zu", info->name, required[0],
                           required[1], required[2], local[0], local[1], local[2]);
    }
    if (!(items = local[0] * local[1] * local[2]) || items > limit)
        return lw_fail(kernel->context, CL_INVALID_WORK_GROUP_SIZE,
                       "a group of kernel '%s' has from 1 to %zu work-items, not %zu", info->name, limit, items);
    size_t sub_groups = LW_DIVIDE_UP(items, limits.sub_group_size);
    if (info->required_sub_group_count && sub_groups != info->required_sub_group_count)
        return lw_fail(kernel->context, CL_INVALID_WORK_GROUP_SIZE,
                       "kernel '%s' requires %u sub-groups in a group, and %zu work-items make %zu", info->name,
                       info->required_sub_group_count, items, sub_groups);
    for (unsigned d = 0; d < range->dimensions && info->flags & LW_KERNEL_UNIFORM_GROUPS; d++)
        if (range->global[d] % local[d])
            return lw_fail(kernel->context, CL_INVALID_WORK_GROUP_SIZE,
                           "in dimension %u the global size %zu is no multiple of the local size %zu", d,
                           range->global[d], local[d]);
    return CL_SUCCESS;
}

/* Gives a group that many work-items, in sizes that divide the global ones as far as they can. */
static void shape_group(cl_device_id device, size_t items, lw_range *range) {
    for (cl_uint d = 0; d < range->dimensions; d++) {
        size_t size = LW_MIN(items, device->facts.max_group_sizes[d]);
        while (items % size || range->global[d] % size)
            size--;
        range->local[d] = size;
        items /= size;
    }
    range->local[0] *= items;
}

static cl_int settle_group_size(cl_kernel kernel, cl_device_id device, const size_t *given, lw_range *range) {
    const lw_kernel_info *info = lw_kernel_build_for(kernel, device)->info;
    const uint32_t *required = info->required_group_size;
    if (!given && !required[0] && info->required_sub_group_count) {
        size_t width = device->operations->kernel_limits(device, kernel).sub_group_size;
        shape_group(device, width * info->required_sub_group_count, range);
        return check_group_size(kernel, device, range);
    }
    if (!given && !required[0]) {
        device->operations->choose_group_size(device, kernel, range);
        return CL_SUCCESS;
    }
    for (cl_uint d = 0; d < range->dimensions; d++)
        range->local[d] = given ? given[d] : required[d];
    return check_group_size(kernel, device, range);
}

cl_int lw_launch_kernel(const lw_order *order, cl_command_type type, cl_kernel kernel, lw_given_range given) {
    cl_command_queue queue = order->queue;
    lw_range range = {0};
    cl_int error;
    if ((error = lw_check_order(order)) || (error = check_kernel(queue, kernel)) ||
        (error = check_arguments(kernel, queue->device)) || (error = read_global_range(queue->context, given, &range)))
        return error;
    if (is_empty(&range))
        return lw_submit(order, type, lw_work_new(LW_NOTHING, 0, 0));
    lw_work *work;
    if ((error = settle_group_size(kernel, queue->device, given.local, &range)) ||
        (error = lw_kernel_launch_work(kernel, queue, &range, order->recording, &work)))
        return error;
    return lw_submit(order, type, work);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event) {
    return lw_launch_kernel(LW_ORDER(false), CL_COMMAND_NDRANGE_KERNEL, kernel,
                            (lw_given_range){work_dim, global_work_offset, global_work_size, local_work_size});
}

cl_int clEnqueueTask(cl_command_queue command_queue, cl_kernel kernel, cl_uint num_events_in_wait_list,
                     const cl_event *event_wait_list, cl_event *event) {
    const size_t one = 1;
    return lw_launch_kernel(LW_ORDER(false), CL_COMMAND_TASK, kernel, (lw_given_range){1, NULL, &one, &one});
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                                            const size_t *global_work_offset, const size_t *global_work_size,
                                            size_t *suggested_local_work_size) {
    lw_given_range given = {work_dim, global_work_offset, global_work_size, NULL};
    lw_range range = {0};
    cl_int error;
    if ((error = lw_check_order(&(lw_order){.queue = command_queue})) ||
        (error = check_kernel(command_queue, kernel)) || (error = check_arguments(kernel, command_queue->device)) ||
        (error = read_global_range(kernel->context, given, &range)))
        return error;
    if (is_empty(&range))
        return lw_fail(kernel->context, CL_INVALID_GLOBAL_WORK_SIZE, "the range is empty");
    if (!suggested_local_work_size)
        return lw_fail(kernel->context, CL_INVALID_VALUE, "there is no place for the suggestion");
    if (!(error = settle_group_size(kernel, command_queue->device, NULL, &range)))
        memcpy(suggested_local_work_size, range.local, work_dim * sizeof(size_t));
    return error;
}

static cl_int check_native_objects(const lw_order *order, const char *args, size_t size, cl_uint count,
                                   const cl_mem *objects, const void **places) {
    cl_context context = order->queue->context;
    if (!args != !size || (count && !args) || !count != !objects || !count != !places)
        return lw_fail(context, CL_INVALID_VALUE, "the arguments or the memory objects disagree with their sizes");
    for (cl_uint i = 0; i < count; i++) {
        cl_int error = objects[i] ? lw_check_use(order, objects[i], lw_is_buffer(objects[i])) : CL_SUCCESS;
        if (error)
            return error;
        if (size < sizeof(void *) || (uintptr_t)places[i] - (uintptr_t)args > size - sizeof(void *))
            return lw_fail(context, CL_INVALID_VALUE, "the place of memory object %u is outside the arguments", i);
    }
    return CL_SUCCESS;
}

cl_int clEnqueueNativeKernel(cl_command_queue command_queue, lw_host_function user_func, void *args, size_t cb_args,
                             cl_uint num_mem_objects, const cl_mem *mem_list, const void **args_mem_loc,
                             cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event) {
    const lw_order *order = LW_ORDER(false);
    cl_int error;
    if ((error = lw_check_order(order)) ||
        (error = check_native_objects(order, args, cb_args, num_mem_objects, mem_list, args_mem_loc)))
        return error;
    if (!user_func)
        return lw_fail(command_queue->context, CL_INVALID_VALUE, "the function is NULL");
    if (!(command_queue->device->facts.execution & CL_EXEC_NATIVE_KERNEL))
        return lw_fail(command_queue->context, CL_INVALID_OPERATION, "the device cannot run native kernels");
    lw_work *work = lw_work_new(LW_CALL, num_mem_objects, cb_args);
    if (!work)
        return lw_no_host_memory(command_queue->context);
    work->call = user_func;
    if (args)
        memcpy(work->payload, args, cb_args);
    for (cl_uint i = 0; i < num_mem_objects; i++) {
        void *data = mem_list[i] ? mem_list[i]->data : NULL;
        memcpy((char *)work->payload + ((const char *)args_mem_loc[i] - (char *)args), &data, sizeof data);
        lw_work_use(work, mem_list[i], true);
    }
    return lw_submit(order, CL_COMMAND_NATIVE_KERNEL, work);
}
