/* Program binaries in memory. */
#include "driver/runtime/module.h"

#include "base/os/environment.h"
#include "driver/runtime/variant.h"

#include <errno.h>
#include <stdlib.h>

static bool read_binary(lw_module *module, const char **reason) {
    errno = 0;
    const char *flaw = lw_binary_read(lw_bytes_of_text(&module->bytes), &module->binary);
    bool is_to_blame = errno != ENOMEM;
    *reason = is_to_blame ? flaw : NULL;
    return !flaw;
}

lw_module *lw_module_create(lw_bytes bytes, const char **reason) {
    *reason = NULL;
    lw_module *module = calloc(1, sizeof *module);
    if (!module)
        return NULL;
    module->references = module->holds = 1;
    module->hash = lw_hash_of(bytes.data, bytes.size);
    lw_mutex_init(&module->lock, LW_MUTEX_PLAIN);
    lw_text_append(&module->bytes, bytes.data, bytes.size);
    if (!module->bytes.failed && read_binary(module, reason))
        module->variants = calloc((size_t)module->binary.kernel_count + 1, sizeof *module->variants);
    if (module->variants)
        return module;
    lw_module_release(module);
    return NULL;
}

lw_module *lw_module_retain(lw_module *module) {
    if (module)
        atomic_fetch_add_explicit(&module->references, 1, memory_order_relaxed);
    return module;
}

void lw_module_release(lw_module *module) {
    if (!module || atomic_fetch_sub(&module->references, 1) != 1)
        return;
    for (uint32_t i = 0; module->variants && i < module->binary.kernel_count; i++)
        lw_variants_unload(module->variants[i]);
    if (module->variables)
        module->free_variables(module->variables);
    lw_module_drop(module);
}

void lw_module_hold(lw_module *module) {
    module->holds++;
}

void lw_module_drop(lw_module *module) {
    if (--module->holds)
        return;
    for (uint32_t i = 0; module->variants && i < module->binary.kernel_count; i++)
        lw_variants_free(module->variants[i]);
    free(module->variants);
    free(module->environment);
    lw_mutex_destroy(&module->lock);
    lw_binary_free(&module->binary);
    lw_text_free(&module->bytes);
    free(module);
}

bool lw_module_retain_if_alive(lw_module *module) {
    for (unsigned count = module->references; count;)
        if (atomic_compare_exchange_weak(&module->references, &count, count + 1))
            return true;
    return false;
}

bool lw_module_keep_environment(lw_module *module) {
    char **copy = module->environment ? NULL : lw_copy_environment();
    if (copy && !atomic_compare_exchange_strong(&module->environment, &(char **){NULL}, copy))
        free(copy);
    return module->environment;
}
