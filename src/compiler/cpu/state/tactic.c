/* The names of tactics. */
#include "compiler/cpu/state/tactic.h"

#include "compiler/ir/reply.h"

#include <stdio.h>
#include <string.h>

lw_tactic_name lw_name_tactic(lw_tactic tactic) {
    static const char *const forms[LW_FORM_COUNT] = {
        [LW_FORM_X] = "x",           [LW_FORM_Y] = "y",           [LW_FORM_SQUARE] = "square", [LW_FORM_LONG] = "long",
        [LW_FORM_REFILL] = "refill", [LW_FORM_SCALAR] = "scalar", [LW_FORM_OWN] = "own",
    };
    lw_tactic_name result = {0};
    if (tactic.form != LW_FORM_OF_MODEL)
        snprintf(result.name, sizeof result.name, "%s:%ux%u%s", forms[tactic.form], 1U << tactic.parts[0],
                 1U << tactic.parts[1], tactic.walks_in_bands ? ":bands" : "");
    return result;
}

lw_tactic lw_tactic_named(const char *name) {
    lw_tactic tactic = {.walks_in_bands = strstr(name, ":bands")};
    for (tactic.form = 0; tactic.form < LW_FORM_COUNT; tactic.form++)
        for (tactic.parts[0] = 0; tactic.parts[0] <= LW_MOST_PART_BITS; tactic.parts[0]++)
            for (tactic.parts[1] = 0; tactic.parts[0] + tactic.parts[1] <= LW_MOST_PART_BITS; tactic.parts[1]++)
                if (strcmp(lw_name_tactic(tactic).name, name) == 0)
                    return tactic;
    lw_fatal("no tactic is named '%s'; a name is like x:4x2, y:1x1, square:1x1, long:2x1, scalar:1x1 or own:2x1:bands",
             name);
}
