/* Shared virtual memory. It lives on a GPU that is the only device of its context, and moves at map and unmap.
 * Otherwise it is the host's own memory, and maps only order other commands. */
#include "driver/api/memory.h"

#include "driver/runtime/store.h"

#include <string.h>

cl_int lw_check_allocation_size(cl_context context, size_t size, cl_uint alignment) {
    if (!size || size > context->max_allocation)
        return lw_fail(context, CL_INVALID_BUFFER_SIZE, "an allocation has from 1 to %lu bytes, not %zu",
                       context->max_allocation, size);
    if (lw_has_several_bits(alignment))
        return lw_fail(context, CL_INVALID_VALUE, "an alignment of %u is no power of two", alignment);
    return CL_SUCCESS;
}

static cl_int check_allocation(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    if (!lw_is(context, LW_CONTEXT))
        return lw_bad_handle(context, CL_INVALID_CONTEXT);
    bool is_fine = flags & CL_MEM_SVM_FINE_GRAIN_BUFFER, has_atomics = flags & CL_MEM_SVM_ATOMICS;
    if (flags & ~(cl_svm_mem_flags)(LW_KERNEL_ACCESS_FLAGS | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS) ||
        lw_has_several_bits(flags & LW_KERNEL_ACCESS_FLAGS) || (has_atomics && !is_fine))
        return lw_fail(context, CL_INVALID_VALUE, "0x%lx is no valid combination of flags for shared memory", flags);
    cl_device_svm_capabilities needed = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | (has_atomics ? CL_DEVICE_SVM_ATOMICS : 0) |
                                        (is_fine ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER : 0);
    if (needed & ~context->svm)
        return lw_fail(context, CL_INVALID_OPERATION, "no device of the context has that kind of shared memory");
    return lw_check_allocation_size(context, size, alignment);
}

/* NULL unless one device alone will use the allocation, and has memory of its own for it. */
static lw_store *home_for(cl_context context, const lw_allocation *wanted) {
    cl_device_id user = wanted->kind == CL_MEM_TYPE_DEVICE_INTEL ? wanted->device : NULL;
    if (!wanted->kind && context->device_count == 1)
        user = context->devices[0];
    return user && user->store && user->store->allows_mirrors ? user->store : NULL;
}

static cl_device_id sharer_for(cl_context context, const lw_allocation *wanted) {
    bool is_for_the_host_alone = wanted->kind == CL_MEM_TYPE_DEVICE_INTEL && !wanted->device->store;
    for (cl_uint i = 0; i < context->device_count && !is_for_the_host_alone; i++)
        if (context->devices[i]->operations->allocate_shared && !context->devices[i]->is_lost)
            return context->devices[i];
    return NULL;
}

/* Shared virtual memory for which its device has no room is the host's. */
cl_int lw_allocate_shared(cl_context context, lw_allocation wanted, size_t alignment, void **address) {
    lw_store *home = home_for(context, &wanted);
    if (home)
        wanted.memory =
            lw_memory_create_shared(context, home, wanted.kind ? CL_MEM_HOST_NO_ACCESS : 0, wanted.size, alignment);
    if (wanted.memory)
        wanted.block.data = wanted.memory->data;
    else if (home && wanted.kind)
        return lw_fail(context, CL_OUT_OF_RESOURCES, "an allocation needs %zu bytes, and %s has %zu free", wanted.size,
                       home->device->facts.name, home->operations->count_free_bytes(home->device));
    else
        wanted.sharer = sharer_for(context, &wanted);
    *address = lw_allocations_add(&context->allocations, wanted, alignment);
    lw_drop(wanted.memory);
    return *address ? CL_SUCCESS : lw_no_host_memory(context);
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    void *address = NULL;
    if (!check_allocation(context, flags, size, alignment))
        lw_allocate_shared(context, (lw_allocation){.size = size, .flags = flags}, alignment, &address);
    return address;
}

cl_int lw_free_shared(cl_context context, void *pointer) {
    if (!lw_is(context, LW_CONTEXT))
        return lw_bad_handle(context, CL_INVALID_CONTEXT);
    if (pointer && !lw_allocations_remove(&context->allocations, pointer))
        return lw_fail(context, CL_INVALID_VALUE, "%p is not the start of a shared allocation", pointer);
    return CL_SUCCESS;
}

void clSVMFree(cl_context context, void *svm_pointer) {
    lw_free_shared(context, svm_pointer);
}

