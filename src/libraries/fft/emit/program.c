/* Puts passes together as kernels, or as a function for someone else's kernel. */
#include "libraries/fft/emit/emit.h"
#include "libraries/fft/plan/tables.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

enum { LONGEST_PREFETCHED_LINE = 1 << 18 }; /* in reals; a longer one would leave the cache before its use */

static void add_replacing(lw_text *text, const char *string, const char *old, const char *new) {
    for (const char *found; (found = strstr(string, old)); string = found + strlen(old)) {
        lw_text_append(text, string, found - string);
        lw_text_add(text, new);
    }
    lw_text_add(text, string);
}

void lw_fft_line(const lw_fft_emitter *emitter, const char *format, ...) {
    lw_text line = {0};
    va_list arguments;
    va_start(arguments, format);
    lw_text_vformat(&line, format, arguments);
    va_end(arguments);
    add_replacing(emitter->text, lw_text_string(&line), "@", emitter->name);
    lw_text_add(emitter->text, "\n");
    emitter->text->failed |= line.failed;
    lw_text_free(&line);
}

/* Written from integers, as %a would use the locale's decimal point. */
lw_fft_literal lw_fft_real_literal(const lw_fft_machine *machine, double value) {
    bool is_single = machine->real_size == sizeof(cl_float);
    int exponent, bits = is_single ? FLT_MANT_DIG : DBL_MANT_DIG;
    double fraction = frexp(is_single ? (float)value : value, &exponent);
    lw_fft_literal literal;
    snprintf(literal.text, sizeof literal.text, "%s0x%llxp%d%s", value < 0 ? "-" : "",
             (unsigned long long)ldexp(fabs(fraction), bits), exponent - bits, is_single ? "f" : "");
    return literal;
}

static bool needs_long_indices(const lw_fft_pass *pass) {
    size_t span = LW_MAX(pass->sides[LW_FFT_SOURCE].span, pass->sides[LW_FFT_TARGET].span);
    return LW_MAX(span, pass->length * pass->step) >= (size_t)1 << 28;
}

