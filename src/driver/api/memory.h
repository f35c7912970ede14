/* The checks and commands that the entry points about memory share. Each reports its own error. */
#pragma once

#include "driver/api/common.h"
#include "driver/runtime/memory.h"

enum {
    LW_KERNEL_ACCESS_FLAGS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
    LW_HOST_ACCESS_FLAGS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    LW_HOST_POINTER_FLAGS = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
};

/* The context, the properties and the flags that an object is made with. */
cl_int lw_check_creation(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags);
cl_int lw_check_host_pointer(cl_context context, cl_mem_flags flags, const void *host_ptr);
/* Checks a view's flags against its parent's, and adds those that it inherits. */
cl_int lw_inherit_flags(cl_mem parent, cl_mem_flags *flags);

/* The order, and an object that its command uses. `is_right_kind` comes from lw_is_buffer or the like. */
cl_int lw_check_use(const lw_order *order, cl_mem memory, bool is_right_kind);
cl_int lw_check_host_access(cl_mem memory, bool reads, bool writes);
cl_int lw_check_map_flags(cl_context context, cl_map_flags flags);
cl_int lw_check_migration_flags(cl_context context, cl_mem_migration_flags flags);
cl_int lw_check_pattern(cl_context context, const void *pattern, size_t pattern_size, size_t offset, size_t size);
cl_int lw_check_span(cl_mem buffer, size_t offset, size_t size);
/* Fails if a box of that size at one place shares a byte with the box at the other. */
cl_int lw_check_no_overlap(cl_context context, lw_place a, lw_place b, const size_t size[3]);

/* The rest of a map, once its bounds are checked. */
cl_int lw_enqueue_map(const lw_order *order, cl_command_type type, cl_mem memory, cl_map_flags flags, void *pointer,
                      size_t size);

/* The rest of an unmap, which takes the record of its map. */
cl_int lw_enqueue_unmap(const lw_order *order, cl_command_type type, lw_mapping *mapping);
/* The rest of a copy in which the application gave one place or both as pointers. */
cl_int lw_copy_with_pointers(const lw_order *order, cl_command_type type, lw_place to, lw_place from,
                             const size_t size[3]);

/* The commands that a command buffer can also record. */
cl_int lw_copy_buffer(const lw_order *order, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size);
cl_int lw_fill_buffer(const lw_order *order, cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset,
                      size_t size);

/* One side of a copy of a rectangle, as the application gave it. */
typedef struct {
    cl_mem buffer;
    const size_t *origin;
    size_t row_pitch, slice_pitch;
} lw_rectangle;

cl_int lw_copy_rectangle(const lw_order *order, lw_rectangle from, lw_rectangle to, const size_t *region);
cl_int lw_copy_image(const lw_order *order, cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin,
                     const size_t *region);
/* `type` is CL_COMMAND_COPY_IMAGE_TO_BUFFER or CL_COMMAND_COPY_BUFFER_TO_IMAGE. */
cl_int lw_copy_image_and_buffer(const lw_order *order, cl_command_type type, cl_mem image, cl_mem buffer,
                                const size_t *origin, const size_t *region, size_t offset);
cl_int lw_fill_image(const lw_order *order, cl_mem image, const void *color, const size_t *origin,
                     const size_t *region);
cl_int lw_copy_shared(const lw_order *order, cl_command_type type, void *to, const void *from, size_t size);
cl_int lw_fill_shared(const lw_order *order, cl_command_type type, void *to, const void *pattern, size_t pattern_size,
                      size_t size);

/* The order, and bytes of shared or of the application's memory that its command uses. */
cl_int lw_check_shared_span(const lw_order *order, const void *start, size_t size);
cl_int lw_check_allocation_size(cl_context context, size_t size, cl_uint alignment);
/* Chooses the memory for `wanted`, which has been checked. It reports its own errors. */
cl_int lw_allocate_shared(cl_context context, lw_allocation wanted, size_t alignment, void **address);
cl_int lw_free_shared(cl_context context, void *pointer);
