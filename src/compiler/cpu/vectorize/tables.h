/* Look-ups: loads that are done by shuffling a short table in registers. */
#pragma once

#include "compiler/cpu/vectorize/access.h"
#include "compiler/cpu/vectorize/permute.h"

/* How many elements one shuffle picks from; 0 if the processor has none for this type and width. */
unsigned lw_elements_in_shuffle(const lw_isa *isa, const lw_access *access, unsigned width);
/* For an access that would be gathered. The length is 0 where there is no table. */
lw_table lw_find_table(const lw_divergence *analysis, const lw_isa *isa, const lw_access *access);
