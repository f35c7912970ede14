/* Arrays in people's files. A function that returns false has appended the cause to `why`. */
#pragma once

#include "base/os/path.h"
#include "base/why.h"

#include <stdint.h>

enum { LW_ARRAY_MAX_RANK = 32 };

/* In C order. The owner frees `values`. */
typedef struct {
    int rank;
    size_t shape[LW_ARRAY_MAX_RANK];
    bool is_complex;
    bool is_single; /* the file's precision; the values are doubles all the same */
    double *values;
    double rate;        /* the rows in a second, or 0 if the file does not tell */
    size_t line_of_gap; /* in a table, the first with a NaN or an infinity */
} lw_array;

size_t lw_array_points(const lw_array *array);
size_t lw_array_reals(const lw_array *array);

/* Appends where the first NaN or infinity is, and how many there are. False if there is none. */
bool lw_describe_gaps(const lw_array *array, lw_text *text);

/* Gives the array zeroed values for its shape. */
bool lw_array_allocate(lw_array *array, lw_text *why);

/* Makes axis order[i] the i-th. */
bool lw_array_permute(lw_array *array, const int *order, lw_text *why);

/* Crops the last axis or pads it with zeros, and makes the values complex. */
bool lw_array_make_complex(lw_array *array, size_t last_length, lw_text *why);

/* What becomes of a table's column of times. */
typedef enum { LW_TIMES_ARE_DATA, LW_TIMES_ARE_LEFT_OUT, LW_TIMES_GIVE_RATE } lw_use_of_times;

typedef struct {
    char decimal_mark;    /* 0 to tell from the file */
    const char **columns; /* names, or numbers from 1; none for all */
    size_t column_count;
    size_t first_line, last_line; /* of the data, from 1; 0 to tell from the file */
    lw_use_of_times use_of_times;
    const char *time_column; /* a name or a number; NULL to tell from the file */
} lw_csv_options;

/* Tells the format from the contents. On success, `why` may get a warning. */
bool lw_load_array(const char *path, const lw_csv_options *options, lw_array *array, lw_text *why);

bool lw_check_no_table_options(const lw_csv_options *options, lw_text *why);

/* Whether a regular file is for lw_load_array alone, rather than a recording. */
bool lw_holds_array(const char *path);

/* Replaces the path of a pipe, which cannot be read twice, by that of a copy which lasts as long as this process. */
bool lw_copy_if_piped(const char **path, char copy_path[LW_PATH_SIZE], lw_text *why);

static inline uint64_t lw_read_bits(const unsigned char *bytes, size_t size, bool big_endian) {
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | bytes[big_endian ? i : size - 1 - i];
    return bits;
}

bool lw_is_npy(const lw_text *bytes);
bool lw_parse_npy(const lw_text *bytes, lw_array *array, lw_text *why);
void lw_format_npy(const lw_array *array, lw_text *bytes);

/* Rewrites the text as it goes. */
bool lw_parse_csv(lw_text *text, const lw_csv_options *options, lw_array *array, lw_text *why);
void lw_format_csv(const lw_array *array, lw_text *text);

/* A cell of a table, with '.' or ',' as its decimal mark. */
typedef struct {
    double re, im;
    bool is_complex;
} lw_number;
bool lw_parse_number(const char *cell, char decimal_mark, lw_number *number);

/* Anything that libsndfile reads. */
typedef struct {
    void *file;
    int channels, rate;
    size_t frames; /* as the header promises; 0 if it does not */
    size_t frames_read;
    size_t least_frames; /* with fewer, it is truncated */
} lw_audio;

/* Not from a pipe: only a file can be checked, and libsndfile reads some formats from nothing else. */
bool lw_open_audio(const char *path, lw_audio *audio, lw_text *why);

/* Reads up to `*frames` frames, and sets that to how many there were: 0 at the end. */
bool lw_read_audio(lw_audio *audio, double *samples, size_t *frames, lw_text *why);
void lw_close_audio(lw_audio *audio);

/* A function of a library that is opened on demand, so that the command starts, and starts fast, without it. */
void *lw_library_function(const char *library, const char *name, lw_text *why);
#define LW_FUNCTION(library, name, why) ((__typeof__(&(name)))lw_library_function(library, #name, why))
