/* A recipe that has been built for a device: its kernels, tables and scratch. Plans of the same shape share one, so
 * any thread may call. */
#pragma once

#include "libraries/fft/plan/recipe.h"

typedef struct lw_fft_engine lw_fft_engine;

/* All that an engine depends on. Compared as bytes, so it has no padding. */
typedef struct {
    cl_context context;
    cl_device_id device;
    lw_fft_machine machine;
    lw_fft_request request;
} lw_fft_engine_key;

/* One of the caller's arrays. The offset, in real numbers, adds to the request's. */
typedef struct {
    cl_mem buffer, imaginary;
    size_t offset;
} lw_fft_operand;

typedef struct {
    cl_uint count;
    const cl_event *events;
} lw_fft_waits;

/* Takes the recipe over, whatever the status. The engine starts with one reference. */
cl_int lw_fft_build_engine(const lw_fft_engine_key *key, lw_fft_recipe *recipe, lw_fft_engine **result);
void lw_fft_retain_engine(lw_fft_engine *engine);
void lw_fft_release_engine(lw_fft_engine *engine);
/* Whether it has more than one reference. */
bool lw_fft_engine_is_shared(const lw_fft_engine *engine);

cl_int lw_fft_run_engine(lw_fft_engine *engine, cl_command_queue queue, const lw_fft_operand *operands,
                         lw_fft_waits waits, cl_event *event);

const lw_fft_engine_key *lw_fft_key_of(const lw_fft_engine *engine);
const char *lw_fft_engine_text(const lw_fft_engine *engine);
size_t lw_fft_engine_table_bytes(const lw_fft_engine *engine);

/* Frees the scratch memory, which the next run makes anew. */
void lw_fft_trim_engine(lw_fft_engine *engine);

/* The cache of recent engines. Finding gives a new reference, or NULL. */
lw_fft_engine *lw_fft_find_engine(const lw_fft_engine_key *key);
void lw_fft_remember_engine(lw_fft_engine *engine);
/* For after a plan has let go of its engines. */
void lw_fft_trim_cache(void);

/* On failure the reason holds the build log, and there is no program to release. */
cl_int lw_fft_build_program(cl_context context, cl_device_id device, const lw_text *source, cl_program *program);
