/* Sleeping until a word changes. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/* Sleeps while *word is `expected`, but at most that many nanoseconds unless they are 0. It may return early. */
void lw_sleep_on(atomic_int *word, int expected, uint64_t nanoseconds);
void lw_wake(atomic_int *word, int thread_count);
