/* Computes tables in extended precision, so that rounding to the plan's precision is their only error. */
#include "libraries/fft/plan/tables.h"

#include "libraries/fft/problem/error.h"

#include <math.h>
#include <stdlib.h>

enum { LONGEST_WHOLE_TABLE = 8192 };

lw_fft_exact lw_fft_root(size_t exponent, size_t period) {
    size_t quarters = 4 * (exponent % period), rest = quarters % period;
    bool past_middle = 2 * rest > period;
    long double sine, cosine;
    sincosl(M_PI_2l * (past_middle ? period - rest : rest) / period, &sine, &cosine);
    long double x = past_middle ? sine : cosine, y = past_middle ? cosine : sine;
    const long double turned[] = {x, -y, -x, y, x};
    return __builtin_complex(turned[quarters / period], turned[quarters / period + 1]);
}

/* The operator takes a slow path for the sake of infinities. */
static lw_fft_exact product(lw_fft_exact a, lw_fft_exact b) {
    return __builtin_complex(creall(a) * creall(b) - cimagl(a) * cimagl(b),
                             creall(a) * cimagl(b) + cimagl(a) * creall(b));
}

size_t lw_fft_table_size(const lw_fft_recipe *recipe) {
    return recipe->tables.size / (2 * recipe->machine.real_size);
}

double complex lw_fft_table_entry(const lw_fft_recipe *recipe, size_t index) {
    if (recipe->machine.real_size == sizeof(double))
        return ((const double complex *)recipe->tables.data)[index];
    return ((const float complex *)recipe->tables.data)[index];
}

/* Adds entries for `set` to fill in. Returns false if memory ran out. */
static bool extend(lw_fft_recipe *recipe, size_t count) {
    return lw_text_extend(&recipe->tables, count * 2 * recipe->machine.real_size) != NULL;
}

static inline void set(lw_fft_recipe *recipe, size_t index, double complex value) {
    if (recipe->machine.real_size == sizeof(double))
        ((double complex *)recipe->tables.data)[index] = value;
    else
        ((float complex *)recipe->tables.data)[index] = (float complex)value;
}

static void append(lw_fft_recipe *recipe, double complex value) {
    if (extend(recipe, 1))
        set(recipe, lw_fft_table_size(recipe) - 1, value);
}

/* Each table starts on a cache line. */
static size_t start_table(lw_fft_recipe *recipe) {
    while (recipe->tables.size % 128 && !recipe->tables.failed)
        append(recipe, 0);
    return lw_fft_table_size(recipe);
}

static size_t add_progression(lw_fft_recipe *recipe, lw_fft_progression progression) {
    size_t start = start_table(recipe);
    for (size_t i = 0; i < progression.count; i++) {
        lw_fft_exact root = lw_fft_root(progression.first + i * progression.step, progression.period);
        append(recipe, progression.conjugate ? conjl(root) : root);
    }
    return start;
}

static int half_the_bits(size_t count) {
    int bits = 1;
    while (count >> (2 * bits))
        bits++;
    return bits;
}

lw_fft_roots lw_fft_add_roots(lw_fft_recipe *recipe, lw_fft_progression progression) {
    if (progression.count <= LONGEST_WHOLE_TABLE || recipe->fixed_items)
        return (lw_fft_roots){.low = add_progression(recipe, progression)};
    lw_fft_roots roots = {.low_bits = half_the_bits(progression.count)};
    lw_fft_progression low = progression, high = progression;
    low.count = (size_t)1 << roots.low_bits;
    high.count = LW_DIVIDE_UP(progression.count, low.count);
    high.step *= low.count;
    high.first = 0;
    roots.low = add_progression(recipe, low);
    roots.high = add_progression(recipe, high);
    return roots;
}

size_t lw_fft_add_grid(lw_fft_recipe *recipe, size_t first_row, size_t rows, size_t first_column, size_t columns,
                       size_t period) {
    size_t start = start_table(recipe);
    for (size_t row = first_row; row < first_row + rows; row++)
        for (size_t column = first_column; column < first_column + columns; column++)
            append(recipe, lw_fft_root(row * column, period));
    return start;
}

