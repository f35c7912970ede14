/* Entering a card, waiting for it, reading its clock and reporting its errors. */
#include "driver/cuda/card.h"

#include "base/os/clock.h"
#include "base/os/thread.h"
#include "driver/runtime/error.h"

enum {
    SPIN_NS = 2 * 1000 * 1000,
    LONGEST_PAUSE_NS = 1000 * 1000,
    PAUSES_PER_WAIT = 128,
    /* CUDA gives intervals as floats, which are too coarse for long ones. */
    ANCHOR_LIFE_NS = 500 * 1000 * 1000,
};

/* What a thread that is within a card has to get back. It is the value of a key: a _Thread_local of a library that is
 * loaded late costs each thread an allocation, whose failure ends the process. */
typedef union {
    struct {
        unsigned entries;
        int own_capture_mode;
    };
    void *value;
} visit;

static lw_thread_key visit_key;

bool lw_cards_prepare(void) {
    return lw_make_thread_key(&visit_key, NULL);
}

/* While the host captures a graph, CUDA takes a query or an allocation for its error, unless the thread is relaxed. */
static void relax_thread(void) {
    visit current = {.value = lw_thread_value(visit_key)};
    if (!current.entries++) {
        current.own_capture_mode = LW_CU_CAPTURE_RELAXED;
        lw_cu.ThreadExchangeStreamCaptureMode(&current.own_capture_mode);
    }
    lw_set_thread_value(visit_key, current.value);
}

static void restore_thread(void) {
    visit current = {.value = lw_thread_value(visit_key)};
    if (!--current.entries)
        lw_cu.ThreadExchangeStreamCaptureMode(&current.own_capture_mode);
    lw_set_thread_value(visit_key, current.value);
}

/* The primary context is the host's, which may reset it or wait for all of it at any time. */
static lw_cu_result make_context(lw_card *card) {
    lw_cu_result result = 0;
    lw_mutex_lock(&card->context_lock);
    if (!card->context) {
        lw_cu_context made;
        result = lw_cu.CtxCreate(&made, 0, card->handle);
        if (!result) {
            lw_cu.CtxPopCurrent(&made);
            card->context = made;
        }
    }
    lw_mutex_unlock(&card->context_lock);
    return result;
}

lw_cu_result lw_card_enter(lw_card *card) {
    if (lw_cu_is_forked)
        return LW_CU_FORKED;
    relax_thread();
    lw_cu_result result = card->context ? 0 : make_context(card);
    if (!result)
        result = lw_cu.CtxPushCurrent(card->context);
    if (result)
        restore_thread();
    return result;
}

void lw_card_leave(void) {
    lw_cu_context left;
    lw_cu.CtxPopCurrent(&left);
    restore_thread();
}

cl_int lw_card_fail(lw_card *card, cl_context context, lw_cu_result result, const char *action) {
    const char *name = card->device.facts.name;
    if (!lw_cu_is_fatal(result))
        return lw_fail(context, CL_OUT_OF_RESOURCES, "%s failed on %s: %s", action, name, lw_cu_reason(result));
    card->device.is_lost = true;
    return lw_fail(context, CL_OUT_OF_RESOURCES,
                   "%s, or a kernel near it, faulted on %s: %s; this process cannot use that GPU again", action, name,
                   lw_cu_reason(result));
}

/* Pauses grow with the wait, so that they add under a hundredth to it. */
uint64_t lw_card_pause(uint64_t start) {
    uint64_t waited = lw_nanoseconds() - start;
    return waited < SPIN_NS ? 0 : LW_MIN(waited / PAUSES_PER_WAIT, (uint64_t)LONGEST_PAUSE_NS);
}

/* CUDA has a stream for each thread, but once a thread has used that, a child that it forks crashes in exit. */
lw_cu_result lw_card_borrow_stream(lw_card *card, lw_cu_stream *stream) {
    for (size_t i = 0; i < LW_CARD_IDLE_STREAMS; i++) {
        *stream = atomic_exchange(&card->idle_streams[i], NULL);
        if (*stream)
            return 0;
    }
    return lw_cu.StreamCreate(stream, LW_CU_STREAM_NON_BLOCKING);
}

lw_cu_result lw_card_return_stream(lw_card *card, lw_cu_stream stream, lw_cu_result result) {
    lw_cu_result drained = lw_card_drain(stream);
    for (size_t i = 0; i < LW_CARD_IDLE_STREAMS && stream; i++)
        stream = atomic_exchange(&card->idle_streams[i], stream);
    if (stream)
        lw_cu.StreamDestroy(stream);
    return result ? result : drained;
}

lw_cu_result lw_card_drain(lw_cu_stream stream) {
    lw_cu_result result;
    uint64_t start = lw_nanoseconds();
    while ((result = lw_cu.StreamQuery(stream)) == LW_CU_NOT_READY) {
        uint64_t pause = lw_card_pause(start);
        if (pause)
            lw_sleep_for(pause);
    }
    return result;
}

static lw_cu_result record_and_spin(lw_cu_event event, lw_cu_stream stream) {
    lw_cu_result result = lw_cu.EventRecord(event, stream);
    if (result)
        return result;
    do
        result = lw_cu.EventQuery(event);
    while (result == LW_CU_NOT_READY);
    return result;
}

static lw_cu_result renew_anchor(lw_card *card) {
    if (card->anchor_time && lw_nanoseconds() - card->anchor_time < ANCHOR_LIFE_NS)
        return 0;
    lw_cu_result result = card->anchor ? 0 : lw_cu.EventCreate(&card->anchor, 0);
    lw_cu_stream stream;
    if (!result)
        result = lw_card_borrow_stream(card, &stream);
    if (result)
        return result;
    /* The first round may find the card asleep. */
    for (int round = 0; round < 2 && !result; round++)
        result = record_and_spin(card->anchor, stream);
    card->anchor_time = result ? 0 : lw_nanoseconds();
    return lw_card_return_stream(card, stream, result);
}

lw_cu_result lw_card_times(lw_card *card, lw_cu_event start, lw_cu_event end, cl_ulong *started, cl_ulong *ended) {
    float since_anchor = 0, length = 0;
    lw_mutex_lock(&card->clock_lock);
    lw_cu_result result = renew_anchor(card);
    if (!result)
        result = lw_cu.EventElapsedTime(&since_anchor, card->anchor, start);
    *started = card->anchor_time + (int64_t)(since_anchor * 1e6);
    lw_mutex_unlock(&card->clock_lock);
    if (!result)
        result = lw_cu.EventElapsedTime(&length, start, end);
    *ended = *started + (int64_t)(length * 1e6);
    return result;
}
