/* The work on finished PTX. */
#pragma once

#include "base/wire.h"

/* The first line that LLVM has written in another form than lw_guard_ptx_text counts on, or NULL. */
const char *lw_find_unexpected_ptx(const char *text);
lw_bytes lw_guard_ptx_text(lw_bytes ptx);
