/* The system's decoder of UTF-16. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* `to` needs room for three bytes of UTF-8 for each unit. Returns how many it took, or -1 with errno, which is EILSEQ
 * for text that is cut short or malformed. */
ptrdiff_t lw_decode_utf16(const char *from, size_t size, bool is_big_endian, char *to);
