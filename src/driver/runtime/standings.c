/* A contest's memory. */
#include "driver/runtime/contest_state.h"
#include "driver/runtime/notes.h"

static uint64_t hash_of(const lw_alternative *alternative) {
    return lw_hash_of(alternative, sizeof *alternative).low;
}

bool lw_was_tried(const lw_standings *standings, const lw_alternative *alternative) {
    uint64_t hash = hash_of(alternative);
    for (uint64_t i = 0; i < LW_MIN(standings->tried_count, (uint64_t)LW_TRIED_KEPT); i++)
        if (standings->tried[i] == hash)
            return true;
    return false;
}

void lw_mark_tried(lw_standings *standings, const lw_alternative *alternative) {
    if (!lw_was_tried(standings, alternative))
        standings->tried[standings->tried_count++ % LW_TRIED_KEPT] = hash_of(alternative);
}

/* Another compiler, or other settings, give other code or proposals. On another number of threads, others may win. */
void lw_recall_standings(lw_contest *contest, lw_bytes settled_code) {
    struct {
        lw_hash code, proposals;
        uint64_t thread_count;
    } parts = {lw_hash_of(settled_code.data, settled_code.size),
               lw_hash_of(&contest->settled.proposals, sizeof(lw_proposals)),
               contest->variant->device->facts.compute_units};
    contest->topic = lw_hash_of(&parts, sizeof parts);
    lw_read_note(contest->variant, contest->topic, &contest->standings, sizeof contest->standings);
}

void lw_save_standings(const lw_contest *contest) {
    lw_write_note(contest->variant, contest->topic, &contest->standings, sizeof contest->standings);
}
