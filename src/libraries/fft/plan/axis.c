/* Turns every kind of transform into a forward complex one, by wrapping that in layers. A DCT-II of even length n:
 *
 *     memory -> interleave -> pair -> [complex transform of n / 2] -> untangle -> rotate -> cosine -> memory
 *
 * Each function adds its layers inside those of its caller. */
#include "libraries/fft/plan/recipe.h"

#include <math.h>

typedef struct {
    lw_fft_pass pass;
    bool orthonormal;
    double scale;
} builder;

enum { READ = LW_FFT_SOURCE, WRITE = LW_FFT_TARGET };

static void add(builder *axis, int side, lw_fft_layer_kind kind, size_t n) {
    lw_fft_add_layer(&axis->pass.sides[side], (lw_fft_layer){.kind = kind, .n = n});
}

static void add_with_roots(builder *axis, int side, lw_fft_layer_kind kind, size_t n, lw_fft_progression roots) {
    lw_fft_add_layer(&axis->pass.sides[side], (lw_fft_layer){.kind = kind, .n = n, .wanted = roots});
}

/* A point on an axis of symmetry counts once where the others count twice. */
static void weigh_end(builder *axis, int side, size_t index) {
    lw_fft_layer layer = {.kind = LW_FFT_WEIGH, .n = index, .factor = side == READ ? M_SQRT2 : M_SQRT1_2};
    if (axis->orthonormal)
        lw_fft_add_layer(&axis->pass.sides[side], layer);
}

static void forward(builder *axis, size_t n) {
    axis->pass.length = n;
}

static void inverse(builder *axis, size_t n) {
    add(axis, READ, LW_FFT_SWAP, 0);
    add(axis, WRITE, LW_FFT_SWAP, 0);
    forward(axis, n);
}

static bool is_packed_in_pairs(const lw_fft_side *side, const lw_fft_pass *pass) {
    size_t all = side->offset | side->start | side->length;
    for (int i = 0; i < pass->loop_count; i++)
        all |= pass->loops[i].count > 1 ? side->strides[i] : 0;
    return side->layer_count == 0 && side->stride == 1 && all % 2 == 0;
}

/* Takes two real points as one complex point, which memory may already do for us. */
static void pair(builder *axis, int which) {
    lw_fft_side *side = &axis->pass.sides[which];
    if (!is_packed_in_pairs(side, &axis->pass)) {
        add(axis, which, LW_FFT_PAIR, 0);
        return;
    }
    side->format = LW_FFT_INTERLEAVED;
    side->stride = 2;
    side->span /= 2;
    side->start /= 2;
    side->length /= 2;
}

static lw_fft_progression tangle_roots(size_t n, bool conjugate) {
    return (lw_fft_progression){n / 2 + 1, .period = 4 * n, .step = 4, .first = n, .conjugate = conjugate};
}

static void real_forward(builder *axis, size_t n) {
    if (n % 2) {
        if (axis->pass.sides[WRITE].layer_count)
            add(axis, WRITE, LW_FFT_LIMIT, n / 2 + 1);
        else
            axis->pass.sides[WRITE].span = n;
        forward(axis, n);
        return;
    }
    pair(axis, READ);
    add_with_roots(axis, WRITE, LW_FFT_UNTANGLE, n / 2, tangle_roots(n, false));
    axis->scale /= 2;
    forward(axis, n / 2);
}

static void real_inverse(builder *axis, size_t n) {
    if (n % 2) {
        add(axis, READ, LW_FFT_HERMITIAN, n);
        inverse(axis, n);
        return;
    }
    add_with_roots(axis, READ, LW_FFT_TANGLE, n / 2, tangle_roots(n, true));
    pair(axis, WRITE);
    inverse(axis, n / 2);
}

static void dct1(builder *axis, size_t n) {
    for (int side = READ; side <= WRITE; side++) {
        weigh_end(axis, side, 0);
        weigh_end(axis, side, n - 1);
    }
    add(axis, READ, LW_FFT_EVEN, n);
    real_forward(axis, 2 * (n - 1));
}

