/* A module: a program binary in memory, with the machine code that a device has made from it.
 * It is counted, and constant but for that code, so any thread may use it. */
#pragma once

#include "abi/binary.h"
#include "base/os/mutex.h"

#include <stdatomic.h>

typedef struct lw_module {
    atomic_uint references;
    lw_text bytes;    /* CL_PROGRAM_BINARIES */
    lw_binary binary; /* points into `bytes` */

    lw_mutex lock;                        /* for changes to what follows */
    struct lw_variant *_Atomic *variants; /* a list for each kernel; see variants.h */
    /* The device's own form of the program-scope variables, which it may make at the first launch. */
    void *variables;
    void (*free_variables)(void *variables);
} lw_module;

/* Copies the bytes. Returns NULL where they are no binary, with the reason, or for lack of memory, with none. */
lw_module *lw_module_create(lw_bytes bytes, const char **reason);
/* Both accept NULL. */
lw_module *lw_module_retain(lw_module *module);
void lw_module_release(lw_module *module);
