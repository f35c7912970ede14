/* Kernel sources as files. */
#pragma once

#include "base/text.h"

/* Reads a file that a user has edited. */
bool lw_read_source(const char *path, lw_text *source, lw_text *why);

/* A header that was given to clCompileProgram. */
typedef struct {
    const char *name;
    lw_text source;
} lw_header;

/* Appends `source` with the text of its included files in place of the directives, so that it builds on another
 * machine. Files are found among the headers, then as the -I options say. Any other directive stays as it is. */
void lw_inline_includes(const char *source, const char *options, const lw_header *headers, size_t header_count,
                        lw_text *result);
