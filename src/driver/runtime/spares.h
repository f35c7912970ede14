/* A *spare* is freed memory that is kept for a moment, in case the program asks for as much again. The host has a pool
 * of spares, and so has each store. Any thread may call, with no lw_lock held. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LW_MOST_SPARES = 32 };

/* Some bytes of the host's memory or of a device's. {0} is none. */
typedef struct {
    uint64_t address;
    size_t size;
    size_t lead; /* unused bytes before `address` that were allocated with the rest */
} lw_room;

typedef struct {
    lw_room room;
    uint64_t expiry;
} lw_spare;

/* It has static storage. Its owner sets the first four fields, and leaves the rest zero. */
typedef struct lw_spares {
    void (*give_back)(struct lw_spares *pool, lw_room room);
    bool (*is_busy)(struct lw_spares *pool); /* NULL, or whether it is a bad time to give back */
    void (*after_sweep)(void);               /* may be NULL */
    bool is_inherited;                       /* a child of fork has copies of the spares, which it gives back */

    lw_spare items[LW_MOST_SPARES]; /* oldest first */
    size_t count, bytes;
    atomic_int leaving; /* spares that are being given back */
    bool has_sweeper, is_listed;
    struct lw_spares *next;
} lw_spares;

/* A spare of that size or a little more. False if there is none. */
bool lw_spares_take(lw_spares *pool, size_t size, size_t alignment, lw_room *room);
/* Keeps the room or gives it back, so that the pool holds at most `limit` bytes. */
void lw_spares_put(lw_spares *pool, lw_room room, size_t limit);
/* Returns once every spare has been given back. */
void lw_spares_empty(lw_spares *pool);
/* Sees to it that a sweep follows soon, even of an empty pool. */
void lw_spares_plan_sweep(lw_spares *pool);
