/* Files that were joined end to end, in formats whose sizes do not show it. libsndfile would leave the second out, or
 * take its header for samples. Each mark below stands once in a header, and is too long to occur by chance. */
#include "libraries/fft/files/recording.h"

#include <inttypes.h>
#include <sndfile.h>
#include <string.h>

typedef struct {
    int format;
    const char *bytes;
    size_t size;
} mark;

#define MARK(format, literal) {format, literal, sizeof(literal) - 1}

/* FLAC's name is followed by the header of its first block, whose top bit says that no other block follows. */
static const mark marks[] = {
    MARK(SF_FORMAT_FLAC, "fLaC\0\0\0\x22"), MARK(SF_FORMAT_FLAC, "fLaC\x80\0\0\x22"),
    MARK(SF_FORMAT_MAT4, "samplerate"),     MARK(SF_FORMAT_MAT5, "MATLAB 5.0 MAT-file"),
    MARK(SF_FORMAT_NIST, "NIST_1A\n"),      MARK(SF_FORMAT_VOC, "Creative Voice File\x1a"),
    MARK(SF_FORMAT_WVE, "ALawSoundFile**"), MARK(SF_FORMAT_XI, "Extended Instrument: "),
};

/* The offset of the mark's next occurrence, or the file's size. */
static uint64_t find_mark(const lw_audio_bytes *file, const mark *sought, uint64_t from) {
    char block[1 << 16];
    size_t step = sizeof block - sought->size; /* blocks overlap, for a mark that straddles two */
    for (uint64_t at = from; at < file->size; at += step) {
        size_t size = LW_MIN(sizeof block, file->size - at);
        if (!lw_read_at(file, at, block, size))
            break;
        const char *found = memmem(block, size, sought->bytes, sought->size);
        if (found)
            return at + (found - block);
    }
    return file->size;
}

static uint64_t find_header(const lw_audio_bytes *file, int format, uint64_t from) {
    uint64_t nearest = file->size;
    for (size_t i = 0; i < LW_COUNT(marks); i++) {
        uint64_t found = marks[i].format == format ? find_mark(file, &marks[i], from) : file->size;
        nearest = LW_MIN(nearest, found);
    }
    return nearest;
}

bool lw_check_not_joined(const lw_audio_bytes *file, int format, lw_text *why) {
    uint64_t first = find_header(file, format, 0), second = find_header(file, format, first + 1);
    if (second == file->size)
        return true;
    return lw_refuse(why, "a second recording has its header at byte %" PRIu64 "; split the file", second);
}
