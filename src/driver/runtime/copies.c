/* Who holds the current bytes is kept by span, so that sub-buffers and maps of one buffer can be on different devices
 * at once. Between two stores, bytes go by way of the host. The root's lock guards its copies and those of its views.
 */
#include "driver/runtime/copies.h"

#include "base/macros.h"
#include "driver/runtime/error.h"
#include "driver/runtime/spans.h"

#include <stdlib.h>
#include <string.h>

/* Among the holders of a span, each store has the bit of its index. */
#define HOST (UINT64_C(1) << LW_MOST_STORES)
#define EVERYONE UINT64_MAX

static const lw_move_error no_host_memory = {.code = CL_OUT_OF_HOST_MEMORY};

typedef struct {
    lw_room bytes;              /* of a root */
    lw_room description;        /* of an image */
    void *_Atomic device_state; /* likewise */
} store_copy;

/* A root has one once a store has named it, and so has an image. All but what is marked is for a root only. */
struct lw_copies {
    lw_spans spans;
    cl_device_id sharer; /* NULL, or the device that gave the shared virtual memory in which the root lies */
    lw_store *pinned_by;
    bool has_tried_pinning;
    _Atomic uint64_t write_count;
    store_copy in_store[]; /* by index, up to the context's `store_end` */
};

static uint64_t bit_of(const lw_store *store) {
    return UINT64_C(1) << store->index;
}

static store_copy *copy_in(const lw_store *store, cl_mem memory) {
    struct lw_copies *copies = memory->copies;
    return &copies->in_store[store->index];
}

/* All devices of one kind reach the shared memory that any of them gave. */
static bool uses_host_bytes(const lw_store *store, cl_mem root) {
    if (!store)
        return true;
    const struct lw_copies *copies = root->copies;
    return copies->sharer && copies->sharer->operations == store->device->operations;
}

uint64_t lw_memory_address(const lw_store *store, cl_mem memory) {
    cl_mem root = memory->root;
    if (root->home_room.size || uses_host_bytes(store, root))
        return (uintptr_t)memory->data;
    size_t offset = memory->data - root->data;
    return copy_in(store, root)->bytes.address + offset;
}

uint64_t lw_memory_argument(const lw_store *store, cl_mem memory) {
    if (!memory->image.texel_size)
        return lw_memory_address(store, memory);
    return store ? copy_in(store, memory)->description.address : (uintptr_t)&memory->image.layout;
}

void *_Atomic *lw_image_device_state(const lw_store *store, cl_mem image) {
    return &copy_in(store, image)->device_state;
}

uint64_t lw_memory_count_writes(cl_mem memory) {
    return memory->root->copies->write_count;
}

static cl_device_id find_sharer(cl_mem root) {
    lw_allocation found;
    bool is_shared = root->host_pointer && lw_find_allocation(&root->context->allocations, root->data, &found);
    return is_shared ? found.sharer : NULL;
}

static bool make_copies(cl_mem memory) {
    if (memory->copies)
        return true;
    struct lw_copies *copies = calloc(1, sizeof *copies + memory->context->store_end * sizeof(store_copy));
    if (!copies || !lw_spans_init(&copies->spans, memory->size, EVERYONE)) {
        free(copies);
        return false;
    }
    copies->sharer = find_sharer(memory);
    /* In this order, since the host notes a write first and then looks for copies, without the lock. */
    memory->copies = copies;
    if (memory->host_wrote)
        copies->spans.items[0].holders = HOST;
    else if (memory->home)
        copies->spans.items[0].holders = bit_of(memory->home);
    return true;
}

/* A small block shares its pages with others. Memory that cannot be pinned is only slower. */
static void pin(lw_store *store, cl_mem root) {
    struct lw_copies *copies = root->copies;
    bool is_wanted = root->flags & CL_MEM_ALLOC_HOST_PTR && root->block.mapping;
    if (!is_wanted || copies->has_tried_pinning || !store->operations->pin)
        return;
    copies->has_tried_pinning = true;
    if (store->operations->pin(store->device, root->block.mapping, root->block.mapping_size))
        copies->pinned_by = store;
}

