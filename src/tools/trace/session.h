/* The memory that a command shares with the layer in every process of the traced program: the plan, and a ring of
 * records. The command reads the ring while the program runs. So memory stays flat, the program does no output of its
 * own, and a record that is written is safe whatever becomes of the program. */
#pragma once

#include "base/os/shared.h"
#include "tools/trace/plan.h"
#include "tools/trace/record.h"

#include <stdalign.h>

#define LW_SESSION_VARIABLE "LW_TRACE_SESSION"
#define LW_LOADER_VARIABLE "LW_TRACE_LOADER"

enum { LW_RING_SIZE = 2 << 20, LW_SEAT_COUNT = 256 };

/* The call that a thread is in, which names the place of a crash or a hang. Threads take idle seats in rotation. */
typedef struct {
    alignas(64) uint64_t begin; /* 0 between calls */
    uint32_t process, thread, function;
    char kernel[LW_NAME_SIZE]; /* of a launch, which a driver may run inside the call */
} lw_seat;

typedef struct {
    char identity[32];
    lw_plan plan;
    lw_shared_mutex reading; /* held by the command for as long as it reads */
    lw_doorbell doorbell;
    atomic_uint seats_taken;
    lw_seat seats[LW_SEAT_COUNT];

    alignas(64) lw_shared_mutex writing;
    _Atomic uint64_t written, commands;
    alignas(64) _Atomic uint64_t read;
    atomic_bool closed;
    alignas(64) char ring[LW_RING_SIZE];
} lw_session;

/* For the command, from one thread. `address` gets the value for LW_SESSION_VARIABLE. NULL on failure, with errno. */
lw_session *lw_session_create(lw_text *address);
/* Hands over the records that are in the ring. What follows a record is aligned, and valid during the call. */
typedef void lw_record_handler(void *context, const lw_record *record, const void *extra);
void lw_session_drain(lw_session *session, lw_record_handler *handle, void *context);
/* Returns once the doorbell rings or a moment has passed. */
void lw_session_wait(lw_session *session);
void lw_session_close(lw_session *session);

/* For the layer, from any thread. NULL where no command is listening. */
lw_session *lw_session_join(void);
/* Waits while the ring is full, unless the command has gone. */
void lw_session_write(lw_session *session, const lw_record *record, const void *extra);
