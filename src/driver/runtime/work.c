/* A work, its uses and its payload share one block. */
#include "driver/runtime/work.h"

#include "driver/runtime/memory.h"

#include <stdlib.h>
#include <string.h>

lw_work *lw_work_new(lw_work_kind kind, size_t most_uses, size_t payload_size) {
    size_t head_size = sizeof(lw_work) + most_uses * sizeof(lw_use);
    if (payload_size > SIZE_MAX / 2)
        return NULL;
    size_t alignment = LW_ARGUMENTS_ALIGNMENT;
    while (alignment > LW_MAX(payload_size, 1))
        alignment /= 2;
    lw_work *work = malloc(head_size + alignment - 1 + payload_size);
    if (!work)
        return NULL;
    char *end = (char *)work + head_size;
    work->kind = kind;
    work->use_count = 0;
    work->uses = (lw_use *)(work + 1);
    work->payload = payload_size ? end + (-(uintptr_t)end & (alignment - 1)) : NULL;
    work->payload_size = payload_size;
    work->notice = NULL;
    work->awaited = NULL;
    return work;
}

void lw_work_use(lw_work *work, cl_mem memory, bool writes) {
    if (memory)
        lw_work_use_span(work, lw_use_of(memory, memory->data, memory->size, writes));
}

void lw_work_use_span(lw_work *work, lw_use use) {
    lw_hold(use.memory);
    work->uses[work->use_count++] = use;
}

static void use_place(lw_work *work, const lw_place *place, bool writes) {
    const size_t *size = work->transfer.size;
    if (!place->memory || !size[0])
        return;
    size_t extent = lw_box_extent(place, size);
    lw_use use = lw_use_of(place->memory, lw_place_address(place), extent, writes);
    use.discards = writes && extent == size[0] * size[1] * size[2];
    const lw_place *from = &work->transfer.from;
    if (!from->memory && lw_place_address(from) == lw_place_address(place))
        use.in_place = &work->transfer;
    lw_work_use_span(work, use);
}

void lw_work_free(lw_work *work) {
    if (!work)
        return;
    for (unsigned i = 0; i < work->use_count; i++)
        lw_drop(work->uses[i].memory);
    if (work->kind == LW_LAUNCH) {
        lw_module_release(work->launch.module);
        lw_drop(work->launch.program);
        free(work->launch.argument_sizes);
    }
    if (work->kind == LW_REPLAY)
        lw_drop(work->replay.owner);
    lw_drop(work->awaited);
    free(work->notice);
    free(work);
}

/* Rows that follow each other without a gap on both sides become one long row. */
static void join_rows(lw_transfer *transfer) {
    size_t *size = transfer->size;
    if (size[1] > 1 && (transfer->to.row_pitch != size[0] || transfer->from.row_pitch != size[0]))
        return;
    size[0] *= size[1];
    size[1] = size[2];
    size[2] = 1;
    transfer->to.row_pitch = transfer->to.slice_pitch;
    transfer->from.row_pitch = transfer->from.slice_pitch;
}

static lw_work *transfer_work(lw_work_kind kind, lw_place to, lw_place from, const size_t size[3],
                              size_t payload_size) {
    lw_work *work = lw_work_new(size[0] ? kind : LW_NOTHING, 2, payload_size);
    if (!work)
        return NULL;
    work->transfer = (lw_transfer){to, from, {size[0], size[1], size[2]}};
    join_rows(&work->transfer);
    join_rows(&work->transfer);
    if (kind == LW_COPY)
        use_place(work, &work->transfer.from, false);
    use_place(work, &work->transfer.to, true);
    return work;
}

lw_work *lw_copy_work(lw_place to, lw_place from, const size_t size[3]) {
    return transfer_work(LW_COPY, to, from, size, 0);
}

lw_work *lw_fill_work(lw_place to, const size_t size[3], const void *pattern, size_t pattern_size) {
    lw_work *work = transfer_work(LW_FILL, to, to, size, pattern_size);
    if (work)
        memcpy(work->payload, pattern, pattern_size);
    return work;
}

char *lw_place_address(const lw_place *place) {
    return place->memory ? place->memory->data + place->offset : (char *)place->offset;
}

char *lw_row_address(const lw_transfer *transfer, const lw_place *place, size_t row) {
    size_t rows = transfer->size[1];
    return lw_place_address(place) + row / rows * place->slice_pitch + row % rows * place->row_pitch;
}

void lw_copy_rows(const lw_transfer *transfer, size_t first_row, size_t row_count, size_t start, size_t size) {
    for (size_t row = first_row; row < first_row + row_count; row++) {
        char *to = lw_row_address(transfer, &transfer->to, row);
        const char *from = lw_row_address(transfer, &transfer->from, row);
        /* They are the same where a buffer is read into the memory that it was made from. */
        if (to != from)
            memmove(to + start, from + start, size);
    }
}
