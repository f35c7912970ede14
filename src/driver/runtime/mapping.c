/* A digital search tree: each level branches on the next bit of the pointer, from the lowest. It is never deeper than a
 * pointer has bits, and it allocates nothing, so an unmap that fails can always put its record back. */
#include "driver/runtime/mapping.h"

#include <stdlib.h>
#include <string.h>

static lw_mapping **find_place(lw_mappings *mappings, const void *pointer) {
    lw_mapping **place = &mappings->root;
    for (uintptr_t bits = (uintptr_t)pointer; *place && (*place)->pointer != pointer; bits /= 2)
        place = &(*place)->children[bits % 2];
    return place;
}

void lw_mappings_add(lw_mappings *mappings, lw_mapping *mapping) {
    lw_mapping **place = find_place(mappings, mapping->pointer);
    mapping->earlier = *place;
    for (int side = 0; side < 2; side++)
        mapping->children[side] = *place ? (*place)->children[side] : NULL;
    *place = mapping;
    mappings->count++;
}

/* Any leaf below a node has the bits that lead to that node, so it can take its place. NULL for a leaf itself. */
static lw_mapping *detach_leaf(lw_mapping *node) {
    lw_mapping **place = NULL;
    while (node->children[0] || node->children[1]) {
        place = &node->children[node->children[0] ? 0 : 1];
        node = *place;
    }
    if (!place)
        return NULL;
    *place = NULL;
    return node;
}

lw_mapping *lw_mappings_take(lw_mappings *mappings, const void *pointer) {
    lw_mapping **place = find_place(mappings, pointer), *taken = *place;
    if (!taken)
        return NULL;
    lw_mapping *heir = taken->earlier ? taken->earlier : detach_leaf(taken);
    if (heir)
        memcpy(heir->children, taken->children, sizeof heir->children);
    *place = heir;
    mappings->count--;
    return taken;
}

void lw_mappings_free(lw_mappings *mappings) {
    while (mappings->root)
        free(lw_mappings_take(mappings, mappings->root->pointer));
}
