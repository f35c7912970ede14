/* Bytes on their way between the host and two made-up kinds of device, which know nothing of each other. */
#include "driver/runtime/copies.h"
#include "support/check.h"

#include <stdlib.h>
#include <string.h>

enum { SIZE = 1024, NO_ROOM = 7, BROKEN = 8 };

typedef struct {
    struct _cl_device_id device;
    lw_device_operations kind;
    lw_store store;
    size_t uploaded, downloaded;
    int block_count, failure, reported;
} board;

static board boards[2];
static board *const first = &boards[0], *const second = &boards[1];

static int allocate(cl_device_id device, size_t size, uint64_t *address) {
    board *self = device->state;
    self->block_count++;
    *address = (uintptr_t)calloc(1, size);
    return *address ? 0 : NO_ROOM;
}

static void free_block(cl_device_id device, uint64_t address) {
    board *self = device->state;
    self->block_count--;
    free((void *)address);
}

static int upload(cl_device_id device, uint64_t to, const void *from, size_t size) {
    board *self = device->state;
    self->uploaded += size;
    memcpy((void *)to, from, size);
    return 0;
}

static int download(cl_device_id device, void *to, uint64_t from, size_t size) {
    board *self = device->state;
    if (self->failure)
        return self->failure;
    self->downloaded += size;
    memcpy(to, (void *)from, size);
    return 0;
}

static cl_int report(cl_device_id device, cl_context context, int code, const char *action) {
    (void)context, (void)action;
    board *self = device->state;
    self->reported = code;
    return CL_OUT_OF_RESOURCES;
}

static void *allocate_shared(cl_device_id device, size_t size) {
    (void)device;
    return calloc(1, size);
}

static void free_shared(cl_device_id device, void *pointer) {
    (void)device;
    free(pointer);
}

static cl_context open_boards(void) {
    static const lw_store_operations operations = {allocate, NO_ROOM, free_block, .upload = upload, download, report};
    for (board *each = boards; each < boards + LW_COUNT(boards); each++) {
        each->uploaded = each->downloaded = 0;
        if (each->device.store)
            continue;
        lw_object_init(&each->device.object, LW_DEVICE, NULL);
        each->kind = (lw_device_operations){.allocate_shared = allocate_shared, .free_shared = free_shared};
        each->device.operations = &each->kind;
        each->device.state = each;
        REQUIRE(lw_store_open(&each->store, &operations, &each->device));
    }
    return lw_context_create((cl_device_id[]){&second->device, &first->device}, 2);
}

/* As a command that is enqueued, and is about to run. `store` is NULL for the host. */
static lw_move_error claim(lw_store *store, cl_mem buffer, size_t start, size_t size, bool writes) {
    lw_work *work = lw_work_new(LW_TO_DEVICE, 1, 0);
    lw_work_use_span(work, lw_use_of(buffer, buffer->data + start, size, writes));
    if (store)
        CHECK_CL(lw_work_reserve(store, work));
    lw_move_error error = lw_work_claim(store, work);
    lw_work_free(work);
    return error;
}

static char *use(lw_store *store, cl_mem buffer, size_t start, size_t size, bool writes) {
    CHECK_EQUAL(claim(store, buffer, start, size, writes).code, 0);
    return (char *)lw_memory_address(store, buffer) + start;
}

static cl_mem make_buffer(cl_context context, void *host_pointer) {
    cl_mem buffer;
    cl_mem_flags flags = host_pointer ? CL_MEM_USE_HOST_PTR : 0;
    REQUIRE_CL(lw_memory_create(context, CL_MEM_OBJECT_BUFFER, flags, SIZE, host_pointer, &buffer));
    return buffer;
}

static void close_boards(cl_context context, cl_mem buffer) {
    lw_release(buffer);
    lw_release(context);
    CHECK_EQUAL(first->block_count, 0);
    CHECK_EQUAL(second->block_count, 0);
}

TEST(each_kind_of_device_gets_just_what_the_other_wrote) {
    cl_context context = open_boards();
    cl_mem buffer = make_buffer(context, NULL);
    memset(use(&first->store, buffer, 0, 100, true), 1, 100);
    memset(use(&second->store, buffer, 100, 300, true), 2, 300);
    CHECK_EQUAL(first->uploaded + second->uploaded, 0);
    for (int round = 0; round < 2; round++) {
        const char *seen = use(&first->store, buffer, 0, SIZE, false);
        CHECK(seen[99] == 1 && seen[100] == 2 && seen[399] == 2);
        CHECK_EQUAL(first->uploaded, 300);
    }
    const char *home = use(NULL, buffer, 0, SIZE, false);
    CHECK(home[99] == 1 && home[100] == 2);
    CHECK_EQUAL(first->downloaded, 100);
    CHECK_EQUAL(second->downloaded, 300);
    close_boards(context, buffer);
}

TEST(the_device_that_cannot_hand_over_its_bytes_gets_the_blame) {
    cl_context context = open_boards();
    cl_mem buffer = make_buffer(context, NULL);
    *use(&first->store, buffer, 0, SIZE, true) = 5;
    first->failure = BROKEN;
    CHECK_STATUS(lw_report_move_error(context, claim(&second->store, buffer, 0, SIZE, true)), CL_OUT_OF_RESOURCES);
    CHECK_EQUAL(first->reported, BROKEN);
    CHECK_EQUAL(second->reported, 0);
    first->failure = 0;
    CHECK_EQUAL(*use(&second->store, buffer, 0, SIZE, false), 5);
    close_boards(context, buffer);
}

TEST(only_the_kind_that_gave_shared_memory_uses_it_in_place) {
    cl_context context = open_boards();
    char *shared =
        lw_allocations_add(&context->allocations, (lw_allocation){.size = SIZE, .sharer = &first->device}, 0);
    cl_mem buffer = make_buffer(context, shared);
    char *copy = use(&second->store, buffer, 0, SIZE, true);
    CHECK(copy != shared);
    *copy = 9;
    CHECK(use(&first->store, buffer, 0, SIZE, false) == shared);
    CHECK_EQUAL(*shared, 9);
    CHECK_EQUAL(first->block_count, 0);
    close_boards(context, buffer);
}
