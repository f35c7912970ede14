/* One GPU, which is its device's state, and the rules for calling CUDA on it. Any thread may call.
 *
 * Functions that return lw_cu_result report nothing, so they may run under a lock. Whoever gets the result with no
 * lock held passes it to lw_card_fail. */
#pragma once

#include "base/os/mutex.h"
#include "driver/cuda/driver.h"
#include "driver/runtime/device.h"
#include "driver/runtime/store.h"

enum { LW_CARD_IDLE_STREAMS = 16, LW_CUDA_PRINTF_SIZE = 4 << 20 };

typedef struct {
    struct _cl_device_id device;
    lw_store store;
    int handle;
    uint32_t sm;
    lw_mutex context_lock;
    _Atomic(lw_cu_context) context; /* our own, from the first use to the end of the process */
    atomic_size_t unfinished_count; /* of the commands that were submitted */

    _Atomic(lw_cu_stream) idle_streams[LW_CARD_IDLE_STREAMS]; /* each may be NULL */

    lw_mutex clock_lock;
    lw_cu_event anchor; /* a moment whose time on the host's clock is known */
    uint64_t anchor_time;
} lw_card;

/* Called once, before any card is entered. */
bool lw_cards_prepare(void);

/* Makes the card's context current. After a success, lw_card_leave gives the thread its own context and
 * capture mode back. */
lw_cu_result lw_card_enter(lw_card *card);
void lw_card_leave(void);

/* Reports that `action`, such as "a copy", failed, and returns the OpenCL error. */
cl_int lw_card_fail(lw_card *card, cl_context context, lw_cu_result result, const char *action);

/* How long to sleep before asking CUDA again, in a wait that began at `start`; 0 while spinning pays. */
uint64_t lw_card_pause(uint64_t start);

/* The rest need the card entered. */

/* An empty stream, for work that the calling thread waits for. */
lw_cu_result lw_card_borrow_stream(lw_card *card, lw_cu_stream *stream);
lw_cu_result lw_card_drain(lw_cu_stream stream);
/* Drains it first. Returns `result`, which is that of the work, or else the wait's. */
lw_cu_result lw_card_return_stream(lw_card *card, lw_cu_stream stream, lw_cu_result result);

/* When two finished events happened, on the host's clock. */
lw_cu_result lw_card_times(lw_card *card, lw_cu_event start, lw_cu_event end, cl_ulong *started, cl_ulong *ended);