static void dst1(builder *axis, size_t n) {
    add(axis, READ, LW_FFT_ODD, n);
    add(axis, WRITE, LW_FFT_ODD, n);
    real_forward(axis, 2 * (n + 1));
}

/* Makhoul's algorithm, and below its transpose. */
static void dct2(builder *axis, size_t n) {
    add(axis, READ, LW_FFT_INTERLEAVE, n);
    weigh_end(axis, WRITE, 0);
    add(axis, WRITE, LW_FFT_COSINE, n);
    add_with_roots(axis, WRITE, LW_FFT_ROTATE, 0, (lw_fft_progression){n / 2 + 1, .period = 4 * n, .step = 1});
    axis->scale *= 2;
    real_forward(axis, n);
}

static void dct3(builder *axis, size_t n) {
    weigh_end(axis, READ, 0);
    add(axis, READ, LW_FFT_COSINE, n);
    add_with_roots(axis, READ, LW_FFT_ROTATE, 0,
                   (lw_fft_progression){n / 2 + 1, .period = 4 * n, .step = 1, .conjugate = true});
    add(axis, WRITE, LW_FFT_INTERLEAVE, n);
    real_inverse(axis, n);
}

static void dct4(builder *axis, size_t n) {
    axis->scale *= 2;
    if (n % 2) {
        add(axis, READ, LW_FFT_ALTERNATE, 0);
        add(axis, READ, LW_FFT_INTERLEAVE, n);
        add_with_roots(axis, READ, LW_FFT_ROTATE, 0, (lw_fft_progression){n, .period = 2 * n, .step = 1});
        add_with_roots(axis, WRITE, LW_FFT_ROTATE, 0, (lw_fft_progression){n, .period = 8 * n, .step = 2, .first = 1});
        forward(axis, n);
        return;
    }
    for (int side = READ; side <= WRITE; side++) {
        add(axis, side, LW_FFT_FOLD, n);
        add_with_roots(axis, side, LW_FFT_ROTATE, 0,
                       (lw_fft_progression){n / 2, .period = 16 * n, .step = 8, .first = 1});
    }
    forward(axis, n / 2);
}

static void dst2(builder *axis, size_t n) {
    add(axis, READ, LW_FFT_ALTERNATE, 0);
    add(axis, WRITE, LW_FFT_REVERSE, n);
    dct2(axis, n);
}

static void dst3(builder *axis, size_t n) {
    add(axis, READ, LW_FFT_REVERSE, n);
    add(axis, WRITE, LW_FFT_ALTERNATE, 0);
    dct3(axis, n);
}

static void dst4(builder *axis, size_t n) {
    add(axis, READ, LW_FFT_REVERSE, n);
    add(axis, WRITE, LW_FFT_ALTERNATE, 0);
    dct4(axis, n);
}

static void (*const reductions[])(builder *, size_t) = {
    [LW_FFT_FORWARD] = forward,
    [LW_FFT_INVERSE] = inverse,
    [LW_FFT_REAL_FORWARD] = real_forward,
    [LW_FFT_REAL_INVERSE] = real_inverse,
    [LW_FFT_DCT1] = dct1,
    [LW_FFT_DCT2] = dct2,
    [LW_FFT_DCT3] = dct3,
    [LW_FFT_DCT4] = dct4,
    [LW_FFT_DST1] = dst1,
    [LW_FFT_DST2] = dst2,
    [LW_FFT_DST3] = dst3,
    [LW_FFT_DST4] = dst4,
};

void lw_fft_plan_axis(lw_fft_recipe *recipe, lw_fft_pass pass, lw_fft_kind kind, bool orthonormal, double scale) {
    size_t n = pass.length;
    pass.sides[READ].span = kind == LW_FFT_REAL_INVERSE ? n / 2 + 1 : n;
    pass.sides[WRITE].span = kind == LW_FFT_REAL_FORWARD ? n / 2 + 1 : n;
    builder axis = {pass, orthonormal, scale};
    reductions[kind](&axis, n);
    if (axis.scale != 1)
        lw_fft_add_layer(&axis.pass.sides[WRITE], (lw_fft_layer){.kind = LW_FFT_SCALE, .factor = axis.scale});
    lw_fft_plan_lines(recipe, axis.pass, n);
}
