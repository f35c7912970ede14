/* `lanework spectrogram`: a picture of a recording's spectrum over time. The recording streams through in blocks of
 * frames. Whenever the picture's columns run out, neighbours merge, so memory does not grow with its length. */
#include "base/file.h"
#include "libraries/fft/files/host.h"
#include "libraries/fft/files/picture.h"
#include "libraries/fft/files/spectrum.h"
#include "tools/command/samples.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCK_POINTS = 1 << 18, READ_SAMPLES = 1 << 15, MOST_CELLS = 1 << 24, HOPS_PER_WINDOW = 4 };

static const char *output_path, *selector;
static long long window = 1024, width = 1200, height = 512, range = 90;
static double lowest = NAN, highest = NAN;
static bool is_logarithmic;
static lw_sample_options given = {.rate = NAN};

typedef struct {
    lw_audio audio; /* counts the frames of an array too */
    lw_array array; /* in place of a recording */
    double rate;
    lw_plot plot;
    lw_fft_host host;
    size_t hop, bins, batch;
    float *taper, *frames, *spectra;
    float *samples; /* mixed to one channel, from the start of the next frame */
    size_t sample_count;
    double *power; /* sums over frames */
    size_t column_limit, frames_per_column, frame_count;
    lw_text why;
} stream;

static size_t block_samples(const stream *flow) {
    return (flow->batch - 1) * flow->hop + window;
}

static bool open_array(stream *flow, const char *operand, const char *path, const lw_csv_options *options) {
    lw_array *array = &flow->array;
    if (!lw_read_array_operand(operand, path, options, array, &flow->why) ||
        !lw_check_signal(&given, array, &flow->why))
        return false;
    size_t channels = lw_array_points(array) / array->shape[0];
    if (array->is_complex || channels > READ_SAMPLES)
        return lw_refuse(&flow->why, "a spectrogram is of real numbers, in at most %d channels", READ_SAMPLES);
    flow->audio = (lw_audio){.channels = (int)channels, .frames = array->shape[0]};
    flow->rate = array->rate;
    return true;
}

static bool open_input(stream *flow, const char *operand, const lw_csv_options *options) {
    char copy_path[LW_PATH_SIZE];
    const char *path = lw_cli_input_path(operand);
    if (!lw_copy_if_piped(&path, copy_path, &flow->why))
        return false;
    if (lw_holds_array(path))
        return open_array(flow, operand, path, options);
    if (!lw_open_audio(path, &flow->audio, &flow->why))
        return false;
    flow->rate = isnan(given.rate) ? flow->audio.rate : given.rate;
    return lw_check_no_table_options(options, &flow->why);
}

static bool read_frames(stream *flow, double *samples, size_t *frames) {
    lw_audio *audio = &flow->audio;
    if (audio->file)
        return lw_read_audio(audio, samples, frames, &flow->why);
    *frames = LW_MIN(*frames, audio->frames - audio->frames_read);
    memcpy(samples, flow->array.values + audio->frames_read * audio->channels,
           *frames * audio->channels * sizeof *samples);
    audio->frames_read += *frames;
    return true;
}

static double top_hertz(const stream *flow) {
    return floor((double)window / 2) * flow->rate / (double)window;
}

/* A logarithmic axis starts by default at the first frequency above 0. */
static bool frame_plot(stream *flow) {
    lw_plot *plot = &flow->plot;
    *plot = (lw_plot){(int)width, (int)height, (double)range, lowest, fmin(highest, top_hertz(flow)), is_logarithmic};
    if (isnan(lowest))
        plot->lowest = is_logarithmic ? flow->rate / (double)window : 0;
    return plot->lowest < plot->highest * (1 - 1e-9) ||
           lw_refuse(&flow->why, "nothing lies from %g to %g Hz: its frequencies reach %g Hz, and lie %g Hz apart",
                     plot->lowest, isnan(highest) ? plot->highest : highest, top_hertz(flow),
                     flow->rate / (double)window);
}

