/* Runs a function that may crash or hang in a copy of this process. For our own commands, before they start threads. */
#pragma once

#include "base/os/ending.h"

#include <stddef.h>
#include <stdint.h>

/* Zeroed memory through which the copies answer, or NULL. Unsharing takes NULL too. */
void *lw_share_memory(size_t size);
void lw_unshare_memory(void *memory, size_t size);

typedef struct {
    void (*run)(void *argument);
    void *argument;
    int64_t seconds;    /* the copy is killed after so long; 0 for no limit */
    const char *folder; /* to remove if the user interrupts us meanwhile, or NULL */
} lw_isolated_work;

/* Not 0, with which a driver may end the process half way. */
enum { LW_WORK_RETURNED = 99 };

/* False, with errno, if there is no process to be had. If the function returns, the exit code is LW_WORK_RETURNED. */
bool lw_run_isolated(const lw_isolated_work *work, lw_ending *ending);

/* Starts a process that removes the folder if we end without stopping it. Returns its id, or 0. */
uint32_t lw_start_folder_guard(const char *folder);
void lw_stop_folder_guard(uint32_t guard);
