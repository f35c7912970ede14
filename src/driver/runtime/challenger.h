/* Finds a contest's next challenger, and has it made. The caller has the variant's claim. */
#pragma once

#include "driver/runtime/contest_state.h"

/* The next alternative to try against the champion of that title, which the latest sighting falls under. False if there
 * is none. */
bool lw_find_challenger(const lw_contest *contest, unsigned title, lw_alternative *found);

/* What making a challenger for that champion is expected to take. */
uint64_t lw_challenger_price(const lw_entrant *rival);

/* Leaves the making, and the claim, to an errand, which opens the trial. False if there is no thread or no memory. */
bool lw_order_challenger(lw_contest *contest, const lw_entrant *rival, const lw_alternative *alternative);

/* On the calling thread; NULL if it cannot be made. The terms have all but the alternative. */
const lw_entrant *lw_make_entrant(lw_contest *contest, const lw_alternative *alternative, lw_compile_terms terms);
