/* A variant's *heat* is the time for which it has run on provisional code, in this process and in earlier ones. It is
 * weighed against the time that the best code takes to make. Any thread may call, with no lock held. */
#pragma once

#include "driver/runtime/variant.h"

/* For a variant that has no code yet. Returns whether earlier processes have proved it hot. */
bool lw_heat_recall(lw_variant *variant);

/* The variant's code was running from `start` to `end`, by lw_nanoseconds. Time that several threads report counts
 * once. Orders better code when that is due. */
void lw_heat_add(lw_variant *variant, uint64_t start, uint64_t end);

/* Follows that. Now and then it writes to the cache, which takes LW_NOTE_STACK bytes of stack at most. */
void lw_heat_save(lw_variant *variant);

/* Whether an enqueue should wait for the best code, and not run on the variant's quick code once more. */
bool lw_heat_is_worth_waiting(const lw_variant *variant);
