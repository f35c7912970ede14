/* Some functions must end up in the root, such as those with a barrier, since regions are cut from that. One can be
 * kept all the same: the root then holds one copy of it, which its calls *share*. */
#pragma once

#include "compiler/passes/call_graph.h"

/* Between the opening of a budget and the choice of what to inline. */
void lw_allow_shared_calls(const lw_unit *unit, const lw_call_graph *graph);
/* After it. */
void lw_share_calls(lw_unit *unit, const lw_call_graph *graph);
