/* `lanework fft`: the Fourier transform of a file, by NumPy's conventions. */
#include "libraries/fft/files/host.h"
#include "libraries/fft/files/spectrum.h"
#include "tools/command/samples.h"
#include "tools/command/values.h"

#include <math.h>
#include <stdlib.h>

static const char *output_path, *axes_text, *norm, *window, *selector;
static bool is_inverse, is_real, wants_spectrum;
static long long real_length;
static lw_sample_options given = {.rate = NAN};

/* These work in place, and so go through bytes. */
static void narrow(double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        memcpy((float *)values + i, &(float){(float)values[i]}, sizeof(float));
}

static void widen(double *values, size_t count) {
    for (size_t i = count; i-- > 0;) {
        float value;
        memcpy(&value, (float *)values + i, sizeof value);
        memcpy(values + i, &(double){value}, sizeof(double));
    }
}

static lw_fft_description describe(const lw_array *signal, int rank, bool real) {
    lw_fft_kind forward = real ? LW_FFT_REAL_FORWARD : LW_FFT_FORWARD,
                inverse = real ? LW_FFT_REAL_INVERSE : LW_FFT_INVERSE;
    lw_fft_description description = lw_fft_describe(is_inverse ? inverse : forward, 0);
    description.precision = signal->is_single ? LW_FFT_SINGLE : LW_FFT_DOUBLE;
    if (strcmp(norm, "ortho") == 0)
        description.scaling = LW_FFT_ORTHONORMAL;
    else if (strcmp(norm, is_inverse ? "backward" : "forward") == 0)
        description.scaling = LW_FFT_NORMALIZED;
    description.rank = rank;
    description.batch = lw_array_points(signal);
    for (int i = 0; i < rank; i++)
        description.batch /= description.lengths[i] = signal->shape[signal->rank - rank + i];
    return description;
}

static bool transform_last_axes(const lw_fft_host *host, lw_array *array, int rank, bool real, lw_text *why) {
    lw_array result = *array;
    size_t *last = &result.shape[array->rank - 1], spectrum = *last;
    result.is_complex = !(real && is_inverse);
    if (real && is_inverse) {
        *last = real_length ? (size_t)real_length : 2 * (*last - 1);
        spectrum = *last / 2 + 1;
    } else if (real) {
        *last = *last / 2 + 1;
    }
    if (*last == 0)
        return lw_refuse(why, "a spectrum of one point gives a signal of zero; give --length 1");
    if (((!real || is_inverse) && !lw_array_make_complex(array, spectrum, why)) || !lw_array_allocate(&result, why))
        return false;
    lw_fft_description description = describe(is_inverse ? &result : array, rank, real);
    size_t size = array->is_single ? sizeof(float) : sizeof(double);
    if (array->is_single)
        narrow(array->values, lw_array_reals(array));
    bool fine = lw_transform_on_host(host, &description, array->values, lw_array_reals(array) * size, result.values,
                                     lw_array_reals(&result) * size, why);
    if (array->is_single)
        widen(result.values, lw_array_reals(&result));
    free(array->values);
    *array = result;
    return fine;
}

/* Moves up to three axes to the end, transforms them, and moves them back. */
static bool transform_axes(const lw_fft_host *host, lw_array *array, const int *axes, int count, bool real,
                           lw_text *why) {
    int order[LW_ARRAY_MAX_RANK], back[LW_ARRAY_MAX_RANK], placed = 0;
    for (int axis = 0; axis < array->rank; axis++)
        if (!lw_lists_axis(axes, count, axis))
            order[placed++] = axis;
    memcpy(order + placed, axes, count * sizeof *axes);
    for (int i = 0; i < placed + count; i++)
        back[order[i]] = i;
    return lw_array_permute(array, order, why) && transform_last_axes(host, array, count, real, why) &&
           lw_array_permute(array, back, why);
}

static bool transform(lw_array *array, const lw_axis_list *list, lw_text *why) {
    lw_fft_host host;
    bool fine = lw_open_fft_host(selector, &host, why);
    if (fine && !host.has_double && !array->is_single) {
        lw_cli_tell("the device has no double precision, so the result has single");
        array->is_single = true;
    }
    int groups = LW_DIVIDE_UP(list->count, 3);
    for (int i = 0; i < groups && fine; i++) {
        int group = is_inverse ? i : groups - 1 - i; /* the real axis goes first, or comes back last */
        fine = transform_axes(&host, array, list->axes + 3 * group, LW_MIN(list->count - 3 * group, 3),
                              is_real && group == groups - 1, why);
    }
    lw_close_fft_host(&host);
    return fine;
}

static bool writes_csv(void) {
    return lw_has_extension(output_path, ".csv") || strcmp(output_path, "-") == 0;
}

static bool check_array(const lw_array *array, lw_text *why) {
    if (is_real && !is_inverse && array->is_complex)
        return lw_refuse(why, "--real needs real numbers, and these are complex");
    if (writes_csv() && array->rank > 2)
        return lw_refuse(why, "CSV holds two axes, and the array has %d; write .npy", array->rank);
    return true;
}

