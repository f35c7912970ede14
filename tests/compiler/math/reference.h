/* The functions under test, each with its reference and its error bound. */
#pragma once

#include "format.h"

enum {
    ALL = 0,
    SINGLE = 1,      /* exists for float only */
    SCALAR = 2,      /* has no element-wise vector form */
    MODERATE = 4,    /* is tested between low and high only */
    EITHER_ZERO = 8, /* may return a zero of either sign */
    RELAXED = 16,    /* is built with -cl-fast-relaxed-math */
};

typedef struct {
    long double x, y, z;
    int n;
} arguments;

typedef struct {
    long double value;
    long double scale; /* errors count in units in the last place of this, if it is larger than the value */
} expectation;

typedef struct {
    const char *name;
    unsigned flags;
    const char *expression;
    expectation (*reference)(arguments given, const number_format *format);
    double bound;
    double half_bound;
    double low;
    double high;
} math_function;

extern const math_function math_functions[];
extern const size_t math_function_count;
