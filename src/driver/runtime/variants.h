/* A *variant* is a kernel's code for one device and for the facts that are known at a launch, such as the size of its
 * groups. A device states those facts as a *key* of its own type. Variants last as long as their module. Any thread may
 * call, with no lock held. */
#pragma once

#include "driver/runtime/work.h"

/* How one kind of device makes code. */
typedef struct {
    const char *product; /* such as "machine code" */
    size_t key_size;     /* keys are compared as bytes */
    /* NULL on failure, with the reason added to `log`. */
    void *(*make)(cl_device_id device, const lw_launch *launch, const void *key, lw_text *log);
    void (*free)(void *code);
    /* These two change a key so that it asks for more general code. */
    void (*forget_group_size)(void *key, const lw_kernel_info *kernel);
    void (*forget_known_arguments)(void *key);
    /* NULL, or whether code that was made for any group size can run this launch's. */
    bool (*fits_group)(const void *code, const lw_launch *launch);
} lw_code_maker;

/* Sets the launch's `code`, from memory (without a lock) or else from the maker. A kernel that has many variants
 * already gets more general code than the key asks for, and the key may change. It reports its own errors. */
cl_int lw_launch_choose_code(lw_launch *launch, const lw_code_maker *maker, void *key);

/* Frees a list of them. */
void lw_variants_free(struct lw_variant *newest);
