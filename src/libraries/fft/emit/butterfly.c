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
    bool unread[LW_FFT_MAX_RADIX]; /* the inputs that fft_input has yet to give */
} writer;

static bool is_unit(long double coefficient) {
    return fabsl(fabsl(coefficient) - 1) < 1e-17L;
}

static term scaled(term value, long double factor) {
    return (term){value.coefficient * factor, value.variable};
}

static void read_if_needed(writer *out, term value) {
    int input = value.variable / 2;
    if (input >= LW_FFT_MAX_RADIX || !out->unread[input])
        return;
    out->unread[input] = false;
    lw_fft_line(out->emitter, "const fft_value in%d = fft_input(%d);", input, input);
    lw_fft_line(out->emitter, "const fft_lanes t%d = in%d.re, t%d = in%d.im;", 2 * input, input, 2 * input + 1, input);
}

/* Every result contains the first point unscaled, so no coefficient is left but a sign. */
static const char *sign_of(term result) {
    return result.coefficient < 0 ? "-" : "";
}

/* `places` is NULL, or says which result of the whole butterfly each of the points is. */
static void write_if_final(writer *out, const point *points, const size_t *places, size_t i) {
    if (places)
        lw_fft_line(out->emitter, "fft_output(%zu, fft_make(%st%d, %st%d));", places[i], sign_of(points[i].re),
                    points[i].re.variable, sign_of(points[i].im), points[i].im.variable);
}

static term sum(writer *out, term a, term b) {
    if (a.coefficient == 0 || b.coefficient == 0)
        return a.coefficient == 0 ? b : a;
    if (!is_unit(a.coefficient) && (is_unit(b.coefficient) || fabsl(b.coefficient) > fabsl(a.coefficient)))
        return sum(out, b, a);
    read_if_needed(out, a);
    read_if_needed(out, b);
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
static void transform_odd_prime(writer *out, point *points, size_t n, const size_t *places) {
    point sums[LW_FFT_MAX_RADIX], differences[LW_FFT_MAX_RADIX], first = points[0];
    for (size_t j = 1; 2 * j < n; j++) {
        sums[j] = add(out, points[j], 1, points[n - j]);
        differences[j] = add(out, points[j], -1, points[n - j]);
        points[0] = add(out, points[0], 1, sums[j]);
    }
    write_if_final(out, points, places, 0);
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
        write_if_final(out, points, places, k);
        write_if_final(out, points, places, n - k);
    }
}

static void transform(writer *out, point *points, size_t n, const size_t *places);

static void transform_composite(writer *out, point *points, size_t rows, size_t columns, bool coprime,
                                const size_t *places) {
    size_t n = rows * columns;
    point matrix[LW_FFT_MAX_RADIX], column[LW_FFT_MAX_RADIX];
    for (size_t c = 0; c < columns; c++) {
        for (size_t r = 0; r < rows; r++)
            column[r] = points[(r * columns + c * (coprime ? rows : 1)) % n];
        transform(out, column, rows, NULL);
        for (size_t r = 0; r < rows; r++)
            matrix[r * columns + c] = coprime ? column[r] : rotated(out, column[r], lw_fft_root(r * c, n));
    }
    size_t cells[LW_FFT_MAX_RADIX], cell_places[LW_FFT_MAX_RADIX];
    for (size_t k = 0; k < n; k++) {
        cells[k] = k % rows * columns + (coprime ? k % columns : k / rows);
        cell_places[cells[k]] = places ? places[k] : 0;
    }
    for (size_t r = 0; r < rows; r++)
        transform(out, matrix + r * columns, columns, places ? cell_places + r * columns : NULL);
    for (size_t k = 0; k < n; k++)
        points[k] = matrix[cells[k]];
}

static void transform(writer *out, point *points, size_t n, const size_t *places) {
    size_t prime = 2, power = 1;
    while (n % prime)
        prime++;
    while (n / power % prime == 0)
        power *= prime;
    if (n == 2) {
        point first = points[0];
        points[0] = add(out, first, 1, points[1]);
        points[1] = add(out, first, -1, points[1]);
        write_if_final(out, points, places, 0);
        write_if_final(out, points, places, 1);
    } else if (n == prime) {
        transform_odd_prime(out, points, n, places);
    } else {
        size_t rows = power < n ? power : n % 8 == 0 ? 4 : prime;
        transform_composite(out, points, rows, n / rows, power < n, places);
    }
}

void lw_fft_emit_butterfly(const lw_fft_emitter *emitter, size_t radix) {
    writer out = {emitter, .variables = 2 * (int)radix};
    point points[LW_FFT_MAX_RADIX];
    lw_fft_line(emitter, "fft_inline void fft_butterfly%zu(fft_value *v) {", radix);
    for (int i = 0; i < (int)radix; i++) {
        points[i] = (point){{1, 2 * i}, {1, 2 * i + 1}};
        lw_fft_line(emitter, "const fft_lanes t%d = v[%d].re, t%d = v[%d].im;", 2 * i, i, 2 * i + 1, i);
    }
    if (radix > 1)
        transform(&out, points, radix, NULL);
    for (size_t i = 0; i < radix; i++)
        lw_fft_line(emitter, "v[%zu] = fft_make(%st%d, %st%d);", i, sign_of(points[i].re), points[i].re.variable,
                    sign_of(points[i].im), points[i].im.variable);
    lw_fft_line(emitter, "}");
}

static void forget_macros(const lw_fft_emitter *emitter) {
    lw_fft_line(emitter, "#undef fft_input");
    lw_fft_line(emitter, "#undef fft_output");
}

void lw_fft_emit_flowing_butterfly(const lw_fft_emitter *emitter, size_t radix) {
    writer out = {emitter, .variables = 2 * (int)radix};
    point points[LW_FFT_MAX_RADIX];
    size_t places[LW_FFT_MAX_RADIX];
    for (int i = 0; i < (int)radix; i++) {
        points[i] = (point){{1, 2 * i}, {1, 2 * i + 1}};
        places[i] = i;
        out.unread[i] = true;
    }
    lw_fft_line(emitter, "{");
    if (radix > 1)
        transform(&out, points, radix, places);
    else
        lw_fft_line(emitter, "fft_output(0, fft_input(0));");
    lw_fft_line(emitter, "}");
    forget_macros(emitter);
}

void lw_fft_emit_looped_butterfly(const lw_fft_emitter *emitter, const lw_fft_stage *stage) {
    lw_fft_line(emitter, "#define fft_prime %zu", stage->radix);
    lw_fft_line(emitter, "#define fft_together %d", LW_FFT_RESULTS_TOGETHER);
    lw_fft_line(emitter, "#define fft_roots (line.tables + %zu)", stage->roots);
    lw_text_add(emitter->text, lw_fft_prime_source);
    forget_macros(emitter);
}
