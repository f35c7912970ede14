/* The shape of a launch. */
#include "tools/trace/range.h"

lw_traced_range lw_make_range(size_t dimensions, const size_t *global, const size_t *local) {
    lw_traced_range range = {.dimensions = LW_MIN(dimensions, 3)};
    for (size_t i = 0; i < range.dimensions; i++) {
        range.global[i] = global ? global[i] : 0;
        range.local[i] = local ? local[i] : 0;
    }
    return range;
}

void lw_format_extent(lw_text *text, size_t dimensions, const size_t *extent) {
    if (!extent[0])
        lw_text_add(text, "auto");
    for (size_t i = 0; extent[0] && i < dimensions; i++)
        lw_text_format(text, "%s%zu", i ? "x" : "", extent[i]);
}
