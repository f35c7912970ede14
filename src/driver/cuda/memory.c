/* Validity is kept by span, so that sub-buffers and maps of one buffer can be on different devices at once.
 * The root's lock guards the copies of the root and of its views. */
#include "driver/cuda/memory.h"

#include "driver/cuda/spans.h"
#include "driver/runtime/error.h"

#include <stdlib.h>
#include <string.h>

enum { HOST = 1 << LW_MOST_CARDS, EVERYONE = 2 * HOST - 1 };

typedef struct {
    lw_card_block descriptions[LW_MOST_CARDS]; /* of an image; all else is for a root only */
    lw_card_block blocks[LW_MOST_CARDS];
    lw_spans spans;
    bool is_shared; /* it lies in shared virtual memory, which the cards use in place */
    lw_card *pinned_by;
} copies;

static void pin(lw_card *card, cl_mem root, copies *own) {
    /* A small block shares its pages with others. Memory that cannot be pinned is only slower. */
    if (!(root->flags & CL_MEM_ALLOC_HOST_PTR) || !root->block.mapping || lw_card_enter(card))
        return;
    if (!lw_cu.MemHostRegister(root->block.mapping, root->block.mapping_size, LW_CU_HOST_PORTABLE))
        own->pinned_by = card;
    lw_card_leave();
}

static bool make_copies(lw_card *card, cl_mem memory) {
    if (memory->device_copies)
        return true;
    copies *own = calloc(1, sizeof *own);
    if (!own || !lw_spans_init(&own->spans, memory->size, EVERYONE)) {
        free(own);
        return false;
    }
    memory->device_copies = own;
    if (memory != memory->root)
        return true;
    memory->keeper = &card->device;
    if (memory->host_wrote)
        own->spans.items[0].holders = HOST;
    lw_allocation found;
    own->is_shared =
        memory->host_pointer && lw_find_allocation(&memory->context->allocations, memory->data, &found) && found.sharer;
    pin(card, memory, own);
    return true;
}

cl_int lw_cuda_adopt(lw_card *card, cl_mem memory) {
    pthread_mutex_lock(&memory->root->lock);
    bool made = make_copies(card, memory->root) && (!lw_is_image(memory) || make_copies(card, memory));
    pthread_mutex_unlock(&memory->root->lock);
    return made ? CL_SUCCESS : lw_out_of_memory(memory->context);
}

lw_cu_address lw_cuda_address(const lw_card *card, cl_mem memory) {
    const copies *own = memory->root->device_copies;
    return own->is_shared ? (uintptr_t)memory->data
                          : own->blocks[card->index].address + (memory->data - memory->root->data);
}

lw_cu_address lw_cuda_argument(const lw_card *card, cl_mem memory) {
    const copies *own = memory->device_copies;
    return lw_is_image(memory) ? own->descriptions[card->index].address : lw_cuda_address(card, memory);
}

static lw_cu_result copy_now(lw_card *card, lw_cu_address to, lw_cu_address from, size_t size) {
    lw_cu_result result = lw_card_enter(card);
    if (result)
        return result;
    lw_cu_stream stream;
    if (!(result = lw_card_borrow_stream(card, &stream)))
        result = lw_card_return_stream(card, stream, lw_cu.MemcpyAsync(to, from, size, stream));
    lw_card_leave();
    return result;
}

static lw_cu_result describe_image(lw_card *card, cl_mem image) {
    lw_card_block *block = &((copies *)image->device_copies)->descriptions[card->index];
    lw_image_description description = image->image.layout;
    description.texels = (char *)lw_cuda_address(card, image);
    lw_cu_result result = lw_card_allocate(card, sizeof description, block);
    if (!result && (result = copy_now(card, block->address, (uintptr_t)&description, sizeof description)))
        lw_card_free(card, block);
    return result;
}

static bool lacks_block(const lw_card *card, cl_mem root) {
    const copies *own = root->device_copies;
    return !own->is_shared && !own->blocks[card->index].size;
}

static bool is_reserved(const lw_card *card, cl_mem memory) {
    return memory->root->device_copies && !lacks_block(card, memory->root) &&
           (!lw_is_image(memory) || (memory->device_copies && lw_cuda_argument(card, memory)));
}

static lw_cu_result find_room(lw_card *card, cl_mem memory, size_t *available) {
    cl_mem root = memory->root;
    lw_cu_result result = lw_card_enter(card);
    if (result)
        return result;
    pthread_mutex_lock(&root->lock);
    if (lacks_block(card, root))
        result = lw_card_allocate(card, root->size, &((copies *)root->device_copies)->blocks[card->index]);
    if (!result && !is_reserved(card, memory))
        result = describe_image(card, memory);
    pthread_mutex_unlock(&root->lock);
    if (result)
        lw_cu.MemGetInfo(available, &(size_t){0});
    lw_card_leave();
    return result;
}

