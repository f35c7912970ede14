/* The values of options that are more than one plain number: sizes and lists. */
#pragma once

#include "libraries/fft/files/files.h"

#include <stdint.h>

/* Steps over a number in plain digits. Gives 0 if there is none, or it is above `most`. */
uint32_t lw_take_number(const char **text, uint32_t most);

/* Reads "64", "16x16" or "8,8,4", and returns how many sizes it has: 0 if it is none of these, or their product is
 * above `most`. The others are 1. */
uint32_t lw_parse_extent(const char *text, uint32_t most, uint32_t sizes[3]);

/* In NumPy's order: a real transform is along the last. */
typedef struct {
    int count, axes[LW_ARRAY_MAX_RANK];
} lw_axis_list;

bool lw_lists_axis(const int *axes, int count, int axis);

/* NULL stands for all the axes of an array of that rank. */
bool lw_parse_axes(const char *axes_text, int rank, lw_axis_list *list, lw_text *why);
