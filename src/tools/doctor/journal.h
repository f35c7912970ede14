/* The record from which --undo works. Functions return NULL, or why they failed. */
#pragma once

#include "tools/doctor/repair.h"

typedef enum { LW_STEP_MOVE, LW_STEP_CREATE } lw_step_kind;

typedef struct {
    lw_step_kind kind;
    lw_icd_place place;
    lw_icd_place other; /* where a move ends; of a creation, `other.name` is the library, or "" for a folder */
} lw_step;

const char *lw_read_journal(lw_pool_list *steps);
const char *lw_write_journal(lw_pool_list steps);
