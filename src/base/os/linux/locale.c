/* A thread's own locale. */
#include "base/os/locale.h"

#include <locale.h>
#include <string.h>

void *lw_enter_plain_locale(void) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    return plain ? uselocale(plain) : NULL;
}

void lw_leave_plain_locale(void *earlier) {
    if (earlier)
        freelocale(uselocale(earlier));
}

const char *lw_describe_errno(int cause) {
    return strerrordesc_np(cause);
}
