/* Replaces a variant's provisional code with its best. Where that fails, the variant settles for what it has. Any
 * thread may call, with no lock held. */
#pragma once

#include "driver/runtime/variant.h"

/* Starts an errand for that, unless one is under way. It takes only idle cores, until lw_hasten_better_code. It is
 * given up when the module is released. False if there is no thread or no memory for it. */
bool lw_order_better_code(lw_variant *variant);

/* From now on the errand competes with kernels, if it must. */
void lw_hasten_better_code(lw_variant *variant);

/* On the calling thread, which is the application's and has the claim. What an errand has left `unloaded` is used. */
void lw_make_better_code(lw_variant *variant, const char *reason);
