/* Barriers, and the races that they fail to prevent.
 *
 * Each word remembers one write and one read. Two accesses by different work-items are unordered if their groups
 * differ, or if no barrier for that kind of memory lies between them. Since work-items run one after another, the
 * earliest unordered read is the only one worth keeping. */
#include "driver/cpu/check/checker.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LOCAL_FENCE = 1, GLOBAL_FENCE = 2, LARGEST_COMPARED = 128 };

static lw_checker *const checker = &lw_the_checker;

static struct {
    lw_checked_access first_arrival;
    uint64_t arrived, to_depart;
    unsigned next_fences, fences;
    bool has_diverged;
} barrier;

/* Work-items that all write one value are harmless. Whether they do shows only once the write has been made. */
typedef struct {
    lw_checked_access access;
    lw_footprint other;
    char before[LARGEST_COMPARED];
} overwrite;

static overwrite overwrites[LW_CPU_WIDEST_SUB_GROUP];
static unsigned overwrite_count;

static void judge_overwrites(void) {
    for (const overwrite *each = overwrites; each < overwrites + overwrite_count; each++)
        if (memcmp(each->before, each->access.address, each->access.size) != 0)
            lw_report_finding(LW_RACE, &each->access, &each->other, "written");
    overwrite_count = 0;
}

/* The first of the work-items that run in step with this one. */
static uint64_t leader_of(uint64_t item, const lw_checked_access *access) {
    return access->flags & LW_SITE_SUB_GROUPS ? item - item % access->site->sub_group_size : item;
}

/* Every lane of a store is checked before any of them writes. */
static bool is_later_lane(const lw_checked_access *access, const lw_checked_access *earlier) {
    return access->site == earlier->site && access->item > earlier->item &&
           leader_of(access->item, access) <= earlier->item;
}

void lw_begin_group(uint64_t number, uint64_t size) {
    checker->group_first = number * checker->group_stride + 1;
    checker->group_size = size;
    checker->sees_races = checker->group_first + size <= UINT32_MAX;
    checker->epochs[0] = checker->epochs[1] = 0;
    checker->acquirer = 0;
    checker->group_acquired = false;
    overwrite_count = 0; /* a child of fork may have inherited some */
    memset(&barrier, 0, sizeof barrier);
    barrier.next_fences = LOCAL_FENCE | GLOBAL_FENCE;
}

void lw_end_group(void) {
    judge_overwrites();
}

/* What follows in this group would only be the consequences. */
static void diverge(const lw_checked_access *arrival, const char *detail) {
    if (!barrier.has_diverged)
        lw_report_finding(LW_DIVERGENCE, arrival, NULL, detail);
    barrier.has_diverged = true;
    checker->sees_races = false;
}

void lw_check_fences(uint64_t flags) {
    barrier.next_fences = flags;
}

void lw_check_arrival(const lw_check_site *site, uint64_t item) {
    lw_checked_access arrival = {.site = site, .item = item};
    if (barrier.arrived++ == 0) {
        barrier.first_arrival = arrival;
        barrier.fences = barrier.next_fences;
    } else if (site != barrier.first_arrival.site || barrier.fences != barrier.next_fences) {
        char detail[100];
        snprintf(detail, sizeof detail, "waits here, while others of its group wait at line %" PRIu32 "%s",
                 barrier.first_arrival.site->line, site == barrier.first_arrival.site ? " with other flags" : "");
        diverge(&arrival, detail);
    }
    barrier.next_fences = LOCAL_FENCE | GLOBAL_FENCE;
}

static void age_footprints(lw_checked_object *object, bool is_local) {
    const lw_history *history = &object->own_history;
    if (object->is_local != is_local || !history->cells)
        return;
    for (size_t i = 0; i <= history->size >> history->shift; i++)
        history->cells[i].write.epoch = history->cells[i].read.epoch = 0;
}

/* When the numbers run out, all that went before becomes the first epoch. */
static void advance_epoch(bool is_local) {
    if (checker->epochs[is_local]++ < LW_EPOCH_LIMIT)
        return;
    for (size_t i = 0; i < checker->object_count; i++)
        age_footprints(&checker->objects[i], is_local);
    for (lw_checked_object *object = checker->found_objects; object; object = object->next)
        age_footprints(object, is_local);
    checker->epochs[is_local] = 1;
}

