/* An argument whose value is part of a variant, on any kind of device, so that the code has it as a constant. */
#pragma once

#include <stdint.h>

enum { LW_MAX_KNOWN_ARGUMENTS = 16 };

/* A scalar argument's bits, a sampler's bits, or an image's format code. */
typedef struct {
    uint64_t index, value;
} lw_known_argument;
