/* cl_intel_unified_shared_memory. A GPU's device allocations live on it, and all others are the host's own memory. */
#include "driver/api/memory.h"
#include "driver/runtime/users.h"

static cl_int read_flags(cl_context context, cl_unified_shared_memory_type_intel kind,
                         const cl_mem_properties_intel *properties, cl_mem_alloc_flags_intel *flags) {
    const cl_mem_alloc_flags_intel placements =
        CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
    size_t size;
    cl_int error = lw_measure_properties(context, properties, CL_INVALID_PROPERTY, &size);
    for (; !error && properties && *properties; properties += 2) {
        if (properties[0] != CL_MEM_ALLOC_FLAGS_INTEL)
            return lw_fail(context, CL_INVALID_PROPERTY, "an allocation has no property 0x%04lx", properties[0]);
        *flags = properties[1];
        if (*flags & ~(CL_MEM_ALLOC_WRITE_COMBINED_INTEL | (kind == CL_MEM_TYPE_SHARED_INTEL ? placements : 0)) ||
            lw_has_several_bits(*flags & placements))
            return lw_fail(context, CL_INVALID_PROPERTY, "this kind of allocation cannot have flags 0x%lx", *flags);
    }
    return error;
}

static cl_int check_allocation(cl_context context, const cl_mem_properties_intel *properties, cl_uint alignment,
                               lw_allocation *wanted) {
    static const char extension[] = "cl_intel_unified_shared_memory";
    cl_device_id device = wanted->device;
    if (!lw_is(context, LW_CONTEXT))
        return lw_bad_handle(context, CL_INVALID_CONTEXT);
    if ((device || wanted->kind == CL_MEM_TYPE_DEVICE_INTEL) &&
        (!lw_is(device, LW_DEVICE) || !lw_context_holds(context, device)))
        return lw_fail(context, CL_INVALID_DEVICE, "the device is not in the context");
    if (!(device ? lw_device_has(device, extension) : lw_context_has(context, extension)))
        return lw_fail(context, CL_INVALID_OPERATION, "the device lacks %s", extension);
    cl_int error = lw_check_allocation_size(context, wanted->size, alignment);
    return error ? error : read_flags(context, wanted->kind, properties, &wanted->flags);
}

static void *allocate(cl_context context, const cl_mem_properties_intel *properties, cl_uint alignment,
                      lw_allocation wanted, cl_int *errcode_ret) {
    cl_int error = check_allocation(context, properties, alignment, &wanted);
    void *address = NULL;
    if (!error)
        error = lw_allocate_shared(context, wanted, alignment, &address);
    return lw_result(address, error, errcode_ret);
}

void *clHostMemAllocINTEL(cl_context context, const cl_mem_properties_intel *properties, size_t size, cl_uint alignment,
                          cl_int *errcode_ret) {
    lw_allocation wanted = {.size = size, .kind = CL_MEM_TYPE_HOST_INTEL};
    return allocate(context, properties, alignment, wanted, errcode_ret);
}

void *clDeviceMemAllocINTEL(cl_context context, cl_device_id device, const cl_mem_properties_intel *properties,
                            size_t size, cl_uint alignment, cl_int *errcode_ret) {
    lw_allocation wanted = {.size = size, .kind = CL_MEM_TYPE_DEVICE_INTEL, .device = device};
    return allocate(context, properties, alignment, wanted, errcode_ret);
}

void *clSharedMemAllocINTEL(cl_context context, cl_device_id device, const cl_mem_properties_intel *properties,
                            size_t size, cl_uint alignment, cl_int *errcode_ret) {
    lw_allocation wanted = {.size = size, .kind = CL_MEM_TYPE_SHARED_INTEL, .device = device};
    return allocate(context, properties, alignment, wanted, errcode_ret);
}

cl_int clMemFreeINTEL(cl_context context, void *ptr) {
    return lw_free_shared(context, ptr);
}

