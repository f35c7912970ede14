/* A table's column of times: which it is, and the rate of sampling that it gives. */
#include "libraries/fft/files/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How far a time may be off, as a share of the step. Times are rounded, but a missing sample is a whole step. */
static const double leeway = 0.45;

static const struct {
    const char *names;
    double seconds;
} units[] = {
    {" s sec secs second seconds ", 1},
    {" ms msec millis millisecond milliseconds ", 1e-3},
    {" us \u00b5s \u03bcs usec micros microsecond microseconds ", 1e-6},
    {" ns nsec nanosecond nanoseconds ", 1e-9},
    {" ps ", 1e-12},
    {" min minute minutes ", 60},
    {" h hr hour hours ", 3600},
    {" d day days ", 86400},
};

static const char word_ends[] = " _()[]/,.";

static const char *name_of(const lw_sheet *page, size_t column) {
    return page->header == LW_NO_ROW ? "" : lw_cell(page, page->header, column);
}

/* The seconds in the unit that a text such as "time (ms)" or "t_us" names, or 0. */
static double unit_in(const char *text) {
    for (size_t size; *text; text += size + (text[size] != '\0')) {
        size = strcspn(text, word_ends);
        for (size_t i = 0; i < LW_COUNT(units); i++)
            if (lw_is_listed(units[i].names, text, size, true))
                return units[i].seconds;
    }
    return 0;
}

/* A lone T is a temperature as often. */
static bool is_name_of_time(const char *name) {
    static const char words[] = " time timestamp datetime date elapsed zeit temps tiempo seconds millis micros ";
    size_t size = strcspn(name, word_ends);
    return lw_is_listed(words, name, size, true) || (size == 1 && *name == 't');
}

static bool is_moment(const char *cell) {
    lw_moment moment;
    return lw_parse_stamp(cell, true, &moment) || lw_parse_stamp(cell, false, &moment);
}

static size_t guess_time_column(const lw_sheet *page) {
    for (size_t column = 0; column < lw_width(page, page->model); column++)
        if (strchr(lw_cell(page, page->model, column), ':') && is_moment(lw_cell(page, page->model, column)))
            return column;
    for (size_t column = 0; column < lw_width(page, page->model); column++)
        if (is_name_of_time(name_of(page, column)))
            return column;
    return is_moment(lw_label(page, page->model)) ? page->lead : LW_NO_COLUMN;
}

bool lw_find_times(lw_sheet *page) {
    const lw_csv_options *options = page->options;
    page->time_column = guess_time_column(page);
    if (options->time_column && !lw_find_column(page, options->time_column, &page->time_column))
        return false;
    if (options->use_of_times == LW_TIMES_ARE_DATA || options->column_count)
        return true;
    size_t kept = 0;
    for (size_t i = 0; i < page->column_count; i++)
        if (page->columns[i] != page->time_column)
            page->columns[kept++] = page->columns[i];
    page->column_count = kept;
    return kept || lw_refuse(page->why, "it has no column but that of the times; --column makes that the signal");
}

/* A date as a number is Unix's seconds, but also a spreadsheet's days, or Unix's milliseconds. */
static bool may_not_be_seconds(const char *name, double first) {
    bool is_unix_seconds = first >= 1e8 && first < 1e10, is_serial_day = first >= 2e4 && first < 8e4;
    if (strncasecmp(name, "date", strlen("date")) == 0)
        return !is_unix_seconds;
    return (first >= 1e11 && isfinite(first)) || (is_serial_day && strcasestr(name, "stamp"));
}

/* From the rows between the header and the data, or else from the name. */
static bool find_unit(const lw_sheet *page, double *unit) {
    for (size_t row = page->first; page->header != LW_NO_ROW && row-- > page->header;)
        if ((*unit = unit_in(lw_cell(page, row, page->time_column))))
            return true;
    *unit = 1;
    const char *name = name_of(page, page->time_column), *cell = lw_cell(page, page->first, page->time_column);
    lw_number first;
    return !lw_parse_number(cell, page->decimal_mark, &first) || !may_not_be_seconds(name, first.re) ||
           lw_refuse(page->why,
                     "line %zu: the time '%.60s' may count days, seconds or parts of one; put (d), (s), (ms), (us) or "
                     "(ns) behind the column's name, or give --rate",
                     lw_line(page, page->first), cell);
}

static bool read_moment(const lw_sheet *page, size_t row, double unit, bool is_day_first, lw_moment *moment) {
    const char *cell = lw_cell(page, row, page->time_column);
    lw_number number;
    if (lw_parse_number(cell, page->decimal_mark, &number) && !number.is_complex && isfinite(number.re)) {
        *moment = (lw_moment){.whole = number.re * unit};
        return true;
    }
    return lw_parse_stamp(cell, is_day_first, moment) ||
           lw_refuse(page->why,
                     "line %zu, column %zu: '%.60s' is no time such as 1.5, 12:00:01.5 or 2024-03-01 12:00:01; give "
                     "--rate instead",
                     lw_line(page, row), page->time_column + 1, cell);
}

