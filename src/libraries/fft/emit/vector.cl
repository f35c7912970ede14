/* For kernels in which a work-item has fft_width lines, one in each lane. The emitter defines the shuffles, of which
 * fft_reorder goes from the lines' order to the lanes', or back. */

/* vloadn and vstoren would do, but may reach the compiler as an access for each element, which takes long to undo. */
typedef fft_lanes __attribute__((aligned(sizeof(fft_real)))) fft_unaligned;
#define fft_vload(i, from) (((global const fft_unaligned *)(from))[i])
#define fft_vstore(v, i, to) (((global fft_unaligned *)(to))[i] = (v))

typedef union {
    fft_lanes whole;
    fft_real each[fft_width];
} fft_parts;

/* OpenCL's own prefetch does nothing on most CPU drivers. Older compilers refuse a global pointer here. */
fft_inline void fft_prefetch(global const fft_real *region, long byte) {
#if __clang_major__ >= 15
    __builtin_prefetch((global const char *)region + byte, 0, 2);
#endif
}

fft_inline fft_value fft_add(fft_value a, fft_real factor, fft_value b) {
    return fft_make(a.re + factor * b.re, a.im + factor * b.im);
}

/* Lanes outside [begin, end) read as zero and are not written. */
fft_inline fft_lanes fft_load_reals(global const fft_real *from, long stride, int begin, int end) {
    if (stride == 1 && begin == 0 && end == fft_width)
        return fft_reorder(fft_vload(0, from));
    fft_parts lanes = {(fft_lanes)0};
    _Pragma("nounroll") for (int lane = begin; lane < end; lane++)
        lanes.each[lane] = from[lane * stride];
    return fft_reorder(lanes.whole);
}

fft_inline void fft_store_reals(global fft_real *to, long stride, int begin, int end, fft_lanes v) {
    if (stride == 1 && begin == 0 && end == fft_width) {
        fft_vstore(fft_reorder(v), 0, to);
        return;
    }
    const fft_parts lanes = {fft_reorder(v)};
    _Pragma("nounroll") for (int lane = begin; lane < end; lane++)
        to[lane * stride] = lanes.each[lane];
}

fft_inline fft_value fft_unzip(fft_lanes low, fft_lanes high) {
    return fft_make(fft_evens(low, high), fft_odds(low, high));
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

/* Each part is loaded by itself, which spreads it over the lanes at no cost. */
fft_inline fft_value fft_fetch_one(global const fft_complex *entry) {
    return fft_make(((global const fft_real *)entry)[0], ((global const fft_real *)entry)[1]);
}

/* Tables end with room for a whole vector. */
fft_inline fft_value fft_fetch(const fft_line *line, global const fft_complex *entry, long lane_stride) {
    if (lane_stride == 0)
        return fft_fetch_one(entry);
    return fft_load_pairs((global const fft_real *)entry, 2 * lane_stride, 0, lane_stride == 1 ? fft_width : line->lanes);
}

/* How many lanes lie before `limit`, if the first lies at `index` and each next one `weight` further. */
fft_inline int fft_lanes_before(fft_index limit, fft_index index, fft_index weight, int lanes) {
    if (index >= limit)
        return 0;
    return weight == 0 ? lanes : (int)min((fft_index)lanes, (limit - index + weight - 1) / weight);
}

/* Where a vector has two blocks, they first change places, so that the rest is a transpose within each. */
fft_inline void fft_transpose(fft_lanes *rows) {
#if fft_block < fft_width
    _Pragma("unroll") for (int i = 0; i < fft_block; i++) {
        const fft_lanes upper = rows[i], lower = rows[i + fft_block];
        rows[i] = (fft_lanes)(upper.lo, lower.lo);
        rows[i + fft_block] = (fft_lanes)(upper.hi, lower.hi);
    }
#endif
    _Pragma("unroll") for (int round = 1; round < fft_block; round *= 2) {
        fft_lanes zipped[fft_width];
        _Pragma("unroll") for (int i = 0; i < fft_width / 2; i++) {
            const int row = i + i / (fft_block / 2) * (fft_block / 2);
            zipped[2 * i] = fft_zip_low(rows[row], rows[row + fft_block / 2]);
            zipped[2 * i + 1] = fft_zip_high(rows[row], rows[row + fft_block / 2]);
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
            rows[fft_lane_of(i)] = fft_vload(0, from + min(i, lanes - 1) * stride + block);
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
            fft_vstore(rows[fft_lane_of(i)], 0, to + min(i, lanes - 1) * stride + block);
    }
}

/* fft_tangle for a point and for its mirror image, which share the product. */
fft_inline void fft_tangle_both(fft_value *point, fft_value *mirror, fft_value root) {
    const fft_value even = fft_make(point->re + mirror->re, point->im - mirror->im);
    const fft_value odd = fft_times(fft_make(point->re - mirror->re, point->im + mirror->im), root);
    *point = fft_make(even.re + odd.re, even.im + odd.im);
    *mirror = fft_make(even.re - odd.re, odd.im - even.im);
}

/* Copies a tile of complex columns to local memory as it is, or back. */
fft_inline void fft_keep_columns(local fft_value *kept, global fft_real *columns, long stride, int length, bool back) {
    _Pragma("nounroll") for (int i = 0; i < length; i++, columns += stride) {
        if (back) {
            fft_vstore(kept[i].re, 0, columns);
            fft_vstore(kept[i].im, 1, columns);
        } else {
            kept[i] = fft_make(fft_vload(0, columns), fft_vload(1, columns));
        }
    }
}
