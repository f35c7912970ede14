/* Buffers, images and pipes. Each has its bytes in the host's memory, which a view shares with its root.
 * Devices with memory of their own work on copies: see copies.h. */
#pragma once

#include "abi/image_layout.h"
#include "base/os/mutex.h"
#include "driver/runtime/context.h"
#include "driver/runtime/mapping.h"
#include "driver/runtime/spares.h"
#include "driver/runtime/work.h"

enum { LW_PIPE_MAX_PACKET_SIZE = 64 << 10 };

typedef struct {
    cl_image_format format;
    size_t texel_size;
    lw_image_description layout; /* what a kernel on the CPU is given; its depth counts slices or layers */
} lw_image_facts;

struct _cl_mem {
    lw_object object;
    cl_context context; /* held, but by a shared allocation's object, which the context owns */
    cl_mem_object_type type;
    cl_mem_flags flags;
    size_t size;
    char *data;
    void *host_pointer;  /* under CL_MEM_USE_HOST_PTR */
    cl_mem parent;       /* held: what a sub-buffer or an image is a view of */
    cl_mem root;         /* itself; or else, held, what has its bytes: an ancestor, or a shared allocation's object */
    bool has_properties; /* it was made with a list of properties, which may be empty */
    cl_mem_properties properties[3]; /* with the closing zero */
    bool is_addressed;               /* see addressed.h; not in its sub-buffers */
    lw_block block;
    struct lw_store *home; /* NULL, or where a root's bytes stay but while they are mapped; see copies.h */
    lw_room home_room;     /* of a shared allocation's object, whose `data` points into it */
    lw_image_facts image;
    char *written; /* see written.h */

    lw_mutex lock; /* guards the mappings and, in a root, the copies */
    lw_mappings mappings;

    struct lw_copies *_Atomic copies; /* NULL until a store needs it */
    atomic_bool host_wrote;           /* so a first copy needs the host's bytes */
};

/* Takes the application's memory under CL_MEM_USE_HOST_PTR; copies nothing. */
cl_int lw_memory_create(cl_context context, cl_mem_object_type type, cl_mem_flags flags, size_t size,
                        void *host_pointer, cl_mem *made);
cl_int lw_memory_create_view(cl_mem parent, cl_mem_object_type type, cl_mem_flags flags, size_t offset, size_t size,
                             cl_mem *made);
/* The hidden object of a shared allocation that lives in a store. Unless the flags have CL_MEM_HOST_NO_ACCESS, the
 * host's bytes are a mirror. NULL if there is no room; it reports nothing. */
cl_mem lw_memory_create_shared(cl_context context, struct lw_store *home, cl_mem_flags flags, size_t size,
                               size_t alignment);

/* `size` bytes of the object, from where the host has them at `start`. */
static inline lw_use lw_use_of(cl_mem memory, const char *start, size_t size, bool writes) {
    size_t offset = start - memory->root->data;
    return (lw_use){.memory = memory, .start = offset, .end = offset + size, .writes = writes};
}

/* Each map is recorded, so that an unmap can be checked. A record is from malloc, and the object owns it until it is
 * taken. NULL if there is none. */
void lw_memory_add_mapping(lw_mapping *mapping);
lw_mapping *lw_memory_take_mapping(cl_mem memory, const void *pointer);
cl_uint lw_memory_count_mappings(cl_mem memory);

static inline bool lw_is_buffer(const void *handle) {
    return lw_is(handle, LW_MEMORY) && ((cl_mem)handle)->type == CL_MEM_OBJECT_BUFFER;
}

static inline bool lw_is_image(const void *handle) {
    return lw_is(handle, LW_MEMORY) && ((cl_mem)handle)->image.texel_size;
}

static inline bool lw_image_has_rows(cl_mem_object_type type) {
    return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D;
}

/* The layers of an array count as slices. */
static inline bool lw_image_has_slices(cl_mem_object_type type) {
    return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D;
}
