/* A *tactic* overrules the cost model in the regions that take most of the time. Its name is the form of the vector,
 * then the parts along x and y, as in "x:4x2". With ":bands" at the end, the range is walked in bands of rows. */
#pragma once

#include "abi/alternative.h"

#include <stdbool.h>

enum { LW_MOST_PART_BITS = 3 };

typedef enum {
    LW_FORM_OF_MODEL,
    LW_FORM_X,      /* lanes from the first dimension on */
    LW_FORM_Y,      /* from the second on */
    LW_FORM_SQUARE, /* shared out between the two */
    LW_FORM_LONG,   /* as the first, but twice as many as a register has */
    LW_FORM_REFILL, /* as the first, and a lane that leaves an uneven loop takes a new work-item */
    LW_FORM_SCALAR, /* no lanes */
    LW_FORM_OWN,    /* no lanes, and the kernel keeps its own vector types */
    LW_FORM_COUNT,
} lw_form;

typedef struct {
    lw_form form;
    unsigned parts[2]; /* in bits */
    bool walks_in_bands;
} lw_tactic;

/* An empty name gives all zeros, and one that is no tactic's is fatal. */
lw_tactic lw_tactic_named(const char *name);
lw_tactic_name lw_name_tactic(lw_tactic tactic);
