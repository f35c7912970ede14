/* The lines of errands, and their threads. */
#include "driver/runtime/errands.h"

#include "base/macros.h"
#include "base/os/limits.h"
#include "base/os/mutex.h"
#include "base/os/thread.h"
#include "base/settings.h"
#include "driver/runtime/lock.h"

#include <string.h>

enum { MEMORY_PER_COMPILER = 1 << 30 };

typedef struct {
    lw_errand *first;
    unsigned thread_count;
} line;

static line lines[LW_URGENCY_COUNT];
static unsigned most_awaited;

static void reset_in_child(void) {
    memset(lines, 0, sizeof lines);
}

static lw_lock lock = {.reset_in_child = reset_in_child};

static void find_limit(void) {
    lw_resources machine = lw_find_resources();
    uint64_t chosen = lw_setting_number(LW_SETTING_THREADS);
    uint64_t cores = chosen ? chosen : machine.thread_count;
    most_awaited = LW_MIN(cores, machine.memory_size / 2 / MEMORY_PER_COMPILER);
}

static unsigned most_threads(lw_urgency urgency) {
    static lw_once once;
    lw_run_once(&once, find_limit);
    return LW_MAX(urgency == LW_ERRAND_AWAITED ? most_awaited : most_awaited / 2, 1);
}

static lw_errand *take_next_or_leave(line *own) {
    lw_lock_acquire(&lock);
    lw_errand *next = own->first;
    if (next)
        own->first = next->next;
    else
        own->thread_count--;
    lw_lock_release(&lock);
    return next;
}

static void *run_errands(void *first) {
    lw_errand *errand = first;
    line *own = &lines[errand->urgency];
    lw_name_thread("lanework-code");
    for (; errand; errand = take_next_or_leave(own))
        errand->run(errand);
    return NULL;
}

static void append(line *own, lw_errand *errand) {
    lw_errand **end = &own->first;
    while (*end)
        end = &(*end)->next;
    errand->next = NULL;
    *end = errand;
}

bool lw_errand_post(lw_errand *errand) {
    line *own = &lines[errand->urgency];
    unsigned limit = most_threads(errand->urgency);
    bool has_room = lw_address_room() >= LW_ROOM_FOR_A_THREAD, is_posted = true;
    lw_lock_acquire(&lock);
    if (own->thread_count < limit && has_room && lw_start_thread(run_errands, errand))
        own->thread_count++;
    else if (own->thread_count)
        append(own, errand);
    else
        is_posted = false;
    lw_lock_release(&lock);
    return is_posted;
}

static lw_errand *remove_from(line *own, const void *subject) {
    lw_errand **link = &own->first;
    while (*link && (*link)->subject != subject)
        link = &(*link)->next;
    lw_errand *found = *link;
    if (found)
        *link = found->next;
    return found;
}

lw_errand *lw_errand_withdraw(const void *subject) {
    lw_errand *found = NULL;
    lw_lock_acquire(&lock);
    for (line *each = lines; each < lines + LW_URGENCY_COUNT && !found; each++)
        found = remove_from(each, subject);
    lw_lock_release(&lock);
    return found;
}