typedef void(CL_CALLBACK *free_function)(cl_command_queue queue, cl_uint count, void *pointers[], void *user_data);

/* The driver's own freeing is a command's work. The application's function is a callback, and holds up no queue. */
typedef struct {
    lw_notice notice;
    cl_command_queue queue;
    free_function function;
    void *user_data;
    cl_uint count;
    void *pointers[];
} free_request;

static void CL_CALLBACK free_pointers(void *payload) {
    free_request *request = payload;
    for (cl_uint i = 0; i < request->count; i++)
        clSVMFree(request->queue->context, request->pointers[i]);
}

static void call_free_function(lw_notice *notice) {
    free_request *request = (free_request *)notice;
    request->function(request->queue, request->count, request->pointers, request->user_data);
}

cl_int clEnqueueSVMFree(cl_command_queue command_queue, cl_uint num_svm_pointers, void *svm_pointers[],
                        free_function pfn_free_func, void *user_data, cl_uint num_events_in_wait_list,
                        const cl_event *event_wait_list, cl_event *event) {
    const lw_order *order = LW_ORDER(false);
    cl_int error = lw_check_order(order);
    if (error)
        return error;
    if (!num_svm_pointers != !svm_pointers)
        return lw_fail(command_queue->context, CL_INVALID_VALUE, "the list of pointers disagrees with its length");
    size_t size = sizeof(free_request) + num_svm_pointers * sizeof(void *);
    lw_work *work = pfn_free_func ? lw_work_new(LW_NOTHING, 0, 0) : lw_work_new(LW_CALL, 0, size);
    if (!work)
        return lw_no_host_memory(command_queue->context);
    if (pfn_free_func && !(work->notice = lw_notice_new(command_queue->context, size, &error))) {
        lw_work_free(work);
        return error;
    }
    free_request *request = pfn_free_func ? (free_request *)work->notice : work->payload;
    lw_notice notice = {.deliver = call_free_function, .backlog = &command_queue->backlog};
    *request = (free_request){notice, command_queue, pfn_free_func, user_data, num_svm_pointers};
    for (cl_uint i = 0; i < num_svm_pointers; i++)
        request->pointers[i] = svm_pointers[i];
    work->call = free_pointers;
    return lw_submit(order, CL_COMMAND_SVM_FREE, work);
}

static cl_int check_within(cl_context context, const lw_allocation *allocation, const void *start, size_t size) {
    if (size > lw_bytes_from(allocation, start))
        return lw_fail(context, CL_INVALID_VALUE, "%zu bytes at %p pass the end of their allocation", size, start);
    return CL_SUCCESS;
}

cl_int lw_check_shared_span(const lw_order *order, const void *start, size_t size) {
    cl_int error = lw_check_order(order);
    if (error)
        return error;
    cl_context context = order->queue->context;
    if (!start && size)
        return lw_fail(context, CL_INVALID_VALUE, "the pointer is NULL");
    lw_allocation found = {.size = SIZE_MAX};
    lw_find_allocation(&context->allocations, start, &found);
    return check_within(context, &found, start, size);
}

/* Its `memory` is NULL unless the pointer is into an allocation that lives in a store. */
static lw_allocation allocation_in_store(cl_context context, const void *pointer) {
    lw_allocation found = {0};
    if (context->has_allocated_in_store)
        lw_find_allocation(&context->allocations, pointer, &found);
    return found;
}

/* Turns a pointer into such an allocation into a place in its object. */
static cl_int name_object(cl_context context, lw_place *place, const size_t size[3]) {
    if (place->memory || !size[0])
        return CL_SUCCESS;
    const char *start = lw_place_address(place);
    lw_allocation found = allocation_in_store(context, start);
    if (!found.memory)
        return CL_SUCCESS;
    place->memory = found.memory;
    place->offset = start - found.block.data;
    return check_within(context, &found, start, lw_box_extent(place, size));
}

cl_int lw_copy_with_pointers(const lw_order *order, cl_command_type type, lw_place to, lw_place from,
                             const size_t size[3]) {
    cl_context context = order->queue->context;
    /* To read a buffer into its own host pointer, or to write it from there, means the host's side. */
    bool is_in_place = lw_place_address(&to) == lw_place_address(&from);
    cl_int error;
    if (!is_in_place && ((error = name_object(context, &to, size)) || (error = name_object(context, &from, size))))
        return error;
    return lw_submit(order, type, lw_copy_work(to, from, size));
}

