/* A module: a program binary in memory, with the machine code that a device has made from it.
 * It is counted, and constant but for that code, so any thread may use it. */
#pragma once

#include "abi/binary.h"
#include "base/hash.h"
#include "base/os/mutex.h"

#include <stdatomic.h>

typedef struct lw_module {
    atomic_uint references;
    atomic_uint holds;          /* which keep all of it but its code; the references have one between them */
    lw_text bytes;              /* CL_PROGRAM_BINARIES */
    lw_binary binary;           /* points into `bytes` */
    lw_hash hash;               /* of `bytes` */
    char **_Atomic environment; /* for what the driver's threads do about its code; NULL until that is needed */

    lw_mutex lock;                        /* for changes to what follows */
    struct lw_variant *_Atomic *variants; /* a list for each kernel; see variants.h */
    /* The device's own form of the program-scope variables, which it may make at the first launch. */
    void *_Atomic variables;
    void (*free_variables)(void *variables);
} lw_module;

/* Copies the bytes. Returns NULL where they are no binary, with the reason, or for lack of memory, with none. */
lw_module *lw_module_create(lw_bytes bytes, const char **reason);
/* Both accept NULL. */
lw_module *lw_module_retain(lw_module *module);
void lw_module_release(lw_module *module);

/* For work that should not keep the code loaded. The last needs a hold, and fails once no reference is left. */
void lw_module_hold(lw_module *module);
void lw_module_drop(lw_module *module);
bool lw_module_retain_if_alive(lw_module *module);

/* On a thread of the application's: sets `environment`, unless it is set. False if memory ran out. */
bool lw_module_keep_environment(lw_module *module);
