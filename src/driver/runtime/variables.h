/* A module's program-scope variables, which its device loads and constructs before the first of its kernels. */
#pragma once

#include "driver/runtime/compiler.h"

/* Returns NULL after a failure, which it adds to the log. */
typedef void *lw_variables_maker(const lw_module *module, void *state, lw_text *log);

static inline bool lw_module_has_variables(const lw_module *module) {
    return module->binary.flags & (LW_BINARY_HAS_VARIABLES | LW_BINARY_HAS_CONSTRUCTORS);
}

/* The device's own form of them, made at the first call. An errand must not make them, since a child of fork would
 * find the lock held: the first code of such a module is made on a thread of the application's. */
void *lw_obtain_variables(lw_module *module, lw_variables_maker *make, void (*release)(void *variables), void *state,
                          lw_text *log);

/* For the variables' object or their constructor. A failure goes to the log. */
bool lw_compile_for_variables(const lw_module *module, lw_request request, lw_outcome *outcome, lw_text *log);
