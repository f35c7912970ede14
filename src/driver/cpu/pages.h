/* Memory for loaded objects. A process may have only about 65,000 mappings, so objects share them. Any thread may
 * call. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum { LW_CODE, LW_CONSTANTS, LW_VARIABLES, LW_SEGMENT_COUNT } lw_segment;

/* The segments lie in that order, and close enough for 32-bit offsets unless they are too large for those. */
typedef struct {
    char *starts[LW_SEGMENT_COUNT];
    size_t sizes[LW_SEGMENT_COUNT]; /* whole pages, which the caller sets */
    struct lw_chunk *chunk;
} lw_pages;

/* They are writable zeros, and the caller protects them. `alignment` is at least a page's. */
bool lw_pages_allocate(lw_pages *pages, size_t alignment);
/* Accepts pages that were never allocated. */
void lw_pages_free(lw_pages *pages);
