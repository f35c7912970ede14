/* What all memory objects have in common: flags, counts, queries, maps and migration. */
#include "driver/api/memory.h"
#include "base/macros.h"
#include "driver/runtime/copies.h"
#include "driver/runtime/written.h"

#include <stdlib.h>

cl_int lw_check_creation(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags) {
    if (!lw_is(context, LW_CONTEXT))
        return lw_bad_handle(context, CL_INVALID_CONTEXT);
    if (properties && *properties)
        return lw_fail(context, CL_INVALID_PROPERTY, "this kind of object has no property 0x%04lx", *properties);
    if (flags & ~(cl_mem_flags)(LW_KERNEL_ACCESS_FLAGS | LW_HOST_ACCESS_FLAGS | LW_HOST_POINTER_FLAGS))
        return lw_fail(context, CL_INVALID_VALUE, "0x%lx is not made of a memory object's flags", flags);
    if (lw_has_several_bits(flags & LW_KERNEL_ACCESS_FLAGS) || lw_has_several_bits(flags & LW_HOST_ACCESS_FLAGS))
        return lw_fail(context, CL_INVALID_VALUE, "the access flags in 0x%lx exclude each other", flags);
    if (flags & CL_MEM_USE_HOST_PTR && lw_has_several_bits(flags & LW_HOST_POINTER_FLAGS))
        return lw_fail(context, CL_INVALID_VALUE, "CL_MEM_USE_HOST_PTR excludes allocating and copying");
    return CL_SUCCESS;
}

cl_int lw_check_host_pointer(cl_context context, cl_mem_flags flags, const void *host_ptr) {
    if (!host_ptr == !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
        return CL_SUCCESS;
    return lw_fail(context, CL_INVALID_HOST_PTR,
                   host_ptr ? "host_ptr is given, but neither CL_MEM_USE_HOST_PTR nor CL_MEM_COPY_HOST_PTR"
                            : "the flags ask for host_ptr, which is NULL");
}

cl_int lw_inherit_flags(cl_mem parent, cl_mem_flags *flags) {
    cl_mem_flags kernel_access = *flags & LW_KERNEL_ACCESS_FLAGS, host_access = *flags & LW_HOST_ACCESS_FLAGS;
    cl_mem_flags kernel_limit = parent->flags & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY);
    cl_mem_flags host_limit = parent->flags & LW_HOST_ACCESS_FLAGS;
    if (*flags & LW_HOST_POINTER_FLAGS)
        return lw_fail(parent->context, CL_INVALID_VALUE, "a view of another object takes no flag about host_ptr");
    if ((kernel_access && kernel_limit && kernel_access != kernel_limit) ||
        (host_access && host_limit && host_access != host_limit && host_access != CL_MEM_HOST_NO_ACCESS))
        return lw_fail(parent->context, CL_INVALID_VALUE, "flags 0x%lx allow more than the parent's 0x%lx", *flags,
                       parent->flags);
    *flags |= parent->flags & (LW_HOST_POINTER_FLAGS | (kernel_access ? 0 : LW_KERNEL_ACCESS_FLAGS) |
                               (host_access ? 0 : LW_HOST_ACCESS_FLAGS));
    return CL_SUCCESS;
}

cl_int lw_check_use(const lw_order *order, cl_mem memory, bool is_right_kind) {
    cl_int error = lw_check_order(order);
    if (error)
        return error;
    cl_context context = order->queue->context;
    if (!lw_is(memory, LW_MEMORY))
        return lw_bad_argument(context, memory, CL_INVALID_MEM_OBJECT);
    if (!is_right_kind)
        return lw_fail(context, CL_INVALID_MEM_OBJECT, "this command cannot take %s",
                       lw_is_buffer(memory)  ? "a buffer"
                       : lw_is_image(memory) ? "an image"
                                             : "a pipe");
    if (memory->context != context)
        return lw_fail(context, CL_INVALID_CONTEXT, "the memory object belongs to another context than the queue");
    return CL_SUCCESS;
}

cl_int lw_check_host_access(cl_mem memory, bool reads, bool writes) {
    if (reads && memory->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS))
        return lw_fail(memory->context, CL_INVALID_OPERATION, "the object's flags forbid the host to read it");
    if (writes && memory->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS))
        return lw_fail(memory->context, CL_INVALID_OPERATION, "the object's flags forbid the host to write it");
    return CL_SUCCESS;
}

