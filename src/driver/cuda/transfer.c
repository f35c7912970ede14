/* A box is copied slice by slice. A fill writes its pattern once, and then doubles it along each dimension. */
#include "driver/cuda/transfer.h"

#include "base/macros.h"
#include "driver/runtime/copies.h"

#include <string.h>

/* CUDA puts this much of the host's pageable memory straight into the stream. */
enum { MOST_STAGED_BYTES = 64 << 10 };

static bool is_pageable(const lw_place *place) {
    if (place->memory)
        return false;
    int attribute = LW_CU_POINTER_MEMORY_TYPE;
    unsigned type = 0; /* which it stays for memory that CUDA does not know */
    void *answer = &type;
    lw_cu_result result = lw_cu.PointerGetAttributes(1, &attribute, &answer, place->offset);
    return result || !type;
}

bool lw_cuda_transfer_blocks(const lw_work *work) {
    const lw_transfer *transfer = &work->transfer;
    const size_t *size = transfer->size;
    if (!transfer->to.memory)
        return !transfer->from.memory || is_pageable(&transfer->to);
    return (size[0] > MOST_STAGED_BYTES || size[1] * size[2] > 1) && is_pageable(&transfer->from);
}

static lw_place on_card(const lw_card *card, lw_place place) {
    place.offset += place.memory ? lw_memory_address(&card->store, place.memory) : 0;
    return place;
}

static lw_cu_result copy_slice(lw_place to, lw_place from, size_t width, size_t rows, lw_cu_stream stream) {
    if (rows > 1 && LW_MAX(to.row_pitch, from.row_pitch) <= INT32_MAX) {
        lw_cu_rectangle rectangle = {
            .from = {.memory_type = LW_CU_MEMORY_UNIFIED, .address = from.offset, .pitch = from.row_pitch},
            .to = {.memory_type = LW_CU_MEMORY_UNIFIED, .address = to.offset, .pitch = to.row_pitch},
            .width = width,
            .height = rows,
        };
        lw_cu_result result = lw_cu.Memcpy2DAsync(&rectangle, stream);
        if (result != LW_CU_INVALID_VALUE) /* it may refuse pitches that it did not choose */
            return result;
    }
    lw_cu_result result = 0;
    for (size_t row = 0; row < rows && !result; row++)
        result = lw_cu.MemcpyAsync(to.offset + row * to.row_pitch, from.offset + row * from.row_pitch, width, stream);
    return result;
}

static lw_cu_result copy_box(lw_place to, lw_place from, const size_t size[3], lw_cu_stream stream) {
    lw_cu_result result = 0;
    for (size_t slice = 0; slice < size[2] && !result; slice++) {
        result = copy_slice(to, from, size[0], size[1], stream);
        to.offset += to.slice_pitch;
        from.offset += from.slice_pitch;
    }
    return result;
}

static lw_cu_result set_units(lw_cu_address to, const char *value, size_t unit, size_t count, lw_cu_stream stream) {
    uint32_t bits = 0;
    memcpy(&bits, value, unit);
    if (unit == 4)
        return lw_cu.MemsetD32Async(to, bits, count, stream);
    if (unit == 2)
        return lw_cu.MemsetD16Async(to, bits, count, stream);
    return lw_cu.MemsetD8Async(to, bits, count, stream);
}

/* Fills the start of the first row, and says how much of it. */
static lw_cu_result seed(lw_cu_address to, const lw_work *work, lw_cu_stream stream, size_t *filled) {
    const char *pattern = work->payload;
    size_t size = work->payload_size, width = work->transfer.size[0], unit = 4;
    while (size % unit || to % unit)
        unit /= 2;
    bool is_one_unit = !memcmp(pattern, pattern + unit, size - unit);
    *filled = is_one_unit ? width : size;
    if (is_one_unit)
        return set_units(to, pattern, unit, width / unit, stream);
    lw_cu_result result = 0;
    for (size_t offset = 0; offset < size && !result; offset += unit)
        result = set_units(to + offset, pattern + offset, unit, 1, stream);
    return result;
}

static lw_cu_result fill(lw_place start, const lw_work *work, lw_cu_stream stream) {
    const size_t *size = work->transfer.size, pitches[3] = {1, start.row_pitch, start.slice_pitch};
    size_t filled[3] = {0, 1, 1};
    lw_cu_result result = seed(start.offset, work, stream, &filled[0]);
    for (unsigned d = 0; d < 3; d++) {
        while (!result && filled[d] < size[d]) {
            size_t box[3] = {filled[0], filled[1], filled[2]};
            box[d] = LW_MIN(filled[d], size[d] - filled[d]);
            lw_place next = start;
            next.offset += filled[d] * pitches[d];
            result = copy_box(next, start, box, stream);
            filled[d] += box[d];
        }
    }
    return result;
}

lw_cu_result lw_cuda_transfer(const lw_card *card, const lw_work *work, lw_cu_stream stream) {
    const lw_transfer *transfer = &work->transfer;
    lw_place to = on_card(card, transfer->to);
    return work->kind == LW_FILL ? fill(to, work, stream)
                                 : copy_box(to, on_card(card, transfer->from), transfer->size, stream);
}