/* Starts to track the object, and takes no room in the store. */
static lw_move_error adopt(lw_store *store, cl_mem memory) {
    if (!make_copies(memory->root) || (lw_is_image(memory) && !make_copies(memory)))
        return no_host_memory;
    pin(store, memory->root);
    return (lw_move_error){0};
}

static int describe_image(lw_store *store, cl_mem image) {
    lw_room *room = &copy_in(store, image)->description;
    lw_image_description description = image->image.layout;
    description.texels = (char *)lw_memory_address(store, image);
    return lw_store_put(store, &description, sizeof description, room);
}

static bool lacks_bytes(const lw_store *store, cl_mem root) {
    return !root->copies || !(root->home_room.size || uses_host_bytes(store, root) || copy_in(store, root)->bytes.size);
}

static bool lacks_description(const lw_store *store, cl_mem memory) {
    return lw_is_image(memory) && !(memory->copies && copy_in(store, memory)->description.size);
}

/* So that a device pointer to a buffer's end is none into its neighbour. */
static size_t gap_behind(cl_mem root) {
    return root->is_addressed;
}

static lw_move_error find_room(lw_store *store, cl_mem memory) {
    cl_mem root = memory->root;
    if (!lacks_bytes(store, root) && !lacks_description(store, memory))
        return (lw_move_error){0};
    lw_move_error error = adopt(store, memory);
    if (error.code)
        return error;
    int code = 0;
    if (lacks_bytes(store, root))
        code = lw_store_allocate(store, root->size + gap_behind(root), &copy_in(store, root)->bytes);
    if (!code && lacks_description(store, memory))
        code = describe_image(store, memory);
    return (lw_move_error){code, store};
}

static cl_int report(cl_context context, lw_move_error error, const char *action) {
    if (!error.code)
        return CL_SUCCESS;
    if (!error.store)
        return lw_no_host_memory(context);
    return error.store->operations->report(error.store->device, context, error.code, action);
}

cl_int lw_report_move_error(cl_context context, lw_move_error error) {
    return report(context, error, "a copy between the host and the device");
}

cl_int lw_memory_reserve(lw_store *store, cl_mem memory) {
    lw_mutex_lock(&memory->root->lock);
    lw_move_error error = find_room(store, memory);
    lw_mutex_unlock(&memory->root->lock);
    if (error.store && error.code == store->operations->no_room_code)
        return lw_fail(memory->context, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                       "an object needs %zu bytes, and %s has %zu free", memory->root->size, store->device->facts.name,
                       store->operations->count_free_bytes(store->device));
    return report(memory->context, error, "an allocation");
}

static cl_int adopt_for_map(lw_store *store, cl_mem memory) {
    lw_mutex_lock(&memory->root->lock);
    lw_move_error error = adopt(store, memory);
    lw_mutex_unlock(&memory->root->lock);
    return error.code ? lw_no_host_memory(memory->context) : CL_SUCCESS;
}

cl_int lw_work_reserve(lw_store *store, const lw_work *work) {
    if (work->kind == LW_LAUNCH || work->kind == LW_NOTHING)
        return CL_SUCCESS;
    cl_int error = CL_SUCCESS;
    for (unsigned i = 0; i < work->use_count && !error; i++) {
        cl_mem memory = work->uses[i].memory;
        error = work->kind == LW_TO_HOST ? adopt_for_map(store, memory) : lw_memory_reserve(store, memory);
    }
    for (size_t i = 0; work->kind == LW_REPLAY && i < work->replay.count && !error; i++)
        error = lw_work_reserve(store, work->replay.steps[i]);
    return error;
}

