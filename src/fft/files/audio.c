/* Recordings, through libsndfile. */
#include "fft/files/files.h"

#include <errno.h>
#include <sndfile.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CALL(name) LW_FUNCTION("libsndfile.so.1", name, why)

enum { MP3_SLACK = 4 * 1152 }; /* encoders differ in whether they count the padding at its ends */

/* libsndfile mends the size of a file that was cut short, and says so only in its log: "data : 800 (should be 400)".
 * Programs that write to a pipe leave a huge size there on purpose. */
static bool check_whole(SNDFILE *file, lw_text *why) {
    static const char *const chunks[] = {"data", "SSND", "BODY", "Data Size", "riff", "Riff size"};
    char log[8192] = "", *rest = log;
    CALL(sf_command)(file, SFC_GET_LOG_INFO, log, sizeof log);
    if (strstr(log, "\nSeems to be a truncated file."))
        return lw_refuse(why, "it is truncated: its header promises more bytes than it has");
    for (const char *line; (line = strsep(&rest, "\n"));) {
        const char *colon = strchr(line, ':'), *mended = strstr(line, "(should be ");
        long long promised = colon ? strtoll(colon + 1, NULL, 10) : 0;
        long long present = mended ? strtoll(mended + strlen("(should be "), NULL, 10) : promised;
        bool is_placeholder = (promised >= 0x7f000000 && promised <= 0x80001000LL) || promised == 0xffffffffLL;
        for (size_t i = 0; i < LW_COUNT(chunks) && promised > 0 && promised - 1 > present && !is_placeholder; i++)
            if (lw_starts_with(line + strspn(line, " "), chunks[i]))
                return lw_refuse(why, "it is truncated: its header promises %lld bytes, and it has %lld", promised,
                                 present);
    }
    return true;
}

/* An Ogg stream gives no size, but marks its last page. libsndfile also logs an unexpected end for a whole recording of
 * one page, whose length it then knows. */
static bool lacks_last_page(const lw_audio *audio, lw_text *why) {
    char log[8192] = "";
    CALL(sf_command)(audio->file, SFC_GET_LOG_INFO, log, sizeof log);
    return strstr(log, "lacks an end-of-stream bit") ||
           (!audio->frames && strstr(log, "without an End-Of-Stream flag"));
}

/* An MP3's length is an estimate, unless its first frame, which follows any ID3 tag, holds a count. */
static bool mp3_has_frame_count(const char *path) {
    unsigned char head[64] = {0};
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    bool is_read = fread(head, sizeof head, 1, file) == 1;
    long tag_size = 10 + (head[6] << 21 | head[7] << 14 | head[8] << 7 | head[9]);
    if (is_read && memcmp(head, "ID3", 3) == 0)
        is_read = fseek(file, tag_size, SEEK_SET) == 0 && fread(head, sizeof head, 1, file) == 1;
    fclose(file);
    return is_read && (memmem(head, sizeof head, "Xing", 4) || memmem(head, sizeof head, "Info", 4));
}

static bool is_pipe(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
}

bool lw_open_audio(const char *path, lw_audio *audio, lw_text *why) {
    if (access(path, R_OK) != 0)
        return lw_refuse(why, "%s", strerror(errno));
    __typeof__(&sf_open) open_file = CALL(sf_open);
    if (!open_file)
        return false;
    SF_INFO info = {0};
    SNDFILE *file = open_file(path, SFM_READ, &info);
    if (!file)
        return lw_refuse(why, "libsndfile cannot read it as audio%s: %s",
                         is_pipe(path) ? " from a pipe, where it knows fewer formats than in a file" : "",
                         CALL(sf_strerror)(NULL));
    *audio = (lw_audio){.file = file, .channels = info.channels, .rate = info.samplerate};
    audio->frames = info.frames > 0 && info.frames < SF_COUNT_MAX / 16 && info.seekable ? (size_t)info.frames : 0;
    audio->least_frames = audio->frames;
    if ((info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_MPEG)
        audio->least_frames = audio->frames > MP3_SLACK && mp3_has_frame_count(path) ? audio->frames - MP3_SLACK : 0;
    if (check_whole(file, why))
        return true;
    lw_close_audio(audio);
    return false;
}

bool lw_read_audio(lw_audio *audio, double *samples, size_t *frames, lw_text *why) {
    *frames = (size_t)CALL(sf_readf_double)(audio->file, samples, (sf_count_t)*frames);
    audio->frames_read += *frames;
    if (CALL(sf_error)(audio->file) != SF_ERR_NO_ERROR)
        return lw_refuse(why, "it is truncated or damaged after %zu frames: %s", audio->frames_read,
                         CALL(sf_strerror)(audio->file));
    if (*frames == 0 && audio->frames_read < audio->least_frames)
        return lw_refuse(why, "it is truncated: its header promises %zu frames, and it has %zu", audio->frames,
                         audio->frames_read);
    if (*frames == 0 && lacks_last_page(audio, why))
        return lw_refuse(why, "it is truncated: its stream breaks off after %zu frames", audio->frames_read);
    return audio->frames_read > 0 || lw_refuse(why, "the recording has no samples");
}

void lw_close_audio(lw_audio *audio) {
    lw_text unused = {0}, *why = &unused; /* the library is open, so there is nothing to report */
    CALL(sf_close)(audio->file);
    audio->file = NULL;
}
