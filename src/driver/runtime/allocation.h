/* A context's allocations of shared virtual and unified shared memory, found by address. Any thread may call. */
#pragma once

#include "base/os/mutex.h"
#include "driver/runtime/block.h"
#include "driver/runtime/opencl.h"

typedef struct {
    lw_block block;
    size_t size;
    cl_unified_shared_memory_type_intel kind; /* 0 for what clSVMAlloc made */
    cl_bitfield flags;
    cl_device_id device; /* held, or NULL */
    cl_device_id sharer; /* NULL, or the GPU whose driver gives the block, so that GPUs can reach it */
    cl_mem memory;       /* held; NULL, or the object that has the bytes in a store. The block then has only `data` */
} lw_allocation;

/* To its end, from a pointer into it. */
static inline size_t lw_bytes_from(const lw_allocation *allocation, const void *pointer) {
    return allocation->size - ((uintptr_t)pointer - (uintptr_t)allocation->block.data);
}

/* Start from {0}. */
typedef struct {
    lw_mutex lock;
    struct lw_allocation_node *root;
} lw_allocations;

void lw_allocations_free(lw_allocations *allocations);

/* Gives `wanted` a block unless it has `data`, and returns its address; NULL if memory ran out. */
void *lw_allocations_add(lw_allocations *allocations, lw_allocation wanted, size_t alignment);
/* False unless `address` is the start of an allocation. */
bool lw_allocations_remove(lw_allocations *allocations, const void *address);
/* Copies out the allocation that holds `address`, if there is one. */
bool lw_find_allocation(lw_allocations *allocations, const void *address, lw_allocation *found);
/* Whether a GPU's kernel may be given that pointer: NULL, or one into an allocation with a sharer or an object, or to
 * its end. */
bool lw_is_good_for_gpus(lw_allocations *allocations, const void *pointer);
