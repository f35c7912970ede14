/* gdb's JIT interface, which lldb follows too, and perf's map file. */
#include "driver/cpu/tools.h"

#include "base/os/file.h"
#include "base/os/process.h"
#include "driver/runtime/lock.h"

#include <inttypes.h>
#include <stdio.h>

enum { REGISTER = 1, UNREGISTER = 2 };

/* The debugger finds these two by name in each library, reads the list, and stops at the function for changes.
 * Protected, they are exported even from a stripped library, and never bind to those of another JIT in the host. */
#define FOR_THE_DEBUGGER __attribute__((visibility("protected"), used))

FOR_THE_DEBUGGER struct {
    uint32_t version, action;
    lw_debugger_entry *changed, *first;
} __jit_debug_descriptor = {.version = 1};

FOR_THE_DEBUGGER __attribute__((noinline)) void __jit_debug_register_code(void) {
    __asm__ volatile("" ::: "memory");
}

static lw_lock lock;

static void announce(uint32_t action, lw_debugger_entry *entry) {
    __jit_debug_descriptor.action = action;
    __jit_debug_descriptor.changed = entry;
    __jit_debug_register_code();
}

void lw_show_to_debugger(lw_debugger_entry *entry, const lw_elf *object) {
    lw_lock_acquire(&lock);
    *entry = (lw_debugger_entry){__jit_debug_descriptor.first, NULL, object->file.data, object->file.size};
    if (entry->next)
        entry->next->previous = entry;
    __jit_debug_descriptor.first = entry;
    announce(REGISTER, entry);
    lw_lock_release(&lock);
}

void lw_hide_from_debugger(lw_debugger_entry *entry) {
    if (!entry->file)
        return;
    lw_lock_acquire(&lock);
    if (entry->previous)
        entry->previous->next = entry->next;
    else
        __jit_debug_descriptor.first = entry->next;
    if (entry->next)
        entry->next->previous = entry->previous;
    announce(UNREGISTER, entry);
    lw_lock_release(&lock);
}

void lw_show_to_profiler(const lw_elf *object, const char *kernel) {
    /* perf looks in /tmp alone, whatever TMPDIR says. */
    char path[32];
    snprintf(path, sizeof path, "/tmp/perf-%" PRIu32 ".map", lw_process_id());
    int descriptor = lw_open_file(path, LW_OPEN_APPEND | LW_OPEN_CREATE | LW_OPEN_WARY, 0600);
    if (descriptor < 0)
        return;
    lw_file_facts facts;
    bool is_ours = lw_inspect_file(descriptor, &facts) && facts.kind == LW_FILE_REGULAR && facts.is_own;
    lw_text line = {0};
    lw_text_format(&line, "%" PRIxPTR " %zx %s\n", (uintptr_t)object->pages.starts[LW_CODE],
                   object->pages.sizes[LW_CODE], kernel);
    if (!line.failed && is_ours)
        lw_write_all(descriptor, line.data, line.size);
    lw_text_free(&line);
    lw_close_file(descriptor);
}