static void emit_prelude(const lw_fft_emitter *emitter, size_t width, const char *data, const char *constants) {
    const char *real = emitter->machine->real_size == sizeof(cl_float) ? "float" : "double";
    if (emitter->machine->real_size == sizeof(cl_double))
        lw_fft_line(emitter, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable");
    lw_fft_line(emitter, "#define fft_inline static inline __attribute__((always_inline))");
    lw_fft_line(emitter, "#define fft_data %s", data);
    lw_fft_line(emitter, "#define fft_constants %s", constants);
    lw_fft_line(emitter, "typedef %s fft_index;", needs_long_indices(emitter->pass) ? "long" : "int");
    lw_fft_line(emitter, "typedef %s fft_real;", real);
    lw_fft_line(emitter, "typedef %s2 fft_complex;", real);
    if (width == 1) {
        lw_fft_line(emitter, "typedef %s fft_lanes;", real);
    } else {
        lw_fft_line(emitter, "typedef %s%zu fft_lanes;", real, width);
        lw_fft_line(emitter, "#define fft_width %zu", width);
        lw_fft_emit_shuffles(emitter);
    }
    lw_text_add(emitter->text, lw_fft_prelude_source);
    lw_text_add(emitter->text, width == 1 ? lw_fft_scalar_source : lw_fft_vector_source);
}

/* Of passes that share a kernel, the first prefetches the line's target and the last the next line's source. This gives
 * that side, or NULL. */
static const lw_fft_side *side_ahead(const lw_fft_pass *first, size_t count, size_t i) {
    size_t last = count - 1 - first[count - 1].mirrors;
    const lw_fft_side *side = i == 0 ? &first[last].sides[LW_FFT_TARGET] : &first->sides[LW_FFT_SOURCE];
    bool suits = first->shared_loops == 1 && side->strides[0] <= LW_MIN(first->slot, LONGEST_PREFETCHED_LINE);
    return suits && (i == 0 || i == last) ? side : NULL;
}

static size_t reals_ahead(const lw_fft_pass *first, size_t count, size_t i) {
    const lw_fft_side *side = side_ahead(first, count, i);
    return side ? LW_DIVIDE_UP(side->strides[0], lw_fft_tile_count(first + i) / first->loops[0].count) : 0;
}

/* Returns the fft_value of local memory that the passes need. */
static size_t emit_passes(lw_fft_emitter emitter, size_t count) {
    bool emitted[LW_FFT_MAX_RADIX + 1] = {0};
    const lw_fft_pass *first = emitter.pass;
    size_t shared = 1;
    for (size_t i = 0; i < count; i++, emitter.pass++) {
        snprintf(emitter.name, sizeof emitter.name, "fft_pass%d_", (int)i);
        emitter.ahead = reals_ahead(first, count, i);
        for (int stage = 0; stage < emitter.pass->stage_count && emitter.machine->width == 1; stage++) {
            size_t radix = emitter.pass->stages[stage].radix;
            if (!emitted[radix])
                lw_fft_emit_butterfly(&emitter, radix);
            emitted[radix] = true;
        }
        lw_fft_emit_addressing(&emitter);
        size_t needed = emitter.pass->maps           ? lw_fft_emit_map_pass(&emitter)
                        : emitter.pass->mirrors      ? lw_fft_emit_mirror_pass(&emitter)
                        : emitter.machine->width > 1 ? lw_fft_emit_vector_pass(&emitter)
                                                     : lw_fft_emit_group_pass(&emitter);
        shared = LW_MAX(shared, needed);
    }
    return shared;
}

static const char *place_of(const lw_fft_side *side) {
    return side->buffer == LW_FFT_BETWEEN_PASSES ? "slot" : "target + target_offset";
}

/* Each work-item takes a run of lines through all the passes, with its slot of the scratch between them. */
static void emit_line_loop(const lw_fft_emitter *emitter, size_t count) {
    size_t lines = lw_fft_line_count(emitter->pass, emitter->pass->shared_loops);
    size_t workers = lw_fft_worker_count(emitter->machine, lines);
    lw_fft_line(emitter, "const size_t worker = get_group_id(0);");
    lw_fft_line(emitter, "global fft_real *slot = slots + worker * %zu;", emitter->pass->slot);
    lw_fft_line(emitter, "for (size_t n = worker * %zu / %zu; n < (worker + 1) * %zu / %zu; n++) {", lines, workers,
                lines, workers);
    for (size_t i = 0; i < count; i++) {
        size_t tiles = lw_fft_tile_count(emitter->pass + i) / lines;
        lw_fft_line(emitter, "base.source = %s, base.target = %s;",
                    i == 0 ? "source + source_offset" : place_of(&emitter->pass[i].sides[LW_FFT_SOURCE]),
                    place_of(&emitter->pass[i].sides[LW_FFT_TARGET]));
        lw_fft_line(emitter, "_Pragma(\"nounroll\") for (size_t tile = 0; tile < %zu; tile++) {", tiles);
        const lw_fft_side *ahead = side_ahead(emitter->pass, count, i);
        if (ahead)
            lw_fft_line(emitter, "base.ahead = %s * %zu + tile * %zu;",
                        i == 0 ? "target + target_offset + n" : "source + source_offset + (n + 1)", ahead->strides[0],
                        reals_ahead(emitter->pass, count, i));
        lw_fft_line(emitter, "fft_pass%zu_run(base, n * %zu + tile, 0, shared);", i, tiles);
        lw_fft_line(emitter, "}");
    }
    lw_fft_line(emitter, "}");
}

static void emit_kernel(const lw_fft_emitter *emitter, size_t count) {
    const lw_fft_pass *pass = emitter->pass;
    size_t width = pass->maps ? 1 : emitter->machine->width;
    emit_prelude(emitter, width, "global", "global const");
    size_t shared = emit_passes(*emitter, count);
    lw_fft_line(emitter, "kernel __attribute__((reqd_work_group_size(%zu, 1, 1)))%s", pass->items,
                width > 1 ? " __attribute__((vec_type_hint(fft_lanes)))" : "");
    /* A CPU's driver may start on code that it makes in haste. For these that saves no time, and runs far slower. */
    if (emitter->machine->width > 1)
        lw_fft_line(emitter, "__attribute__((hot))");
    lw_fft_line(emitter, "void fft_run(global const fft_real *source, global const fft_real *source_imaginary,"
                         " global fft_real *target, global fft_real *target_imaginary,"
                         " global const fft_complex *restrict tables, global const fft_complex *restrict spectrum,"
                         " global fft_real *slots, ulong source_offset, ulong target_offset) {");
    if (pass->maps)
        lw_fft_line(emitter, "local fft_value *shared = 0;");
    else
        lw_fft_line(emitter, "local fft_value shared[%zu] __attribute__((aligned(64)));", shared);
    if (emitter->machine->width > 1)
        lw_fft_line(emitter, "if (source_offset == ULONG_MAX) return;");
    lw_fft_line(emitter, "fft_line base = {source + source_offset, source_imaginary + source_offset,"
                         " target + target_offset, target_imaginary + target_offset, tables, spectrum};");
    if (pass->slot)
        emit_line_loop(emitter, count);
    else
        lw_fft_line(emitter, "fft_pass0_run(base, get_group_id(0), get_local_id(0), shared);");
    lw_fft_line(emitter, "}");
}

size_t lw_fft_kernel_passes(const lw_fft_recipe *recipe, size_t first) {
    size_t end = first + 1;
    while (end < lw_fft_pass_count(recipe) && lw_fft_passes(recipe)[end].joins_previous)
        end++;
    return end - first;
}

static void move_renaming(lw_text *source, lw_text *text, const char *prefix) {
    add_replacing(source, lw_text_string(text), "fft_", prefix);
    source->failed |= text->failed;
    lw_text_free(text);
}

void lw_fft_emit_kernel(const lw_fft_recipe *recipe, size_t first, lw_text *source) {
    lw_text text = {0};
    lw_fft_emitter emitter = {&recipe->machine, lw_fft_passes(recipe) + first, .text = &text};
    emit_kernel(&emitter, lw_fft_kernel_passes(recipe, first));
    char prefix[32];
    snprintf(prefix, sizeof prefix, "fft%zu_", first);
    move_renaming(source, &text, prefix);
}

static void emit_constant_tables(const lw_fft_emitter *emitter, const lw_fft_recipe *recipe) {
    lw_fft_line(emitter, "constant fft_complex fft_tables[] = {");
    for (size_t i = 0; i < lw_fft_table_size(recipe); i++) {
        double complex entry = lw_fft_table_entry(recipe, i);
        lw_fft_line(emitter, "(fft_complex)(%s, %s),", lw_fft_real_literal(emitter->machine, creal(entry)).text,
                    lw_fft_real_literal(emitter->machine, cimag(entry)).text);
    }
    lw_fft_line(emitter, "(fft_complex)(0)};");
}

void lw_fft_emit_function(const lw_fft_recipe *recipe, const char *name, lw_text *source) {
    lw_text text = {0}, prefix = {0};
    lw_fft_emitter emitter = {&recipe->machine, lw_fft_passes(recipe), .text = &text};
    emit_prelude(&emitter, 1, "local", "constant");
    emit_constant_tables(&emitter, recipe);
    lw_fft_line(&emitter, "#define fft_work %zu", emit_passes(emitter, 1));
    lw_fft_line(&emitter, "fft_inline void fft_run(local fft_real *data, local fft_value *work, int item) {");
    lw_fft_line(&emitter, "const fft_line base = {data, 0, data, 0, fft_tables, fft_tables};");
    lw_fft_line(&emitter, "barrier(CLK_LOCAL_MEM_FENCE);");
    lw_fft_line(&emitter, "fft_pass0_run(base, 0, item, work);");
    lw_fft_line(&emitter, "barrier(CLK_LOCAL_MEM_FENCE);");
    lw_fft_line(&emitter, "}");
    lw_text_format(&prefix, "%s_", name);
    move_renaming(source, &text, lw_text_string(&prefix));
    lw_text_format(source,
                   "%s_inline void %s(local void *data, local void *work, int item) {\n"
                   "%s_run((local %s_real *)data, (local %s_value *)work, item);\n}\n",
                   name, name, name, name, name);
    source->failed |= prefix.failed;
    lw_text_free(&prefix);
}
