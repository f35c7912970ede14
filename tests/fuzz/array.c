/* The files of `lanework fft`: .npy, tables and recordings. A stand-in for libsndfile, whose parsers are not ours,
 * gives the input as its log.
 * sources: libraries/fft/files/array.c libraries/fft/files/audio.c libraries/fft/files/csv.c libraries/fft/files/npy.c
 * sources: libraries/fft/files/number.c libraries/fft/files/cells.c libraries/fft/files/columns.c base/text_file.c
 * sources: libraries/fft/files/decimals.c libraries/fft/files/doubts.c libraries/fft/files/rows.c base/scratch.c
 * sources: libraries/fft/files/container.c libraries/fft/files/mpeg.c libraries/fft/files/ogg.c
 * sources: libraries/fft/files/words.c libraries/fft/files/joined.c */
#include "fuzz.h"
#include "libraries/fft/files/files.h"

#include <sndfile.h>

static lw_bytes input;
static sf_count_t frames_left;
static int channels;

SNDFILE *sf_open(const char *path, int mode, SF_INFO *info) {
    require(path && mode == SFM_READ);
    channels = 1 + (int)(input.size % 3);
    frames_left = (sf_count_t)input.size / channels;
    static const int formats[] = {SF_FORMAT_WAV,  SF_FORMAT_MPEG, SF_FORMAT_OGG,
                                  SF_FORMAT_NIST, SF_FORMAT_AVR,  SF_FORMAT_FLAC};
    *info = (SF_INFO){frames_left + input.data[0], 8000, channels, formats[input.size / 5 % LW_COUNT(formats)],
                      .seekable = 1};
    return (SNDFILE *)&input;
}

int sf_command(SNDFILE *sndfile, int command, void *data, int datasize) {
    require(sndfile && command == SFC_GET_LOG_INFO);
    return snprintf(data, datasize, "%.*s", (int)input.size, input.data);
}

sf_count_t sf_readf_double(SNDFILE *sndfile, double *ptr, sf_count_t frames) {
    require(sndfile);
    frames = LW_MIN(frames, frames_left);
    frames_left -= frames;
    memset(ptr, 0, frames * channels * sizeof *ptr);
    return frames;
}

int sf_error(SNDFILE *sndfile) {
    require(sndfile);
    return SF_ERR_NO_ERROR;
}

void *lw_library_function(const char *library, const char *name, lw_text *why) {
    static const struct {
        const char *name;
        void *function;
    } functions[] = {{"sf_open", sf_open},
                     {"sf_command", sf_command},
                     {"sf_readf_double", sf_readf_double},
                     {"sf_error", sf_error},
                     {"sf_close", sf_error}};
    require(library && why);
    for (size_t i = 0; i < LW_COUNT(functions); i++)
        if (strcmp(functions[i].name, name) == 0)
            return functions[i].function;
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input = (lw_bytes){(const char *)data, size};
    lw_text why = {0}, written = {0};
    lw_csv_options options = {".," [size % 3], (const char *[]) { "b", "1" }, size % 5 < 3 ? size % 5 : 0,
                              size % 7 < 3 ? size % 7 : 0, .use_of_times = size / 3 % 3};
    lw_array array;
    if (lw_load_array(file_of(data, size), &options, &array, &why))
        lw_format_npy(&array, &written);
    require(written.size > 0 || why.size > 0);
    free(array.values);
    lw_text_free(&why);
    lw_text_free(&written);
    return 0;
}
