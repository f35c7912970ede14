/* The checks that a recording's file is whole, made on its bytes. They append the cause to `why`. */
#pragma once

#include "base/os/file.h"
#include "libraries/fft/files/files.h"

typedef struct {
    const char *path;
    int descriptor;
    uint64_t size;
} lw_audio_bytes;

/* For WAV, AIFF, CAF, AU and their kin. It passes any other format. */
bool lw_check_container(const lw_audio_bytes *file, lw_text *why);
/* `format` is libsndfile's. It passes one that has no mark of its own to look for. */
bool lw_check_not_joined(const lw_audio_bytes *file, int format, lw_text *why);
bool lw_check_ogg(const lw_audio_bytes *file, lw_text *why);
/* Also gives the number of sample frames that a decoder has to find. */
bool lw_check_mpeg(const lw_audio_bytes *file, size_t *least_frames, lw_text *why);

/* The offset behind any ID3 tags at this one. */
uint64_t lw_skip_tags(const lw_audio_bytes *file, uint64_t offset);

static inline bool lw_read_at(const lw_audio_bytes *file, uint64_t offset, void *bytes, size_t size) {
    return offset <= file->size && lw_read_range(file->descriptor, offset, bytes, size);
}
