/* Chooses among a kernel's variants, and decides when one gets code of its own. Variants last as long as their module.
 * Any thread may call, with no lock held. */
#pragma once

#include "driver/runtime/variant.h"

/* Sets the launch's `code`, without a lock if it is in memory. Where that is provisional it sets `variant` too, whose
 * heat the device should add to. Where there is a contest it sets that, unless the launch is being recorded.
 *
 * If the device says that the launch `may_wait`, the code may still be in the making. `code` is then NULL, the work
 * awaits its arrival, and `submit` finds it in the variant, or else none. It reports its own errors. */
cl_int lw_work_choose_code(lw_work *work, const lw_code_maker *maker, const lw_launch_key *key);
