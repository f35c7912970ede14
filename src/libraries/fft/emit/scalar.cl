/* For kernels in which a work-item has one line. */

fft_inline fft_complex fft_join(fft_value v) {
    return (fft_complex)(v.re, v.im);
}

fft_inline fft_value fft_fetch(const fft_line *line, fft_constants fft_complex *entry, long lane_stride) {
    return fft_spread(*entry);
}

fft_inline fft_value fft_fetch_one(fft_constants fft_complex *entry) {
    return fft_spread(*entry);
}
