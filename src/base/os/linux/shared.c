/* Files in memory, robust mutexes and semaphores. */
#include "base/os/shared.h"

#include "base/os/clock.h"
#include "base/os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <unistd.h>

_Static_assert(sizeof(sem_t) <= sizeof(lw_doorbell), "lw_doorbell lacks room");

static void *map_shared(int descriptor, size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void *lw_offer_memory(const char *name, size_t size, char address[LW_PATH_SIZE]) {
    int descriptor = lw_make_memory_file(name);
    if (descriptor < 0)
        return NULL;
    lw_path_for_others(descriptor, address);
    void *memory = lw_resize_file(descriptor, size) ? map_shared(descriptor, size) : NULL;
    if (!memory)
        close(descriptor);
    return memory;
}

void *lw_join_memory(const char *address, size_t size) {
    lw_file_facts facts;
    if (!lw_inspect_path(address, &facts) || facts.kind != LW_FILE_REGULAR || facts.size != size)
        return NULL;
    int descriptor = open(address, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    void *memory = map_shared(descriptor, size);
    close(descriptor);
    return memory;
}

void lw_leave_memory(void *memory, size_t size) {
    munmap(memory, size);
}

void lw_shared_mutex_init(lw_shared_mutex *mutex) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init((pthread_mutex_t *)mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

void lw_shared_mutex_lock(lw_shared_mutex *mutex) {
    if (pthread_mutex_lock((pthread_mutex_t *)mutex) == EOWNERDEAD)
        pthread_mutex_consistent((pthread_mutex_t *)mutex);
}

void lw_shared_mutex_unlock(lw_shared_mutex *mutex) {
    pthread_mutex_unlock((pthread_mutex_t *)mutex);
}

bool lw_shared_mutex_is_held(lw_shared_mutex *mutex) {
    if (pthread_mutex_trylock((pthread_mutex_t *)mutex) == EBUSY)
        return true;
    lw_shared_mutex_unlock(mutex);
    return false;
}

void lw_doorbell_init(lw_doorbell *doorbell) {
    sem_init((sem_t *)doorbell, true, 0);
}

void lw_doorbell_ring(lw_doorbell *doorbell) {
    sem_post((sem_t *)doorbell);
}

void lw_doorbell_wait(lw_doorbell *doorbell, uint64_t nanoseconds) {
    uint64_t deadline = lw_nanoseconds() + nanoseconds;
    sem_clockwait((sem_t *)doorbell, CLOCK_MONOTONIC, &(struct timespec){deadline / LW_SECOND, deadline % LW_SECOND});
}
