/* Tangles or untangles a long line of n packed complex numbers, with neighbouring points in the lanes. Each point is
 * read and written together with its mirror image, so the target may be the source. */

fft_inline fft_value fft_backwards(fft_value v) {
    return fft_make(fft_reverse(v.re), fft_reverse(v.im));
}

/* Lanes [begin, end) from point i on. */
fft_inline void fft_mirror_vector(const fft_line *line, long n, long i, int begin, int end, fft_value root) {
    const long mirror_start = 2 * (n - i - (fft_width - 1));
    fft_value point = fft_load_pairs(line->source + 2 * i, 2, begin, end);
    fft_value mirror = fft_load_pairs(line->source + mirror_start, 2, fft_width - end, fft_width - begin);
    mirror = fft_backwards(mirror);
    fft_tangle_both(&point, &mirror, root);
    fft_store_pairs(line->target + 2 * i, 2, begin, end, point);
    fft_store_pairs(line->target + mirror_start, 2, fft_width - end, fft_width - begin, fft_backwards(mirror));
}

/* The two real ends of the spectrum belong to the first complex number. */
fft_inline void fft_mirror_ends(const fft_line *line, long n, bool untangles) {
    const fft_real a = line->source[0], b = line->source[untangles ? 1 : 2 * n];
    if (untangles) {
        line->target[0] = 2 * (a + b);
        line->target[2 * n] = 2 * (a - b);
        line->target[1] = line->target[2 * n + 1] = 0;
    } else {
        line->target[0] = a + b;
        line->target[1] = a - b;
    }
}

fft_inline void fft_mirror(const fft_line *line, long n, long run, size_t low, size_t high, int low_bits,
                           bool untangles) {
    const long stop = min(line->first + run, n / 2 + 1);
    if (line->first == 0)
        fft_mirror_ends(line, n, untangles);
    _Pragma("nounroll") for (long i = line->first; i < stop; i += fft_width) {
        fft_value root = fft_fetch(line, line->tables + low + (low_bits ? i & ((1 << low_bits) - 1) : i), 1);
        if (low_bits)
            root = fft_times(root, fft_fetch_one(line->tables + high + (i >> low_bits)));
        fft_mirror_vector(line, n, i, i == 0, (int)min(stop - i, (long)fft_width), root);
    }
}
