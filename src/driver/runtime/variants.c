/* Each kernel has a list of variants that only grows, so launches read it without a lock. A variant joins the list
 * before it has code. So threads that want the same one make it once, and those that want different ones do not wait
 * for each other. */
#include "driver/runtime/variants.h"

#include "driver/runtime/error.h"
#include "driver/runtime/queue.h"

#include <stdlib.h>
#include <string.h>

/* Each variant costs a compilation, so a kernel that is launched in many ways gets more general code. */
enum { VARIANTS_WITH_GROUP_SIZE = 6, VARIANTS_WITH_KNOWN_ARGUMENTS = 12 };

typedef struct lw_variant {
    struct lw_variant *older;
    const lw_code_maker *maker;
    const void *device_state; /* which a device shares with its sub-devices */
    lw_mutex making;
    void *_Atomic code; /* NULL while it is being made, and after a failure */
    char key[];
} variant;

static variant *_Atomic *list_of(const lw_launch *launch) {
    size_t kernel_index = launch->kernel - launch->module->binary.kernels;
    return &launch->module->variants[kernel_index];
}

static bool is_for_device(const variant *each, const lw_launch *launch) {
    return each->device_state == launch->queue->device->state;
}

static inline variant *find_variant(const lw_launch *launch, const void *key) {
    for (variant *each = *list_of(launch); each; each = each->older)
        if (is_for_device(each, launch) && memcmp(each->key, key, each->maker->key_size) == 0)
            return each;
    return NULL;
}

static void *find_code(const lw_launch *launch, const void *key) {
    variant *found = find_variant(launch, key);
    return found ? found->code : NULL;
}

static unsigned count_variants(const lw_launch *launch) {
    unsigned count = 0;
    for (const variant *each = *list_of(launch); each; each = each->older)
        count += is_for_device(each, launch) && each->code;
    return count;
}

static variant *add_variant(const lw_launch *launch, const lw_code_maker *maker, const void *key) {
    variant *added = calloc(1, sizeof *added + maker->key_size);
    if (!added)
        return NULL;
    added->older = *list_of(launch);
    added->maker = maker;
    added->device_state = launch->queue->device->state;
    lw_mutex_init(&added->making, LW_MUTEX_PLAIN);
    memcpy(added->key, key, maker->key_size);
    *list_of(launch) = added;
    return added;
}

static void *obtain_code(const lw_launch *launch, const lw_code_maker *maker, const void *key, lw_text *log) {
    void *code = find_code(launch, key);
    if (code)
        return code;
    lw_mutex_lock(&launch->module->lock);
    variant *wanted = find_variant(launch, key);
    if (!wanted)
        wanted = add_variant(launch, maker, key);
    lw_mutex_unlock(&launch->module->lock);
    if (!wanted) {
        lw_text_add(log, "out of memory");
        return NULL;
    }
    lw_mutex_lock(&wanted->making);
    if (!wanted->code)
        wanted->code = maker->make(launch->queue->device, launch, key, log);
    lw_mutex_unlock(&wanted->making);
    return wanted->code;
}

static bool fits_group(const lw_launch *launch, const lw_code_maker *maker, const void *code) {
    return !maker->fits_group || maker->fits_group(code, launch);
}

/* For a launch that has no code for exactly its key. */
static void *obtain_nearest_code(const lw_launch *launch, const lw_code_maker *maker, void *key, lw_text *log) {
    unsigned count = count_variants(launch);
    uint64_t general_key[LW_DIVIDE_UP(maker->key_size, sizeof(uint64_t))];
    memcpy(general_key, key, maker->key_size);
    if (count >= VARIANTS_WITH_GROUP_SIZE && !launch->kernel->required_group_size[0]) {
        maker->forget_group_size(general_key, launch->kernel);
        void *known = find_code(launch, general_key);
        if (known && fits_group(launch, maker, known))
            return known;
    }
    if (count >= VARIANTS_WITH_KNOWN_ARGUMENTS) {
        maker->forget_known_arguments(general_key);
        maker->forget_known_arguments(key);
    }
    void *general = obtain_code(launch, maker, general_key, log);
    if (!general || fits_group(launch, maker, general))
        return general;
    return obtain_code(launch, maker, key, log);
}

cl_int lw_launch_choose_code(lw_launch *launch, const lw_code_maker *maker, void *key) {
    launch->code = find_code(launch, key);
    if (launch->code)
        return CL_SUCCESS;
    lw_text log = {0};
    cl_int error = CL_SUCCESS;
    launch->code = obtain_nearest_code(launch, maker, key, &log);
    if (!launch->code)
        error = lw_fail(launch->queue->context, CL_OUT_OF_RESOURCES, "no %s for kernel '%s': %s", maker->product,
                        launch->kernel->name, lw_text_string(&log));
    lw_text_free(&log);
    return error;
}

void lw_variants_free(variant *newest) {
    for (variant *each = newest, *older; each; each = older) {
        older = each->older;
        if (each->code)
            each->maker->free(each->code);
        lw_mutex_destroy(&each->making);
        free(each);
    }
}
