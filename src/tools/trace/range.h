/* The shape of a launch. */
#pragma once

#include "base/text.h"

#include <stdint.h>

typedef struct {
    size_t dimensions;
    size_t global[3], local[3]; /* `local` is zeros where the driver chooses */
} lw_traced_range;

/* Either array may be NULL. */
lw_traced_range lw_make_range(size_t dimensions, const size_t *global, const size_t *local);

/* Appends "16x16", or "auto" for zeros. */
void lw_format_extent(lw_text *text, size_t dimensions, const size_t *extent);
