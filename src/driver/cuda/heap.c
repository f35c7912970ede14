/* A card's memory. Freed blocks are kept for reuse, since giving one back to CUDA waits for the whole card. For the
 * same reason, the thread that sweeps out the unused ones does so only while the card is idle. */
#include "driver/cuda/card.h"

#include "base/macros.h"
#include "base/os/clock.h"
#include "base/os/thread.h"

#include <string.h>
#include <time.h>

enum {
    GRAIN = 256,
    SPARE_SHARE = 16, /* of the card's memory */
    SPARE_LIFE_NS = 200 * 1000 * 1000,
    SWEEP_EVERY_NS = 50 * 1000 * 1000,
};

static lw_card_block remove_spare(lw_card *card, size_t index) {
    lw_card_block spare = card->spares[index].block;
    memmove(&card->spares[index], &card->spares[index + 1], (--card->spare_count - index) * sizeof *card->spares);
    card->spare_bytes -= spare.size;
    return spare;
}

static bool reuse_spare(lw_card *card, size_t size, lw_card_block *block) {
    pthread_mutex_lock(&card->heap_lock);
    for (size_t i = card->spare_count; i-- > 0 && !block->address;)
        if (card->spares[i].block.size >= size && card->spares[i].block.size - size <= size / 8)
            *block = remove_spare(card, i);
    pthread_mutex_unlock(&card->heap_lock);
    return block->address;
}

static void release_spares_beyond(lw_card *card, size_t count, size_t bytes) {
    while (card->spare_count > count || card->spare_bytes > bytes)
        lw_cu.MemFree(remove_spare(card, 0).address);
}

void lw_card_release_spares(lw_card *card) {
    pthread_mutex_lock(&card->heap_lock);
    release_spares_beyond(card, 0, 0);
    pthread_mutex_unlock(&card->heap_lock);
}

static bool should_sweep(const lw_card *card) {
    return card->spare_count && !card->unfinished_count &&
           lw_nanoseconds() - card->spares[0].freed_time >= SPARE_LIFE_NS;
}

/* A thread that lives while there are spares. */
static void *sweep(void *argument) {
    lw_card *card = argument;
    for (bool goes_on = true; goes_on;) {
        nanosleep(&(struct timespec){.tv_nsec = SWEEP_EVERY_NS}, NULL);
        bool is_entered = !lw_card_enter(card);
        pthread_mutex_lock(&card->heap_lock);
        while (is_entered && should_sweep(card))
            lw_cu.MemFree(remove_spare(card, 0).address);
        goes_on = card->has_sweeper = is_entered && card->spare_count;
        pthread_mutex_unlock(&card->heap_lock);
        if (is_entered)
            lw_card_leave();
    }
    return NULL;
}

lw_cu_result lw_card_allocate(lw_card *card, size_t size, lw_card_block *block) {
    *block = (lw_card_block){0};
    size = LW_ROUND_UP(size, GRAIN);
    if (reuse_spare(card, size, block))
        return 0;
    lw_cu_address address;
    lw_cu_result result = lw_cu.MemAlloc(&address, size);
    if (result == LW_CU_OUT_OF_MEMORY) {
        lw_card_release_spares(card);
        result = lw_cu.MemAlloc(&address, size);
    }
    if (!result)
        *block = (lw_card_block){address, size};
    return result;
}

void lw_card_free(lw_card *card, lw_card_block *block) {
    size_t limit = card->queue_count ? card->device.facts.memory_size / SPARE_SHARE : 0;
    if (block->size > limit) {
        lw_cu.MemFree(block->address);
    } else if (block->size) {
        pthread_mutex_lock(&card->heap_lock);
        release_spares_beyond(card, LW_CARD_SPARES - 1, limit - block->size);
        card->spares[card->spare_count++] = (lw_card_spare){*block, lw_nanoseconds()};
        card->spare_bytes += block->size;
        card->has_sweeper = card->has_sweeper || lw_start_thread(sweep, card);
        if (!card->has_sweeper)
            release_spares_beyond(card, 0, 0);
        pthread_mutex_unlock(&card->heap_lock);
    }
    *block = (lw_card_block){0};
}
