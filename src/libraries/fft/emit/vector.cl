/* For kernels in which a work-item has fft_width lines, one in each lane. The emitter defines fft_vload, fft_vstore,
 * and fft_zip_low and fft_zip_high, which alternate the lanes of two vectors. */

/* OpenCL's own prefetch does nothing on most CPU drivers. Older compilers refuse a global pointer here. */
fft_inline void fft_prefetch(global const fft_real *region, int cache_line) {
#if __clang_major__ >= 15
    __builtin_prefetch((global const char *)region + 64 * (long)cache_line, 0, 2);
#endif
}

/* Lanes outside [begin, end) read as zero and are not written. */
fft_inline fft_lanes fft_load_reals(global const fft_real *from, long stride, int begin, int end) {
    if (stride == 1 && begin == 0 && end == fft_width)
        return fft_vload(0, from);
    fft_real lanes[fft_width] = {0};
    _Pragma("nounroll") for (int lane = begin; lane < end; lane++)
        lanes[lane] = from[lane * stride];
    return fft_vload(0, lanes);
}

fft_inline void fft_store_reals(global fft_real *to, long stride, int begin, int end, fft_lanes v) {
    if (stride == 1 && begin == 0 && end == fft_width) {
        fft_vstore(v, 0, to);
        return;
    }
    fft_real lanes[fft_width];
    fft_vstore(v, 0, lanes);
    _Pragma("nounroll") for (int lane = begin; lane < end; lane++)
        to[lane * stride] = lanes[lane];
}

fft_inline fft_value fft_unzip(fft_lanes low, fft_lanes high) {
    return fft_make((fft_lanes)(low.even, high.even), (fft_lanes)(low.odd, high.odd));
}

fft_inline fft_value fft_load_pairs(global const fft_real *from, long stride, int begin, int end) {
    if (stride == 2 && begin == 0 && end == fft_width)
        return fft_unzip(fft_vload(0, from), fft_vload(1, from));
    return fft_make(fft_load_reals(from, stride, begin, end), fft_load_reals(from + 1, stride, begin, end));
}

fft_inline void fft_store_pairs(global fft_real *to, long stride, int begin, int end, fft_value v) {
    if (stride == 2 && begin == 0 && end == fft_width) {
        fft_vstore(fft_zip_low(v.re, v.im), 0, to);
        fft_vstore(fft_zip_high(v.re, v.im), 1, to);
    } else {
        fft_store_reals(to, stride, begin, end, v.re);
        fft_store_reals(to + 1, stride, begin, end, v.im);
    }
}

/* Tables end with room for a whole vector. */
fft_inline fft_value fft_fetch(const fft_line *line, global const fft_complex *entry, long lane_stride) {
    if (lane_stride == 0)
        return fft_spread(*entry);
    return fft_load_pairs((global const fft_real *)entry, 2 * lane_stride, 0, lane_stride == 1 ? fft_width : line->lanes);
}

/* How many lanes lie before `limit`, if the first lies at `index` and each next one `weight` further. */
fft_inline int fft_lanes_before(fft_index limit, fft_index index, fft_index weight, int lanes) {
    if (index >= limit)
        return 0;
    return weight == 0 ? lanes : (int)min((fft_index)lanes, (limit - index + weight - 1) / weight);
}

fft_inline void fft_transpose(fft_lanes *rows) {
    _Pragma("unroll") for (int round = 1; round < fft_width; round *= 2) {
        fft_lanes zipped[fft_width];
        _Pragma("unroll") for (int i = 0; i < fft_width / 2; i++) {
            zipped[2 * i] = fft_zip_low(rows[i], rows[i + fft_width / 2]);
            zipped[2 * i + 1] = fft_zip_high(rows[i], rows[i + fft_width / 2]);
        }
        _Pragma("unroll") for (int i = 0; i < fft_width; i++)
            rows[i] = zipped[i];
    }
}

/* Turns packed rows of at least fft_width reals into lanes. The last block overlaps the one before it, and missing
 * rows repeat the last. */
fft_inline void fft_load_rows(local fft_lanes *to, int to_stride, global const fft_real *from, long stride, int reals,
                              int lanes) {
    _Pragma("nounroll") for (int next = 0; next < reals; next += fft_width) {
        const int block = min(next, reals - fft_width);
        fft_lanes rows[fft_width];
        _Pragma("unroll") for (int i = 0; i < fft_width; i++)
            rows[i] = fft_vload(0, from + min(i, lanes - 1) * stride + block);
        fft_transpose(rows);
        _Pragma("unroll") for (int i = 0; i < fft_width; i++)
            to[(long)block * to_stride + i * to_stride] = rows[i];
    }
}

/* Goes backwards, so that the last row overwrites the missing ones that land on it. */
fft_inline void fft_store_rows(local const fft_lanes *from, int from_stride, global fft_real *to, long stride,
                               int reals, int lanes) {
    _Pragma("nounroll") for (int next = 0; next < reals; next += fft_width) {
        const int block = min(next, reals - fft_width);
        fft_lanes rows[fft_width];
        _Pragma("unroll") for (int i = 0; i < fft_width; i++)
            rows[i] = from[(long)block * from_stride + i * from_stride];
        fft_transpose(rows);
        _Pragma("unroll") for (int i = fft_width - 1; i >= 0; i--)
            fft_vstore(rows[i], 0, to + min(i, lanes - 1) * stride + block);
    }
}
