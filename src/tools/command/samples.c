/* Reading samples, and writing results, as the options say. */
#include "tools/command/samples.h"

#include "base/file.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* FIRST, or FIRST-LAST. */
static bool parse_lines(const char *text, lw_csv_options *options) {
    char *end;
    if (text[strspn(text, "0123456789-")] || *text == '-')
        return false;
    options->first_line = strtoul(text, &end, 10);
    bool has_last = *end == '-' && end[1] != '-';
    if (has_last)
        options->last_line = strtoul(end + 1, &end, 10);
    return !*end && options->first_line > 0 && (!has_last || options->last_line >= options->first_line);
}

int lw_check_sample_options(const lw_sample_options *given, bool is_signal, lw_csv_options *options) {
    const char *decimal = given->decimal;
    *options = (lw_csv_options){decimal ? *decimal : 0, given->columns.items, given->columns.count,
                                .time_column = given->time};
    if (is_signal)
        options->use_of_times = isnan(given->rate) ? LW_TIMES_GIVE_RATE : LW_TIMES_ARE_LEFT_OUT;
    if (decimal && strcmp(decimal, ".") && strcmp(decimal, ","))
        return lw_cli_usage_error("--decimal is . or , and not '%s'", decimal);
    if (given->lines && !parse_lines(given->lines, options))
        return lw_cli_usage_error("--lines is a first line or a range, such as 3 or 3-100, and not '%s'", given->lines);
    if (given->rate < 1e-15 || given->rate > 1e15)
        return lw_cli_usage_error("--rate takes a number from 1e-15 to 1e15, not %g", given->rate);
    return LW_EXIT_FINE;
}

bool lw_read_array_operand(const char *operand, const char *path, const lw_csv_options *options, lw_array *array,
                           lw_text *why) {
    if (!lw_load_array(path, options, array, why))
        return false;
    if (why->size)
        lw_cli_tell("%s: %s", operand, lw_text_string(why));
    lw_text_free(why);
    if (array->rank == 0)
        return lw_refuse(why, "it holds a scalar, not an array");
    return lw_array_points(array) || lw_refuse(why, "the array is empty: an axis has length zero");
}

bool lw_check_signal(const lw_sample_options *given, lw_array *signal, lw_text *why) {
    if (signal->rank > 2)
        return lw_refuse(why, "a signal is samples, or samples by channels, and this array has %d axes", signal->rank);
    if (signal->rank == 2 && signal->shape[0] < signal->shape[1])
        return lw_refuse(why, "it has %zu rows of %zu channels; each sample needs a row, so is it transposed?",
                         signal->shape[0], signal->shape[1]);
    if (lw_describe_gaps(signal, why))
        return lw_refuse(why, "; no frequency would have a value, so mend that or leave it out");
    signal->rate = isnan(given->rate) ? signal->rate : given->rate;
    return signal->rate ||
           lw_refuse(why, "the file does not tell its rate; give --rate, or a table's column of times with --time");
}

bool lw_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

int lw_write_output(const char *path, lw_text *bytes) {
    if (strcmp(path, "-") == 0)
        return lw_cli_print(bytes);
    bool written = !bytes->failed && lw_file_write(path, bytes->data, bytes->size, 0666);
    int status =
        written ? LW_EXIT_FINE : lw_cli_fail("cannot write %s: %s", path, strerror(bytes->failed ? ENOMEM : errno));
    lw_text_free(bytes);
    return status;
}
