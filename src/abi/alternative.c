/* Alternatives in words. */
#include "abi/alternative.h"

#include <inttypes.h>

void lw_name_value(uint64_t number, const lw_kernel_info *kernel, lw_text *name) {
    if (number < LW_VALUE_GLOBAL_OFFSET)
        lw_text_format(name, "get_global_size(%" PRIu64 ")", number - LW_VALUE_GLOBAL_SIZE);
    else if (number < LW_VALUE_ARGUMENTS)
        lw_text_format(name, "get_global_offset(%" PRIu64 ")", number - LW_VALUE_GLOBAL_OFFSET);
    else if (*kernel->arguments[number - LW_VALUE_ARGUMENTS].name)
        lw_text_add(name, kernel->arguments[number - LW_VALUE_ARGUMENTS].name);
    else
        lw_text_format(name, "argument %" PRIu64, number - LW_VALUE_ARGUMENTS);
}

void lw_describe_alternative(const lw_alternative *alternative, const lw_kernel_info *kernel, lw_text *description) {
    lw_text_add(description, *alternative->tactic.name ? alternative->tactic.name : "the model's choice");
    for (uint64_t i = 0; i < alternative->fixed_count; i++) {
        lw_text_add(description, i ? ", " : " with ");
        lw_name_value(alternative->fixed[i].number, kernel, description);
        lw_text_format(description, " = %" PRIu64, alternative->fixed[i].bits);
    }
}
