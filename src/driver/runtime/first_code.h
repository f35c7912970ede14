/* Gets a variant the first code of its own, from the cache or the compiler. The caller has the variant's claim. */
#pragma once

#include "driver/runtime/variant.h"

/* With `only_recalls` among the terms, no compiler runs. A failure's reason is added to `log`. */
bool lw_make_first_code(lw_variant *variant, const lw_compile_terms *terms, lw_text *log);

/* Leaves that, and the claim, to an errand, so that the application can go on to its next kernel. The module has its
 * environment. A failure is reported to the queue's context. False if there is no thread or no memory for it. */
bool lw_promise_first_code(lw_variant *variant, const lw_compile_terms *terms, cl_command_queue queue);

/* Needs no claim. The event, held, that completes when the errand has ended, with or without code; or NULL. */
cl_event lw_hold_arrival(lw_variant *variant);

/* Adds the words in which an enqueue, or such an errand, says that there is no code. */
void lw_explain_missing_code(const lw_variant *variant, const lw_text *log, lw_text *explanation);
