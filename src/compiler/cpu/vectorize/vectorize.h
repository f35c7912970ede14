/* The pass that turns each region into code for the lanes that were chosen for it. */
#pragma once

#include "compiler/ir/unit.h"

void lw_vectorize(lw_unit *unit);
