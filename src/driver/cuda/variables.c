/* The variables are a CUDA module of their own, to which each kernel's module is linked as it is loaded. */
#include "driver/cuda/variables.h"

#include "abi/cuda.h"
#include "driver/cuda/module.h"
#include "driver/cuda/work.h"
#include "driver/runtime/variables.h"

#include <stdlib.h>

typedef struct {
    lw_cuda_code *holder;
    lw_cu_address table;
    lw_cuda_code *constructor; /* kept, since the variables may point to its constants */
} card_variables;

static void free_card_variables(void *pointer) {
    card_variables *variables = pointer;
    lw_cuda_unload(variables->constructor);
    lw_cuda_unload(variables->holder);
    free(variables);
}

static bool load_holder(lw_card *card, const lw_module *module, card_variables *variables, lw_text *log) {
    if (!(module->binary.flags & LW_BINARY_HAS_VARIABLES))
        return true;
    lw_request request = {.kind = LW_REQUEST_VARIABLES, .cuda_variant.sm = card->sm};
    lw_outcome outcome = {0};
    if (lw_compile_for_variables(module, request, &outcome, log))
        variables->holder = lw_cuda_load_variables(card, &outcome.reply, &variables->table, log);
    lw_outcome_free(&outcome);
    return variables->holder;
}

static bool launch_constructor(lw_card *card, lw_cuda_code *code, lw_text *log) {
    static const lw_kernel_info info = {.name = LW_CONSTRUCTOR_KERNEL, .flags = LW_KERNEL_USES_PRINTF};
    lw_range one_item = {.dimensions = 1, .global = {1, 1, 1}, .local = {1, 1, 1}};
    lw_work work = {.kind = LW_LAUNCH, .launch = {.kernel = &info, .range = one_item, .code = code}};
    lw_cu_result result = lw_card_enter(card);
    if (!result) {
        result = lw_cuda_perform(card, &work);
        lw_card_leave();
    }
    if (result)
        lw_text_format(log, "the constructors of the program's variables failed: %s", lw_cu_reason(result));
    return !result;
}

static bool construct(lw_card *card, const lw_module *module, card_variables *variables, lw_text *log) {
    if (!(module->binary.flags & LW_BINARY_HAS_CONSTRUCTORS))
        return true;
    lw_cuda_variant plain = {card->sm, LW_CUDA_PLAIN_RANGE, .work_dim = 1, .size = {1, 1, 1}};
    lw_request request = {.kind = LW_REQUEST_CODE, .kernel = LW_CONSTRUCTOR_KERNEL, .cuda_variant = plain};
    lw_outcome outcome = {0};
    if (lw_compile_for_variables(module, request, &outcome, log))
        variables->constructor = lw_cuda_load_kernel(card, &outcome.reply, request.kernel, variables->table, log);
    lw_outcome_free(&outcome);
    return variables->constructor && launch_constructor(card, variables->constructor, log);
}

static void *make_card_variables(const lw_module *module, void *card, lw_text *log) {
    card_variables *variables = calloc(1, sizeof *variables);
    if (!variables) {
        lw_text_add(log, "out of memory");
        return NULL;
    }
    if (load_holder(card, module, variables, log) && construct(card, module, variables, log))
        return variables;
    free_card_variables(variables);
    return NULL;
}

bool lw_cuda_find_variables(lw_card *card, lw_module *module, lw_cu_address *table, lw_text *log) {
    *table = 0;
    if (!lw_module_has_variables(module))
        return true;
    const card_variables *variables = lw_obtain_variables(module, make_card_variables, free_card_variables, card, log);
    if (variables)
        *table = variables->table;
    return variables;
}
