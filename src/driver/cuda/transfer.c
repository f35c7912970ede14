/* Chooses the way that a copy takes. A fill writes its pattern once, and then doubles it along each dimension. */
#include "driver/cuda/transfer.h"

#include "base/macros.h"
#include "driver/cuda/box.h"
#include "driver/cuda/cuda.h"
#include "driver/cuda/staging.h"
#include "driver/runtime/copies.h"
#include "driver/runtime/mirror.h"

#include <string.h>

/* CUDA puts this much of the host's pageable memory straight into the stream. */
enum { MOST_INLINE_BYTES = 64 << 10 };

/* What one side of a copy is. To CUDA, the address of a mirror means the card's bytes. */
typedef enum { PAGEABLE, PINNED, MIRROR, CARD } side;

static bool is_of_own_context(lw_cu_address address) {
    lw_cu_context owner = NULL;
    lw_cu.PointerGetAttributes(1, &(int){LW_CU_POINTER_CONTEXT}, &(void *){&owner}, address);
    for (unsigned i = 0; owner && i < lw_cuda_kind.device_count; i++) {
        const lw_card *card = lw_cuda_kind.devices[i]->state;
        if (card->context == owner)
            return true;
    }
    return false;
}

/* `is_pointer` unless it is an address that a store gave. */
static side side_at(lw_cu_address address, bool is_pointer) {
    unsigned type = LW_CU_MEMORY_PAGEABLE; /* which it stays for memory that CUDA does not know */
    lw_cu_result result = lw_cu.PointerGetAttributes(1, &(int){LW_CU_POINTER_MEMORY_TYPE}, &(void *){&type}, address);
    if (result || type == LW_CU_MEMORY_PAGEABLE)
        return PAGEABLE;
    if (type != LW_CU_MEMORY_CARD)
        return PINNED;
    return is_pointer && is_of_own_context(address) ? MIRROR : CARD;
}

/* An object counts as the card's, even if it lies in pinned memory. */
static side side_of(const lw_place *place) {
    return place->memory ? CARD : side_at(place->offset, true);
}

static bool is_ordinary(side kind) {
    return kind == PAGEABLE || kind == MIRROR;
}

bool lw_cuda_transfer_blocks(const lw_work *work) {
    const lw_transfer *transfer = &work->transfer;
    const size_t *size = transfer->size;
    if (!transfer->to.memory)
        return !transfer->from.memory || is_ordinary(side_of(&transfer->to));
    if (lw_work_writes_mapped_bytes(work))
        return true;
    bool fits_in_stream = size[0] <= MOST_INLINE_BYTES && size[1] * size[2] == 1;
    if (fits_in_stream)
        return lw_has_opened_mirror && side_of(&transfer->from) == MIRROR;
    return is_ordinary(side_of(&transfer->from));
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

static lw_transfer addresses_of(const lw_card *card, const lw_transfer *transfer) {
    lw_transfer located = *transfer;
    located.to = on_card(card, transfer->to);
    located.from = on_card(card, transfer->from);
    return located;
}

lw_cu_result lw_cuda_transfer(const lw_card *card, const lw_work *work, lw_cu_stream stream) {
    lw_transfer box = addresses_of(card, &work->transfer);
    return work->kind == LW_FILL ? fill(box.to, work, stream) : lw_cuda_copy_box(box.to, box.from, box.size, stream);
}

static lw_cu_result copy_between(lw_card *card, const lw_transfer *box, side to, side from) {
    bool has_mirror = to == MIRROR || from == MIRROR;
    if (has_mirror && to != CARD && from != CARD) {
        lw_copy_rows(box, 0, box->size[1] * box->size[2], 0, box->size[0]);
        return 0;
    }
    if (to == CARD && is_ordinary(from))
        return lw_cuda_stage(card, box, LW_UPLOAD, has_mirror);
    if (from == CARD && is_ordinary(to))
        return lw_cuda_stage(card, box, LW_DOWNLOAD, has_mirror);
    return lw_cuda_copy_box_now(card, box);
}

lw_cu_result lw_cuda_copy_now(lw_card *card, const lw_transfer *copy) {
    lw_transfer box = addresses_of(card, copy);
    if (!lw_cuda_is_large_copy(copy) && !lw_has_opened_mirror) /* to ask what the sides are would only slow it */
        return lw_cuda_copy_box_now(card, &box);
    return copy_between(card, &box, side_at(box.to.offset, !copy->to.memory),
                        side_at(box.from.offset, !copy->from.memory));
}

lw_cu_result lw_cuda_move_now(lw_card *card, lw_cu_address to, lw_cu_address from, size_t size,
                              lw_copy_direction direction) {
    lw_transfer box = {.to.offset = to, .from.offset = from, .size = {size, 1, 1}};
    return direction == LW_UPLOAD ? copy_between(card, &box, CARD, side_at(from, true))
                                  : copy_between(card, &box, side_at(to, true), CARD);
}
