/* Chooses the way that a copy takes. A fill writes its pattern once, and then doubles it along each dimension. */
#include "driver/cuda/transfer.h"

#include "base/macros.h"
#include "driver/cuda/box.h"
#include "driver/cuda/staging.h"
#include "driver/runtime/copies.h"

#include <string.h>

/* CUDA puts this much of the host's pageable memory straight into the stream. */
enum { MOST_INLINE_BYTES = 64 << 10 };

static lw_cu_memory_type memory_type_at(lw_cu_address address) {
    int attribute = LW_CU_POINTER_MEMORY_TYPE;
    unsigned type = LW_CU_MEMORY_PAGEABLE; /* which it stays for memory that CUDA does not know */
    void *answer = &type;
    return lw_cu.PointerGetAttributes(1, &attribute, &answer, address) ? LW_CU_MEMORY_PAGEABLE : type;
}

static bool is_pageable(const lw_place *place) {
    return !place->memory && memory_type_at(place->offset) == LW_CU_MEMORY_PAGEABLE;
}

bool lw_cuda_transfer_blocks(const lw_work *work) {
    const lw_transfer *transfer = &work->transfer;
    const size_t *size = transfer->size;
    if (!transfer->to.memory)
        return !transfer->from.memory || is_pageable(&transfer->to);
    return (size[0] > MOST_INLINE_BYTES || size[1] * size[2] > 1) && is_pageable(&transfer->from);
}

static lw_place on_card(const lw_card *card, lw_place place) {
    place.offset += place.memory ? lw_memory_address(&card->store, place.memory) : 0;
    place.memory = NULL;
    return place;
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
            result = lw_cuda_copy_box(next, start, box, stream);
            filled[d] += box[d];
        }
    }
    return result;
}

lw_transfer lw_cuda_addresses_of(const lw_card *card, const lw_transfer *transfer) {
    lw_transfer located = *transfer;
    located.to = on_card(card, transfer->to);
    located.from = on_card(card, transfer->from);
    return located;
}

lw_cu_result lw_cuda_transfer(const lw_card *card, const lw_work *work, lw_cu_stream stream) {
    lw_transfer box = lw_cuda_addresses_of(card, &work->transfer);
    return work->kind == LW_FILL ? fill(box.to, work, stream) : lw_cuda_copy_box(box.to, box.from, box.size, stream);
}

lw_cu_result lw_cuda_copy_now(lw_card *card, const lw_transfer *copy) {
    if (lw_cuda_is_worth_staging(copy)) {
        lw_cu_memory_type to = memory_type_at(copy->to.offset), from = memory_type_at(copy->from.offset);
        if (to == LW_CU_MEMORY_CARD && from == LW_CU_MEMORY_PAGEABLE)
            return lw_cuda_stage(card, copy, LW_UPLOAD);
        if (to == LW_CU_MEMORY_PAGEABLE && from == LW_CU_MEMORY_CARD)
            return lw_cuda_stage(card, copy, LW_DOWNLOAD);
    }
    return lw_cuda_copy_box_now(card, copy);
}
