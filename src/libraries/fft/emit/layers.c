/* The formula of each layer, and the chain of functions that they form between memory and the core. */
#include "libraries/fft/emit/emit.h"

#include <stdio.h>

/* A reader returns point i, and a writer disposes of v, which is point i. `$next` is the layer nearer to memory. */
static const struct {
    const char *read, *write;
} formulas[] = {
    /* Swapping parts on both sides of a forward transform makes it the inverse. */
    [LW_FFT_SWAP] = {"return fft_swap($next(i));", "$next(i, fft_swap(v));"},
    [LW_FFT_CONJUGATE] = {"const fft_value v = $next(i); return fft_make(v.re, -v.im);",
                          "$next(i, fft_make(v.re, -v.im));"},
    [LW_FFT_SCALE] = {.write = "$next(i, fft_scale(v, $factor));"},
    [LW_FFT_CHIRP] = {"return fft_times($next(i), $chirp);", "$next(i, fft_times(v, $chirp));"},
    [LW_FFT_TWIDDLE] = {"return fft_times($next(i), $twiddle);", "$next(i, fft_times(v, $twiddle));"},
    [LW_FFT_LIMIT] = {"return i < $n ? $next(i) : fft_zero();", "if (i < $n) $next(i, v);"},
    [LW_FFT_WEIGH] = {"return fft_scale($next(i), i == $n ? $factor : 1);",
                      "$next(i, fft_scale(v, i == $n ? $factor : 1));"},
    [LW_FFT_ROTATE] = {"return fft_times($next(i), $root(i));", "$next(i, fft_times(v, $root(i)));"},
    [LW_FFT_PAIR] = {"return fft_make($next(2 * i).re, $next(2 * i + 1).re);",
                     "$next(2 * i, v); $next(2 * i + 1, fft_swap(v));"},
    /* The two ends of a real signal's spectrum are real, whatever memory says. */
    [LW_FFT_TANGLE] = {"fft_value a = $next(i), b = $next($n - i);"
                       " if (i == 0) a.im = b.im = 0;"
                       " return fft_tangle(a, b, $root(i));"},
    [LW_FFT_UNTANGLE] = {"return fft_tangle($next(i < $n ? i : 0), $next(i > 0 ? $n - i : 0), $root(i));",
                         "$next(i, fft_tangle(line->held[i < $n ? i : 0], line->held[i > 0 ? $n - i : 0], $root(i)));"},
    [LW_FFT_HERMITIAN] = {"const fft_value v = $next(min(i, $n - i));"
                          " return fft_make(v.re, i == 0 ? 0 : 2 * i < $n ? v.im : -v.im);"},
    [LW_FFT_REVERSE] = {"return $next($n - 1 - i);", "$next($n - 1 - i, v);"},
    [LW_FFT_ALTERNATE] = {"return fft_scale($next(i), i & 1 ? -1 : 1);", "$next(i, fft_scale(v, i & 1 ? -1 : 1));"},
    /* The symmetric extensions that make the transforms of type I Fourier transforms. */
    [LW_FFT_EVEN] = {"return $next(i < $n ? i : 2 * ($n - 1) - i);"},
    [LW_FFT_ODD] = {"const fft_value v = $next(clamp(i <= $n ? i - 1 : 2 * $n + 1 - i, (fft_index)0, $n - 1));"
                    " return i == 0 || i == $n + 1 ? fft_zero() : fft_scale(v, i <= $n ? 1 : -1);",
                    "if (i > 0 && i <= $n) $next(i - 1, fft_make(-v.im, 0));"},
    /* The even points going up, then the odd ones coming down. */
    [LW_FFT_INTERLEAVE] = {"return $next(2 * i < $n ? 2 * i : 2 * ($n - i) - 1);",
                           "$next(2 * i < $n ? 2 * i : 2 * ($n - i) - 1, v);"},
    [LW_FFT_COSINE] = {"const fft_lanes mirror = $next(i > 0 ? $n - i : 0).re;"
                       " return fft_make($next(i).re, i > 0 ? -mirror : 0);",
                       "$next(i, v); if (i > 0 && 2 * i < $n) $next($n - i, fft_make(-v.im, 0));"},
    [LW_FFT_FOLD] = {"return fft_make($next(2 * i).re, $next($n - 1 - 2 * i).re);",
                     "$next(2 * i, v); $next($n - 1 - 2 * i, fft_make(-v.im, 0));"},
};

/* A work-item that has whole lines untangles two points at once. */
static const char untangling_in_pairs[] = "fft_value point = line->held[i], mirror = line->held[i > 0 ? $n - i : 0];"
                                          " fft_tangle_both(&point, &mirror, $root(i));"
                                          " $next($n - i, mirror); $next(i, point);";

static size_t lane_weight(const lw_fft_pass *pass) {
    return pass->loops[pass->lane_loop].weight;
}

/* The index of point i in the whole transform. */
static void add_index(lw_text *text, const lw_fft_pass *pass) {
    lw_text_format(text, "line->first + (fft_index)line->lane * %zu + i * %zu", lane_weight(pass), pass->step);
}

static void add_root(lw_text *text, const lw_fft_roots *roots) {
    lw_text_format(text, "fft_root(line, %zu, %zu, %d, ", roots->low, roots->high, roots->low_bits);
}