cl_int lw_cuda_reserve(lw_card *card, cl_mem memory) {
    pthread_mutex_lock(&memory->root->lock);
    bool is_done = is_reserved(card, memory);
    pthread_mutex_unlock(&memory->root->lock);
    cl_int error = is_done ? CL_SUCCESS : lw_cuda_adopt(card, memory);
    if (is_done || error)
        return error;
    size_t available = 0;
    lw_cu_result result = find_room(card, memory, &available);
    if (result == LW_CU_OUT_OF_MEMORY)
        return lw_fail(memory->context, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                       "an object needs %zu bytes, and %s has %zu free", memory->root->size, card->device.facts.name,
                       available);
    return result ? lw_card_fail(card, memory->context, result, "an allocation") : CL_SUCCESS;
}

/* A write in place lacks only the gaps between its rows, so the rows are set aside while the span comes home. */
static lw_cu_result download(lw_card *holder, const lw_use *use, size_t start, size_t size) {
    cl_mem root = use->memory->root;
    lw_transfer box = use->in_place ? *use->in_place : (lw_transfer){0};
    size_t width = box.size[0], rows = box.size[1] * box.size[2];
    char *kept = rows ? malloc(width * rows) : NULL;
    if (rows && !kept)
        return LW_CU_OUT_OF_MEMORY;
    for (size_t row = 0; row < rows; row++)
        memcpy(kept + row * width, lw_row_address(&box, &box.to, row), width);
    lw_cu_result result = copy_now(holder, (uintptr_t)root->data + start, lw_cuda_address(holder, root) + start, size);
    for (size_t row = 0; row < rows; row++)
        memcpy(lw_row_address(&box, &box.to, row), kept + row * width, width);
    free(kept);
    return result;
}

/* Between cards, bytes go by way of the host. */
static lw_cu_result fetch(lw_card *card, const lw_use *use, size_t start, lw_span *span) {
    cl_mem root = use->memory->root;
    lw_cu_address host = (uintptr_t)root->data + start;
    size_t size = span->end - start;
    if (!(span->holders & HOST)) {
        lw_cu_result result = download(&lw_cards[__builtin_ctz(span->holders)], use, start, size);
        if (result)
            return result;
        span->holders |= HOST;
    }
    return card ? copy_now(card, lw_cuda_address(card, root) + start, host, size) : 0;
}

static lw_cu_result claim_spans(lw_card *card, const lw_use *use, lw_spans *spans) {
    uint32_t holder = card ? 1U << card->index : HOST;
    size_t first, end;
    if (!lw_spans_cut(spans, use->start, &first) || !lw_spans_cut(spans, use->end, &end))
        return LW_CU_OUT_OF_MEMORY;
    lw_cu_result result = 0;
    for (size_t i = first; i < end && !result; i++) {
        lw_span *span = &spans->items[i];
        if (!(span->holders & holder) && !use->discards)
            result = fetch(card, use, lw_span_start(spans, i), span);
        if (!result)
            span->holders = use->writes ? holder : span->holders | holder;
    }
    lw_spans_join(spans);
    return result;
}

lw_cu_result lw_cuda_claim(lw_card *card, const lw_use *use) {
    cl_mem root = use->memory->root;
    pthread_mutex_lock(&root->lock);
    copies *own = root->device_copies;
    lw_cu_result result = own->is_shared ? 0 : claim_spans(card, use, &own->spans);
    pthread_mutex_unlock(&root->lock);
    return result;
}

cl_int lw_cuda_bring_home(cl_device_id device, const lw_use *use) {
    lw_cu_result result = lw_cuda_claim(NULL, use);
    return result ? lw_card_fail(device->state, use->memory->context, result, "a copy to the host") : CL_SUCCESS;
}

/* The first card that is asked frees the copies of all. */
void lw_cuda_forget_memory(cl_device_id device, cl_mem memory) {
    (void)device;
    copies *own = memory->device_copies;
    for (unsigned i = 0; i < LW_MOST_CARDS; i++) {
        lw_card *card = &lw_cards[i];
        if ((!own->blocks[i].size && !own->descriptions[i].size && own->pinned_by != card) || lw_card_enter(card))
            continue;
        lw_card_free(card, &own->blocks[i]);
        lw_card_free(card, &own->descriptions[i]);
        if (own->pinned_by == card)
            lw_cu.MemHostUnregister(memory->block.mapping);
        lw_card_leave();
    }
    lw_spans_free(&own->spans);
    free(own);
    memory->device_copies = NULL;
}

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
