/* What `fft` and `spectrogram` share: the options that say how to read a table and at what rate, and their output. */
#pragma once

#include "libraries/fft/files/files.h"
#include "tools/command/cli.h"

typedef struct {
    lw_option_list columns;
    const char *lines, *decimal, *time;
    double rate; /* starts as NaN */
} lw_sample_options;

#define LW_SAMPLE_OPTIONS(given)                                                                                       \
    {"rate", 0, "HZ", "the samples in a second, where the file does not tell", .real = &(given).rate},                 \
        {"time", 0, "NAME", "take the rate from this column of a table, by name or from 1", .string = &(given).time},  \
        {"column", 0, "NAME", "use this column of a table, by name or from 1; may be repeated",                        \
         .list = &(given).columns},                                                                                    \
        {"lines", 0, "RANGE", "a table's lines of data, such as 3 (to its end) or 3-100", .string = &(given).lines}, { \
        "decimal", 0, "MARK", "a table's decimal mark, where the file is ambiguous", .string = &(given).decimal        \
    }

/* Returns an exit status. For a signal, a table's times are no data. */
int lw_check_sample_options(const lw_sample_options *given, bool is_signal, lw_csv_options *options);

/* These print any warning. A signal is samples, or samples by channels; all are finite, and it has a rate. */
bool lw_read_array_operand(const char *operand, const char *path, const lw_csv_options *options, lw_array *array,
                           lw_text *why);
bool lw_check_signal(const lw_sample_options *given, lw_array *signal, lw_text *why);

bool lw_has_extension(const char *path, const char *extension);

/* To a file, or to standard output for "-". Frees the bytes, and returns an exit status. */
int lw_write_output(const char *path, lw_text *bytes);
