/* What a command does, in terms that every device understands. A work is checked before it is made and constant
 * once it is enqueued, but that a launch may get newer code as it starts. Its command, or the command buffer that
 * recorded it, frees it. */
#pragma once

#include "driver/runtime/messenger.h"
#include "driver/runtime/module.h"
#include "driver/runtime/object.h"

typedef enum {
    LW_NOTHING, /* only orders other commands, and keeps its used objects alive until then */
    LW_COPY,
    LW_FILL,
    LW_TO_HOST,   /* the host's copy of each used object must become current, as for a map */
    LW_TO_DEVICE, /* the queue's device will need each used object soon */
    LW_LAUNCH,
    LW_CALL,
    LW_REPLAY,
} lw_work_kind;

/* Where a box of bytes starts, and how its rows and slices are spaced. */
typedef struct {
    cl_mem memory; /* NULL where `offset` is an address: the application's memory, or a shared allocation */
    size_t offset;
    size_t row_pitch, slice_pitch;
} lw_place;

/* Dimensions that the application did not give have size 1 and offset 0. */
typedef struct lw_range {
    cl_uint dimensions;
    size_t offset[3], global[3], local[3];
} lw_range;

typedef struct {
    lw_place to, from; /* a fill has no `from`: its pattern is the payload */
    size_t size[3];    /* bytes, rows and slices */
} lw_transfer;

typedef struct lw_use {
    cl_mem memory;     /* held */
    size_t start, end; /* the bytes of its root that the work can touch */
    bool writes;
    bool discards;               /* it writes all of them, and reads none */
    bool ends_map;               /* it is that of an unmap */
    const lw_transfer *in_place; /* a write whose rows the application has put in the host's copy already; or NULL */
} lw_use;

typedef struct {
    cl_command_queue queue; /* that its command, or its command buffer, holds */
    lw_module *module;      /* retained */
    const lw_kernel_info *kernel;
    lw_range range;
    void *code;                 /* the device's own */
    struct lw_variant *variant; /* NULL unless that code is provisional, or still to come */
    bool is_recorded;           /* in a command buffer */
    size_t local_size;          /* bytes, as the device counts them */
    /* Only for a launch whose variant has a contest; see contest.h. */
    struct lw_contest *contest;
    const struct lw_entrant *challenger; /* as it starts; or NULL */
    bool is_one_turn;                    /* one side of that trial runs all of it */
    /* Only for a launch that is checked. */
    cl_program program;     /* held */
    size_t *argument_sizes; /* owned: the bytes of each buffer and `local` argument */
} lw_launch;

/* Runs on a host thread, with the payload as its argument. */
typedef void(CL_CALLBACK *lw_host_function)(void *payload);

typedef struct {
    void *owner; /* a held object, which keeps the steps alive */
    struct lw_work *const *steps;
    size_t count; /* at least 1; they run in turn */
} lw_recorded_steps;

typedef struct lw_work {
    lw_work_kind kind;
    unsigned use_count;
    lw_use *uses;
    void *payload; /* aligned for any type that fits in it */
    size_t payload_size;
    lw_notice *notice; /* owned, or NULL: posted if the command succeeds, with the queue as what it holds */
    cl_event awaited;  /* held, or NULL: an event of the driver's own that its command must wait for */
    union {
        lw_transfer transfer;
        lw_launch launch;
        lw_host_function call;
        lw_recorded_steps replay;
    };
} lw_work;

/* These return NULL if memory ran out. */
lw_work *lw_work_new(lw_work_kind kind, size_t most_uses, size_t payload_size);
lw_work *lw_copy_work(lw_place to, lw_place from, const size_t size[3]);
lw_work *lw_fill_work(lw_place to, const size_t size[3], const void *pattern, size_t pattern_size);

/* All of the object, which may be NULL. */
void lw_work_use(lw_work *work, cl_mem memory, bool writes);
void lw_work_use_span(lw_work *work, lw_use use);
void lw_work_free(lw_work *work);

static inline lw_place lw_place_at(const void *address) {
    return (lw_place){.offset = (uintptr_t)address};
}

/* From the first byte of a box that is not empty to its last. */
static inline size_t lw_box_extent(const lw_place *place, const size_t size[3]) {
    return size[0] + (size[1] - 1) * place->row_pitch + (size[2] - 1) * place->slice_pitch;
}

/* In the host's memory. */
char *lw_place_address(const lw_place *place);

/* Copies some rows, counted through all the slices, from byte `start` of each. */
void lw_copy_rows(const lw_transfer *transfer, size_t first_row, size_t row_count, size_t start, size_t size);
/* The address of a row, counted in that way. */
char *lw_row_address(const lw_transfer *transfer, const lw_place *place, size_t row);