static void add_twiddle(lw_text *text, const lw_fft_pass *pass, const lw_fft_layer *layer) {
    bool by_tile = layer->n < pass->step, by_lane = layer->n > 1;
    lw_text_add(text, by_tile && by_lane ? "fft_times(" : "(");
    if (by_tile) {
        add_root(text, &layer->roots);
        lw_text_format(text, "i * (line->first / %zu))%s", pass->overlaps ? 1 : layer->n, by_lane ? ", " : "");
    }
    if (by_lane)
        lw_text_format(text, "fft_fetch(line, line->tables + %zu + i * %zu + line->lane%s, 1)", layer->table, layer->n,
                       by_tile ? "" : " + line->first");
    lw_text_add(text, ")");
}

static bool take(const char **formula, const char *word) {
    if (!lw_starts_with(*formula, word))
        return false;
    *formula += strlen(word);
    return true;
}

static void emit_formula(const lw_fft_emitter *emitter, const char *formula, const lw_fft_layer *layer,
                         const char *next) {
    lw_text body = {0};
    while (*formula) {
        if (take(&formula, "$next(")) {
            lw_text_format(&body, "%s(line, ", next);
        } else if (take(&formula, "$n")) {
            lw_text_format(&body, "(fft_index)%zu", layer->n);
        } else if (take(&formula, "$factor")) {
            lw_text_add(&body, lw_fft_real_literal(emitter->machine, layer->factor).text);
        } else if (take(&formula, "$root(")) {
            add_root(&body, &layer->roots);
        } else if (take(&formula, "$twiddle")) {
            add_twiddle(&body, emitter->pass, layer);
        } else if (take(&formula, "$chirp")) {
            lw_text_format(&body, "fft_fetch(line, line->tables + %zu + min((fft_index)%zu, (fft_index)(", layer->table,
                           layer->n);
            add_index(&body, emitter->pass);
            lw_text_format(&body, ")), %zu)", lane_weight(emitter->pass));
        } else {
            lw_text_append(&body, formula++, 1);
        }
    }
    lw_fft_line(emitter, "%s", lw_text_string(&body));
    lw_fft_line(emitter, "}");
    emitter->text->failed |= body.failed;
    lw_text_free(&body);
}

static void open_reader(const lw_fft_emitter *emitter, int number) {
    lw_fft_line(emitter, "fft_inline fft_value @read%d(const fft_line *line, fft_index i) {", number);
}

static void open_writer(const lw_fft_emitter *emitter, int number) {
    lw_fft_line(emitter, "fft_inline void @write%d(const fft_line *line, fft_index i, fft_value v) {", number);
}

void lw_fft_emit_layers(const lw_fft_emitter *emitter) {
    const lw_fft_side *source = &emitter->pass->sides[LW_FFT_SOURCE], *target = &emitter->pass->sides[LW_FFT_TARGET];
    char next[32];
    for (int i = 0; i < source->layer_count; i++) {
        snprintf(next, sizeof next, "@read%d", i);
        open_reader(emitter, i + 1);
        emit_formula(emitter, formulas[source->layers[i].kind].read, &source->layers[i], next);
    }
    for (int i = 0; i < target->layer_count; i++) {
        const lw_fft_layer *layer = &target->layers[i];
        const char *formula = formulas[layer->kind].write;
        snprintf(next, sizeof next, "@write%d", i);
        if (layer->kind == LW_FFT_UNTANGLE) {
            lw_fft_line(emitter, "fft_inline void @finish(const fft_line *line, fft_index i) {");
            emit_formula(emitter, emitter->machine->width > 1 ? untangling_in_pairs : formula, layer, next);
            formula = "line->held[i] = v;";
        }
        open_writer(emitter, i + 1);
        emit_formula(emitter, formula, layer, next);
    }
    lw_fft_line(emitter, "#define @read @read%d", source->layer_count);
    lw_fft_line(emitter, "#define @write @write%d", target->layer_count);
}

static void emit_presence(const lw_fft_emitter *emitter, const lw_fft_side *side) {
    if (!lw_fft_is_limited(side)) {
        lw_fft_line(emitter, "const bool present = true;");
        return;
    }
    lw_text index = {0};
    add_index(&index, emitter->pass);
    lw_fft_line(emitter, "const fft_index index = %s;", lw_text_string(&index));
    lw_fft_line(emitter, "const bool present = %sindex < %zu;", side->start ? "index >= start && " : "",
                side->start + side->length);
    lw_text_free(&index);
}

void lw_fft_emit_scalar_access(const lw_fft_emitter *emitter) {
    static const char *const loads[] = {
        [LW_FFT_INTERLEAVED] = "fft_spread(*(fft_data const fft_complex *)(line->source + at))",
        [LW_FFT_PLANAR] = "fft_make(line->source[at], line->source_imaginary[at])",
        [LW_FFT_REALS] = "fft_make(line->source[at], 0)",
    };
    static const char *const stores[] = {
        [LW_FFT_INTERLEAVED] = "*(fft_data fft_complex *)(line->target + at) = fft_join(v)",
        [LW_FFT_PLANAR] = "line->target[at] = v.re, line->target_imaginary[at] = v.im",
        [LW_FFT_REALS] = "line->target[at] = v.re",
    };
    for (int which = LW_FFT_SOURCE; which <= LW_FFT_TARGET; which++) {
        const lw_fft_side *side = &emitter->pass->sides[which];
        (which == LW_FFT_SOURCE ? open_reader : open_writer)(emitter, 0);
        lw_fft_line(emitter, "const long at = (long)i * %td;", (ptrdiff_t)side->stride);
        if (side->start)
            lw_fft_line(emitter, "const fft_index start = %zu;", side->start);
        emit_presence(emitter, side);
        if (which == LW_FFT_SOURCE)
            lw_fft_line(emitter, "return present ? %s : fft_zero();", loads[side->format]);
        else
            lw_fft_line(emitter, "if (present) %s;", stores[side->format]);
        lw_fft_line(emitter, "}");
    }
}
