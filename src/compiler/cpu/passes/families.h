/* A *family* is private variables that one pointer may choose among, and all the pointers into them, through every real
 * call. Its members are laid out alike, since an access cannot tell which it has. */
#pragma once

#include "compiler/ir/unit.h"

typedef struct {
    lw_list allocas;
    lw_list pointers;                     /* the allocas, kept functions' parameters, and what is derived from those */
    lw_list accesses, comparisons, calls; /* the pointers' other users */
    lw_map members;                       /* the set of all of these */
    bool escapes;                         /* an address goes anywhere else */
    bool is_mixed;                        /* a pointer may also come from elsewhere, and so need not be private */
} lw_private_family;

/* Of the root and the kept functions below it. */
lw_list lw_find_families(const lw_unit *unit);