cl_int clRetainMemObject(cl_mem memobj) {
    return lw_retain_handle(memobj, LW_MEMORY, CL_INVALID_MEM_OBJECT);
}

cl_int clReleaseMemObject(cl_mem memobj) {
    return lw_release_handle(memobj, LW_MEMORY, CL_INVALID_MEM_OBJECT);
}

cl_int clSetMemObjectDestructorCallback(cl_mem memobj, void(CL_CALLBACK *pfn_notify)(cl_mem, void *), void *user_data) {
    if (!lw_is(memobj, LW_MEMORY))
        return lw_bad_handle(memobj, CL_INVALID_MEM_OBJECT);
    if (!pfn_notify)
        return lw_fail(memobj->context, CL_INVALID_VALUE, "the callback is NULL");
    return lw_add_destructor(memobj, memobj->context, (lw_destructor_function)pfn_notify, user_data);
}

static bool uses_shared_memory(cl_mem memory) {
    lw_allocation allocation;
    return memory->host_pointer && lw_find_allocation(&memory->context->allocations, memory->host_pointer, &allocation);
}

static cl_int answer_properties(const lw_query *query, cl_mem memory) {
    size_t count = memory->properties[0] ? LW_COUNT(memory->properties) : memory->has_properties;
    return lw_answer_bytes(query, memory->properties, count * sizeof *memory->properties);
}

static cl_int answer_addresses(const lw_query *query, cl_mem memory) {
    cl_context context = memory->context;
    cl_mem whole = lw_is_buffer(memory) && memory->parent ? memory->parent : memory;
    if (!whole->is_addressed)
        return lw_fail(context, CL_INVALID_OPERATION, "the object was not made with CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT");
    cl_mem_device_address_ext addresses[context->device_count];
    for (cl_uint i = 0; i < context->device_count; i++)
        addresses[i] = lw_memory_address(context->devices[i]->store, memory);
    return lw_answer_bytes(query, addresses, sizeof addresses);
}

cl_int clGetMemObjectInfo(cl_mem memobj, cl_mem_info param_name, size_t param_value_size, void *param_value,
                          size_t *param_value_size_ret) {
    if (!lw_is(memobj, LW_MEMORY))
        return lw_bad_handle(memobj, CL_INVALID_MEM_OBJECT);
    const lw_query *query =
        &(lw_query){memobj->context, param_name, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_MEM_TYPE:
        return lw_answer(query, cl_mem_object_type, memobj->type);
    case CL_MEM_FLAGS:
        return lw_answer(query, cl_mem_flags, memobj->flags);
    case CL_MEM_SIZE:
        return lw_answer(query, size_t, memobj->size);
    case CL_MEM_HOST_PTR:
        return lw_answer(query, void *, memobj->host_pointer);
    case CL_MEM_MAP_COUNT:
        return lw_answer(query, cl_uint, lw_memory_count_mappings(memobj));
    case CL_MEM_REFERENCE_COUNT:
        return lw_answer(query, cl_uint, lw_reference_count(memobj));
    case CL_MEM_CONTEXT:
        return lw_answer(query, cl_context, memobj->context);
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return lw_answer(query, cl_mem, memobj->parent);
    case CL_MEM_OFFSET:
        return lw_answer(query, size_t, memobj->parent ? (size_t)(memobj->data - memobj->parent->data) : 0);
    case CL_MEM_USES_SVM_POINTER:
        return lw_answer(query, cl_bool, uses_shared_memory(memobj));
    case CL_MEM_PROPERTIES:
        return answer_properties(query, memobj);
    case CL_MEM_DEVICE_ADDRESS_EXT:
        return answer_addresses(query, memobj);
    default:
        return lw_unknown_query(query);
    }
}

cl_int lw_check_map_flags(cl_context context, cl_map_flags flags) {
    if (flags != CL_MAP_WRITE_INVALIDATE_REGION && flags & ~(cl_map_flags)(CL_MAP_READ | CL_MAP_WRITE))
        return lw_fail(context, CL_INVALID_VALUE, "0x%lx is no valid combination of map flags", flags);
    return CL_SUCCESS;
}

