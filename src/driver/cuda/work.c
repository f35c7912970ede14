/* What each kind of work comes to. A command buffer becomes a CUDA graph when it is first enqueued. */
#include "driver/cuda/work.h"

#include "driver/cuda/launch.h"
#include "driver/cuda/transfer.h"
#include "driver/runtime/error.h"
#include "driver/runtime/output.h"
#include "driver/runtime/recording.h"

#include <stdlib.h>

typedef struct {
    lw_card *card;
    bool needs_host;
    lw_cu_executable graph; /* NULL where the steps are issued one by one */
} replay_plan;

static bool is_transfer(const lw_work *work) {
    return work->kind == LW_COPY || work->kind == LW_FILL;
}

static const replay_plan *plan_of(const lw_work *work) {
    return ((lw_recording *)work->replay.owner)->state;
}

bool lw_cuda_needs_host(const lw_work *work) {
    if (work->kind == LW_REPLAY)
        return plan_of(work)->needs_host;
    if (work->kind == LW_LAUNCH)
        return work->launch.kernel->flags & LW_KERNEL_USES_PRINTF;
    if (is_transfer(work))
        return lw_cuda_transfer_blocks(work);
    return work->kind == LW_TO_HOST || work->kind == LW_CALL;
}

static lw_cu_result put_on_stream(lw_card *card, const lw_work *work, lw_cu_stream stream) {
    if (work->kind == LW_LAUNCH)
        return lw_cuda_launch_grids(work, 0, stream);
    return is_transfer(work) ? lw_cuda_transfer(card, work, stream) : 0;
}

static lw_cu_result put_steps_on_stream(lw_card *card, const lw_recorded_steps *replay, lw_cu_stream stream) {
    lw_cu_result result = 0;
    for (size_t i = 0; i < replay->count && !result; i++)
        result = put_on_stream(card, replay->steps[i], stream);
    return result;
}

static lw_cu_executable make_graph(lw_card *card, const lw_recorded_steps *replay) {
    lw_cu_stream stream;
    lw_cu_graph graph = NULL;
    lw_cu_executable executable = NULL;
    if (lw_cu.StreamCreate(&stream, LW_CU_STREAM_NON_BLOCKING))
        return NULL;
    lw_cu_result result = lw_cu.StreamBeginCapture(stream, LW_CU_CAPTURE_RELAXED);
    if (!result) {
        lw_cu_result captured = put_steps_on_stream(card, replay, stream);
        lw_cu_result ended = lw_cu.StreamEndCapture(stream, &graph);
        result = captured ? captured : ended;
    }
    if (!result) {
        result = lw_cu.GraphInstantiateWithFlags(&executable, graph, 0);
    }
    if (graph)
        lw_cu.GraphDestroy(graph);
    lw_cu.StreamDestroy(stream);
    lw_log_info("a command buffer of %zu steps as a CUDA graph: %s", replay->count, lw_cu_reason(result));
    return result ? NULL : executable;
}

static void free_plan(void *state) {
    replay_plan *plan = state;
    if (plan->graph && !lw_card_enter(plan->card)) {
        lw_cu.GraphExecDestroy(plan->graph);
        lw_card_leave();
    }
    free(plan);
}

static lw_cu_result make_plan(lw_card *card, const lw_recorded_steps *replay, lw_recording *recording) {
    replay_plan *plan = calloc(1, sizeof *plan);
    lw_cu_result result = plan ? lw_card_enter(card) : LW_CU_OUT_OF_MEMORY;
    if (result) {
        free(plan);
        return result;
    }
    plan->card = card;
    for (size_t i = 0; i < replay->count; i++)
        plan->needs_host |= lw_cuda_needs_host(replay->steps[i]);
    plan->graph = plan->needs_host ? NULL : make_graph(card, replay);
    lw_card_leave();
    recording->free_state = free_plan;
    recording->state = plan;
    return 0;
}

