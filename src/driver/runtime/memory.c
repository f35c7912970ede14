/* The lives of memory objects. */
#include "driver/runtime/memory.h"

#include "driver/runtime/copies.h"
#include "driver/runtime/error.h"

#include <stdlib.h>

static void finalize(void *object) {
    cl_mem memory = object;
    lw_memory_free_copies(memory);
    lw_run_destructors(memory);
    lw_mappings_free(&memory->mappings);
    lw_mutex_destroy(&memory->lock);
    lw_block_free(&memory->block);
    free(memory->written);
    lw_drop(memory->parent);
    lw_drop(memory->context);
}

static cl_mem new_memory(cl_context context, cl_mem_object_type type, cl_mem_flags flags, size_t size) {
    cl_mem memory = lw_object_new(LW_MEMORY, sizeof *memory, finalize);
    if (!memory)
        return NULL;
    memory->context = lw_hold(context);
    memory->type = type;
    memory->flags = flags;
    memory->size = size;
    memory->root = memory;
    lw_mutex_init(&memory->lock, LW_MUTEX_PLAIN);
    return memory;
}

cl_int lw_memory_create(cl_context context, cl_mem_object_type type, cl_mem_flags flags, size_t size,
                        void *host_pointer, cl_mem *made) {
    cl_mem memory = new_memory(context, type, flags, size);
    if (!memory)
        return lw_no_host_memory(context);
    if (flags & CL_MEM_USE_HOST_PTR) {
        memory->data = memory->host_pointer = host_pointer;
    } else if (lw_block_allocate(&memory->block, size, 0)) {
        memory->data = memory->block.data;
    } else {
        lw_release(memory);
        return lw_fail(context, CL_MEM_OBJECT_ALLOCATION_FAILURE, "the system has no room for %zu bytes", size);
    }
    memory->host_wrote = host_pointer;
    *made = memory;
    return CL_SUCCESS;
}

cl_int lw_memory_create_view(cl_mem parent, cl_mem_object_type type, cl_mem_flags flags, size_t offset, size_t size,
                             cl_mem *made) {
    cl_mem view = new_memory(parent->context, type, flags, size);
    if (!view)
        return lw_no_host_memory(parent->context);
    view->parent = lw_hold(parent);
    view->root = parent->root;
    view->data = parent->data + offset;
    view->host_pointer = parent->host_pointer ? view->data : NULL;
    *made = view;
    return CL_SUCCESS;
}

void lw_memory_add_mapping(lw_mapping *mapping) {
    cl_mem memory = mapping->use.memory;
    lw_mutex_lock(&memory->lock);
    lw_mappings_add(&memory->mappings, mapping);
    lw_mutex_unlock(&memory->lock);
}

lw_mapping *lw_memory_take_mapping(cl_mem memory, const void *pointer) {
    lw_mutex_lock(&memory->lock);
    lw_mapping *mapping = lw_mappings_take(&memory->mappings, pointer);
    lw_mutex_unlock(&memory->lock);
    return mapping;
}

cl_uint lw_memory_count_mappings(cl_mem memory) {
    lw_mutex_lock(&memory->lock);
    cl_uint count = memory->mappings.count;
    lw_mutex_unlock(&memory->lock);
    return count;
}
