/* Threads, and a value for each. Our threads have a stack of 8 MiB, and are deaf to the application's signals. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uintptr_t lw_thread;

/* Nobody waits for this one. */
bool lw_start_thread(void *(*run)(void *), void *argument);
/* This one must be joined, which returns its result. */
bool lw_start_joinable_thread(void *(*run)(void *), void *argument, lw_thread *thread);
void *lw_join_thread(lw_thread thread);
/* Starts and joins. NULL if the thread did not start. */
void *lw_run_on_thread(void *(*run)(void *), void *argument);

/* These concern the calling thread. A name has at most 15 bytes; debuggers show it, and the id. */
void lw_name_thread(const char *name);
uint32_t lw_thread_id(void);
void lw_yield_thread(void);
_Noreturn void lw_end_thread(void);
/* Its lowest address, and its size. It may be slow. On failure the two stay as they were. */
bool lw_find_thread_stack(void **start, size_t *size);

/* Names a pointer that each thread has for itself, at first NULL. Unlike _Thread_local in a library, it never ends
 * the process for lack of memory. */
typedef uint32_t lw_thread_key;

/* When a thread ends, `release` gets its value, unless either is NULL. */
bool lw_make_thread_key(lw_thread_key *key, void (*release)(void *value));
void *lw_thread_value(lw_thread_key key);
bool lw_set_thread_value(lw_thread_key key, const void *value);
