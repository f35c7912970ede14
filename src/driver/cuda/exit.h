/* Keeps CUDA working through the program's exit handlers and destructors. */
#pragma once

#include <link.h>

/* For a library whose constructors have yet to run. Its exit handlers will wait until it is finalized. */
void lw_postpone_exit_handlers(const struct link_map *library);
