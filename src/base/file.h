/* Whole files, and paths relative to our own. Any thread may call. A function that returns false leaves the cause in
 * errno; results are appended to a text that the caller owns. */
#pragma once

#include "base/os/file.h"
#include "base/os/path.h"
#include "base/text.h"

/* Reads to the end, so pipes and /proc work. Fails with EFBIG past `limit` bytes. */
bool lw_file_read(const char *path, size_t limit, lw_text *contents);
bool lw_file_read_descriptor(int descriptor, size_t limit, lw_text *contents);

/* Writes beside `path`, then renames: a reader sees the old file or the new one, never a part. `mode` is for a new
 * file: one that exists keeps its own. A symbolic link is followed, and what is no regular file (a pipe, /dev/stdout, a
 * link to a file yet to be made) is written in place. */
bool lw_file_write(const char *path, const void *bytes, size_t size, unsigned mode);

/* The absolute path of `relative` in the tree that holds this code. "lib/liblanework.so" is right for an executable or
 * library in bin/, lib/ or lib/lanework/, built or installed. */
bool lw_own_path(const char *relative, lw_text *path);
