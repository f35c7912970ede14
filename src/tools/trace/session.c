/* The shared memory and its ring. The locks are robust ones, because any process may die while it holds one. */
#include "tools/trace/session.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char identity[] = "lanework session " LW_VERSION;

static lw_session *map_session(int descriptor) {
    void *memory = mmap(NULL, sizeof(lw_session), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static void init_shared_lock(pthread_mutex_t *lock) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

/* The memory is reached through /proc: it leaves no file behind, and the program inherits no descriptor. */
lw_session *lw_session_create(lw_text *address) {
    int descriptor = memfd_create("lanework-trace", MFD_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    lw_session *session = ftruncate(descriptor, sizeof *session) == 0 ? map_session(descriptor) : NULL;
    if (!session) {
        close(descriptor);
        return NULL;
    }
    memcpy(session->identity, identity, sizeof identity);
    init_shared_lock(&session->writing);
    init_shared_lock(&session->reading);
    pthread_mutex_lock(&session->reading);
    sem_init(&session->doorbell, 1, 0);
    lw_text_format(address, "/proc/%d/fd/%d", getpid(), descriptor);
    return session;
}

lw_session *lw_session_join(void) {
    const char *address = secure_getenv(LW_SESSION_VARIABLE);
    struct stat file;
    if (!address || stat(address, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size != sizeof(lw_session))
        return NULL;
    int descriptor = open(address, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    lw_session *session = map_session(descriptor);
    close(descriptor);
    if (session && memcmp(session->identity, identity, sizeof identity) != 0) {
        munmap(session, sizeof *session);
        return NULL;
    }
    return session;
}

void lw_session_close(lw_session *session) {
    session->closed = true;
    pthread_mutex_unlock(&session->reading);
}

static inline void copy_in(lw_session *session, uint64_t position, const void *bytes, size_t size) {
    size_t at = position % LW_RING_SIZE, room = LW_RING_SIZE - at;
    if (size <= room) {
        memcpy(session->ring + at, bytes, size);
    } else {
        memcpy(session->ring + at, bytes, room);
        memcpy(session->ring, (const char *)bytes + room, size - room);
    }
}

static inline void copy_out(const lw_session *session, uint64_t position, void *bytes, size_t size) {
    size_t at = position % LW_RING_SIZE, room = LW_RING_SIZE - at;
    if (size <= room) {
        memcpy(bytes, session->ring + at, size);
    } else {
        memcpy(bytes, session->ring + at, room);
        memcpy((char *)bytes + room, session->ring, size - room);
    }
}

static bool wait_for_room(lw_session *session, uint64_t end) {
    while (!session->closed && end - session->read > LW_RING_SIZE) {
        if (pthread_mutex_trylock(&session->reading) != EBUSY) {
            session->closed = true;
            pthread_mutex_unlock(&session->reading);
        }
        usleep(100);
    }
    return !session->closed;
}

void lw_session_write(lw_session *session, const lw_record *record, const void *extra) {
    /* A writer that died has left nothing half done, since `written` moves last. */
    if (pthread_mutex_lock(&session->writing) == EOWNERDEAD)
        pthread_mutex_consistent(&session->writing);
    uint64_t start = session->written, end = start + sizeof *record + record->extra_size;
    bool has_room = wait_for_room(session, end);
    if (has_room) {
        copy_in(session, start, record, sizeof *record);
        if (record->extra_size)
            copy_in(session, start + sizeof *record, extra, record->extra_size);
        atomic_store_explicit(&session->written, end, memory_order_release);
    }
    pthread_mutex_unlock(&session->writing);
    if (has_room && (start / (LW_RING_SIZE / 4) != end / (LW_RING_SIZE / 4) || record->kind == LW_RECORD_NOTE))
        sem_post(&session->doorbell);
}

void lw_session_drain(lw_session *session, lw_record_handler *handle, void *context) {
    static alignas(lw_range) char extra[LW_MAX_EXTRA_SIZE];
    uint64_t position = session->read, end = session->written;
    while (position < end) {
        lw_record record;
        copy_out(session, position, &record, sizeof record);
        if (record.extra_size > sizeof extra) /* a stray write of the program's hit the ring */
            break;
        copy_out(session, position + sizeof record, extra, record.extra_size);
        handle(context, &record, extra);
        position += sizeof record + record.extra_size;
    }
    session->read = end;
}

void lw_session_wait(lw_session *session) {
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec++;
    sem_clockwait(&session->doorbell, CLOCK_MONOTONIC, &deadline);
}
