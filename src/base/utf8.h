/* Single characters of UTF-8. Whole texts are the business of text_file.h. */
#pragma once

#include "base/text.h"

#include <stdint.h>

#define LW_UTF8_MARK "\xef\xbb\xbf" /* the byte order mark */

enum { LW_NO_CHARACTER = -1, LW_LONGEST_UTF8 = 4 };

/* Decodes the first character of at least one byte, and returns its length. A byte that starts no valid sequence is
 * LW_NO_CHARACTER, of length 1. */
size_t lw_decode_utf8(const char *bytes, size_t size, int32_t *character);

void lw_add_utf8(lw_text *text, uint32_t character);