/* The caller frees the result, which is NULL if memory ran out. */
static lw_fft_exact *exact_roots(lw_fft_recipe *recipe, size_t count, size_t step, size_t period) {
    lw_fft_exact *roots = malloc(count * sizeof *roots);
    if (!roots)
        recipe->status = lw_fft_out_of_memory();
    for (size_t i = 0; roots && i < count; i++)
        roots[i] = lw_fft_root(i * step, period);
    return roots;
}

size_t lw_fft_add_chirp(lw_fft_recipe *recipe, size_t n) {
    size_t start = start_table(recipe), period = 2 * n;
    int bits = half_the_bits(period);
    size_t low_count = (size_t)1 << bits;
    lw_fft_exact *low = exact_roots(recipe, low_count, 1, period);
    lw_fft_exact *high = exact_roots(recipe, period / low_count + 1, low_count, period);
    bool has_room = low && high && extend(recipe, n);
    /* The square is kept reduced, as floating point would lose its low bits. The second half mirrors the first. */
    for (size_t i = 0, square = 0; has_room && 2 * i <= n; i++) {
        double complex entry = product(high[square >> bits], low[square & (low_count - 1)]);
        set(recipe, start + i, entry);
        if (i > 0)
            set(recipe, start + n - i, n % 2 ? -entry : entry);
        square += 2 * i + 1;
        square -= square >= period ? period : 0;
    }
    for (size_t i = 0; i < recipe->machine.width; i++)
        append(recipe, 0);
    free(low);
    free(high);
    return start;
}

size_t lw_fft_add_chirp_filter(lw_fft_recipe *recipe, size_t chirp, size_t n, size_t length) {
    size_t start = start_table(recipe);
    double scale = 1 / (double)length;
    bool has_room = recipe->status == CL_SUCCESS && extend(recipe, length);
    for (size_t i = 0; has_room && i < length; i++) {
        size_t distance = LW_MIN(i, length - i);
        set(recipe, start + i, distance < n ? conj(lw_fft_table_entry(recipe, chirp + distance)) * scale : 0);
    }
    return start;
}

/* Transforms every `stride`-th point of `input`. `roots` are those of length * stride, which has small factors. */
static void transform(lw_fft_exact *output, const lw_fft_exact *input, size_t length, size_t stride,
                      const lw_fft_exact *roots) {
    if (length == 1) {
        *output = *input;
        return;
    }
    size_t radix = 2;
    while (length % radix)
        radix++;
    size_t part = length / radix;
    for (size_t r = 0; r < radix; r++)
        transform(output + r * part, input + r * stride, part, stride * radix, roots);
    for (size_t k = 0; k < part; k++) {
        lw_fft_exact sums[LW_FFT_MAX_RADIX];
        for (size_t q = 0; q < radix; q++) {
            sums[q] = output[k];
            for (size_t r = 1; r < radix; r++)
                sums[q] += product(output[r * part + k], roots[r * (q * part + k) % length * stride]);
        }
        for (size_t q = 0; q < radix; q++)
            output[q * part + k] = sums[q];
    }
}

size_t lw_fft_add_chirp_spectrum(lw_fft_recipe *recipe, size_t n, size_t length) {
    size_t start = start_table(recipe);
    lw_fft_exact *roots = exact_roots(recipe, length, 1, length);
    lw_fft_exact *filter = calloc(2 * length, sizeof *filter);
    if (roots && filter) {
        lw_fft_exact *spectrum = filter + length;
        for (size_t i = 0; i < n; i++)
            filter[i] = filter[(length - i) % length] = conjl(lw_fft_root(i * i, 2 * n)) / length;
        transform(spectrum, filter, length, 1, roots);
        for (size_t i = 0; i < length; i++)
            append(recipe, spectrum[i]);
    } else {
        recipe->status = lw_fft_out_of_memory();
    }
    free(roots);
    free(filter);
    return start;
}