cl_int lw_copy_shared(const lw_order *order, cl_command_type type, void *to, const void *from, size_t size) {
    const size_t box[3] = {size, 1, 1};
    cl_int error;
    if ((error = lw_check_shared_span(order, to, size)) || (error = lw_check_shared_span(order, from, size)) ||
        (error = lw_check_no_overlap(order->queue->context, lw_place_at(to), lw_place_at(from), box)))
        return error;
    return lw_copy_with_pointers(order, type, lw_place_at(to), lw_place_at(from), box);
}

cl_int clEnqueueSVMMemcpy(cl_command_queue command_queue, cl_bool blocking_copy, void *dst_ptr, const void *src_ptr,
                          size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                          cl_event *event) {
    return lw_copy_shared(LW_ORDER(blocking_copy), CL_COMMAND_SVM_MEMCPY, dst_ptr, src_ptr, size);
}

cl_int lw_fill_shared(const lw_order *order, cl_command_type type, void *to, const void *pattern, size_t pattern_size,
                      size_t size) {
    const size_t box[3] = {size, 1, 1};
    lw_place target = lw_place_at(to);
    cl_int error;
    if ((error = lw_check_shared_span(order, to, size)) ||
        (error = lw_check_pattern(order->queue->context, pattern, pattern_size, (uintptr_t)to, size)) ||
        (error = name_object(order->queue->context, &target, box)))
        return error;
    return lw_submit(order, type, lw_fill_work(target, box, pattern, pattern_size));
}

cl_int clEnqueueSVMMemFill(cl_command_queue command_queue, void *svm_ptr, const void *pattern, size_t pattern_size,
                           size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event) {
    return lw_fill_shared(LW_ORDER(false), CL_COMMAND_SVM_MEMFILL, svm_ptr, pattern, pattern_size, size);
}

cl_int clEnqueueSVMMap(cl_command_queue command_queue, cl_bool blocking_map, cl_map_flags flags, void *svm_ptr,
                       size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event) {
    const lw_order *order = LW_ORDER(blocking_map);
    cl_int error;
    if ((error = lw_check_shared_span(order, svm_ptr, size)) ||
        (error = lw_check_map_flags(command_queue->context, flags)))
        return error;
    if (!size)
        return lw_fail(command_queue->context, CL_INVALID_VALUE, "the span to map is empty");
    cl_mem memory = allocation_in_store(command_queue->context, svm_ptr).memory;
    if (memory)
        return lw_enqueue_map(order, CL_COMMAND_SVM_MAP, memory, flags, svm_ptr, size);
    return lw_submit(order, CL_COMMAND_SVM_MAP, lw_work_new(LW_NOTHING, 0, 0));
}

cl_int clEnqueueSVMUnmap(cl_command_queue command_queue, void *svm_ptr, cl_uint num_events_in_wait_list,
                         const cl_event *event_wait_list, cl_event *event) {
    const lw_order *order = LW_ORDER(false);
    cl_int error = lw_check_shared_span(order, svm_ptr, 1);
    if (error)
        return error;
    cl_mem memory = allocation_in_store(command_queue->context, svm_ptr).memory;
    lw_mapping *mapping = memory ? lw_memory_take_mapping(memory, svm_ptr) : NULL;
    if (mapping)
        return lw_enqueue_unmap(order, CL_COMMAND_SVM_UNMAP, mapping);
    return lw_submit(order, CL_COMMAND_SVM_UNMAP, lw_work_new(LW_NOTHING, 0, 0));
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue command_queue, cl_uint num_svm_pointers, const void **svm_pointers,
                              const size_t *sizes, cl_mem_migration_flags flags, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event) {
    const lw_order *order = LW_ORDER(false);
    cl_int error;
    if ((error = lw_check_order(order)) || (error = lw_check_migration_flags(command_queue->context, flags)))
        return error;
    if (!num_svm_pointers || !svm_pointers)
        return lw_fail(command_queue->context, CL_INVALID_VALUE, "there are no pointers to migrate");
    for (cl_uint i = 0; i < num_svm_pointers; i++)
        if ((error = lw_check_shared_span(order, svm_pointers[i], sizes && sizes[i] ? sizes[i] : 1)))
            return error;
    return lw_submit(order, CL_COMMAND_SVM_MIGRATE_MEM, lw_work_new(LW_NOTHING, 0, 0));
}
