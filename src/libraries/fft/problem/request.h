/* A description that has been checked, with every default filled in. */
#pragma once

#include "lanework/fft.h"

#include <stdbool.h>

/* The batch, then three axes. Below rank 3, the leading ones count further batches; a convolution has none of those. */
enum { LW_FFT_AXES = 4, LW_FFT_LAST_AXIS = LW_FFT_AXES - 1 };

/* What a kernel can read or write. The caller's buffers come first, the plan's scratch last. */
typedef enum {
    LW_FFT_INPUT,
    LW_FFT_OUTPUT,
    LW_FFT_FILTER,
    LW_FFT_TABLES,
    LW_FFT_FILTER_SPECTRUM,
    LW_FFT_BETWEEN_AXES,
    LW_FFT_INPUT_COPY,
    LW_FFT_MAPPED,
    LW_FFT_BETWEEN_PASSES,
    LW_FFT_BUFFERS,
    LW_FFT_CALLER_BUFFERS = LW_FFT_TABLES,
    LW_FFT_FIRST_SCRATCH = LW_FFT_FILTER_SPECTRUM,
} lw_fft_buffer;

typedef enum {
    LW_FFT_INTERLEAVED,
    LW_FFT_PLANAR, /* the imaginary parts are in a second buffer */
    LW_FFT_REALS,
} lw_fft_format;

/* From here on, offsets and strides count real numbers: packed interleaved data has a stride of 2. What is only read
 * may have more freedom than a description gives: real numbers for complex ones, strides that are zero, overlap or are
 * negative (as a size_t wraps), and lengths below the request's, which pads with zeros. */
typedef struct {
    lw_fft_buffer buffer;
    lw_fft_format format;
    size_t offset;
    size_t lengths[LW_FFT_AXES], strides[LW_FFT_AXES];
} lw_fft_array;

/* Compared as bytes, so it has no padding. */
typedef struct {
    lw_fft_kind kind;
    lw_fft_precision precision;
    lw_fft_extent extent;
    cl_bool in_place;
    cl_ushort orthonormal;
    cl_ushort conjugates; /* the spectrum of a real kind, which makes that a Hermitian transform */
    int rank;
    double scale;
    size_t lengths[LW_FFT_AXES];
    lw_fft_array arrays[LW_FFT_CALLER_BUFFERS];
} lw_fft_request;

cl_int lw_fft_read_description(const lw_fft_description *description, lw_fft_request *request);

/* Fails if two elements of the array could share a place. */
cl_int lw_fft_check_overlap(const lw_fft_array *array);

/* The real numbers from the start of the buffer to the end of the array, or SIZE_MAX if that is out of all reach. */
size_t lw_fft_array_end(const lw_fft_array *array);

/* Whether each line of the output lies on the same line of the input and on no other, if both share a buffer. */
bool lw_fft_lines_coincide(const lw_fft_request *request);

void lw_fft_pack_array(lw_fft_array *array);
const char *lw_fft_kind_name(lw_fft_kind kind);
const char *lw_fft_buffer_name(lw_fft_buffer buffer);

static inline size_t lw_fft_element_reals(lw_fft_format format) {
    return format == LW_FFT_INTERLEAVED ? 2 : 1;
}

static inline bool lw_fft_is_convolution(lw_fft_kind kind) {
    return kind == LW_FFT_CONVOLVE || kind == LW_FFT_REAL_CONVOLVE;
}
