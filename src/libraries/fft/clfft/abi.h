/* The binary interface of clFFT 2.12, as programs built against it expect it. Its enumerations are ints. */
#pragma once

#include <CL/cl.h>

enum {
    CLFFT_NOTIMPLEMENTED = 4097,
    CLFFT_TRANSPOSED_NOTIMPLEMENTED = 4098,
    CLFFT_INVALID_PLAN = 4102,
    CLFFT_DEVICE_NO_DOUBLE = 4103,
};

enum {
    CLFFT_COMPLEX_INTERLEAVED = 1,
    CLFFT_COMPLEX_PLANAR,
    CLFFT_HERMITIAN_INTERLEAVED,
    CLFFT_HERMITIAN_PLANAR,
    CLFFT_REAL
};
enum { CLFFT_SINGLE = 1, CLFFT_DOUBLE, CLFFT_SINGLE_FAST, CLFFT_DOUBLE_FAST };
enum { CLFFT_FORWARD = -1, CLFFT_BACKWARD = 1 };
enum { CLFFT_INPLACE = 1, CLFFT_OUTOFPLACE };
enum { CLFFT_NOTRANSPOSE = 1, CLFFT_TRANSPOSED };

#define CLFFT_ENTRY __attribute__((visibility("default"))) cl_int
