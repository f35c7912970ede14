/* Tells debuggers and profilers about kernels' code. Any thread may call. */
#pragma once

#include "driver/cpu/elf.h"

/* Start from {0}. The fields are those of gdb's interface for code that is made at run time. */
typedef struct lw_debugger_entry {
    struct lw_debugger_entry *next, *previous;
    const char *file;
    uint64_t file_size;
} lw_debugger_entry;

/* The entry and the object must stay where they are until lw_hide_from_debugger, which accepts an unused entry. */
void lw_show_to_debugger(lw_debugger_entry *entry, const lw_elf *object);
void lw_hide_from_debugger(lw_debugger_entry *entry);

/* Adds a line to /tmp/perf-PID.map, where perf looks for the names of such code. */
void lw_show_to_profiler(const lw_elf *object, const char *kernel);
