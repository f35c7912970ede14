/* A *porter* is a thread and two chunks of pinned memory, through which it carries part of a copy. The process has one
 * pool of them for all cards. A porter gets its thread and its chunks at first need, and keeps them; it sleeps between
 * copies. Any thread may call, with a card entered. */
#pragma once

#include "driver/cuda/card.h"

enum { LW_CHUNK_SIZE = 1 << 20, LW_MOST_PORTERS_OF_A_COPY = 8 };

/* Runs with the card entered. `chunks` are the two, one after the other. */
typedef void lw_carry_function(void *state, char *chunks);

/* Has up to `wanted` porters call `carry` at once, and waits for those that did. The calling thread acts as the first.
 * False if there was none. */
bool lw_employ_porters(lw_card *card, unsigned wanted, lw_carry_function *carry, void *state);