typedef struct {
    double seconds; /* since the first */
    size_t line;
} sample;

static bool read_samples(const lw_sheet *page, bool is_day_first, sample *samples, size_t *count) {
    double unit;
    if (!find_unit(page, &unit))
        return false;
    lw_moment start = {0}, moment;
    for (size_t row = page->first; row < page->end; row++) {
        if (!lw_width(page, row))
            continue;
        if (!read_moment(page, row, unit, is_day_first, &moment))
            return false;
        start = *count ? start : moment;
        double seconds = (moment.whole - start.whole) + (moment.fraction - start.fraction);
        if (*count && moment.period && seconds < samples[*count - 1].seconds - moment.period / 2) {
            start.whole -= moment.period; /* midnight */
            seconds += moment.period;
        }
        samples[(*count)++] = (sample){seconds, lw_line(page, row)};
    }
    return true;
}

static bool check_even(const lw_sheet *page, const sample *samples, size_t count, double step) {
    static const char remedy[] = "a spectrum needs even steps, so mend the table, or give --rate to take it as it is";
    size_t worst = 1;
    for (size_t i = 2; i < count; i++)
        if (fabs(samples[i].seconds - samples[i - 1].seconds - step) >
            fabs(samples[worst].seconds - samples[worst - 1].seconds - step))
            worst = i;
    double worst_step = samples[worst].seconds - samples[worst - 1].seconds;
    if (!(step > 0) || fabs(worst_step - step) > leeway * step)
        return lw_refuse(page->why, "line %zu comes %g s after the one before, and the mean step is %g s; %s",
                         samples[worst].line, worst_step, step, remedy);
    for (size_t i = 1; i < count; i++)
        if (fabs(samples[i].seconds - (double)i * step) > step)
            return lw_refuse(page->why, "by line %zu the times have drifted a whole step of %g s; %s", samples[i].line,
                             step, remedy);
    return true;
}

static bool measure_rate(const lw_sheet *page, bool is_day_first, double *rate) {
    sample *samples = calloc(page->end - page->first, sizeof *samples);
    size_t count = 0;
    if (!samples)
        return lw_refuse(page->why, "there is no memory for the table");
    bool fine = read_samples(page, is_day_first, samples, &count) &&
                (count > 1 || lw_refuse(page->why, "one time gives no rate; give --rate"));
    if (fine) {
        double step = samples[count - 1].seconds / (double)(count - 1);
        fine = check_even(page, samples, count, step);
        *rate = 1 / step;
    }
    free(samples);
    return fine;
}

/* 0 where there is none. It gives no reason. */
static double rate_or_zero(lw_sheet trial, size_t column, bool is_day_first) {
    lw_text ignored = {0};
    trial.why = &ignored;
    trial.time_column = column;
    double rate;
    bool is_even = measure_rate(&trial, is_day_first, &rate);
    lw_text_free(&ignored);
    return is_even ? rate : 0;
}

/* Dates such as 01/02/2024 are read in the order that gives even steps. */
bool lw_measure_rate(const lw_sheet *page, double *rate) {
    const char *first = lw_cell(page, page->first, page->time_column);
    double by_month = strchr(first, '/') ? rate_or_zero(*page, page->time_column, false) : 0;
    if (!by_month)
        return measure_rate(page, true, rate);
    double by_day = rate_or_zero(*page, page->time_column, true);
    *rate = by_month;
    return !by_day || by_day == by_month ||
           lw_refuse(
               page->why,
               "line %zu: in '%.60s' either the day or the month may come first; write the year first, or give --rate",
               lw_line(page, page->first), first);
}

/* Of the first chosen column, which has no name that tells. */
static bool rises_evenly(const lw_sheet *page) {
    enum { FEWEST_ROWS = 8 };
    return page->end - page->first >= FEWEST_ROWS && rate_or_zero(*page, page->columns[0], true);
}

void lw_note_times(const lw_sheet *page) {
    const char *separator = page->why->size ? "; " : "";
    if (page->options->column_count || page->column_count < 2)
        return;
    if (page->time_column == LW_NO_COLUMN && rises_evenly(page))
        lw_text_format(
            page->why,
            "%scolumn %zu rises evenly, and is transformed like the others; if it holds times, give --time %zu",
            separator, page->columns[0] + 1, page->columns[0] + 1);
    else if (page->time_column != LW_NO_COLUMN && page->options->use_of_times == LW_TIMES_ARE_DATA)
        lw_text_format(page->why,
                       "%scolumn %zu, '%s', holds times, and is transformed like the others; --spectrum takes the rate "
                       "from it, and --column leaves it out",
                       separator, page->time_column + 1, name_of(page, page->time_column));
}
