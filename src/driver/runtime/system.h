/* Sleeping until a word changes, and starting threads. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Sleeps while *word is `expected`, but at most that many nanoseconds unless they are 0. It may return early. */
void lw_sleep_on(atomic_int *word, int expected, uint64_t nanoseconds);
void lw_wake(atomic_int *word, int thread_count);

/* Detached, and deaf to the application's signals. */
bool lw_start_thread(void *(*run)(void *), void *argument);
/* Waits for such a thread, and returns its result; NULL if it did not start. */
void *lw_run_on_thread(void *(*run)(void *), void *argument);
