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

/* Other settings give other proposals, and on other numbers of threads others win. */
static lw_hash topic_of(const lw_contest *contest) {
    struct {
        lw_proposals proposals;
        uint32_t thread_count, size;
    } parts = {contest->settled.proposals, contest->variant->device->facts.compute_units, sizeof(lw_standings)};
    return lw_hash_of(&parts, sizeof parts);
}

void lw_recall_standings(lw_contest *contest) {
    lw_read_note(contest->variant, topic_of(contest), &contest->standings, sizeof contest->standings);
}

void lw_save_standings(const lw_contest *contest) {
    lw_write_note(contest->variant, topic_of(contest), &contest->standings, sizeof contest->standings);
}