cl_int clMemBlockingFreeINTEL(cl_context context, void *ptr) {
    lw_allocation found;
    bool is_allocation =
        lw_is(context, LW_CONTEXT) && lw_find_allocation(&context->allocations, ptr, &found) && found.block.data == ptr;
    cl_int error = is_allocation ? lw_await_users(context, &found) : CL_SUCCESS;
    return error ? error : lw_free_shared(context, ptr);
}

cl_int clGetMemAllocInfoINTEL(cl_context context, const void *ptr, cl_mem_info_intel param_name,
                              size_t param_value_size, void *param_value, size_t *param_value_size_ret) {
    if (!lw_is(context, LW_CONTEXT))
        return lw_bad_handle(context, CL_INVALID_CONTEXT);
    lw_allocation found;
    if (!lw_find_allocation(&context->allocations, ptr, &found) || !found.kind)
        found = (lw_allocation){.kind = CL_MEM_TYPE_UNKNOWN_INTEL};
    const lw_query *query = &(lw_query){context, param_name, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_MEM_ALLOC_TYPE_INTEL:
        return lw_answer(query, cl_unified_shared_memory_type_intel, found.kind);
    case CL_MEM_ALLOC_BASE_PTR_INTEL:
        return lw_answer(query, void *, found.block.data);
    case CL_MEM_ALLOC_SIZE_INTEL:
        return lw_answer(query, size_t, found.size);
    case CL_MEM_ALLOC_DEVICE_INTEL:
        return lw_answer(query, cl_device_id, found.device);
    case CL_MEM_ALLOC_FLAGS_INTEL:
        return lw_answer(query, cl_mem_alloc_flags_intel, found.flags);
    default:
        return lw_unknown_query(query);
    }
}

cl_int clEnqueueMemFillINTEL(cl_command_queue command_queue, void *dst_ptr, const void *pattern, size_t pattern_size,
                             size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                             cl_event *event) {
    return lw_fill_shared(LW_ORDER(false), CL_COMMAND_MEMFILL_INTEL, dst_ptr, pattern, pattern_size, size);
}

cl_int clEnqueueMemsetINTEL(cl_command_queue command_queue, void *dst_ptr, cl_int value, size_t size,
                            cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event) {
    return lw_fill_shared(LW_ORDER(false), CL_COMMAND_MEMFILL_INTEL, dst_ptr, &(cl_uchar){value}, 1, size);
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue command_queue, cl_bool blocking, void *dst_ptr, const void *src_ptr,
                            size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                            cl_event *event) {
    return lw_copy_shared(LW_ORDER(blocking), CL_COMMAND_MEMCPY_INTEL, dst_ptr, src_ptr, size);
}

cl_int clEnqueueMigrateMemINTEL(cl_command_queue command_queue, const void *ptr, size_t size,
                                cl_mem_migration_flags flags, cl_uint num_events_in_wait_list,
                                const cl_event *event_wait_list, cl_event *event) {
    const lw_order *order = LW_ORDER(false);
    cl_int error;
    if ((error = lw_check_shared_span(order, ptr, size)) ||
        (error = lw_check_migration_flags(command_queue->context, flags)))
        return error;
    return lw_submit(order, CL_COMMAND_MIGRATEMEM_INTEL, lw_work_new(LW_NOTHING, 0, 0));
}

cl_int clEnqueueMemAdviseINTEL(cl_command_queue command_queue, const void *ptr, size_t size, cl_mem_advice_intel advice,
                               cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event) {
    const lw_order *order = LW_ORDER(false);
    cl_int error = lw_check_shared_span(order, ptr, size);
    if (error)
        return error;
    if (advice)
        return lw_fail(command_queue->context, CL_INVALID_VALUE, "the device knows no advice 0x%04x", advice);
    return lw_submit(order, CL_COMMAND_MEMADVISE_INTEL, lw_work_new(LW_NOTHING, 0, 0));
}
