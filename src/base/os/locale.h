/* Keeping the host's locale out of our own text. */
#pragma once

/* Puts the calling thread in the "C" locale. The result is for the call that puts it back. */
void *lw_enter_plain_locale(void);
void lw_leave_plain_locale(void *earlier);

/* As strerror, but always in English. */
const char *lw_describe_errno(int cause);
