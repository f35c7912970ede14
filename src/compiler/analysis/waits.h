/* Finds the loops in which work-items wait for each other, and the writes that end each wait. */
#pragma once

#include "compiler/analysis/divergence.h"

typedef struct {
    const lw_node *loop;
    const lw_node *start; /* before the loop, and on every way to it and to the releases */
    lw_list releases;     /* the writes after the loop that may let another lane out of it */
    bool holds_exchange;  /* a sub-group function stands between the loop and a release */
} lw_wait;

/* Whether any loop, in the function or in one below it, has a poll or leads to one. */
bool lw_has_polling_loop(LLVMValueRef function);
/* Of lw_wait, each with at least one release. */
lw_list lw_find_waits(const lw_divergence *analysis);
