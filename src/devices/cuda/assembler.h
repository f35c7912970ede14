/* What CUDA is given to make a module of. Any thread may call. */
#pragma once

#include "base/text.h"

/* Called once, when libcuda has started. */
void lw_assembler_open(void);

/* The PTX itself, which CUDA assembles. Once the process is exiting CUDA no longer can, and the result is machine code
 * that lies in `storage`. NULL on failure, with the reason in `log`. */
const void *lw_module_image(const char *ptx, unsigned sm, lw_text *storage, lw_text *log);
