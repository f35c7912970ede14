/* What a transform should give, according to FFTW. All arrays are packed, and complex ones interleaved. */
#pragma once

#include "libraries/fft/problem/request.h"

typedef enum { REFERENCE_SINGLE, REFERENCE_DOUBLE, REFERENCE_EXTENDED } reference_precision;

/* The number of reals in a packed array. */
size_t reference_reals(const lw_fft_array *array);

/* Convolutions are summed directly, and always in extended precision. The caller frees the result. */
long double *reference_result(const lw_fft_description *description, reference_precision precision,
                              const long double *input, const long double *filter);
