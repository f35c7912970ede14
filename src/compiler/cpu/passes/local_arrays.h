/* What the passes that lay a `local` array out anew must know of it. */
#pragma once

#include "compiler/cpu/state/state.h"

/* The root's parameter for the kernel's `index`th local variable. */
LLVMValueRef lw_local_variable(const lw_unit *unit, size_t index);
/* Adds the loads and stores through the pointer. Returns false if it serves for anything else, or for a volatile one.
 */
bool lw_find_plain_accesses(LLVMValueRef pointer, lw_list *accesses);
