/* Spares a region without lanes the visits to work-items that have nothing to do. */
#pragma once

#include "compiler/ir/unit.h"

void lw_add_sieves(lw_unit *unit);
