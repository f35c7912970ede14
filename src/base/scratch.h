/* Temporary folders, private to the user. */
#pragma once

#include "base/os/path.h"
#include "base/text.h"

/* Makes an empty folder in $TMPDIR, or wherever else is writable, and puts its absolute path in an empty text.
 * On failure the cause is in errno. */
bool lw_make_scratch_folder(lw_text *path);
