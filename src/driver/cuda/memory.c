/* Each operation enters the card by itself, so the runtime may call from any thread. */
#include "driver/cuda/memory.h"

#include "driver/cuda/textures.h"
#include "driver/cuda/transfer.h"

static int allocate(cl_device_id device, size_t size, uint64_t *address) {
    lw_cu_result result = lw_card_enter(device->state);
    if (result)
        return result;
    result = lw_cu.MemAlloc(address, size);
    lw_card_leave();
    return result;
}

static void free_memory(cl_device_id device, uint64_t address) {
    if (lw_card_enter(device->state))
        return;
    lw_cu.MemFree(address);
    lw_card_leave();
}

static size_t count_free_bytes(cl_device_id device) {
    size_t available = 0, total;
    if (lw_card_enter(device->state))
        return 0;
    lw_cu.MemGetInfo(&available, &total);
    lw_card_leave();
    return available;
}

static lw_cu_result copy_now(lw_card *card, lw_cu_address to, lw_cu_address from, size_t size,
                             lw_copy_direction direction) {
    lw_cu_result result = lw_card_enter(card);
    if (result)
        return result;
    result = lw_cuda_move_now(card, to, from, size, direction);
    lw_card_leave();
    return result;
}

static int upload(cl_device_id device, uint64_t to, const void *from, size_t size) {
    return copy_now(device->state, to, (uintptr_t)from, size, LW_UPLOAD);
}

static int download(cl_device_id device, void *to, uint64_t from, size_t size) {
    return copy_now(device->state, (uintptr_t)to, from, size, LW_DOWNLOAD);
}

static cl_int report(cl_device_id device, cl_context context, int code, const char *action) {
    return lw_card_fail(device->state, context, code, action);
}

/* CUDA waits for the whole card before it frees memory. */
static bool is_busy(cl_device_id device) {
    const lw_card *card = device->state;
    return card->unfinished_count > 0;
}

static bool pin(cl_device_id device, void *pages, size_t size) {
    if (lw_card_enter(device->state))
        return false;
    lw_cu_result result = lw_cu.MemHostRegister(pages, size, LW_CU_HOST_PORTABLE);
    lw_card_leave();
    return !result;
}

static void unpin(cl_device_id device, void *pages) {
    if (lw_card_enter(device->state))
        return;
    lw_cu.MemHostUnregister(pages);
    lw_card_leave();
}

const lw_store_operations lw_cuda_store_operations = {
    .allocate = allocate,
    .no_room_code = LW_CU_OUT_OF_MEMORY,
    .free = free_memory,
    .count_free_bytes = count_free_bytes,
    .upload = upload,
    .download = download,
    .report = report,
    .is_busy = is_busy,
    .pin = pin,
    .unpin = unpin,
    .free_image_state = lw_cuda_free_textures,
};

void *lw_cuda_allocate_shared(cl_device_id device, size_t size) {
    void *pointer = NULL;
    if (lw_card_enter(device->state))
        return NULL;
    lw_cu_result result = lw_cu.MemHostAlloc(&pointer, size, LW_CU_HOST_PORTABLE | LW_CU_HOST_MAPPED);
    lw_card_leave();
    return result ? NULL : pointer;
}

void lw_cuda_free_shared(cl_device_id device, void *pointer) {
    if (lw_card_enter(device->state))
        return;
    lw_cu.MemFreeHost(pointer);
    lw_card_leave();
}
