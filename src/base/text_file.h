/* Turns bytes into text, for every part of Lanework. A byte order mark at the start says that they are UTF-8 or UTF-16.
 * Without one they are taken as they are: nothing is guessed. */
#pragma once

#include "base/text.h"

/* The encoding that the bytes' byte order mark names, or NULL if they have none. */
const char *lw_marked_encoding(const char *bytes, size_t size);

/* Rewrites the bytes as UTF-8 without the mark. Fails with EILSEQ on malformed UTF-16, or with ENOMEM. */
bool lw_decode_text(lw_text *text);
/* That failure in words. */
const char *lw_decoding_failure(void);

/* Of bytes that are not yet decoded: how many precede the first NUL character, and whether only zeros follow it. */
size_t lw_size_before_nul(const char *bytes, size_t size);
bool lw_is_padded_text(const char *bytes, size_t size);

/* Like lw_file_read, but decodes. Fails with EILSEQ on what is not text. */
bool lw_file_read_text(const char *path, size_t limit, lw_text *contents);
