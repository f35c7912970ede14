/* The complex constants that a recipe's kernels read. Each function appends a table, and tells where it starts. */
#pragma once

#include "libraries/fft/plan/recipe.h"

#include <complex.h>

typedef long double complex lw_fft_exact;

/* exp(-2 pi i exponent / period), exact at the quarters. */
lw_fft_exact lw_fft_root(size_t exponent, size_t period);

lw_fft_roots lw_fft_add_roots(lw_fft_recipe *recipe, lw_fft_progression progression);

/* Entry [row][column] is root((row + first_row) * (column + first_column), period). */
size_t lw_fft_add_grid(lw_fft_recipe *recipe, size_t first_row, size_t rows, size_t first_column, size_t columns,
                       size_t period);

/* Entry i is root(i * i, 2 * n) below n, and then zero for a vector's width. */
size_t lw_fft_add_chirp(lw_fft_recipe *recipe, size_t n);

/* What Bluestein's algorithm convolves with: the conjugate of that chirp, wrapped around `length` points, and divided
 * by their number. The second function gives its transform, and is for short lengths. */
size_t lw_fft_add_chirp_filter(lw_fft_recipe *recipe, size_t chirp, size_t n, size_t length);
size_t lw_fft_add_chirp_spectrum(lw_fft_recipe *recipe, size_t n, size_t length);

size_t lw_fft_table_size(const lw_fft_recipe *recipe);
double complex lw_fft_table_entry(const lw_fft_recipe *recipe, size_t index);
