/* Allocations in a search tree, where two ranges that overlap compare equal. */
#include "driver/runtime/allocation.h"

#include "base/macros.h"
#include "driver/runtime/device.h"

#include <search.h>
#include <stdlib.h>

static int compare(const void *left, const void *right) {
    const lw_allocation *a = left, *b = right;
    uintptr_t a_start = (uintptr_t)a->block.data, b_start = (uintptr_t)b->block.data;
    if (a_start < b_start)
        return b_start - a_start >= a->size ? -1 : 0;
    return a_start - b_start >= b->size;
}

static void destroy(void *node) {
    lw_allocation *allocation = node;
    if (!allocation->sharer)
        lw_block_free(&allocation->block);
    else if (allocation->block.mapping)
        allocation->sharer->operations->free_shared(allocation->sharer, allocation->block.mapping);
    lw_drop(allocation->device);
    free(allocation);
}

static lw_allocation *find(lw_allocations *allocations, const void *address) {
    lw_allocation key = {.block.data = (char *)address, .size = 1};
    lw_allocation **node = tfind(&key, &allocations->tree, compare);
    return node ? *node : NULL;
}

void lw_allocations_init(lw_allocations *allocations) {
    *allocations = (lw_allocations){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void lw_allocations_free(lw_allocations *allocations) {
    tdestroy(allocations->tree, destroy);
    pthread_mutex_destroy(&allocations->lock);
}

static bool find_block(lw_allocation *allocation, size_t alignment) {
    cl_device_id sharer = allocation->sharer;
    if (!sharer)
        return lw_block_allocate(&allocation->block, allocation->size, alignment);
    alignment = LW_MAX(alignment, (size_t)LW_BLOCK_ALIGNMENT);
    char *mapping = sharer->operations->allocate_shared(sharer, allocation->size + alignment);
    if (mapping)
        allocation->block = (lw_block){.data = mapping + -(uintptr_t)mapping % alignment, .mapping = mapping};
    return mapping;
}

void *lw_allocate(lw_allocations *allocations, lw_allocation wanted, size_t alignment) {
    lw_allocation *allocation = malloc(sizeof *allocation);
    if (!allocation)
        return NULL;
    *allocation = wanted;
    lw_hold(allocation->device);
    bool made = find_block(allocation, alignment);
    void *address = allocation->block.data;
    if (made) {
        pthread_mutex_lock(&allocations->lock);
        made = tsearch(allocation, &allocations->tree, compare);
        pthread_mutex_unlock(&allocations->lock);
    }
    if (!made)
        destroy(allocation);
    return made ? address : NULL;
}

bool lw_deallocate(lw_allocations *allocations, const void *address) {
    pthread_mutex_lock(&allocations->lock);
    lw_allocation *allocation = find(allocations, address);
    bool found = allocation && allocation->block.data == address;
    if (found)
        tdelete(allocation, &allocations->tree, compare);
    pthread_mutex_unlock(&allocations->lock);
    if (found)
        destroy(allocation);
    return found;
}

bool lw_find_allocation(lw_allocations *allocations, const void *address, lw_allocation *found) {
    pthread_mutex_lock(&allocations->lock);
    lw_allocation *allocation = find(allocations, address);
    if (allocation)
        *found = *allocation;
    pthread_mutex_unlock(&allocations->lock);
    return allocation;
}

bool lw_is_good_for_gpus(lw_allocations *allocations, const void *pointer) {
    if (!pointer)
        return true;
    lw_allocation found;
    bool is_found = lw_find_allocation(allocations, pointer, &found) ||
                    lw_find_allocation(allocations, (const char *)pointer - 1, &found);
    return is_found && found.sharer;
}
