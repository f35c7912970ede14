/* A recipe: the passes over memory that compute a request, and the tables that they read. It is plain host data.
 *
 * The planner narrows a request down in steps, a file each:
 *
 *     schedule.c  a transform of any rank      -> transforms along one axis
 *     axis.c      any kind along one axis      -> forward complex transforms, wrapped in layers
 *     lines.c     complex lines of any length  -> passes that fit the chip (four-step, Bluestein)
 *     shape.c     a pass                       -> its radices, tile and work-items
 *
 * The core of every pass is a forward complex transform. All else is a layer on its loads or its stores. */
#pragma once

#include "base/text.h"
#include "libraries/fft/problem/machine.h"
#include "libraries/fft/problem/request.h"

enum {
    LW_FFT_MAX_RADIX = 32,
    LW_FFT_CROWDED_RADIX = 24, /* where a convolution's products need registers too */
    LW_FFT_THRIFTY_RADIX = 8,  /* where the time to compile matters more than the time to run */
    LW_FFT_MAX_LOOPED_RADIX = 199,
    LW_FFT_RESULTS_TOGETHER = 3, /* the pairs of results that a looped butterfly sums at once */
    LW_FFT_MAX_FACTORS = 8,      /* the radices of a pass, or the passes of a line */
    LW_FFT_MAX_STAGES = 2 * LW_FFT_MAX_FACTORS + 2,
    LW_FFT_MAX_LOOPS = LW_FFT_AXES + LW_FFT_MAX_FACTORS,
    LW_FFT_MAX_LAYERS = 12,
};

/* Entry k is exp(-2 pi i (first + k * step) / period), or its conjugate. */
typedef struct {
    size_t count, period, step, first;
    bool conjugate;
} lw_fft_progression;

/* A table of roots of unity. A long one is two short ones, for the high and the low bits of the index. */
typedef struct {
    size_t low, high; /* where they start, in complex numbers */
    int low_bits;     /* 0 if `low` is the whole table */
} lw_fft_roots;

/* emit/layers.c has the formula of each. */
typedef enum {
    /* These leave each point in its place, so they can be part of any pass. */
    LW_FFT_SWAP,
    LW_FFT_CONJUGATE,
    LW_FFT_SCALE,
    LW_FFT_CHIRP,
    LW_FFT_TWIDDLE,
    /* These need the whole line in one pass. */
    LW_FFT_LIMIT,
    LW_FFT_WEIGH,
    LW_FFT_ROTATE,
    LW_FFT_PAIR,
    LW_FFT_TANGLE,
    LW_FFT_UNTANGLE,
    LW_FFT_HERMITIAN,
    LW_FFT_REVERSE,
    LW_FFT_ALTERNATE,
    LW_FFT_EVEN,
    LW_FFT_ODD,
    LW_FFT_INTERLEAVE,
    LW_FFT_COSINE,
    LW_FFT_FOLD,
} lw_fft_layer_kind;

typedef struct {
    lw_fft_layer_kind kind;
    size_t n;
    double factor;
    lw_fft_progression wanted; /* becomes `roots` once the line is known to fit */
    lw_fft_roots roots;
    size_t table;
} lw_fft_layer;

/* Where a pass reads or writes its lines. */
typedef struct {
    lw_fft_buffer buffer;
    lw_fft_format format;
    size_t offset;
    size_t stride;                    /* along the line */
    size_t strides[LW_FFT_MAX_LOOPS]; /* from line to line */
    /* The layers touch `span` points, of which memory holds `length` from `start` on. The others read as zero, and are
     * not written. */
    size_t span, start, length;
    size_t live; /* the core's points from this one on are zero, or unwanted */
    int layer_count;
    lw_fft_layer layers[LW_FFT_MAX_LAYERS]; /* from memory towards the core */
} lw_fft_side;

enum { LW_FFT_SOURCE, LW_FFT_TARGET, LW_FFT_SPECTRUM, LW_FFT_SIDES };

/* Where a pass is a piece of a longer transform, point i of a line is point i * step + sum(digit * weight) of that. */
typedef struct {
    size_t count, weight;
} lw_fft_loop;

/* One Stockham step: length / radix butterflies, which join transforms of `done` points. */
typedef struct {
    size_t radix, done;
    size_t twiddles; /* where its table starts */
    size_t roots;    /* and that of a looped butterfly */
    bool multiplies; /* the middle of a convolution: butterfly, product with the spectrum, butterfly */
    bool across;     /* neighbouring work-items take neighbouring lines, instead of neighbouring points */
} lw_fft_stage;

