/* Recordings, through libsndfile. */
#include "libraries/fft/files/recording.h"

#include <errno.h>
#include <sndfile.h>
#include <stdlib.h>
#include <string.h>

#define CALL(name) LW_FUNCTION("libsndfile.so.1", name, why)

/* The number after the last such label, or 0. */
static size_t number_after(const char *text, const char *label) {
    size_t number = 0;
    while ((text = strstr(text, label))) {
        text += strlen(label);
        number = strtoull(text + strspn(text, " :"), NULL, 10);
    }
    return number;
}

/* For the rarer formats, libsndfile's log tells what their headers promise. */
static bool check_log(lw_audio *audio, int format, lw_text *why) {
    static const struct {
        int format;
        const char *label;
    } counts[] = {{SF_FORMAT_AVR, "  Frames"},
                  {SF_FORMAT_MPC2K, "  Frames"},
                  {SF_FORMAT_MAT5, "Cols"},
                  {SF_FORMAT_WVE, "Data length"}};
    char log[8192] = "";
    CALL(sf_command)(audio->file, SFC_GET_LOG_INFO, log, sizeof log);
    if (strstr(log, "\nSeems to be a truncated file.") || strstr(log, "\n*** File seems to be truncated."))
        return lw_refuse(why, "it is truncated: its header promises more bytes than it has");
    for (size_t i = 0; i < LW_COUNT(counts); i++)
        if (counts[i].format == format)
            audio->least_frames = LW_MAX(audio->least_frames, number_after(log, counts[i].label));
    return true;
}

static size_t frames_in_sphere_header(const lw_audio_bytes *bytes) {
    char header[1024] = "";
    return lw_read_at(bytes, 0, header, sizeof header - 1) ? number_after(header, "sample_count -i") : 0;
}

/* libsndfile reads what there is of a file that was cut short, and stops where a header that is stale says so. */
static bool check_whole(lw_audio *audio, int format, const lw_audio_bytes *bytes, lw_text *why) {
    if (format == SF_FORMAT_MPEG)
        return lw_check_mpeg(bytes, &audio->least_frames, why);
    audio->least_frames = format == SF_FORMAT_NIST ? frames_in_sphere_header(bytes) : audio->frames;
    if (format == SF_FORMAT_OGG)
        return lw_check_ogg(bytes, why);
    return lw_check_container(bytes, why) && lw_check_not_joined(bytes, format, why) && check_log(audio, format, why);
}

static bool open_recording(const lw_audio_bytes *bytes, lw_audio *audio, lw_text *why) {
    __typeof__(&sf_open) open_file = CALL(sf_open);
    if (!open_file)
        return false;
    SF_INFO info = {0};
    SNDFILE *file = open_file(bytes->path, SFM_READ, &info);
    if (!file)
        return lw_check_container(bytes, why) &&
               lw_refuse(why, "libsndfile cannot read it as audio: %s", CALL(sf_strerror)(NULL));
    *audio = (lw_audio){.file = file, .channels = info.channels, .rate = info.samplerate};
    audio->frames = info.frames > 0 && info.frames < SF_COUNT_MAX / 16 ? (size_t)info.frames : 0;
    if (check_whole(audio, info.format & SF_FORMAT_TYPEMASK, bytes, why))
        return true;
    lw_close_audio(audio);
    return false;
}

static bool copy_to_end(int from, int to) {
    char block[1 << 16];
    ptrdiff_t count;
    while ((count = lw_read_some(from, block, sizeof block)) > 0)
        if (!lw_write_all(to, block, count))
            return false;
    return count == 0;
}

bool lw_copy_if_piped(const char **path, char copy_path[LW_PATH_SIZE], lw_text *why) {
    lw_file_facts facts;
    if (!lw_inspect_path(*path, &facts) || facts.kind != LW_FILE_PIPE)
        return true;
    int source = lw_open_file(*path, LW_OPEN_READ, 0);
    if (source < 0)
        return lw_refuse(why, "%s", strerror(errno));
    int copy = lw_make_nameless_file();
    bool fine = (copy >= 0 && copy_to_end(source, copy)) ||
                lw_refuse(why, "cannot copy it to a temporary file: %s", strerror(errno));
    lw_close_file(source);
    lw_path_of_file(copy, copy_path);
    *path = copy_path;
    return fine;
}

bool lw_open_audio(const char *path, lw_audio *audio, lw_text *why) {
    lw_file_facts facts;
    int source = lw_open_file(path, LW_OPEN_READ, 0);
    bool fine = source >= 0 && lw_inspect_file(source, &facts)
                    ? open_recording(&(lw_audio_bytes){path, source, facts.size}, audio, why)
                    : lw_refuse(why, "%s", strerror(errno));
    if (source >= 0)
        lw_close_file(source);
    return fine;
}

bool lw_read_audio(lw_audio *audio, double *samples, size_t *frames, lw_text *why) {
    *frames = (size_t)CALL(sf_readf_double)(audio->file, samples, (sf_count_t)*frames);
    audio->frames_read += *frames;
    if (CALL(sf_error)(audio->file) != SF_ERR_NO_ERROR)
        return lw_refuse(why, "it is truncated or damaged after %zu frames: %s", audio->frames_read,
                         CALL(sf_strerror)(audio->file));
    if (*frames == 0 && audio->frames_read < audio->least_frames)
        return lw_refuse(why, "it is truncated or damaged: it should have %zu frames, and libsndfile reads %zu",
                         audio->least_frames, audio->frames_read);
    return audio->frames_read > 0 || lw_refuse(why, "the recording has no samples");
}

void lw_close_audio(lw_audio *audio) {
    lw_text unused = {0}, *why = &unused; /* the library is open, so there is nothing to report */
    CALL(sf_close)(audio->file);
    audio->file = NULL;
}
