/* A box is cut into *parcels* that fit a chunk: parts of a row, or some rows of one slice. Each porter takes the next
 * parcel, and packs or unpacks one of its chunks while the other is on the bus. */
#include "driver/cuda/staging.h"

#include "base/macros.h"
#include "driver/cuda/box.h"
#include "driver/cuda/porters.h"

#include <stdlib.h>

enum {
    SMALLEST_STAGED_COPY = 2 << 20, /* below it, waking the porters takes as long as they save */
    SMALLEST_PARCEL = 512 << 10,    /* CUDA takes about 10 µs for each, however many threads call it */
    PARCELS_FOR_A_PORTER = 4,
    /* Threads and pinned memory take about 10 ms to set up, which a program that copies less would not get back. */
    WORTH_PORTERS = 128 << 20,
};

typedef struct {
    lw_card *card;
    const lw_transfer *copy;
    lw_copy_direction direction;
    size_t parcel_size[2]; /* bytes and rows */
    size_t counts[3];      /* of parcels in each dimension */
    atomic_size_t next;
    _Atomic(lw_cu_result) failure;
} shipment;

/* Both legs of a parcel's way. */
typedef struct {
    lw_transfer by_host, by_bus;
} parcel;

static size_t bytes_of(const lw_transfer *copy) {
    return copy->size[0] * copy->size[1] * copy->size[2];
}

static lw_place moved(lw_place place, const size_t corner[3]) {
    place.offset += corner[0] + corner[1] * place.row_pitch + corner[2] * place.slice_pitch;
    return place;
}

/* False if none is left. */
static bool take_parcel(shipment *whole, const char *chunk, parcel *taken) {
    const size_t *counts = whole->counts;
    size_t index = whole->next++, line = index / counts[0];
    size_t corner[3] = {index % counts[0] * whole->parcel_size[0], line % counts[1] * whole->parcel_size[1],
                        line / counts[1]};
    if (corner[2] >= counts[2] || whole->failure)
        return false;
    const lw_transfer *copy = whole->copy;
    size_t width = LW_MIN(whole->parcel_size[0], copy->size[0] - corner[0]);
    size_t rows = LW_MIN(whole->parcel_size[1], copy->size[1] - corner[1]);
    lw_place packed = {.offset = (uintptr_t)chunk, .row_pitch = width};
    lw_transfer in = {packed, moved(copy->from, corner), {width, rows, 1}};
    lw_transfer out = {moved(copy->to, corner), packed, {width, rows, 1}};
    *taken =
        whole->direction == LW_UPLOAD ? (parcel){.by_host = in, .by_bus = out} : (parcel){.by_host = out, .by_bus = in};
    return true;
}

static void copy_by_host(const parcel *load) {
    lw_copy_rows(&load->by_host, 0, load->by_host.size[1], 0, load->by_host.size[0]);
}

/* It first waits for the parcel before, so that the other chunk is the host's again. */
static lw_cu_result send_by_bus(const parcel *load, lw_cu_stream stream) {
    lw_cu_result result = lw_card_drain(stream);
    return result ? result : lw_cuda_copy_box(load->by_bus.to, load->by_bus.from, load->by_bus.size, stream);
}

static lw_cu_result upload_parcels(shipment *whole, char *const chunks[2], lw_cu_stream stream) {
    lw_cu_result result = 0;
    parcel load;
    for (unsigned turn = 0; !result && take_parcel(whole, chunks[turn], &load); turn = !turn) {
        copy_by_host(&load);
        result = send_by_bus(&load, stream);
    }
    return result;
}

static lw_cu_result download_parcels(shipment *whole, char *const chunks[2], lw_cu_stream stream) {
    parcel loads[2];
    bool has_load = take_parcel(whole, chunks[0], &loads[0]);
    lw_cu_result result = has_load ? send_by_bus(&loads[0], stream) : 0;
    for (unsigned turn = 0; has_load && !result; turn = !turn) {
        has_load = take_parcel(whole, chunks[!turn], &loads[!turn]);
        result = has_load ? send_by_bus(&loads[!turn], stream) : lw_card_drain(stream);
        if (!result)
            copy_by_host(&loads[turn]);
    }
    return result;
}

static size_t parcel_bytes(const shipment *whole) {
    return whole->parcel_size[0] * whole->parcel_size[1];
}

static void carry(void *state, char *chunks) {
    shipment *whole = state;
    char *const both[2] = {chunks, chunks + parcel_bytes(whole)};
    lw_cu_stream stream;
    lw_cu_result result = lw_card_borrow_stream(whole->card, &stream);
    if (!result) {
        result = (whole->direction == LW_UPLOAD ? upload_parcels : download_parcels)(whole, both, stream);
        result = lw_card_return_stream(whole->card, stream, result);
    }
    if (result)
        whole->failure = result;
}

static void cut_into_parcels(shipment *whole, size_t porter_count) {
    const size_t *size = whole->copy->size;
    size_t share = LW_ROUND_UP(bytes_of(whole->copy) / (porter_count * PARCELS_FOR_A_PORTER), SMALLEST_PARCEL);
    size_t bytes = LW_MIN(LW_MAX(share, (size_t)SMALLEST_PARCEL), (size_t)LW_CHUNK_SIZE);
    whole->parcel_size[0] = LW_MIN(size[0], bytes);
    whole->parcel_size[1] = LW_MIN(size[1], bytes / whole->parcel_size[0]);
    whole->counts[0] = LW_DIVIDE_UP(size[0], whole->parcel_size[0]);
    whole->counts[1] = LW_DIVIDE_UP(size[1], whole->parcel_size[1]);
    whole->counts[2] = size[2];
}

bool lw_cuda_is_large_copy(const lw_transfer *copy) {
    return bytes_of(copy) >= SMALLEST_STAGED_COPY;
}

static bool is_worth_porters(const lw_transfer *copy) {
    static atomic_size_t bytes_so_far;
    return lw_cuda_is_large_copy(copy) && (bytes_so_far += bytes_of(copy)) >= WORTH_PORTERS;
}

static lw_cu_result carry_alone(shipment *whole) {
    char *chunks = malloc(2 * parcel_bytes(whole));
    if (!chunks)
        return LW_CU_OUT_OF_MEMORY;
    carry(whole, chunks);
    free(chunks);
    return whole->failure;
}

lw_cu_result lw_cuda_stage(lw_card *card, const lw_transfer *copy, lw_copy_direction direction, bool has_mirror) {
    size_t bytes = bytes_of(copy);
    size_t porter_count = LW_MIN(LW_DIVIDE_UP(bytes, SMALLEST_PARCEL), (size_t)LW_MOST_PORTERS_OF_A_COPY);
    shipment whole = {.card = card, .copy = copy, .direction = direction};
    cut_into_parcels(&whole, porter_count);
    if (is_worth_porters(copy) && lw_employ_porters(card, porter_count, carry, &whole))
        return whole.failure;
    return has_mirror ? carry_alone(&whole) : lw_cuda_copy_box_now(card, copy);
}
