/* A program's variables on a card. Only a thread of the application's may call. */
#pragma once

#include "driver/cuda/card.h"
#include "driver/runtime/module.h"

/* Loads and constructs them at the first call. Gives the address of their table, or 0 if there are none. */
bool lw_cuda_find_variables(lw_card *card, lw_module *module, lw_cu_address *table, lw_text *log);
