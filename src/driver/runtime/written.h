/* Which bytes of a buffer have ever been written. It is kept only under LANEWORK_CHECK, and only for buffers that
 * start without contents and that no GPU can write unseen; for any other object these do nothing. */
#pragma once

#include "driver/runtime/memory.h"
#include "driver/runtime/work.h"

void lw_track_writes(cl_mem buffer);

/* A flag for each of the object's bytes, or NULL. */
char *lw_written_flags(cl_mem memory);

void lw_mark_all_written(cl_mem memory);

/* For any work but a launch, whose checked code marks bytes by itself. A copy hands its source's flags on. */
void lw_mark_written_by(const lw_work *work);
