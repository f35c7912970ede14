/* What one process leaves in the cache for the next about a variant whose best code it did not get. Where processes
 * write at once, the last one counts. Any thread may call. */
#pragma once

#include "driver/runtime/variant.h"

typedef struct {
    uint64_t heat;    /* in nanoseconds */
    bool is_hot;      /* the best code is worth waiting for */
    bool is_hopeless; /* the compiler fails on it, under the present limits */
} lw_heat_note;

/* All zeros if there is none. */
lw_heat_note lw_read_heat_note(const lw_variant *variant);
void lw_write_heat_note(const lw_variant *variant, lw_heat_note note);