static bool prepare(stream *flow) {
    flow->hop = window / HOPS_PER_WINDOW;
    flow->bins = window / 2 + 1;
    flow->batch = LW_MAX(BLOCK_POINTS / window, 1);
    flow->column_limit = 2 * LW_MIN((size_t)width, MOST_CELLS / 2 / flow->bins);
    flow->frames_per_column = 1;
    flow->sample_count = (window - flow->hop) / 2; /* silence, which centres each frame on its hop */
    flow->taper = calloc(window, sizeof(float));
    flow->frames = calloc(flow->batch * window, sizeof(float));
    flow->spectra = calloc(flow->batch * flow->bins, 2 * sizeof(float));
    flow->samples = calloc(block_samples(flow), sizeof(float));
    flow->power = calloc(flow->column_limit * flow->bins, sizeof(double));
    if (!flow->taper || !flow->frames || !flow->spectra || !flow->samples || !flow->power)
        return lw_refuse(&flow->why, "out of memory");
    /* Doubled, so that a sine of full scale peaks at 1. */
    for (long long i = 0; i < window; i++)
        flow->taper[i] = (float)(2 * lw_taper_weight(lw_find_taper("hann"), i, window));
    return true;
}

/* Past the recording's end comes silence. */
static bool fill_samples(stream *flow) {
    static double block[READ_SAMPLES];
    size_t channels = flow->audio.channels, wanted = block_samples(flow);
    for (size_t count = 1; count && flow->sample_count < wanted; flow->sample_count += count) {
        count = LW_MIN(READ_SAMPLES / channels, wanted - flow->sample_count);
        if (!read_frames(flow, block, &count))
            return false;
        for (size_t i = 0; i < count; i++) {
            double sum = 0;
            for (size_t channel = 0; channel < channels; channel++)
                sum += block[i * channels + channel];
            if (!(fabs(sum) < 1e30))
                return lw_refuse(&flow->why, "frame %zu is infinite or not a number, or above 1e30",
                                 flow->audio.frames_read - count + i);
            flow->samples[flow->sample_count + i] = (float)(sum / (double)channels);
        }
    }
    memset(flow->samples + flow->sample_count, 0, (wanted - flow->sample_count) * sizeof(float));
    return true;
}

static void merge_columns(stream *flow) {
    size_t bins = flow->bins, half = flow->column_limit / 2;
    for (size_t column = 0; column < half; column++)
        for (size_t bin = 0; bin < bins; bin++)
            flow->power[column * bins + bin] =
                flow->power[2 * column * bins + bin] + flow->power[(2 * column + 1) * bins + bin];
    memset(flow->power + half * bins, 0, half * bins * sizeof(double));
    flow->frames_per_column *= 2;
}

static void add_frame(stream *flow, const float *spectrum) {
    if (flow->frame_count == flow->column_limit * flow->frames_per_column)
        merge_columns(flow);
    double *column = flow->power + flow->frame_count++ / flow->frames_per_column * flow->bins;
    for (size_t bin = 0; bin < flow->bins; bin++)
        column[bin] +=
            (double)spectrum[2 * bin] * spectrum[2 * bin] + (double)spectrum[2 * bin + 1] * spectrum[2 * bin + 1];
}

static size_t frames_left(const stream *flow) {
    return LW_DIVIDE_UP(flow->audio.frames_read, flow->hop) - flow->frame_count;
}

static bool transform_block(stream *flow) {
    for (size_t frame = 0; frame < flow->batch; frame++)
        for (long long i = 0; i < window; i++)
            flow->frames[frame * window + i] = flow->samples[frame * flow->hop + i] * flow->taper[i];
    lw_fft_description description = lw_fft_describe(LW_FFT_REAL_FORWARD, window);
    description.batch = flow->batch;
    if (!lw_transform_on_host(&flow->host, &description, flow->frames, flow->batch * window * sizeof(float),
                              flow->spectra, flow->batch * flow->bins * 2 * sizeof(float), &flow->why))
        return false;
    for (size_t frame = 0; frame < flow->batch && frames_left(flow); frame++)
        add_frame(flow, flow->spectra + 2 * frame * flow->bins);
    size_t used = flow->batch * flow->hop;
    flow->sample_count -= LW_MIN(used, flow->sample_count);
    memmove(flow->samples, flow->samples + used, flow->sample_count * sizeof(float));
    return true;
}

static void show_progress(const lw_audio *audio, size_t *shown) {
    size_t now =
        audio->frames ? LW_MIN(100 * audio->frames_read / audio->frames, 100) : audio->frames_read / audio->rate;
    if (now != *shown && lw_is_terminal(LW_ERROR_DESCRIPTOR)) {
        fprintf(stderr, audio->frames ? "\r%zu%%" : "\r%zu s", now);
        *shown = now;
    }
}

static bool analyse(stream *flow) {
    size_t shown = -1;
    bool fine = true;
    while (fine && (fine = fill_samples(flow)) && frames_left(flow)) {
        show_progress(&flow->audio, &shown);
        fine = transform_block(flow);
    }
    if (lw_is_terminal(LW_ERROR_DESCRIPTOR))
        fputs("\r\033[K", stderr);
    return fine;
}