cl_int lw_check_home(cl_context context, cl_device_id device, const lw_store *home) {
    if (!home || home == device->store)
        return CL_SUCCESS;
    return lw_fail(context, CL_INVALID_OPERATION, "%s cannot reach device memory that was allocated for %s",
                   device->facts.name, home->device->facts.name);
}

cl_int lw_work_check_homes(cl_device_id device, const lw_work *work) {
    cl_int error = CL_SUCCESS;
    for (unsigned i = 0; i < work->use_count && !error; i++)
        error = lw_check_home(work->uses[i].memory->context, device, work->uses[i].memory->root->home);
    for (size_t i = 0; work->kind == LW_REPLAY && i < work->replay.count && !error; i++)
        error = lw_work_check_homes(device, work->replay.steps[i]);
    return error;
}

/* A write in place lacks only the gaps between its rows, so the rows are set aside while the span comes home. */
static lw_move_error download(lw_store *holder, const lw_use *use, size_t start, size_t size) {
    cl_mem root = use->memory->root;
    lw_transfer box = use->in_place ? *use->in_place : (lw_transfer){0};
    size_t width = box.size[0], rows = box.size[1] * box.size[2];
    char *kept = rows ? malloc(width * rows) : NULL;
    if (rows && !kept)
        return no_host_memory;
    for (size_t row = 0; row < rows; row++)
        memcpy(kept + row * width, lw_row_address(&box, &box.to, row), width);
    uint64_t from = lw_memory_address(holder, root) + start;
    int code = holder->operations->download(holder->device, root->data + start, from, size);
    for (size_t row = 0; row < rows; row++)
        memcpy(lw_row_address(&box, &box.to, row), kept + row * width, width);
    free(kept);
    return (lw_move_error){code, holder};
}

static lw_move_error fetch(lw_store *store, const lw_use *use, size_t start, lw_span *span) {
    cl_mem root = use->memory->root;
    size_t size = span->end - start;
    if (!(span->holders & HOST)) {
        lw_store *first_holder = lw_stores[__builtin_ctzll(span->holders)];
        lw_move_error error = download(first_holder, use, start, size);
        if (error.code)
            return error;
        span->holders |= HOST;
    }
    if (uses_host_bytes(store, root))
        return (lw_move_error){0};
    uint64_t to = lw_memory_address(store, root) + start;
    return (lw_move_error){store->operations->upload(store->device, to, root->data + start, size), store};
}

/* Of an object with a home, the host holds just the spans that are mapped for writing, from the map to the unmap. */
static uint64_t holders_after(uint64_t before, uint64_t claimant, const lw_use *use) {
    if (!use->memory->root->home)
        return use->writes ? claimant : before | claimant;
    bool changes_hands = use->writes && (claimant == HOST || use->ends_map);
    return changes_hands ? claimant : before;
}

static lw_move_error claim_spans(lw_store *store, const lw_use *use, lw_spans *spans) {
    uint64_t claimant = uses_host_bytes(store, use->memory->root) ? HOST : bit_of(store);
    size_t first, end;
    if (!lw_spans_cut(spans, use->start, &first) || !lw_spans_cut(spans, use->end, &end))
        return no_host_memory;
    lw_move_error error = {0};
    for (size_t i = first; i < end && !error.code; i++) {
        lw_span *span = &spans->items[i];
        uint64_t before = span->holders;
        if (!(before & claimant) && !use->discards)
            error = fetch(store, use, lw_span_start(spans, i), span);
        if (!error.code)
            span->holders = holders_after(use->memory->root->home ? before : span->holders, claimant, use);
    }
    lw_spans_join(spans);
    return error;
}

