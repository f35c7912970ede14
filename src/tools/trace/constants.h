/* The names of OpenCL's constants. */
#pragma once

#include "base/text.h"

#include <stdint.h>

/* Appends the name of a query, property or other enumerated value, or else the number. */
void lw_format_constant(lw_text *text, uint64_t value);

/* Appends the names of the bits, and returns true, if `type` is one of the bit fields that we know. */
bool lw_format_flags(lw_text *text, const char *type, uint64_t value);

/* Finds an enumerated value, a single flag or a status code. */
bool lw_find_constant(const char *name, int64_t *value);
