/* The three floating-point formats, seen through long double, whose 64 bits make it the reference for all of them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *name;
    const char *bits_name; /* the unsigned type of its size */
    size_t size;
    int precision;
    int bias;
} number_format;

extern const number_format half_format;
extern const number_format float_format;
extern const number_format double_format;

long double unit_in_last_place(long double x, const number_format *format);
long double rounded(long double x, const number_format *format);

long double decode(uint64_t bits, const number_format *format);
uint64_t encode(long double x, const number_format *format);
