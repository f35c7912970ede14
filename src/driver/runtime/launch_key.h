/* A *key* is what a device knows of a launch when it chooses the code. Code that was made for one key can often run
 * the launches of another, only more slowly. */
#pragma once

#include "abi/known_argument.h"
#include "base/text.h"

/* Compared and hashed as bytes, so it has no padding and what is unused is zero. */
typedef struct {
    uint32_t facts; /* the device's own bits, each a promise that code may rely on */
    uint32_t dimensions;
    uint32_t group[3]; /* the size of every group, or zeros for any */
    uint32_t hints[4]; /* the device's own; no result depends on them, and zeros suit a large launch */
    uint32_t known_count;
    lw_known_argument known[LW_MAX_KNOWN_ARGUMENTS];
} lw_launch_key;

/* Whether code that was made for `made` runs a launch of `wanted` correctly. */
bool lw_key_serves(const lw_launch_key *made, const lw_launch_key *wanted);

/* Drops from `key` what does not hold for `other`, so that its code serves both. It stays as it is where that would
 * take another number of dimensions, or other known arguments unless it may forget those. */
void lw_key_widen(lw_launch_key *key, const lw_launch_key *other, bool may_forget_arguments);

/* Says what sets `key` apart from an earlier one, as in "new group size 16 x 16". `buffer_facts` are the facts that are
 * about buffers; the others are about the range. */
void lw_key_name_novelty(const lw_launch_key *key, const lw_launch_key *earlier, uint32_t buffer_facts, lw_text *name);
