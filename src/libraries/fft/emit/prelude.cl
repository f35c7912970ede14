/* What every kernel starts with. The emitter first defines fft_real, fft_complex, fft_lanes (a real for each line that a
 * work-item runs), fft_index, and the address spaces fft_data and fft_constants. Then it renames the prefix. */

typedef struct {
    fft_lanes re, im;
} fft_value;

/* Where the lines of a tile are. */
typedef struct {
    fft_data const fft_real *source, *source_imaginary;
    fft_data fft_real *target, *target_imaginary;
    fft_constants fft_complex *tables, *spectrum;
    local fft_lanes *loaded, *stored; /* the source and the target, where they pass through local memory */
    local fft_value *held;            /* a result that is still to be untangled */
    global const fft_real *ahead;     /* memory that a later pass of this kernel needs */
    fft_index first;                  /* the index of the tile's first point in a transform of several passes */
    int lane, lanes;
} fft_line;

fft_inline fft_value fft_make(fft_lanes re, fft_lanes im) {
    fft_value value = {re, im};
    return value;
}

fft_inline fft_value fft_zero(void) {
    return fft_make(0, 0);
}

fft_inline fft_value fft_spread(fft_complex number) {
    return fft_make(number.x, number.y);
}

fft_inline fft_value fft_swap(fft_value v) {
    return fft_make(v.im, v.re);
}

fft_inline fft_value fft_scale(fft_value v, fft_real factor) {
    return fft_make(v.re * factor, v.im * factor);
}

fft_inline fft_value fft_times(fft_value a, fft_value b) {
    return fft_make(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

fft_inline fft_value fft_fetch_one(fft_constants fft_complex *entry);

fft_inline fft_value fft_root(const fft_line *line, size_t low, size_t high, int low_bits, fft_index i) {
    if (low_bits == 0)
        return fft_fetch_one(line->tables + low + i);
    const fft_value coarse = fft_fetch_one(line->tables + high + (i >> low_bits));
    return fft_times(coarse, fft_fetch_one(line->tables + low + (i & ((1 << low_bits) - 1))));
}

/* Between the spectrum of 2n reals and that of the n complex numbers that they form, in either direction. */
fft_inline fft_value fft_tangle(fft_value point, fft_value mirror, fft_value root) {
    const fft_value odd = fft_times(fft_make(point.re - mirror.re, point.im + mirror.im), root);
    return fft_make(point.re + mirror.re + odd.re, point.im - mirror.im + odd.im);
}
