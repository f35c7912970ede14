/* Times as loggers write them: 12:00:01.5, or that behind a date, as in 2024-03-01T12:00:01.5Z. */
#include "libraries/fft/files/sheet.h"

#include <ctype.h>
#include <string.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

static bool take(const char **text, const char *marks) {
    bool is_there = **text && strchr(marks, **text);
    *text += is_there;
    return is_there;
}

static bool take_digits(const char **text, int least, int most, long *number) {
    int count = 0;
    for (*number = 0; count < most && isdigit((unsigned char)**text); count++)
        *number = 10 * *number + *(*text)++ - '0';
    return count >= least;
}

/* With March as a year's first month, its leap day is its last. */
static long days_of(long year, long month, long day) {
    long years = year - (month <= 2), months = (month + 9) % 12;
    long leap_days = years / 4 - years / 100 + years / 400, days_of_months = (153 * months + 2) / 5;
    return 365 * years + leap_days + days_of_months + day;
}

static bool take_month(const char **text, long *month) {
    static const char names[] = "janfebmaraprmayjunjulaugsepoctnovdec";
    for (*month = 1; *month <= 12; ++*month) {
        if (strncasecmp(*text, names + 3 * (*month - 1), 3) == 0) {
            while (isalpha((unsigned char)**text))
                ++*text;
            return true;
        }
    }
    return take_digits(text, 1, 2, month);
}

static bool take_date_as(const char **text, const char *order, const char *marks, long *days) {
    const char *rest = *text;
    long year = 0, month = 0, day = 0;
    for (const char *field = order; *field; field++) {
        bool is_there = *field == 'y'   ? take_digits(&rest, 4, 4, &year)
                        : *field == 'm' ? take_month(&rest, &month)
                                        : take_digits(&rest, 1, 2, &day);
        if (!is_there || (field[1] && !take(&rest, marks)))
            return false;
    }
    if (month < 1 || month > 12 || day < 1 || day > 31)
        return false;
    *days = days_of(year, month, day);
    *text = rest;
    return true;
}

static bool take_date(const char **text, bool is_day_first, long *days) {
    return take_date_as(text, "ymd", "-/", days) || take_date_as(text, "dmy", ". -", days) ||
           take_date_as(text, is_day_first ? "dmy" : "mdy", "/", days);
}

static double take_fraction(const char **text) {
    double fraction = 0, unit = 1;
    if (take(text, ".,"))
        while (isdigit((unsigned char)**text))
            fraction += (*(*text)++ - '0') * (unit /= 10);
    return fraction;
}

/* Without a date, 10:30 may be hours or minutes. */
static bool take_clock(const char **text, bool has_date, lw_moment *moment) {
    long hours, minutes, seconds = 0;
    if (!take_digits(text, 1, 4, &hours) || !take(text, ":") || !take_digits(text, 2, 2, &minutes))
        return false;
    if (take(text, ":") ? !take_digits(text, 2, 2, &seconds) : !has_date)
        return false;
    moment->fraction = take_fraction(text);
    bool is_afternoon = strcasecmp(*text, " PM") == 0;
    if (is_afternoon || strcasecmp(*text, " AM") == 0) {
        hours = hours % 12 + (is_afternoon ? 12 : 0);
        *text += strlen(*text);
    }
    moment->whole += (double)(hours * HOUR + minutes * MINUTE + seconds);
    return true;
}

static bool take_zone(const char **text, lw_moment *moment) {
    long sign = **text == '-' ? -1 : 1, hours, minutes;
    if (take(text, "Z") || !take(text, "+-"))
        return true;
    if (!take_digits(text, 2, 2, &hours))
        return false;
    take(text, ":");
    take_digits(text, 0, 2, &minutes);
    moment->whole -= (double)(sign * (hours * HOUR + minutes * MINUTE));
    return true;
}

bool lw_parse_stamp(const char *cell, bool is_day_first, lw_moment *moment) {
    long days = 0;
    bool has_date = take_date(&cell, is_day_first, &days);
    *moment = (lw_moment){.whole = (double)days * DAY, .period = has_date ? 0 : DAY};
    if (has_date && !take(&cell, "T "))
        return !*cell;
    return take_clock(&cell, has_date, moment) && take_zone(&cell, moment) && !*cell;
}