static void open_barrier(void) {
    if (barrier.arrived != checker->group_size) {
        char detail[100];
        snprintf(detail, sizeof detail, "waits here, but only %" PRIu64 " of its group's %" PRIu64 " work-items come",
                 barrier.arrived, checker->group_size);
        diverge(&barrier.first_arrival, detail);
    }
    if (barrier.fences & GLOBAL_FENCE)
        advance_epoch(false);
    if (barrier.fences & LOCAL_FENCE)
        advance_epoch(true);
    checker->group_acquired |= checker->acquirer != 0;
    barrier.to_depart = barrier.arrived;
    barrier.arrived = 0;
}

void lw_check_departure(void) {
    if (!barrier.to_depart && !barrier.has_diverged)
        open_barrier();
    barrier.to_depart--;
}

static bool is_unordered(lw_footprint earlier, lw_footprint now, const lw_checked_access *access) {
    if (!earlier.actor || earlier.actor == now.actor)
        return false;
    uint64_t item = earlier.actor - checker->group_first;
    if (item >= checker->group_stride)
        return !access->object->is_local;
    return earlier.epoch == now.epoch && leader_of(item, access) != leader_of(access->item, access);
}

static bool prepare_cells(lw_history *history, size_t offset, size_t size) {
    bool is_finer = history->shift && (offset | size) % sizeof(uint32_t);
    if (history->cells && !is_finer)
        return true;
    unsigned shift = is_finer ? 0 : history->shift;
    lw_history_cell *cells = calloc((history->size >> shift) + 1, sizeof *cells);
    for (size_t i = 0; cells && history->cells && i < history->size; i++) {
        const lw_history_cell *coarse = &history->cells[i >> history->shift];
        if (coarse->write.actor || coarse->read.actor)
            cells[i] = *coarse;
    }
    free(history->cells);
    history->cells = cells;
    history->shift = shift;
    return cells;
}

static void report_race(const lw_checked_access *access, const lw_footprint *other, bool other_wrote) {
    /* A work-item that has taken a lock, or has seen a flag, may have been ordered by that. */
    if (checker->group_acquired || checker->acquirer == lw_actor_of(leader_of(access->item, access)))
        return;
    bool both_plain_writes = other_wrote && access->flags & LW_SITE_WRITES && !(access->flags & LW_SITE_ATOMIC);
    if (!both_plain_writes || access->size > LARGEST_COMPARED) {
        lw_report_finding(LW_RACE, access, other, other_wrote ? "written" : "read");
        return;
    }
    overwrite *added = &overwrites[overwrite_count++];
    added->access = *access;
    added->other = *other;
    memcpy(added->before, access->address, access->size);
}

void lw_look_for_race(const lw_checked_access *access) {
    lw_history *history = access->object->history;
    size_t offset = access->address - history->start;
    if (overwrite_count && !is_later_lane(access, &overwrites[overwrite_count - 1].access))
        judge_overwrites();
    if (!checker->sees_races || !prepare_cells(history, offset, access->size))
        return;
    bool writes = access->flags & LW_SITE_WRITES, reported = false;
    lw_footprint now = {lw_actor_of(access->item), checker->epochs[access->object->is_local],
                        access->site->number % LW_SITE_LIMIT, (access->flags & LW_SITE_ATOMIC) != 0};
    checker->sites[now.site] = access->site;
    lw_history_cell *cell = history->cells + (offset >> history->shift), *end = cell + (access->size >> history->shift);
    for (; cell < end; cell++) {
        bool after_write = is_unordered(cell->write, now, access), after_read = is_unordered(cell->read, now, access);
        bool hits_read = writes && after_read && !(now.is_atomic && cell->read.is_atomic);
        if (!reported && (hits_read || (after_write && !(now.is_atomic && cell->write.is_atomic)))) {
            report_race(access, hits_read ? &cell->read : &cell->write, !hits_read);
            reported = true;
        }
        if (writes && !(after_write && now.is_atomic))
            cell->write = now;
        else if (!writes && !after_read)
            cell->read = now;
    }
    if (access->flags & LW_SITE_ACQUIRES)
        checker->acquirer = lw_actor_of(leader_of(access->item, access));
}
