/* The lives of memory objects. */
#include "driver/runtime/memory.h"

#include "base/macros.h"
#include "driver/runtime/copies.h"
#include "driver/runtime/error.h"
#include "driver/runtime/mirror.h"

#include <stdlib.h>

static bool has_mirror(cl_mem memory) {
    return !(memory->flags & CL_MEM_HOST_NO_ACCESS);
}

static void free_home_room(cl_mem memory) {
    if (!memory->home_room.size)
        return;
    if (has_mirror(memory))
        lw_mirror_close(memory->home_room);
    lw_store_free(memory->home, &memory->home_room);
}

static void finalize(void *object) {
    cl_mem memory = object;
    if (memory->is_addressed)
        lw_addressed_remove(memory);
    lw_memory_free_copies(memory);
    lw_run_destructors(memory);
    lw_mappings_free(&memory->mappings);
    lw_mutex_destroy(&memory->lock);
    lw_block_free(&memory->block);
    free_home_room(memory);
    free(memory->written);
    lw_drop(memory->parent);
    if (memory->root != memory)
        lw_drop(memory->root);
    if (!memory->object.hidden)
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

/* An object over shared memory that lives in a store is a view of that. */
static void use_host_pointer(cl_mem memory, void *pointer) {
    memory->data = memory->host_pointer = pointer;
    lw_allocation found;
    if (lw_find_allocation(&memory->context->allocations, pointer, &found) && found.memory &&
        memory->size <= lw_bytes_from(&found, pointer))
        memory->root = lw_hold(found.memory);
}

cl_int lw_memory_create(cl_context context, cl_mem_object_type type, cl_mem_flags flags, size_t size,
                        void *host_pointer, cl_mem *made) {
    cl_mem memory = new_memory(context, type, flags, size);
    if (!memory)
        return lw_no_host_memory(context);
    if (flags & CL_MEM_USE_HOST_PTR) {
        use_host_pointer(memory, host_pointer);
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
    view->root = lw_hold(parent->root);
    view->data = parent->data + offset;
    view->host_pointer = parent->host_pointer ? view->data : NULL;
    *made = view;
    return CL_SUCCESS;
}

/* The room is a byte longer, so that a pointer to its end is none into its neighbour. */
cl_mem lw_memory_create_shared(cl_context context, lw_store *home, cl_mem_flags flags, size_t size, size_t alignment) {
    cl_mem memory = new_memory(context, CL_MEM_OBJECT_BUFFER, flags, size);
    if (!memory)
        return NULL;
    lw_object_hide(&memory->object);
    lw_drop(context);
    memory->home = home;
    context->has_allocated_in_store = true;
    alignment = LW_MAX(alignment, (size_t)LW_BLOCK_ALIGNMENT);
    size_t slack = alignment > LW_BLOCK_ALIGNMENT ? alignment : 1;
    if (lw_store_allocate(home, size + slack, &memory->home_room) ||
        (has_mirror(memory) && !lw_mirror_open(memory->home_room))) {
        lw_drop(memory);
        return NULL;
    }
    memory->data = (char *)LW_ROUND_UP(memory->home_room.address, alignment);
    return memory;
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