static bool transform_array(const char *operand, lw_array *array, lw_text *why) {
    lw_text gaps = {0};
    if (lw_describe_gaps(array, &gaps))
        lw_cli_tell("%s: %s, and spreads to every result along the transformed axes", operand, lw_text_string(&gaps));
    lw_text_free(&gaps);
    lw_axis_list list = {0};
    return lw_parse_axes(axes_text, array->rank, &list, why) && transform(array, &list, why);
}

static bool compute_spectrum(lw_array *signal, lw_text *why) {
    if (!lw_check_signal(&given, signal, why))
        return false;
    size_t length = signal->shape[0];
    is_real = !signal->is_complex;
    lw_apply_taper(lw_find_taper(window), signal);
    return transform(signal, &(lw_axis_list){.count = 1}, why) && lw_tabulate_spectrum(signal, length, is_real, why);
}

static int write_result(const lw_array *array) {
    lw_text bytes = {0};
    if (wants_spectrum && writes_csv())
        lw_format_spectrum_header(array, &bytes);
    (writes_csv() ? lw_format_csv : lw_format_npy)(array, &bytes);
    return lw_write_output(output_path, &bytes);
}

static int check_options(void) {
    wants_spectrum |= window || given.time || !isnan(given.rate);
    if (wants_spectrum && (is_inverse || axes_text || norm))
        return lw_cli_usage_error("a spectrum with frequencies goes with neither --inverse, --axes nor --norm");
    norm = norm ? norm : "backward";
    window = window ? window : "none";
    if (!output_path)
        return lw_cli_usage_error("-o OUT is missing");
    if (!writes_csv() && !lw_has_extension(output_path, ".npy"))
        return lw_cli_usage_error("the output must end in .npy or .csv, or be - for CSV on standard output");
    if (strcmp(norm, "backward") && strcmp(norm, "ortho") && strcmp(norm, "forward"))
        return lw_cli_usage_error("--norm is backward, ortho or forward, not '%s'", norm);
    if (!lw_find_taper(window))
        return lw_cli_usage_error("--window is %s, not '%s'", lw_taper_names, window);
    if (real_length && !(is_real && is_inverse))
        return lw_cli_usage_error("--length needs --real and --inverse");
    return LW_EXIT_FINE;
}

static int run(int count, char **operands) {
    (void)count;
    lw_csv_options options;
    int status = check_options();
    status = status ? status : lw_check_sample_options(&given, wants_spectrum, &options);
    if (status != LW_EXIT_FINE)
        return status;
    if (!lw_cli_open_loader())
        return LW_EXIT_FAILED;
    lw_array array;
    lw_text why = {0};
    bool fine = lw_read_array_operand(operands[0], lw_cli_input_path(operands[0]), &options, &array, &why) &&
                check_array(&array, &why) &&
                (wants_spectrum ? compute_spectrum(&array, &why) : transform_array(operands[0], &array, &why));
    status = fine ? write_result(&array) : lw_cli_fail("%s: %s", operands[0], lw_text_string(&why));
    free(array.values);
    lw_text_free(&why);
    return status;
}

const lw_subcommand lw_fft_subcommand = {
    .name = "fft",
    .operands = "IN",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "compute the Fourier transform of a .npy, CSV or audio file",
    .details = "The result is that of NumPy's fftn, ifftn, rfftn or irfftn, in the input's precision. A table is an\n"
               "array of rows by columns, and a recording one of frames by channels: --axes 0 transforms each\n"
               "column or channel by itself.\n\n"
               "--spectrum, which --rate, --time and --window imply, writes columns for people: the frequency in\n"
               "hertz, and for each channel the amplitude and the phase in radians of its cosine at that frequency.",
    .options =
        (const lw_option[]){
            {"output", 'o', "OUT", "a .npy or .csv file, or - for CSV on standard output", .string = &output_path,
             .writes = LW_WRITES_FILE_OR_STREAM},
            {"inverse", .help = "transform back", .flag = &is_inverse},
            {"real", .help = "the signal is real, and its spectrum has half of the last axis", .flag = &is_real},
            {"axes", 0, "LIST", "the axes to transform, such as 0,-1 (default: all)", .string = &axes_text},
            {"length", 0, "N", "the last axis of a real inverse (default: even)", .integer = &real_length, .least = 1},
            {"norm", 0, "NORM", "backward (the default), ortho or forward", .string = &norm},
            {"spectrum", .help = "write each frequency with its magnitude and phase", .flag = &wants_spectrum},
            {"window", 0, "NAME", ", for a spectrum (default: none)", .help_start = lw_taper_names, .string = &window},
            LW_SAMPLE_OPTIONS(given),
            {"device", 'd', "DEVICE", "a device's number, cpu, gpu, or a part of its name", .string = &selector},
            {0},
        },
    .run = run,
};
