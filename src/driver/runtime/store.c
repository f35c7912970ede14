/* Room in a store. What is freed becomes a spare, since to give it back may mean waiting for the whole device. */
#include "driver/runtime/store.h"

#include "base/macros.h"
#include "driver/runtime/device.h"

enum {
    GRAIN = 256,
    SPARE_SHARE = 16, /* of the device's memory */
};

lw_store *lw_stores[LW_MOST_STORES];

static void give_back(lw_spares *pool, lw_room room) {
    const lw_store *store = (lw_store *)pool;
    store->operations->free(store->device, room.address);
}

static bool is_busy(lw_spares *pool) {
    const lw_store *store = (lw_store *)pool;
    return store->operations->is_busy && store->operations->is_busy(store->device);
}

bool lw_store_open(lw_store *store, const lw_store_operations *operations, cl_device_id device) {
    static atomic_uint opened_count;
    store->index = opened_count++;
    if (store->index >= LW_MOST_STORES)
        return false;
    store->spares.give_back = give_back;
    store->spares.is_busy = is_busy;
    store->operations = operations;
    store->device = device;
    device->store = lw_stores[store->index] = store;
    return true;
}

int lw_store_allocate(lw_store *store, size_t size, lw_room *room) {
    size = LW_ROUND_UP(size, GRAIN);
    if (lw_spares_take(&store->spares, size, 1, room))
        return 0;
    uint64_t address;
    int code = store->operations->allocate(store->device, size, &address);
    if (code == store->operations->no_room_code) {
        lw_spares_empty(&store->spares);
        code = store->operations->allocate(store->device, size, &address);
    }
    if (!code)
        *room = (lw_room){.address = address, .size = size};
    return code;
}

int lw_store_put(lw_store *store, const void *bytes, size_t size, lw_room *room) {
    int code = lw_store_allocate(store, size, room);
    if (!code)
        code = store->operations->upload(store->device, room->address, bytes, size);
    if (code)
        lw_store_free(store, room);
    return code;
}

void lw_store_free(lw_store *store, lw_room *room) {
    size_t limit = store->queue_count ? store->device->facts.memory_size / SPARE_SHARE : 0;
    if (room->size)
        lw_spares_put(&store->spares, *room, limit);
    *room = (lw_room){0};
}

void lw_store_add_queue(lw_store *store) {
    store->queue_count++;
}

void lw_store_remove_queue(lw_store *store) {
    if (--store->queue_count == 0)
        lw_spares_empty(&store->spares);
}
