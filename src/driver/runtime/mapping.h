/* The current maps of one memory object, found by their pointers. The object's lock guards them. */
#pragma once

#include "driver/runtime/work.h"

/* From malloc. */
typedef struct lw_mapping {
    struct lw_mapping *children[2];
    struct lw_mapping *earlier; /* with the same pointer */
    const void *pointer;
    lw_use use;
} lw_mapping;

/* Start from {0}. */
typedef struct {
    lw_mapping *root;
    size_t count;
} lw_mappings;

void lw_mappings_add(lw_mappings *mappings, lw_mapping *mapping);
/* The latest with that pointer, or NULL. */
lw_mapping *lw_mappings_take(lw_mappings *mappings, const void *pointer);
void lw_mappings_free(lw_mappings *mappings);
