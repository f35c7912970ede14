/* Times and sizes for people. */
#include "tools/trace/units.h"

static void format_scaled(lw_text *text, double value, double step, const char *const units[4]) {
    int unit = 0;
    for (; unit < 3 && value >= 999.5; unit++)
        value /= step;
    int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    lw_text_format(text, "%.*f %s", decimals, value, units[unit]);
}

void lw_format_time(lw_text *text, double nanoseconds) {
    format_scaled(text, nanoseconds, 1000, (const char *const[]){"ns", "us", "ms", "s"});
}

void lw_format_size(lw_text *text, double bytes) {
    format_scaled(text, bytes, 1024, (const char *const[]){"B", "KiB", "MiB", "GiB"});
}