static lw_move_error claim(lw_store *store, const lw_use *use) {
    cl_mem root = use->memory->root;
    if (!store && use->writes && !root->host_wrote)
        root->host_wrote = true;
    struct lw_copies *copies = root->copies;
    if (!copies)
        return (lw_move_error){0};
    lw_mutex_lock(&root->lock);
    copies->write_count += use->writes;
    lw_move_error error = claim_spans(store, use, &copies->spans);
    if (!error.code && use->ends_map && root->home) {
        lw_use return_home = *use;
        return_home.discards = false;
        error = claim_spans(root->home, &return_home, &copies->spans);
    }
    lw_mutex_unlock(&root->lock);
    return error;
}

cl_int lw_memory_send_home(cl_mem memory) {
    lw_use all = lw_use_of(memory, memory->data, memory->size, true);
    all.ends_map = true;
    return lw_report_move_error(memory->context, claim(memory->home, &all));
}

lw_move_error lw_work_claim(lw_store *store, const lw_work *work) {
    lw_move_error error = {0};
    if (work->kind == LW_NOTHING)
        return error;
    lw_store *destination = work->kind == LW_TO_HOST ? NULL : store;
    for (unsigned i = 0; i < work->use_count && !error.code; i++)
        error = claim(destination, &work->uses[i]);
    for (size_t i = 0; work->kind == LW_REPLAY && i < work->replay.count && !error.code; i++)
        error = lw_work_claim(store, work->replay.steps[i]);
    return error;
}

/* With the root's lock held: the first run of mapped bytes in the use that lies at or behind `*start`. */
static bool find_mapped_bytes(const lw_use *use, size_t *start, size_t *end) {
    const lw_spans *spans = &use->memory->root->copies->spans;
    for (size_t i = 0; i < spans->count; i++) {
        size_t first = LW_MAX(*start, lw_span_start(spans, i));
        *end = LW_MIN(use->end, spans->items[i].end);
        if (first < *end && spans->items[i].holders == HOST) {
            *start = first;
            return true;
        }
    }
    return false;
}

/* NULL unless the work is a transfer into an object that has a home. */
static const lw_use *written_use_with_home(const lw_work *work) {
    bool is_transfer = work->kind == LW_COPY || work->kind == LW_FILL;
    cl_mem target = is_transfer ? work->transfer.to.memory : NULL;
    return target && target->root->home ? &work->uses[work->use_count - 1] : NULL;
}

bool lw_work_writes_mapped_bytes(const lw_work *work) {
    const lw_use *use = written_use_with_home(work);
    if (!use)
        return false;
    size_t start = use->start, end;
    lw_mutex_lock(&use->memory->root->lock);
    bool is_mapped = find_mapped_bytes(use, &start, &end);
    lw_mutex_unlock(&use->memory->root->lock);
    return is_mapped;
}

lw_move_error lw_work_refresh_maps(const lw_work *work) {
    const lw_use *use = written_use_with_home(work);
    lw_move_error error = {0};
    if (!use)
        return error;
    cl_mem root = use->memory->root;
    lw_mutex_lock(&root->lock);
    for (size_t start = use->start, end; !error.code && find_mapped_bytes(use, &start, &end); start = end)
        error = download(root->home, &(lw_use){.memory = root}, start, end - start);
    lw_mutex_unlock(&root->lock);
    return error;
}

void lw_memory_free_copies(cl_mem memory) {
    struct lw_copies *copies = memory->copies;
    if (!copies)
        return;
    for (unsigned i = 0; i < memory->context->store_end; i++) {
        store_copy *copy = &copies->in_store[i];
        if (copy->device_state)
            lw_stores[i]->operations->free_image_state(lw_stores[i]->device, copy->device_state);
        if (copy->bytes.size || copy->description.size) {
            lw_store_free(lw_stores[i], &copy->bytes);
            lw_store_free(lw_stores[i], &copy->description);
        }
    }
    if (copies->pinned_by)
        copies->pinned_by->operations->unpin(copies->pinned_by->device, memory->block.mapping);
    lw_spans_free(&copies->spans);
    free(copies);
    memory->copies = NULL;
}
