/* Asks the processor for its names, and the system for the rest. */
#include "base/machine.h"

#include <cpuid.h>
#include <string.h>

static void find_names(lw_machine *machine) {
    unsigned words[13] = {0}, highest;
    __cpuid(0, highest, words[0], words[2], words[1]);
    memcpy(machine->vendor, words, sizeof machine->vendor - 1);
    for (unsigned i = 0; i < 3; i++)
        __get_cpuid(0x80000002 + i, &words[4 * i], &words[4 * i + 1], &words[4 * i + 2], &words[4 * i + 3]);
    const char *name = (char *)words + strspn((char *)words, " ");
    size_t length = strlen(name);
    while (length && name[length - 1] == ' ')
        length--;
    memcpy(machine->name, name, length);
}

lw_machine lw_inspect_machine(void) {
    lw_resources resources = lw_find_resources();
    lw_machine machine = {
        .thread_count = resources.thread_count,
        .clock_mhz = resources.clock_mhz,
        .memory_size = resources.memory_size,
        .cache_size = resources.cache_size,
    };
    find_names(&machine);
    return machine;
}
