/* Memory that unrelated processes share, and what they need within it. On failure the cause is in errno. */
#pragma once

#include "base/os/mutex.h"
#include "base/os/path.h"

#include <stddef.h>

/* Zeroed memory, or NULL. While this process lives, others may join by `address`. No file is left behind. */
void *lw_offer_memory(const char *name, size_t size, char address[LW_PATH_SIZE]);
/* NULL unless memory of just that size is on offer there. */
void *lw_join_memory(const char *address, size_t size);
void lw_leave_memory(void *memory, size_t size);

/* If its holder dies, it is free again. */
typedef struct {
    lw_mutex room;
} lw_shared_mutex;

void lw_shared_mutex_init(lw_shared_mutex *mutex);
void lw_shared_mutex_lock(lw_shared_mutex *mutex);
void lw_shared_mutex_unlock(lw_shared_mutex *mutex);
/* Whether a living thread holds it. Once it has been found free it must not be locked again. */
bool lw_shared_mutex_is_held(lw_shared_mutex *mutex);

typedef struct {
    uint64_t room[4];
} lw_doorbell;

void lw_doorbell_init(lw_doorbell *doorbell);
/* A signal handler may ring. */
void lw_doorbell_ring(lw_doorbell *doorbell);
/* Each ring ends one wait, even a later one. It may return early. */
void lw_doorbell_wait(lw_doorbell *doorbell, uint64_t nanoseconds);