/* A map hands out the object's own bytes, so it has work to do only where a device may hold newer ones. */
static lw_work *map_work(lw_use use, bool needs_bytes) {
    bool may_move = needs_bytes && lw_context_has_stores(use.memory->context);
    lw_work *work = lw_work_new(may_move ? LW_TO_HOST : LW_NOTHING, 1, 0);
    if (work)
        lw_work_use_span(work, use);
    return work;
}

cl_int lw_enqueue_map(const lw_order *order, cl_command_type type, cl_mem memory, cl_map_flags flags, void *pointer,
                      size_t size) {
    bool writes = flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION);
    cl_int error;
    if ((error = lw_check_map_flags(memory->context, flags)) ||
        (error = lw_check_host_access(memory, flags & CL_MAP_READ, writes)))
        return error;
    if (memory->root->home && memory->root->flags & CL_MEM_HOST_NO_ACCESS)
        return lw_fail(memory->context, CL_INVALID_OPERATION, "the host cannot map memory that is a device's alone");
    /* With no flags at all, older programs mean both. */
    writes |= !flags;
    if (writes)
        lw_mark_all_written(memory);
    lw_use use = lw_use_of(memory, pointer, size, writes);
    use.discards = flags == CL_MAP_WRITE_INVALIDATE_REGION && lw_is_buffer(memory);
    lw_mapping *mapping = malloc(sizeof *mapping);
    if (!mapping)
        return lw_no_host_memory(memory->context);
    *mapping = (lw_mapping){.pointer = pointer, .use = use};
    lw_memory_add_mapping(mapping);
    if ((error = lw_submit(order, type, map_work(use, true))))
        free(lw_memory_take_mapping(memory, pointer));
    return error;
}

cl_int lw_enqueue_unmap(const lw_order *order, cl_command_type type, lw_mapping *mapping) {
    lw_use use = mapping->use;
    use.discards = lw_is_buffer(use.memory);
    use.ends_map = true;
    /* Again, since a copy that was still pending at the map may have handed on unwritten bytes. */
    if (use.writes)
        lw_mark_all_written(use.memory);
    /* Even an unmap with nothing to do holds the object, since earlier commands may still use the mapped pointer. */
    cl_int error = lw_submit(order, type, map_work(use, use.writes));
    if (error)
        lw_memory_add_mapping(mapping);
    else
        free(mapping);
    return error;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue command_queue, cl_mem memobj, void *mapped_ptr,
                               cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event) {
    const lw_order *order = LW_ORDER(false);
    cl_int error = lw_check_use(order, memobj, lw_is_buffer(memobj) || lw_is_image(memobj));
    if (error)
        return error;
    lw_mapping *mapping = lw_memory_take_mapping(memobj, mapped_ptr);
    if (!mapping)
        return lw_fail(memobj->context, CL_INVALID_VALUE, "%p is not a current mapping of the object", mapped_ptr);
    return lw_enqueue_unmap(order, CL_COMMAND_UNMAP_MEM_OBJECT, mapping);
}

cl_int lw_check_migration_flags(cl_context context, cl_mem_migration_flags flags) {
    if (flags & ~(cl_mem_migration_flags)(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
        return lw_fail(context, CL_INVALID_VALUE, "0x%lx is not made of migration flags", flags);
    return CL_SUCCESS;
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue command_queue, cl_uint num_mem_objects, const cl_mem *mem_objects,
                                  cl_mem_migration_flags flags, cl_uint num_events_in_wait_list,
                                  const cl_event *event_wait_list, cl_event *event) {
    const lw_order *order = LW_ORDER(false);
    cl_int error;
    if ((error = lw_check_order(order)) || (error = lw_check_migration_flags(command_queue->context, flags)))
        return error;
    if (!num_mem_objects || !mem_objects)
        return lw_fail(command_queue->context, CL_INVALID_VALUE, "there are no objects to migrate");
    for (cl_uint i = 0; i < num_mem_objects; i++)
        if ((error = lw_check_use(order, mem_objects[i], true)))
            return error;
    lw_work *work = lw_work_new(flags & CL_MIGRATE_MEM_OBJECT_HOST ? LW_TO_HOST : LW_TO_DEVICE, num_mem_objects, 0);
    for (cl_uint i = 0; work && i < num_mem_objects; i++)
        if (!mem_objects[i]->root->home)
            lw_work_use(work, mem_objects[i], false);
    return lw_submit(order, CL_COMMAND_MIGRATE_MEM_OBJECTS, work);
}
