/* The allocations are a treap: a search tree by address, in which each node has a higher rank than those below it.
 * Ranks are hashes, so the tree is as shallow as one that was filled in random order. */
#include "driver/runtime/allocation.h"

#include "base/hash.h"
#include "base/macros.h"
#include "driver/runtime/device.h"

#include <stdlib.h>

typedef struct lw_allocation_node {
    lw_allocation allocation;
    uint64_t rank;
    struct lw_allocation_node *lower, *higher;
} node;

static uintptr_t start_of(const node *each) {
    return (uintptr_t)each->allocation.block.data;
}

/* The link to the node that holds the address. It is NULL if none does. */
static node **find_link(node **link, const void *pointer) {
    uintptr_t address = (uintptr_t)pointer;
    while (*link && address - start_of(*link) >= (*link)->allocation.size)
        link = address < start_of(*link) ? &(*link)->lower : &(*link)->higher;
    return link;
}

/* Parts a tree into the nodes below an address and those above it. */
static void split(node *tree, uintptr_t address, node **lower, node **higher) {
    if (!tree) {
        *lower = *higher = NULL;
    } else if (start_of(tree) < address) {
        *lower = tree;
        split(tree->higher, address, &tree->higher, higher);
    } else {
        *higher = tree;
        split(tree->lower, address, lower, &tree->lower);
    }
}

/* Undoes that. */
static node *join(node *lower, node *higher) {
    if (!lower || !higher)
        return lower ? lower : higher;
    if (lower->rank > higher->rank) {
        lower->higher = join(lower->higher, higher);
        return lower;
    }
    higher->lower = join(lower, higher->lower);
    return higher;
}

static node *insert(node *tree, node *added) {
    node *lower, *higher;
    split(tree, start_of(added), &lower, &higher);
    return join(join(lower, added), higher);
}

static void destroy(node *each) {
    lw_allocation *allocation = &each->allocation;
    if (allocation->memory)
        lw_drop(allocation->memory);
    else if (!allocation->sharer)
        lw_block_free(&allocation->block);
    else if (allocation->block.mapping)
        allocation->sharer->operations->free_shared(allocation->sharer, allocation->block.mapping);
    lw_drop(allocation->device);
    free(each);
}

static void destroy_tree(node *tree) {
    if (!tree)
        return;
    destroy_tree(tree->lower);
    destroy_tree(tree->higher);
    destroy(tree);
}

void lw_allocations_free(lw_allocations *allocations) {
    destroy_tree(allocations->root);
    lw_mutex_destroy(&allocations->lock);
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

void *lw_allocations_add(lw_allocations *allocations, lw_allocation wanted, size_t alignment) {
    node *added = calloc(1, sizeof *added);
    if (!added)
        return NULL;
    added->allocation = wanted;
    lw_hold(wanted.device);
    lw_hold(wanted.memory);
    if (!wanted.block.data && !find_block(&added->allocation, alignment)) {
        destroy(added);
        return NULL;
    }
    void *address = added->allocation.block.data;
    added->rank = lw_hash_of(&address, sizeof address).low;
    lw_mutex_lock(&allocations->lock);
    allocations->root = insert(allocations->root, added);
    lw_mutex_unlock(&allocations->lock);
    return address;
}

bool lw_allocations_remove(lw_allocations *allocations, const void *address) {
    lw_mutex_lock(&allocations->lock);
    node **link = find_link(&allocations->root, address), *holder = *link;
    bool is_start = holder && holder->allocation.block.data == address;
    if (is_start)
        *link = join(holder->lower, holder->higher);
    lw_mutex_unlock(&allocations->lock);
    if (is_start)
        destroy(holder);
    return is_start;
}

bool lw_find_allocation(lw_allocations *allocations, const void *address, lw_allocation *found) {
    lw_mutex_lock(&allocations->lock);
    const node *holder = *find_link(&allocations->root, address);
    if (holder)
        *found = holder->allocation;
    lw_mutex_unlock(&allocations->lock);
    return holder;
}

bool lw_is_good_for_gpus(lw_allocations *allocations, const void *pointer) {
    if (!pointer)
        return true;
    lw_allocation found;
    bool is_found = lw_find_allocation(allocations, pointer, &found) ||
                    lw_find_allocation(allocations, (const char *)pointer - 1, &found);
    return is_found && (found.sharer || found.memory);
}