cl_int lw_cuda_admit(cl_command_queue queue, const lw_work *work) {
    if (work->kind != LW_REPLAY)
        return CL_SUCCESS;
    lw_card *card = queue->device->state;
    lw_recording *recording = work->replay.owner;
    lw_mutex_lock(&recording->lock);
    lw_cu_result result = recording->state ? 0 : make_plan(card, &work->replay, recording);
    lw_mutex_unlock(&recording->lock);
    return result ? lw_card_fail(card, queue->context, result, "a command buffer") : CL_SUCCESS;
}

/* Threads may enqueue one command buffer on several queues, and CUDA does not guard a graph against that. */
static lw_cu_result launch_graph(const lw_work *work, lw_cu_stream stream) {
    lw_recording *recording = work->replay.owner;
    lw_mutex_lock(&recording->lock);
    lw_cu_result result = lw_cu.GraphLaunch(plan_of(work)->graph, stream);
    lw_mutex_unlock(&recording->lock);
    return result;
}

lw_cu_result lw_cuda_issue(lw_card *card, const lw_work *work, lw_burst *burst, lw_cu_result *late_refusal) {
    lw_cu_stream stream = burst->stream;
    if (late_refusal)
        return lw_burst_launch(burst, work, late_refusal);
    if (work->kind != LW_REPLAY)
        return put_on_stream(card, work, stream);
    return plan_of(work)->graph ? launch_graph(work, stream) : put_steps_on_stream(card, &work->replay, stream);
}

/* A copy to pageable memory would spin for as long as the kernel ran, so the stream is drained first. */
static lw_cu_result download(void *to, lw_cu_address from, size_t size, lw_cu_stream stream) {
    lw_cu_result result = lw_card_drain(stream);
    if (!result)
        result = lw_cu.MemcpyAsync((uintptr_t)to, from, size, stream);
    return result ? result : lw_card_drain(stream);
}

static lw_cu_result launch_and_print(const lw_work *work, lw_printf_buffer *text, lw_cu_address buffer,
                                     lw_cu_stream stream) {
    lw_printf_begin(text, LW_CUDA_PRINTF_SIZE);
    lw_cu_result result = lw_cu.MemcpyAsync(buffer, (uintptr_t)text, sizeof *text, stream);
    if (!result)
        result = lw_cuda_launch_grids(work, buffer, stream);
    if (!result)
        result = download(text, buffer, sizeof *text, stream);
    if (result)
        return result;
    size_t most_words = (LW_CUDA_PRINTF_SIZE - sizeof *text) / sizeof *text->words;
    size_t words = LW_MIN(text->claimed, most_words);
    result = download(text, buffer, sizeof *text + words * sizeof *text->words, stream);
    if (!result)
        lw_print_output(work->launch.queue, work->launch.kernel->name, text, LW_CUDA_PRINTF_SIZE);
    return result;
}

static lw_cu_result launch_with_printf(lw_card *card, const lw_work *work, lw_cu_stream stream) {
    lw_room buffer = {0};
    lw_printf_buffer *text = malloc(LW_CUDA_PRINTF_SIZE);
    lw_cu_result result = text ? lw_store_allocate(&card->store, LW_CUDA_PRINTF_SIZE, &buffer) : LW_CU_OUT_OF_MEMORY;
    if (!result)
        result = launch_and_print(work, text, buffer.address, stream);
    if (result)
        lw_card_drain(stream); /* so that nothing uses the buffer */
    lw_store_free(&card->store, &buffer);
    free(text);
    return result;
}

lw_cu_result lw_cuda_perform(lw_card *card, const lw_work *work) {
    lw_cu_result result = 0;
    if (work->kind == LW_REPLAY) {
        for (size_t i = 0; i < work->replay.count && !result; i++)
            result = lw_cuda_perform(card, work->replay.steps[i]);
        return result;
    }
    if (work->kind == LW_COPY)
        return lw_cuda_copy_now(card, &work->transfer);
    if (work->kind == LW_CALL)
        work->call(work->payload);
    lw_cu_stream stream;
    result = lw_card_borrow_stream(card, &stream);
    if (result)
        return result;
    bool prints = work->kind == LW_LAUNCH && lw_cuda_needs_host(work);
    result = prints ? launch_with_printf(card, work, stream) : put_on_stream(card, work, stream);
    return lw_card_return_stream(card, stream, result);
}
