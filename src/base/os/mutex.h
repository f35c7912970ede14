/* Mutexes, and doing a thing once. Each type has room for the system's own object, and is ready when it is all
 * zeros. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t room[6];
} lw_mutex;

typedef enum {
    LW_MUTEX_PLAIN,     /* the kind of one that is all zeros */
    LW_MUTEX_SPINNING,  /* spins for a moment before it sleeps */
    LW_MUTEX_RECURSIVE, /* its holder may lock it again */
} lw_mutex_kind;

void lw_mutex_init(lw_mutex *mutex, lw_mutex_kind kind);
void lw_mutex_destroy(lw_mutex *mutex);
void lw_mutex_lock(lw_mutex *mutex);
/* Returns whether the caller now holds it. */
bool lw_mutex_try_lock(lw_mutex *mutex);
void lw_mutex_unlock(lw_mutex *mutex);

typedef struct {
    uint64_t room;
} lw_once;

/* The first caller runs the action, and the others wait for it. */
void lw_run_once(lw_once *once, void (*action)(void));
