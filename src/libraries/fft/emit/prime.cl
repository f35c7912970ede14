/* A butterfly of the prime size fft_prime, by the same sums as the straight-line ones, but in loops. fft_roots has a
 * row for each pair of inputs, and a column for each pair of results, of which fft_together are summed at once. */
{
    enum { pairs = fft_prime / 2, columns = (pairs + fft_together - 1) / fft_together * fft_together };
    fft_value sums[pairs], differences[pairs];
    const fft_value first = fft_input(0);
    fft_value total = first;
    _Pragma("nounroll") for (int pair = 0; pair < pairs; pair++) {
        const int low = pair + 1, high = fft_prime - low;
        const fft_value a = fft_input(low), b = fft_input(high);
        sums[pair] = fft_add(a, 1, b);
        differences[pair] = fft_add(a, -1, b);
        total = fft_add(total, 1, sums[pair]);
    }
    fft_output(0, total);

    /* Sums are taken relative to the first, so that a constant signal leaks exactly nothing. */
    const fft_value reference = sums[0];
    const fft_value start = fft_add(first, (fft_real)-0.5f, reference);
    _Pragma("nounroll") for (int pair = 0; pair < pairs; pair++)
        sums[pair] = fft_add(sums[pair], -1, reference);

    _Pragma("nounroll") for (int column = 0; column < pairs; column += fft_together) {
        fft_value even[fft_together], odd[fft_together];
        _Pragma("unroll") for (int i = 0; i < fft_together; i++) {
            even[i] = start;
            odd[i] = fft_zero();
        }
        _Pragma("nounroll") for (int pair = 0; pair < pairs; pair++) {
            global const fft_real *root = (global const fft_real *)(fft_roots + pair * columns + column);
            _Pragma("unroll") for (int i = 0; i < fft_together; i++)
                even[i] = fft_add(even[i], root[2 * i], sums[pair]);
            _Pragma("unroll") for (int i = 0; i < fft_together; i++)
                odd[i] = fft_add(odd[i], root[2 * i + 1], differences[pair]);
        }
        _Pragma("unroll") for (int i = 0; i < fft_together; i++) {
            const int low = column + i + 1, high = fft_prime - low;
            if (columns == pairs || low <= pairs) {
                fft_output(low, fft_make(even[i].re - odd[i].im, even[i].im + odd[i].re));
                fft_output(high, fft_make(even[i].re + odd[i].im, even[i].im - odd[i].re));
            }
        }
    }
}
#undef fft_prime
#undef fft_roots
