/* Arrays on the host, and the choice of a reader. */
#include "libraries/fft/files/files.h"

#include "base/file.h"
#include "base/text_file.h"

#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TELLING_BYTES = 4096 };

size_t lw_array_points(const lw_array *array) {
    size_t points = 1;
    for (int axis = 0; axis < array->rank; axis++)
        if (__builtin_mul_overflow(points, array->shape[axis], &points) || points > SIZE_MAX / 64)
            return SIZE_MAX / 64;
    return points;
}

size_t lw_array_reals(const lw_array *array) {
    return lw_array_points(array) * (array->is_complex ? 2 : 1);
}

bool lw_describe_gaps(const lw_array *array, lw_text *text) {
    size_t element = array->is_complex ? 2 : 1, count = 0, first = 0;
    for (size_t i = 0, points = lw_array_points(array); i < points; i++) {
        const double *value = array->values + i * element;
        if (!(isfinite(value[0]) && isfinite(value[element - 1])) && count++ == 0)
            first = i;
    }
    if (!count)
        return false;
    const double *value = array->values + first * element;
    if (array->line_of_gap) {
        lw_text_format(text, "line %zu has", array->line_of_gap);
    } else {
        size_t span = lw_array_points(array);
        for (int axis = 0; axis < array->rank; axis++) {
            span /= array->shape[axis];
            lw_text_format(text, "%s%zu", axis ? ", " : "element [", first / span % array->shape[axis]);
        }
        lw_text_add(text, "] is");
    }
    lw_text_add(text, isnan(value[0]) || isnan(value[element - 1]) ? " NaN" : " an infinity");
    if (count > 1)
        lw_text_format(text, ", the first of %zu values that are not finite", count);
    return true;
}

bool lw_array_allocate(lw_array *array, lw_text *why) {
    array->values = calloc(lw_array_reals(array) + 1, sizeof *array->values);
    return array->values || lw_refuse(why, "there is no memory for %zu numbers", lw_array_points(array));
}

bool lw_array_permute(lw_array *array, const int *order, lw_text *why) {
    size_t element = array->is_complex ? 2 : 1, strides[LW_ARRAY_MAX_RANK], index[LW_ARRAY_MAX_RANK] = {0};
    lw_array result = *array;
    bool moves = false;
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        strides[axis] = axis == array->rank - 1 ? element : strides[axis + 1] * array->shape[axis + 1];
        result.shape[axis] = array->shape[order[axis]];
        moves |= order[axis] != axis;
    }
    if (!moves || !lw_array_allocate(&result, why))
        return !moves;
    for (size_t to = 0, from = 0, end = lw_array_reals(array); to < end; to += element) {
        memcpy(result.values + to, array->values + from, element * sizeof(double));
        for (int axis = array->rank - 1; axis >= 0; index[axis--] = 0) {
            from += strides[order[axis]];
            if (++index[axis] < result.shape[axis])
                break;
            from -= strides[order[axis]] * result.shape[axis];
        }
    }
    free(array->values);
    *array = result;
    return true;
}

bool lw_array_make_complex(lw_array *array, size_t last_length, lw_text *why) {
    size_t old_length = array->shape[array->rank - 1], element = array->is_complex ? 2 : 1;
    if (array->is_complex && last_length == old_length)
        return true;
    lw_array result = *array;
    result.is_complex = true;
    result.shape[array->rank - 1] = last_length;
    if (!lw_array_allocate(&result, why))
        return false;
    for (size_t line = 0, lines = lw_array_points(array) / old_length; line < lines; line++)
        for (size_t i = 0; i < LW_MIN(old_length, last_length); i++)
            memcpy(result.values + 2 * (line * last_length + i), array->values + element * (line * old_length + i),
                   element * sizeof(double));
    free(array->values);
    *array = result;
    return true;
}

