/* On a CPU, a real line of several passes is tangled or untangled by a *mirror pass*, which works in the target. */
#include "libraries/fft/plan/mirror.h"

bool lw_fft_is_packed_and_whole(const lw_fft_side *side) {
    return side->format == LW_FFT_INTERLEAVED && side->stride == 2 && side->start == 0 && side->length >= side->span;
}

lw_fft_side lw_fft_waiting_in_target(const lw_fft_pass *pass) {
    lw_fft_side waiting = pass->sides[LW_FFT_TARGET];
    waiting.span = waiting.length = pass->length;
    waiting.layer_count = 0;
    return waiting;
}

/* Whether a side only tangles or untangles, and the complex line can wait in the target meanwhile. */
static bool can_mirror(const lw_fft_machine *machine, const lw_fft_pass *pass, int which) {
    const lw_fft_side *side = &pass->sides[which], *target = &pass->sides[LW_FFT_TARGET];
    if (machine->width == 1 || side->layer_count == 0 || !lw_fft_is_packed_and_whole(side) ||
        !lw_fft_is_packed_and_whole(target))
        return false;
    if (which == LW_FFT_TARGET)
        return side->layers[0].kind == LW_FFT_UNTANGLE;
    return side->layers[0].kind == LW_FFT_TANGLE && !lw_fft_moves_points(target);
}

/* Moves that layer to a pass of its own, which it returns. */
static lw_fft_pass detach_mirror(lw_fft_pass *pass, int which) {
    lw_fft_side outer = pass->sides[which], waiting = lw_fft_waiting_in_target(pass);
    lw_fft_pass mirror = *pass;
    mirror.mirrors = true;
    mirror.sides[!which] = pass->sides[which] = waiting;
    mirror.sides[which].layer_count = 1;
    for (int i = 1; i < outer.layer_count; i++)
        lw_fft_add_layer(&pass->sides[which], outer.layers[i]);
    return mirror;
}

void lw_fft_detach_mirrors(const lw_fft_machine *machine, lw_fft_pass *pass, lw_fft_pass *mirrors) {
    for (int which = LW_FFT_SOURCE; which <= LW_FFT_TARGET; which++)
        if (can_mirror(machine, pass, which))
            mirrors[which] = detach_mirror(pass, which);
}
