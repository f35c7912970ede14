/* What every device does alike about program-scope variables. */
#include "driver/runtime/variables.h"

void *lw_obtain_variables(lw_module *module, lw_variables_maker *make, void (*release)(void *variables), void *state,
                          lw_text *log) {
    if (module->variables)
        return module->variables;
    lw_mutex_lock(&module->lock);
    module->free_variables = release;
    if (!module->variables)
        module->variables = make(module, state, log);
    lw_mutex_unlock(&module->lock);
    return module->variables;
}

bool lw_compile_for_variables(const lw_module *module, lw_request request, lw_outcome *outcome, lw_text *log) {
    bool is_done = lw_compile_module(module, request, &(lw_compile_terms){.reason = "variables"}, outcome);
    if (!is_done)
        lw_add_compile_failure(outcome, log);
    return is_done;
}
