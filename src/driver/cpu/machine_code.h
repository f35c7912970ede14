/* All that the CPU device must know of a processor in order to load and call its code. The folder that is named after
 * the processor's family, such as x86, implements this. */
#pragma once

#include "abi/cpu.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *name;
    uint16_t elf_machine;
    size_t jump_size;    /* what lw_write_jump writes, with padding */
    size_t frame_extras; /* the stack that a call may take beyond its frame */
} lw_code_format;

extern const lw_code_format lw_host_code_format;

/* Writes code that goes on at the address in the slot. The two are less than 2 GiB apart. */
void lw_write_jump(char *jump, const uintptr_t *slot);

/* One of ELF's relocations, with every address that it may be computed from. */
typedef struct {
    uint32_t type;
    char *place; /* what is to be patched */
    size_t room; /* from there to the end of its section */
    uint64_t addend;
    uintptr_t symbol;
    uintptr_t callee;      /* the symbol, or a jump to it if it may be far away */
    uintptr_t slot, table; /* where the global offset table holds the symbol's address, and that table's start */
} lw_relocation;

/* False for an unknown type, or a result that does not fit. */
bool lw_apply_relocation(const lw_relocation *relocation);

/* One call of a kernel's entry. */
typedef struct {
    lw_cpu_entry *entry;
    const void *arguments;
    const lw_cpu_launch *launch;
    const lw_cpu_box *box;
    void *scratch;
    char *stack_top; /* NULL for the thread's own stack */
    bool flushes_denormals;
} lw_entry_call;

/* Calls in OpenCL's floating-point mode. The thread gets its own mode and flags back. */
void lw_call_entry(const lw_entry_call *call);
