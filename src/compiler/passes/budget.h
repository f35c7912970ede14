/* Every pass that grows code draws on the unit's one budget (abi/budget.h), so that the time and the memory that a
 * kernel takes to compile follow its source's size and not its expansion. Sizes are instructions of one work-item. */
#pragma once

#include "compiler/ir/unit.h"

/* The limit is `least`, or `factor` times the source's size if that is more; and then scaled by the setting. */
void lw_open_budget(lw_unit *unit, double source_size, double least, double factor);
double lw_budget_left(const lw_unit *unit);
/* For growth that has happened, even past the limit. Shrinking gives nothing back. */
void lw_spend(lw_unit *unit, lw_budget_use use, double size);
/* Spends only if enough is left. */
bool lw_try_to_spend(lw_unit *unit, lw_budget_use use, double size);
