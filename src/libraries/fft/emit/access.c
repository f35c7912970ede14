/* Chooses how a CPU's tile reaches memory, and asks for that memory ahead of time. */
#include "libraries/fft/emit/access.h"

#include <stddef.h>

enum {
    CACHE_LINE = 64,
    LARGEST_CACHED_SLOT = 256 * 1024,
    STREAMS_THAT_HARDWARE_FOLLOWS = 16,
    MOST_UNROLLED_PREFETCHES = 16,
};

lw_fft_range lw_fft_staged_points(const lw_fft_pass *pass, int which) {
    const lw_fft_side *side = &pass->sides[which];
    if (pass->step > 1)
        return (lw_fft_range){0, lw_fft_live_points(pass, which)};
    return (lw_fft_range){side->start, LW_MIN(side->start + side->length, side->span)};
}

lw_fft_access lw_fft_access_of(const lw_fft_pass *pass, int which) {
    const lw_fft_side *side = &pass->sides[which];
    size_t element = lw_fft_element_reals(side->format);
    lw_fft_range points = lw_fft_staged_points(pass, which);
    if (side->strides[pass->lane_loop] == element && !lw_fft_has_short_tile(pass) && !lw_fft_is_limited(side))
        return LW_FFT_DIRECT;
    bool same_in_all_lanes = pass->step == 1 || !lw_fft_is_limited(side);
    return side->stride == element && same_in_all_lanes && (points.end - points.begin) * element >= pass->lanes
               ? LW_FFT_ROWS
               : LW_FFT_POINTS;
}

/* Cache lines that are needed soon: `count` of them, `stride` bytes apart, from `first` bytes after `pointer`. */
typedef struct {
    const char *pointer;
    ptrdiff_t first, stride;
    size_t count;
} region;

/* The arithmetic would leave memory idle, so each butterfly asks for its share of the region. */
static void emit_prefetches(const lw_fft_emitter *emitter, int stage, region wanted) {
    const lw_fft_pass *pass = emitter->pass;
    size_t first = 0, each = 0, done = 0;
    for (int i = 0; i <= stage; i++) {
        size_t butterflies = pass->length / pass->stages[i].radix;
        first = done;
        each = LW_DIVIDE_UP(wanted.count - first, butterflies * (pass->stage_count - i));
        done = LW_MIN(first + each * butterflies, wanted.count);
    }
    if (each == 0)
        return;
    const char *unrolling = each > MOST_UNROLLED_PREFETCHES ? "nounroll" : "unroll";
    lw_fft_line(emitter, "_Pragma(\"%s\") for (long i = 0; i < %zu; i++)", unrolling, each);
    lw_fft_line(emitter, "fft_prefetch(%s, (j * %zuL + i) * %td + %td);", wanted.pointer, each, wanted.stride,
                wanted.first + (ptrdiff_t)first * wanted.stride);
}

static region packed_region(const lw_fft_emitter *emitter, const char *pointer, size_t first, size_t reals) {
    size_t size = emitter->machine->real_size;
    return (region){pointer, (ptrdiff_t)(first * size), CACHE_LINE, reals * size / CACHE_LINE};
}

/* The next tile of columns. It may start within the cache line where this one ends, so its own end is asked for. */
static void emit_column_lookahead(const lw_fft_emitter *emitter, int stage, int which, const char *pointer) {
    const lw_fft_pass *pass = emitter->pass;
    const lw_fft_side *side = &pass->sides[which];
    size_t size = emitter->machine->real_size, width = side->strides[pass->lane_loop] * pass->lanes * size;
    region next = {pointer, .stride = (ptrdiff_t)(side->stride * size), .count = lw_fft_staged_points(pass, which).end};
    for (size_t byte = 0; byte < width; byte += CACHE_LINE) {
        next.first = (ptrdiff_t)(2 * width - 1 - byte);
        emit_prefetches(emitter, stage, next);
    }
}

static void emit_side_lookahead(const lw_fft_emitter *emitter, int stage, int which) {
    const lw_fft_pass *pass = emitter->pass;
    const lw_fft_side *side = &pass->sides[which];
    const char *pointer = which == LW_FFT_SOURCE ? "line.source" : "line.target";
    size_t pitch = side->strides[pass->lane_loop], tile = pitch * pass->lanes;
    bool is_cached = pass->slot && pass->slot * emitter->machine->real_size <= LARGEST_CACHED_SLOT;
    bool was_read = which == LW_FFT_TARGET && side->buffer == pass->sides[LW_FFT_SOURCE].buffer;
    if (is_cached || was_read)
        return;
    if (lw_fft_access_of(pass, which) == LW_FFT_ROWS && pitch <= 2 * pass->length + 32)
        emit_prefetches(emitter, stage, packed_region(emitter, pointer, which == LW_FFT_SOURCE ? tile : 0, tile));
    else if (lw_fft_access_of(pass, which) == LW_FFT_ROWS && which == LW_FFT_TARGET && pass->step > 1)
        for (size_t lane = 0; lane < pass->lanes; lane++)
            emit_prefetches(emitter, stage, packed_region(emitter, pointer, lane * pitch, 2 * pass->length));
    else if (pitch == lw_fft_element_reals(side->format) && pass->length > STREAMS_THAT_HARDWARE_FOLLOWS)
        emit_column_lookahead(emitter, stage, which, pointer);
}

void lw_fft_emit_lookahead(const lw_fft_emitter *emitter, int stage) {
    emit_side_lookahead(emitter, stage, LW_FFT_SOURCE);
    emit_side_lookahead(emitter, stage, LW_FFT_TARGET);
    emit_prefetches(emitter, stage, packed_region(emitter, "line.ahead", 0, emitter->ahead));
}
