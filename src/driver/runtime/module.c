/* Program binaries in memory. */
#include "driver/runtime/module.h"

#include <errno.h>
#include <stdlib.h>

lw_module *lw_module_create(lw_bytes bytes, const char **reason) {
    *reason = NULL;
    lw_module *module = calloc(1, sizeof *module);
    if (!module)
        return NULL;
    module->references = 1;
    pthread_mutex_init(&module->lock, NULL);
    lw_text_append(&module->bytes, bytes.data, bytes.size);
    errno = 0;
    if (!module->bytes.failed)
        *reason = lw_binary_read(lw_bytes_of_text(&module->bytes), &module->binary);
    if (module->bytes.failed || *reason) {
        *reason = errno == ENOMEM ? NULL : *reason; /* the binary is not to blame */
        lw_module_release(module);
        return NULL;
    }
    return module;
}

lw_module *lw_module_retain(lw_module *module) {
    if (module)
        atomic_fetch_add_explicit(&module->references, 1, memory_order_relaxed);
    return module;
}

void lw_module_release(lw_module *module) {
    if (!module || atomic_fetch_sub(&module->references, 1) != 1)
        return;
    if (module->code)
        module->free_code(module->code);
    pthread_mutex_destroy(&module->lock);
    lw_binary_free(&module->binary);
    lw_text_free(&module->bytes);
    free(module);
}