static bool read_recording(const char *path, lw_array *array, lw_text *why) {
    enum { BLOCK = 1 << 16 };
    lw_audio audio;
    if (!lw_open_audio(path, &audio, why))
        return false;
    static double block[BLOCK];
    lw_text samples = {0};
    size_t frames = BLOCK / audio.channels;
    bool fine = true;
    while (frames && (fine = lw_read_audio(&audio, block, &frames, why)))
        lw_text_append(&samples, block, frames * audio.channels * sizeof *block);
    *array = (lw_array){audio.channels > 1 ? 2 : 1,
                        {audio.frames_read, audio.channels},
                        .values = (double *)samples.data,
                        .rate = audio.rate};
    lw_close_audio(&audio);
    return fine && (!samples.failed || lw_refuse(why, "there is no memory for the recording"));
}

/* A pipe cannot be read twice, so libsndfile gets a copy of what came through it. */
static bool parse_recording(const char *path, const lw_text *bytes, lw_array *array, lw_text *why) {
    lw_file_facts facts;
    if (lw_inspect_path(path, &facts) && facts.kind == LW_FILE_REGULAR)
        return read_recording(path, array, why);
    char copy_path[LW_PATH_SIZE];
    int copy = lw_make_memory_file("recording");
    lw_path_of_file(copy, copy_path);
    bool fine = copy >= 0 && lw_write_all(copy, bytes->data, bytes->size) ? read_recording(copy_path, array, why)
                                                                          : lw_refuse(why, "%s", strerror(errno));
    if (copy >= 0)
        lw_close_file(copy);
    return fine;
}

static bool is_text(const lw_text *bytes) {
    for (size_t i = 0; i < LW_MIN(bytes->size, TELLING_BYTES); i++)
        if ((unsigned char)bytes->data[i] < '\t')
            return false;
    return true;
}

bool lw_check_no_table_options(const lw_csv_options *options, lw_text *why) {
    const char *name = options->column_count ? "column" : options->first_line ? "lines" : "time";
    return !(options->column_count || options->first_line || options->time_column) ||
           lw_refuse(why, "--%s is for tables of text, and this is none", name);
}

static bool is_zip(const lw_text *bytes) {
    return lw_starts_with(bytes->data, "PK");
}

bool lw_holds_array(const char *path) {
    char start[TELLING_BYTES + 1] = "";
    int file = lw_open_file(path, LW_OPEN_READ, 0);
    ptrdiff_t size = file >= 0 ? lw_read_some(file, start, TELLING_BYTES) : -1;
    if (file >= 0)
        lw_close_file(file);
    lw_text bytes = {.data = start, .size = size};
    return size >= 0 && (lw_is_npy(&bytes) || is_text(&bytes) || is_zip(&bytes) || lw_marked_encoding(start, size));
}

static bool parse_array(const char *path, lw_text *bytes, const lw_csv_options *options, lw_array *array,
                        lw_text *why) {
    if (!lw_decode_text(bytes))
        return lw_refuse(why, "%s", lw_decoding_failure());
    if (bytes->size == 0)
        return lw_refuse(why, "the file is empty");
    if (!lw_is_npy(bytes) && is_text(bytes))
        return lw_parse_csv(bytes, options, array, why);
    if (!lw_check_no_table_options(options, why))
        return false;
    if (lw_is_npy(bytes))
        return lw_parse_npy(bytes, array, why);
    if (is_zip(bytes))
        return lw_refuse(why,
                         "it is a ZIP archive, such as .npz or .xlsx; save one array as .npy, or the sheet as CSV");
    return parse_recording(path, bytes, array, why);
}

bool lw_load_array(const char *path, const lw_csv_options *options, lw_array *array, lw_text *why) {
    lw_text bytes = {0};
    *array = (lw_array){0};
    bool fine = lw_file_read(path, SIZE_MAX / 4, &bytes) ? parse_array(path, &bytes, options, array, why)
                                                         : lw_refuse(why, "%s", strerror(errno));
    lw_text_free(&bytes);
    return fine;
}
