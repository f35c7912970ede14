/* Between our UTF-8 and Windows's wide strings. The caller frees each result, which is NULL on failure. */
#pragma once

#include <wchar.h>

wchar_t *lw_to_wide(const char *string);
char *lw_to_utf8(const wchar_t *string);

/* "Access is denied (error 5)". The text lasts until this thread's next call. */
const char *lw_describe_error(unsigned long error);
