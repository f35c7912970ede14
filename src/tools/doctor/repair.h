/* The changes that --fix makes and --undo takes back. Nothing is deleted or overwritten: a registration is moved
 * aside, or a new one is made where there was none. */
#pragma once

#include "tools/doctor/pool.h"

#include <stdio.h>

/* Where a registration is kept: a file, or a value under a key of the registry. */
typedef struct {
    const char *key; /* NULL for a file */
    const char *name;
} lw_icd_place;

/* Either half may be absent. With both, it mends a registration. */
typedef struct {
    const lw_icd_place *set_aside;
    const lw_icd_place *create;
    const char *library; /* that the new registration names */
} lw_repair;

typedef struct {
    FILE *stream;
    bool asks;
    lw_pool_list changes; /* strings: what has been done */
} lw_dialogue;

/* Shows each repair, and makes it if the user agrees. Returns how many it made. */
size_t lw_make_repairs(lw_pool_list repairs, lw_dialogue *dialogue);

/* Takes back every repair, latest first. What cannot be taken back stays on record for another try. */
bool lw_undo_repairs(lw_dialogue *dialogue);
