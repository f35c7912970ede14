/* When a contest's trials begin and end; lw_contest_review is here too. */
#pragma once

#include "driver/runtime/contest_state.h"

/* For a new contest, once it has its standings. */
void lw_begin_reviews(lw_contest *contest);
