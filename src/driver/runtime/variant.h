/* A *variant* is a kernel's code for one device and one key. Until it is *settled*, it may run on *provisional* code:
 * quick code of its own, or the code of a *lender*, another variant that serves its key.
 *
 * Whoever changes a variant's code has its *claim*. Launches read the code without that, and code that has been
 * replaced stays loaded for them until the module goes. Any thread may call, with no lock held. */
#pragma once

#include "driver/runtime/compiler.h"
#include "driver/runtime/device.h"
#include "driver/runtime/launch_key.h"
#include "driver/runtime/work.h"

typedef struct lw_variant lw_variant;

/* How one kind of device makes code. */
typedef struct {
    const char *product;      /* such as "machine code" */
    uint32_t buffer_facts;    /* those of a key's facts that are about buffers */
    bool loads_on_any_thread; /* otherwise only within a call of the application's, which cannot be exiting then */
    bool is_measured;         /* the device holds contests, and so loads on any thread */
    /* Turns the key into a request, for lw_compile_module. */
    bool (*compile)(const lw_variant *variant, const lw_compile_terms *terms, lw_outcome *outcome);
    /* NULL on failure, with the reason added to `log`. It adds to `description` what it has loaded. */
    void *(*load)(const lw_variant *variant, const lw_reply *reply, lw_text *description, lw_text *log);
    void (*free)(void *code);
    /* Whether the device has the registers and the memory to run that range on the code. */
    bool (*fits)(const void *code, cl_device_id device, const lw_range *range);
    /* NULL, or whether the launch's enqueue may return while its code is still being made. */
    bool (*may_wait)(const lw_launch *launch);
} lw_code_maker;

/* For how long a variant has run on provisional code; see heat.h. */
typedef struct {
    _Atomic uint64_t total;     /* in nanoseconds, with that of earlier processes */
    _Atomic uint64_t carried;   /* from those */
    _Atomic uint64_t until;     /* the end of the latest time that was counted */
    _Atomic uint64_t next_save; /* the total at which it next goes to the cache */
    _Atomic uint64_t next_try;  /* the total at which to try again, after there was no thread to make better code */
} lw_heat;

struct lw_variant {
    lw_variant *older;
    const void *device_state;   /* which a device shares with its sub-devices */
    void *_Atomic code;         /* its own, or NULL */
    atomic_bool is_settled;     /* no better code is to come */
    struct lw_contest *contest; /* or NULL; for whoever has seen it settled */
    lw_launch_key key;

    const lw_code_maker *maker;
    cl_device_id device; /* never a sub-device */
    lw_module *module;   /* which owns it */
    const lw_kernel_info *kernel;
    lw_range range; /* of its first launch */

    lw_variant *_Atomic lender;
    atomic_uint borrowers;         /* how many variants have had it for their lender */
    atomic_uint best_milliseconds; /* that its best code takes to make; known once it has code of its own */
    lw_heat heat;
    atomic_bool is_pressing; /* its better code should not wait for an idle core */
    atomic_bool has_failed;  /* to get code of its own */

    atomic_int claim;
    void *replaced_code;
    lw_outcome *_Atomic unloaded; /* better code, which the next enqueue loads */
    atomic_int promise;           /* as the claim, while an errand makes its first code; see first_code.h */
    cl_event arrival;             /* of that code */
};

/* Its own code, or else its lender's. NULL if neither has any yet. */
static inline void *lw_variant_code(const lw_variant *variant) {
    const lw_variant *lender = variant->lender;
    void *own = variant->code;
    return own || !lender ? own : lender->code;
}

/* False if another has it. A claim from before a fork does not count, and one thread may give up another's. */
bool lw_variant_claim(lw_variant *variant);
bool lw_variant_is_claimed(const lw_variant *variant);
bool lw_variant_is_promised(const lw_variant *variant);
void lw_variant_unclaim(lw_variant *variant);
/* Returns once nobody has the claim, or after a moment. */
void lw_variant_await(lw_variant *variant);

/* With the claim, and a reference to the module: makes the outcome's code the variant's. A failure's reason is added to
 * `log`. */
bool lw_variant_load(lw_variant *variant, const lw_outcome *outcome, const char *reason, lw_text *log);

/* Both are for a list of them. The first frees their code, and the second the rest. */
void lw_variants_unload(lw_variant *newest);
void lw_variants_free(lw_variant *newest);
