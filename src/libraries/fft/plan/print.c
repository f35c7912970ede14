/* A recipe in words. */
#include "libraries/fft/plan/recipe.h"

static const char *const layer_names[] = {
    [LW_FFT_SWAP] = "swap",           [LW_FFT_SCALE] = "scale",      [LW_FFT_CHIRP] = "chirp",
    [LW_FFT_TWIDDLE] = "twiddle",     [LW_FFT_LIMIT] = "limit",      [LW_FFT_WEIGH] = "weigh",
    [LW_FFT_ROTATE] = "rotate",       [LW_FFT_PAIR] = "pair",        [LW_FFT_TANGLE] = "tangle",
    [LW_FFT_UNTANGLE] = "untangle",   [LW_FFT_HERMITIAN] = "mirror", [LW_FFT_REVERSE] = "reverse",
    [LW_FFT_ALTERNATE] = "alternate", [LW_FFT_EVEN] = "extend",      [LW_FFT_ODD] = "extend",
    [LW_FFT_INTERLEAVE] = "reorder",  [LW_FFT_COSINE] = "cosine",    [LW_FFT_FOLD] = "fold",
    [LW_FFT_CONJUGATE] = "conjugate",
};

static void print_core(const lw_fft_pass *pass, lw_text *text) {
    const char *separator = "";
    lw_text_format(text, " > %zu points as ", pass->length);
    for (int i = 0; i < pass->stage_count; i++) {
        const lw_fft_stage *stage = &pass->stages[i];
        if (stage->radix == 1 && pass->length > 1)
            continue;
        lw_text_format(text, "%s%zu", separator, stage->radix);
        if (stage->multiplies)
            lw_text_format(text, " > product > %zu", stage->radix);
        separator = "x";
    }
}

static void print_pass(const lw_fft_pass *pass, lw_text *text) {
    const lw_fft_side *source = &pass->sides[LW_FFT_SOURCE], *target = &pass->sides[LW_FFT_TARGET];
    lw_text_format(text, "  %s %s",
                   pass->once             ? "once:  "
                   : pass->joins_previous ? "  then:"
                                          : "kernel:",
                   lw_fft_buffer_name(source->buffer));
    for (int i = 0; i < source->layer_count; i++)
        lw_text_format(text, " > %s", layer_names[source->layers[i].kind]);
    if (!pass->maps && !pass->mirrors)
        print_core(pass, text);
    for (int i = target->layer_count - 1; i >= 0; i--)
        lw_text_format(text, " > %s", layer_names[target->layers[i].kind]);
    lw_text_format(text, " > %s; %zu tiles of %zu lines, %zu work-items each\n", lw_fft_buffer_name(target->buffer),
                   lw_fft_tile_count(pass), pass->lanes, pass->items);
}

void lw_fft_print_recipe(const lw_fft_recipe *recipe, const lw_fft_request *request, lw_text *text) {
    size_t scratch = 0, batch = 1;
    for (int axis = 0; axis < LW_FFT_AXES - request->rank; axis++)
        batch *= request->lengths[axis];
    for (int buffer = LW_FFT_FIRST_SCRATCH; buffer < LW_FFT_BUFFERS; buffer++)
        scratch += recipe->scratch[buffer] * recipe->machine.real_size;
    lw_text_format(text, "%s of ", lw_fft_kind_name(request->kind));
    for (int axis = LW_FFT_AXES - request->rank; axis < LW_FFT_AXES; axis++)
        lw_text_format(text, "%zu%s", request->lengths[axis], axis < LW_FFT_LAST_AXIS ? " x " : "");
    lw_text_format(text, ", batch %zu, %s precision; %zu bytes of tables, %zu of scratch\n", batch,
                   request->precision == LW_FFT_DOUBLE ? "double" : "single", recipe->tables.size, scratch);
    for (size_t i = 0; i < lw_fft_pass_count(recipe); i++)
        print_pass(lw_fft_passes(recipe) + i, text);
}
