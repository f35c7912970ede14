/* The arguments that a function is tried on: special values in every pairing, then seeded random ones. */
#pragma once

#include "reference.h"

arguments sample_arguments(const math_function *function, const number_format *format, size_t index);

/* How many samples from the first on are pairings of special values. */
size_t special_sample_count(void);