static bool format_table(const lw_spectrogram *data, stream *flow, lw_text *bytes) {
    lw_array table;
    if (!lw_tabulate_spectrogram(data, &flow->plot, &table, &flow->why))
        return false;
    (lw_has_extension(output_path, ".npy") ? lw_format_npy : lw_format_csv)(&table, bytes);
    free(table.values);
    return true;
}

static bool draw(stream *flow, lw_text *bytes) {
    lw_spectrogram data = {
        .power = flow->power,
        .columns = LW_DIVIDE_UP(flow->frame_count, flow->frames_per_column),
        .bins = flow->bins,
        .column_seconds = (double)(flow->frames_per_column * flow->hop) / flow->rate,
        .seconds = (double)flow->audio.frames_read / flow->rate,
        .top_hertz = top_hertz(flow),
    };
    for (size_t i = 0; i < data.columns * data.bins; i++)
        flow->power[i] /=
            (double)LW_MIN(flow->frames_per_column, flow->frame_count - i / data.bins * flow->frames_per_column);
    if (lw_has_extension(output_path, ".png"))
        return lw_draw_spectrogram(&data, &flow->plot, bytes, &flow->why);
    return format_table(&data, flow, bytes);
}

static void release(stream *flow) {
    if (flow->audio.file)
        lw_close_audio(&flow->audio);
    lw_close_fft_host(&flow->host);
    free(flow->array.values);
    free(flow->taper);
    free(flow->frames);
    free(flow->spectra);
    free(flow->samples);
    free(flow->power);
    lw_text_free(&flow->why);
}

static int check_options(void) {
    if (!output_path)
        return lw_cli_usage_error("-o OUT.png is missing");
    if (!lw_has_extension(output_path, ".png") && !lw_has_extension(output_path, ".npy") &&
        !lw_has_extension(output_path, ".csv"))
        return lw_cli_usage_error("the output must end in .png, .npy or .csv");
    if (lowest < 0 || highest <= 0 || lowest >= highest)
        return lw_cli_usage_error("--from and --to are frequencies from 0 on, and --from is the lower");
    if (is_logarithmic && lowest < 1e-15)
        return lw_cli_usage_error("a logarithmic axis cannot start at 0");
    return LW_EXIT_FINE;
}

static int run(int count, char **operands) {
    (void)count;
    lw_csv_options options;
    int status = check_options();
    status = status ? status : lw_check_sample_options(&given, true, &options);
    if (status != LW_EXIT_FINE)
        return status;
    if (!lw_cli_open_loader())
        return LW_EXIT_FAILED;
    stream flow = {0};
    lw_text bytes = {0};
    bool fine = open_input(&flow, operands[0], &options) && frame_plot(&flow) &&
                lw_open_fft_host(selector, &flow.host, &flow.why) && prepare(&flow) && analyse(&flow) &&
                draw(&flow, &bytes);
    status =
        fine ? lw_write_output(output_path, &bytes) : lw_cli_fail("%s: %s", operands[0], lw_text_string(&flow.why));
    lw_text_free(&bytes);
    release(&flow);
    return status;
}

const lw_subcommand lw_spectrogram_subcommand = {
    .name = "spectrogram",
    .operands = "IN",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "draw a recording's spectrum over time",
    .details = "Reads whatever libsndfile does, at any length, and also .npy files and tables. It mixes the channels.\n"
               "0 dB is a sine of full scale, or of amplitude 1.",
    .options =
        (const lw_option[]){
            {"output", 'o', "OUT", "the picture as .png, or its numbers as .npy or .csv", .string = &output_path,
             .writes = LW_WRITES_FILE},
            {"window", 0, "N", "the samples in each transform (default: 1024)", .integer = &window, 16, 1 << 18},
            {"width", 0, "N", "the plot's width in pixels (default: 1200)", .integer = &width, 100, 16000},
            {"height", 0, "N", "its height (default: 512)", .integer = &height, 100, 8000},
            {"range", 0, "DB", "the decibels shown below the peak (default: 90)", .integer = &range, 1, 200},
            {"from", 0, "HZ", "the lowest frequency (default: 0)", .real = &lowest},
            {"to", 0, "HZ", "the highest (default: half the rate)", .real = &highest},
            {"log", .help = "give the frequencies a logarithmic axis", .flag = &is_logarithmic},
            LW_SAMPLE_OPTIONS(given),
            {"device", 'd', "DEVICE", "a device's number, cpu, gpu, or a part of its name", .string = &selector},
            {0},
        },
    .run = run,
};
