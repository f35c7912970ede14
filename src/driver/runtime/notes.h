/* A *note* is what one process leaves in the cache for the next about a variant. Where processes write at once, the
 * last one counts. Any thread may call. */
#pragma once

#include "driver/runtime/variant.h"

/* The stack that writing one takes at most, with the calls that lead there. */
enum { LW_NOTE_STACK = 32 << 10 };

/* A variant has one note on each topic. If there is none of that size, `contents` stays as it is. */
void lw_read_note(const lw_variant *variant, lw_hash topic, void *contents, size_t size);
void lw_write_note(const lw_variant *variant, lw_hash topic, const void *contents, size_t size);

/* About a variant whose best code the process did not get. It has no padding. */
typedef struct {
    uint64_t heat;        /* in nanoseconds */
    uint32_t is_hot;      /* the best code is worth waiting for */
    uint32_t is_hopeless; /* the compiler fails on it, under the present limits */
} lw_heat_note;

/* All zeros if there is none. */
lw_heat_note lw_read_heat_note(const lw_variant *variant);
void lw_write_heat_note(const lw_variant *variant, lw_heat_note note);