typedef struct {
    size_t length, step;
    size_t largest_radix;
    lw_fft_side sides[LW_FFT_SIDES];
    int loop_count;
    lw_fft_loop loops[LW_FFT_MAX_LOOPS]; /* slowest first */
    bool maps;                           /* no core: the layers alone */
    bool mirrors;                        /* no core: a CPU's vectors tangle or untangle a packed line from both ends */
    bool convolves;                      /* transform, multiply by the spectrum, swap parts, transform again */
    bool makes_spectrum;                 /* the target is a spectrum, in the order that `convolves` reads it */
    bool once;                           /* runs when the plan is made */

    /* A CPU runs the passes of a long line in one kernel, one line at a time, so that the line stays in its cache. */
    int shared_loops; /* the leading loops, which count those lines */
    bool joins_previous;
    size_t slot; /* each work-item's share of the scratch; 0 for a pass that runs alone */

    /* A tile is `lanes` lines that are neighbours in `lane_loop`. A group of `items` takes one tile. */
    int lane_loop;
    size_t lanes, items;
    bool overlaps;      /* the last tile, instead of being short, repeats lines of the one before */
    bool saves_overlap; /* and does so in place */
    int stage_count;
    lw_fft_stage stages[LW_FFT_MAX_STAGES];
} lw_fft_pass;

typedef struct {
    lw_fft_machine machine;
    size_t fixed_items; /* for a caller's kernel: a single pass, with this many work-items */
    bool in_place;
    lw_text passes, tables;
    size_t scratch[LW_FFT_BUFFERS]; /* in real numbers */
    cl_int status;                  /* the first failure, whose reason has been recorded */
} lw_fft_recipe;

/* Start from a recipe with only its machine set; free it whatever the status. */
cl_int lw_fft_schedule(lw_fft_recipe *recipe, const lw_fft_request *request);
void lw_fft_free_recipe(lw_fft_recipe *recipe);
void lw_fft_print_recipe(const lw_fft_recipe *recipe, const lw_fft_request *request, lw_text *text);

/* These take a pass with its sides, loops and length set, and add what computes it. A refusal names `asked`, the length
 * before the layers changed it, and comes before any of the line's tables are computed. */
void lw_fft_plan_axis(lw_fft_recipe *recipe, lw_fft_pass pass, lw_fft_kind kind, bool orthonormal, double scale);
void lw_fft_plan_lines(lw_fft_recipe *recipe, lw_fft_pass pass, size_t asked);
void lw_fft_plan_convolution(lw_fft_recipe *recipe, lw_fft_pass signal, lw_fft_pass filter, double scale);
void lw_fft_add_pass(lw_fft_recipe *recipe, lw_fft_pass pass);
void lw_fft_add_mirror_pass(lw_fft_recipe *recipe, lw_fft_pass pass);

/* Sorts the loops by the source's strides, drops the trivial ones and merges those that continue each other. */
void lw_fft_tidy_loops(lw_fft_pass *pass);
void lw_fft_choose_lanes(const lw_fft_recipe *recipe, lw_fft_pass *pass);

void lw_fft_add_layer(lw_fft_side *side, lw_fft_layer layer);
void lw_fft_reserve(lw_fft_recipe *recipe, lw_fft_buffer buffer, size_t reals);

/* Whether a line's points are closer to each other than the lines are. */
bool lw_fft_is_rows(const lw_fft_pass *pass, int side);
/* Whether both sides are whole complex columns, whose points stay in their places. */
bool lw_fft_has_plain_columns(const lw_fft_pass *pass);
/* Whether a CPU's butterfly of this size is a loop, as those of large primes are. */
bool lw_fft_is_looped_radix(size_t radix);
bool lw_fft_moves_points(const lw_fft_side *side);
bool lw_fft_untangles(const lw_fft_pass *pass);
size_t lw_fft_line_count(const lw_fft_pass *pass, int loops);
size_t lw_fft_tile_count(const lw_fft_pass *pass);

/* The work-items that share out the lines of passes in one kernel. */
size_t lw_fft_worker_count(const lw_fft_machine *machine, size_t lines);

static inline bool lw_fft_is_limited(const lw_fft_side *side) {
    return side->start > 0 || side->length < side->span;
}

static inline size_t lw_fft_pass_count(const lw_fft_recipe *recipe) {
    return recipe->passes.size / sizeof(lw_fft_pass);
}

static inline const lw_fft_pass *lw_fft_passes(const lw_fft_recipe *recipe) {
    return (const lw_fft_pass *)recipe->passes.data;
}
