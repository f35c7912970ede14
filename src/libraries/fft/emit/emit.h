/* Prints a recipe as OpenCL C. Every name in the text starts with fft_, which is replaced for each kernel, so that
 * kernels of different vector widths share a program, and several transforms share a caller's source. */
#pragma once

#include "libraries/fft/plan/recipe.h"

/* Every kernel takes these, in this order. */
enum {
    LW_FFT_ARGUMENT_SOURCE,
    LW_FFT_ARGUMENT_SOURCE_IMAGINARY,
    LW_FFT_ARGUMENT_TARGET,
    LW_FFT_ARGUMENT_TARGET_IMAGINARY,
    LW_FFT_ARGUMENT_TABLES,
    LW_FFT_ARGUMENT_SPECTRUM,
    LW_FFT_ARGUMENT_SLOTS,
    LW_FFT_BUFFER_ARGUMENTS, /* then the offsets of the source and the target, as ulong */
};

/* The kernel that starts with pass i has this name. */
#define LW_FFT_KERNEL_NAME "fft%zu_run"

/* The number of passes in the kernel that starts with this one. */
size_t lw_fft_kernel_passes(const lw_fft_recipe *recipe, size_t first);

/* A CPU's kernel returns at once if this is its source's offset. Such a launch only makes the driver compile it. */
#define LW_FFT_REHEARSAL CL_ULONG_MAX

/* Appends the kernel that starts with this pass. Any number of them can share a program. */
void lw_fft_emit_kernel(const lw_fft_recipe *recipe, size_t first, lw_text *source);

/* A recipe of one pass as a function for someone else's kernel. */
void lw_fft_emit_function(const lw_fft_recipe *recipe, const char *name, lw_text *source);

/* The rest is shared by the files of this folder. */

/* Made from its .cl files. */
extern const char lw_fft_prelude_source[], lw_fft_scalar_source[], lw_fft_vector_source[], lw_fft_mirror_source[],
    lw_fft_prime_source[];

typedef struct {
    const lw_fft_machine *machine;
    const lw_fft_pass *pass;
    lw_text *text;
    char name[16]; /* starts the names of the pass's functions */
    size_t ahead;  /* how many reals each tile prefetches from line.ahead */
} lw_fft_emitter;

/* Appends a line. In the result, '@' stands for the pass's name. */
void lw_fft_line(const lw_fft_emitter *emitter, const char *format, ...) LW_PRINTF(2, 3);

/* An exact literal of the kernel's precision. */
typedef struct {
    char text[40];
} lw_fft_literal;
lw_fft_literal lw_fft_real_literal(const lw_fft_machine *machine, double value);

/* fft_butterflyRADIX(fft_value *v), a forward transform in place. */
void lw_fft_emit_butterfly(const lw_fft_emitter *emitter, size_t radix);

/* The same as a block that uses up the macros fft_input(m) and fft_output(m, v). It reads each point as late and writes
 * it as early as it can, since a CPU's registers do not hold them all. */
void lw_fft_emit_flowing_butterfly(const lw_fft_emitter *emitter, size_t radix);
void lw_fft_emit_looped_butterfly(const lw_fft_emitter *emitter, const lw_fft_stage *stage);

/* @locate(base, tile) gives a tile's first line, and @shift(line, lane) the others. */
void lw_fft_emit_addressing(const lw_fft_emitter *emitter);

/* Wraps @read0(line, i) and @write0(line, i, v) in the layers, as @read and @write. Where the pass untangles, @write
 * ends in line->held, and @finish(line, i) goes on from there; on a CPU also for the mirror image of i. */
void lw_fft_emit_layers(const lw_fft_emitter *emitter);

/* @read0 and @write0 for a work-item with one line. */
void lw_fft_emit_scalar_access(const lw_fft_emitter *emitter);

/* For a group. @stageN(line, v, j, k): the twiddles and arithmetic of butterfly j, where k is j modulo the stage's
 * `done`. */
void lw_fft_emit_stages(const lw_fft_emitter *emitter);

/* Statements that fill v[first...] with the inputs of butterfly j of the first stage, or write those of the last. */
void lw_fft_emit_reads(const lw_fft_emitter *emitter, const char *array, size_t first);
void lw_fft_emit_writes(const lw_fft_emitter *emitter, const char *array, size_t first);

/* The macros that vector.cl needs for moving lanes about. */
void lw_fft_emit_shuffles(const lw_fft_emitter *emitter);

/* These define @run(base, tile, item, shared), and return how many fft_value `shared` must hold. */
size_t lw_fft_emit_group_pass(const lw_fft_emitter *emitter);
size_t lw_fft_emit_vector_pass(const lw_fft_emitter *emitter);
size_t lw_fft_emit_mirror_pass(const lw_fft_emitter *emitter);
size_t lw_fft_emit_map_pass(const lw_fft_emitter *emitter);

/* How many of a pass's points are not known to be zero or unwanted. */
static inline size_t lw_fft_live_points(const lw_fft_pass *pass, int side) {
    return LW_MIN(pass->length, LW_DIVIDE_UP(pass->sides[side].live, pass->step));
}

/* The points between a butterfly's outputs. */
static inline size_t lw_fft_output_step(const lw_fft_stage *stage) {
    return stage->multiplies ? 1 : stage->done;
}

static inline bool lw_fft_has_short_tile(const lw_fft_pass *pass) {
    return !pass->overlaps && pass->loops[pass->lane_loop].count % pass->lanes != 0;
}
