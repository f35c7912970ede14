/* The shared memory and its ring. Any process may die while it holds a lock. */
#include "tools/trace/session.h"

#include "base/os/clock.h"
#include "base/os/process.h"

#include <string.h>

enum { PAUSE_NS = 100 * 1000 };

static const char identity[] = "lanework session " LW_VERSION;

lw_session *lw_session_create(lw_text *address) {
    char path[LW_PATH_SIZE];
    lw_session *session = lw_offer_memory("lanework-trace", sizeof *session, path);
    if (!session)
        return NULL;
    memcpy(session->identity, identity, sizeof identity);
    lw_shared_mutex_init(&session->writing);
    lw_shared_mutex_init(&session->reading);
    lw_shared_mutex_lock(&session->reading);
    lw_doorbell_init(&session->doorbell);
    lw_text_add(address, path);
    return session;
}

lw_session *lw_session_join(void) {
    const char *address = lw_trusted_variable(LW_SESSION_VARIABLE);
    lw_session *session = address ? lw_join_memory(address, sizeof *session) : NULL;
    if (session && memcmp(session->identity, identity, sizeof identity) != 0) {
        lw_leave_memory(session, sizeof *session);
        return NULL;
    }
    return session;
}

void lw_session_close(lw_session *session) {
    session->closed = true;
    lw_shared_mutex_unlock(&session->reading);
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
        if (!lw_shared_mutex_is_held(&session->reading))
            session->closed = true;
        lw_sleep_for(PAUSE_NS);
    }
    return !session->closed;
}

void lw_session_write(lw_session *session, const lw_record *record, const void *extra) {
    /* A writer that died has left nothing half done, since `written` moves last. */
    lw_shared_mutex_lock(&session->writing);
    uint64_t start = session->written, end = start + sizeof *record + record->extra_size;
    bool has_room = wait_for_room(session, end);
    if (has_room) {
        copy_in(session, start, record, sizeof *record);
        if (record->extra_size)
            copy_in(session, start + sizeof *record, extra, record->extra_size);
        atomic_store_explicit(&session->written, end, memory_order_release);
    }
    lw_shared_mutex_unlock(&session->writing);
    bool is_news = record->kind == LW_RECORD_NOTE || record->kind == LW_RECORD_DIFFERENCE;
    if (has_room && (start / (LW_RING_SIZE / 4) != end / (LW_RING_SIZE / 4) || is_news))
        lw_doorbell_ring(&session->doorbell);
}

void lw_session_drain(lw_session *session, lw_record_handler *handle, void *context) {
    static alignas(lw_traced_range) char extra[LW_MAX_EXTRA_SIZE];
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
    lw_doorbell_wait(&session->doorbell, LW_SECOND);
}
