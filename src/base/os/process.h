/* This process: its identity, its environment, its copies and its end. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

uint32_t lw_process_id(void);
/* Of the program that it runs, without a folder. */
const char *lw_process_name(void);

/* As getenv, but NULL in a process that has more rights than the user who started it. */
const char *lw_trusted_variable(const char *name);
/* NULL unsets it. No other thread may be using the environment. */
void lw_set_variable(const char *name, const char *value);

/* Has these called around each fork, on a system that has fork. Any may be NULL. */
void lw_watch_forks(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

/* Runs no exit handler, and flushes no stream. */
_Noreturn void lw_exit_at_once(int status);
