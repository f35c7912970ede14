/* Writes a short transform as straight-line arithmetic: coprime factors need no twiddles (Good and Thomas), prime
 * powers split as Cooley and Tukey's, and a prime pairs each point with its mirror image.
 *
 * A product by a constant is never emitted. It rides along as a term's coefficient until the next sum absorbs it, so
 * that c x + s y becomes c (x + s/c y), and nearly every operation is an addition or a fused multiply-add. */
#include "libraries/fft/emit/emit.h"
#include "libraries/fft/plan/tables.h"

#include <math.h>

typedef struct {
    long double coefficient;
    int variable;
} term;

typedef struct {
    term re, im;
} point;

typedef struct {
    const lw_fft_emitter *emitter;
    int variables;
} writer;

static bool is_unit(long double coefficient) {
    return fabsl(fabsl(coefficient) - 1) < 1e-17L;
}

static term scaled(term value, long double factor) {
    return (term){value.coefficient * factor, value.variable};
}

static term sum(writer *out, term a, term b) {
    if (a.coefficient == 0 || b.coefficient == 0)
        return a.coefficient == 0 ? b : a;
    if (!is_unit(a.coefficient) && (is_unit(b.coefficient) || fabsl(b.coefficient) > fabsl(a.coefficient)))
        return sum(out, b, a);
    long double ratio = b.coefficient / a.coefficient;
    lw_fft_literal factor = lw_fft_real_literal(out->emitter->machine, (double)fabsl(ratio));
    lw_fft_line(out->emitter, "const fft_lanes t%d = t%d %c %s%st%d;", out->variables, a.variable,
                ratio < 0 ? '-' : '+', is_unit(ratio) ? "" : factor.text, is_unit(ratio) ? "" : " * ", b.variable);
    return (term){a.coefficient, out->variables++};
}

/* a + factor * b */
static point add(writer *out, point a, long double factor, point b) {
    term re = sum(out, a.re, scaled(b.re, factor));
    return (point){re, sum(out, a.im, scaled(b.im, factor))};
}

static point rotated(writer *out, point value, lw_fft_exact root) {
    term re = sum(out, scaled(value.re, creall(root)), scaled(value.im, -cimagl(root)));
    return (point){re, sum(out, scaled(value.im, creall(root)), scaled(value.re, cimagl(root)))};
}

/* The cosines of a row add up to -1/2, so the sums can be taken relative to the first. That costs the same, and a
 * constant signal then leaks exactly nothing into the other points. */
static void transform_odd_prime(writer *out, point *points, size_t n) {
    point sums[LW_FFT_MAX_RADIX], differences[LW_FFT_MAX_RADIX], first = points[0];
    for (size_t j = 1; 2 * j < n; j++) {
        sums[j] = add(out, points[j], 1, points[n - j]);
        differences[j] = add(out, points[j], -1, points[n - j]);
        points[0] = add(out, points[0], 1, sums[j]);
    }
    first = add(out, first, -0.5L, sums[1]);
    for (size_t j = 2; 2 * j < n; j++)
        sums[j] = add(out, sums[j], -1, sums[1]);
    for (size_t k = 1; 2 * k < n; k++) {
        point even = first, odd = {0};
        for (size_t j = 1; 2 * j < n; j++) {
            even = add(out, even, j > 1 ? creall(lw_fft_root(j * k, n)) : 0, sums[j]);
            odd = add(out, odd, cimagl(lw_fft_root(j * k, n)), differences[j]);
        }
        odd = rotated(out, odd, I);
        points[k] = add(out, even, 1, odd);
        points[n - k] = add(out, even, -1, odd);
    }
}

static void transform(writer *out, point *points, size_t n);

static void transform_composite(writer *out, point *points, size_t rows, size_t columns, bool coprime) {
    size_t n = rows * columns;
    point matrix[LW_FFT_MAX_RADIX], column[LW_FFT_MAX_RADIX];
    for (size_t c = 0; c < columns; c++) {
        for (size_t r = 0; r < rows; r++)
            column[r] = points[(r * columns + c * (coprime ? rows : 1)) % n];
        transform(out, column, rows);
        for (size_t r = 0; r < rows; r++)
            matrix[r * columns + c] = coprime ? column[r] : rotated(out, column[r], lw_fft_root(r * c, n));
    }
    for (size_t r = 0; r < rows; r++)
        transform(out, matrix + r * columns, columns);
    for (size_t k = 0; k < n; k++)
        points[k] = matrix[k % rows * columns + (coprime ? k % columns : k / rows)];
}

static void transform(writer *out, point *points, size_t n) {
    size_t prime = 2, power = 1;
    while (n % prime)
        prime++;
    while (n / power % prime == 0)
        power *= prime;
    if (n == 2) {
        point first = points[0];
        points[0] = add(out, first, 1, points[1]);
        points[1] = add(out, first, -1, points[1]);
    } else if (n == prime) {
        transform_odd_prime(out, points, n);
    } else {
        size_t rows = power < n ? power : n % 8 == 0 ? 4 : prime;
        transform_composite(out, points, rows, n / rows, power < n);
    }
}

void lw_fft_emit_butterfly(const lw_fft_emitter *emitter, size_t radix) {
    writer out = {emitter, 2 * (int)radix};
    point points[LW_FFT_MAX_RADIX];
    lw_fft_line(emitter, "fft_inline void fft_butterfly%zu(fft_value *v) {", radix);
    for (int i = 0; i < (int)radix; i++) {
        points[i] = (point){{1, 2 * i}, {1, 2 * i + 1}};
        lw_fft_line(emitter, "const fft_lanes t%d = v[%d].re, t%d = v[%d].im;", 2 * i, i, 2 * i + 1, i);
    }
    if (radix > 1)
        transform(&out, points, radix);
    /* Every result contains the first point unscaled, so no coefficient is left but a sign. */
    for (size_t i = 0; i < radix; i++)
        lw_fft_line(emitter, "v[%zu] = fft_make(%st%d, %st%d);", i, points[i].re.coefficient < 0 ? "-" : "",
                    points[i].re.variable, points[i].im.coefficient < 0 ? "-" : "", points[i].im.variable);
    lw_fft_line(emitter, "}");
}
