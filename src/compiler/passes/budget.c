/* Keeps the budget's books. */
#include "compiler/passes/budget.h"

void lw_open_budget(lw_unit *unit, double source_size, double least, double factor) {
    double usual = LW_MAX(least, factor * source_size);
    unit->budget = (lw_budget){.source_size = source_size, .limit = usual * unit->budget_percent / LW_USUAL_BUDGET};
}

double lw_budget_left(const lw_unit *unit) {
    double left = unit->budget.limit;
    for (size_t use = 0; use < LW_BUDGET_USE_COUNT; use++)
        left -= unit->budget.spent[use];
    return LW_MAX(left, 0);
}

void lw_spend(lw_unit *unit, lw_budget_use use, double size) {
    unit->budget.spent[use] += LW_MAX(size, 0);
}

bool lw_try_to_spend(lw_unit *unit, lw_budget_use use, double size) {
    bool is_affordable = size <= lw_budget_left(unit);
    if (is_affordable)
        lw_spend(unit, use, size);
    return is_affordable;
}
