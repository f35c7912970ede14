/* `lanework spectrogram`: a picture of a recording's spectrum over time. The recording streams through in blocks of
 * frames. Whenever the picture's columns run out, neighbours merge, so memory does not grow with its length. */
#include "base/file.h"
#include "libraries/fft/files/files.h"
#include "libraries/fft/files/host.h"
#include "libraries/fft/files/picture.h"
#include "tools/command/cli.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCK_POINTS = 1 << 18, READ_SAMPLES = 1 << 15, MOST_CELLS = 1 << 24, HOPS_PER_WINDOW = 4 };

static const char *output_path, *selector;
static long long window = 1024, width = 1200, height = 512, range = 90;

typedef struct {
    lw_audio audio;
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
    /* Hann's window, scaled so that a sine of full scale peaks at 1. */
    for (long long i = 0; i < window; i++)
        flow->taper[i] = (float)((1 - cos(2 * M_PI * (double)i / (double)window)) * 2 / (double)window);
    return true;
}

/* Past the recording's end comes silence. */
static bool fill_samples(stream *flow) {
    static double block[READ_SAMPLES];
    size_t channels = flow->audio.channels, wanted = block_samples(flow);
    for (size_t count = 1; count && flow->sample_count < wanted; flow->sample_count += count) {
        count = LW_MIN(READ_SAMPLES / channels, wanted - flow->sample_count);
        if (!lw_read_audio(&flow->audio, block, &count, &flow->why))
            return false;
        for (size_t i = 0; i < count; i++) {
            double sum = 0;
            for (size_t channel = 0; channel < channels; channel++)
                sum += block[i * channels + channel];
            if (!(fabs(sum) < 1e30))
                return lw_refuse(&flow->why, "frame %zu is infinite or not a number",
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

static bool draw(stream *flow, lw_text *png) {
    lw_spectrogram data = {
        .power = flow->power,
        .columns = LW_DIVIDE_UP(flow->frame_count, flow->frames_per_column),
        .bins = flow->bins,
        .column_seconds = (double)(flow->frames_per_column * flow->hop) / flow->audio.rate,
        .seconds = (double)flow->audio.frames_read / flow->audio.rate,
        .top_hertz = (double)(flow->bins - 1) * flow->audio.rate / (double)window,
    };
    for (size_t i = 0; i < data.columns * data.bins; i++)
        flow->power[i] /=
            (double)LW_MIN(flow->frames_per_column, flow->frame_count - i / data.bins * flow->frames_per_column);
    return lw_draw_spectrogram(&data, (int)width, (int)height, (double)range, png, &flow->why);
}

static void release(stream *flow) {
    if (flow->audio.file)
        lw_close_audio(&flow->audio);
    lw_close_fft_host(&flow->host);
    free(flow->taper);
    free(flow->frames);
    free(flow->spectra);
    free(flow->samples);
    free(flow->power);
    lw_text_free(&flow->why);
}

static int run(int count, char **operands) {
    (void)count;
    const char *extension = output_path ? strrchr(output_path, '.') : NULL;
    if (!extension || strcasecmp(extension, ".png"))
        return lw_cli_usage_error(output_path ? "the output must end in .png" : "-o OUT.png is missing");
    if (!lw_cli_open_loader())
        return LW_EXIT_FAILED;
    stream flow = {0};
    lw_text png = {0};
    int status = LW_EXIT_FINE;
    if (!lw_open_audio(lw_cli_input_path(operands[0]), &flow.audio, &flow.why) ||
        !lw_open_fft_host(selector, &flow.host, &flow.why) || !prepare(&flow) || !analyse(&flow) || !draw(&flow, &png))
        status = lw_cli_fail("%s: %s", operands[0], lw_text_string(&flow.why));
    else if (png.failed || !lw_file_write(output_path, png.data, png.size, 0666))
        status = lw_cli_fail("cannot write %s: %s", output_path, strerror(png.failed ? ENOMEM : errno));
    lw_text_free(&png);
    release(&flow);
    return status;
}

const lw_subcommand lw_spectrogram_subcommand = {
    .name = "spectrogram",
    .operands = "IN",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "draw a recording's spectrum over time",
    .details = "Reads whatever libsndfile does, at any length, and mixes the channels. 0 dB is a sine of full scale.",
    .options =
        (const lw_option[]){
            {"output", 'o', "OUT.png", "the picture", .string = &output_path, .writes = LW_WRITES_FILE},
            {"window", 0, "N", "the samples in each transform (default: 1024)", .integer = &window, 16, 1 << 18},
            {"width", 0, "N", "the plot's width in pixels (default: 1200)", .integer = &width, 100, 16000},
            {"height", 0, "N", "its height (default: 512)", .integer = &height, 100, 8000},
            {"range", 0, "DB", "the decibels shown below the peak (default: 90)", .integer = &range, 1, 200},
            {"device", 'd', "DEVICE", "a device's number, cpu, gpu, or a part of its name", .string = &selector},
            {0},
        },
    .run = run,
};
