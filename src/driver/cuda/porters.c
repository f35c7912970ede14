/* A copy does not wait for a porter whose thread has not come: it takes its offer back, since the others have done the
 * work. */
#include "driver/cuda/porters.h"

#include "base/macros.h"
#include "base/os/clock.h"
#include "base/os/limits.h"
#include "base/os/thread.h"
#include "base/os/wait.h"

enum { MOST_PORTERS = 2 * LW_MOST_PORTERS_OF_A_COPY }; /* for a copy each way */

enum { RESTING, CALLED, CARRYING };

typedef struct {
    lw_card *card;
    lw_carry_function *carry;
    void *state;
} offer;

typedef struct {
    atomic_bool is_taken; /* whoever sets it may change the next three while the porter rests */
    bool has_thread;
    void *chunks;
    offer offer;
    atomic_int phase;
} porter;

static porter porters[MOST_PORTERS];
static unsigned porter_count;

static void count_porters(void) {
    unsigned cores = lw_find_resources().thread_count;
    porter_count = LW_MIN(cores, (unsigned)MOST_PORTERS);
}

static bool obtain_chunks(porter *self) {
    void *made;
    if (!self->chunks && !lw_cu.MemHostAlloc(&made, 2 * (size_t)LW_CHUNK_SIZE, LW_CU_HOST_PORTABLE))
        self->chunks = made;
    return self->chunks;
}

static void carry_on_own_thread(porter *self) {
    if (lw_card_enter(self->offer.card))
        return;
    if (obtain_chunks(self))
        self->offer.carry(self->offer.state, self->chunks);
    lw_card_leave();
}

static void *serve(void *argument) {
    porter *self = argument;
    lw_name_thread("lanework-porter");
    for (;;) {
        lw_sleep_on(&self->phase, RESTING, 0);
        if (!atomic_compare_exchange_strong(&self->phase, &(int){CALLED}, CARRYING))
            continue;
        carry_on_own_thread(self);
        self->phase = RESTING;
        lw_wake(&self->phase, 1);
    }
    return NULL;
}

static void call(porter *self, offer work) {
    self->offer = work;
    self->phase = CALLED;
    if (self->has_thread)
        lw_wake(&self->phase, 1);
    else if (lw_address_room() >= LW_ROOM_FOR_A_THREAD)
        self->has_thread = lw_start_thread(serve, self);
}

static void dismiss(porter *self, uint64_t since) {
    atomic_compare_exchange_strong(&self->phase, &(int){CALLED}, RESTING);
    while (self->phase == CARRYING) {
        if (lw_card_pause(since))
            lw_sleep_on(&self->phase, CARRYING, 0);
        else
            lw_yield_thread();
    }
    self->is_taken = false;
}

bool lw_employ_porters(lw_card *card, unsigned wanted, lw_carry_function *carry, void *state) {
    static lw_once once;
    lw_run_once(&once, count_porters);
    porter *team[LW_MOST_PORTERS_OF_A_COPY];
    unsigned count = 0;
    for (unsigned i = 0; i < porter_count && count < LW_MIN(wanted, LW_COUNT(team)); i++)
        if (!atomic_exchange(&porters[i].is_taken, true))
            team[count++] = &porters[i];
    bool has_leader = count && obtain_chunks(team[0]);
    for (unsigned i = 1; has_leader && i < count; i++)
        call(team[i], (offer){card, carry, state});
    if (has_leader)
        carry(state, team[0]->chunks);
    uint64_t done = lw_nanoseconds();
    for (unsigned i = 0; i < count; i++)
        dismiss(team[i], done);
    return has_leader;
}
