/* An Ogg file gives no size, but marks the first and the last page of each stream. */
#include "libraries/fft/files/recording.h"

#include <inttypes.h>
#include <string.h>

enum { HEADER_SIZE = 27, FLAGS_OFFSET = 5, FIRST_PAGE = 2, LAST_PAGE = 4 };

/* 0 unless a whole page lies there. */
static uint64_t page_size(const lw_audio_bytes *file, uint64_t offset, unsigned *flags) {
    unsigned char header[HEADER_SIZE], segments[UINT8_MAX];
    if (!lw_read_at(file, offset, header, sizeof header) || memcmp(header, "OggS", 4) != 0)
        return 0;
    size_t segment_count = header[HEADER_SIZE - 1];
    if (!lw_read_at(file, offset + HEADER_SIZE, segments, segment_count))
        return 0;
    uint64_t size = HEADER_SIZE + segment_count;
    for (size_t i = 0; i < segment_count; i++)
        size += segments[i];
    *flags = header[FLAGS_OFFSET];
    return size <= file->size - offset ? size : 0;
}

bool lw_check_ogg(const lw_audio_bytes *file, lw_text *why) {
    uint64_t offset = lw_skip_tags(file, 0);
    bool has_begun = false, has_ended = false;
    unsigned flags = 0;
    for (uint64_t size; (size = page_size(file, offset, &flags)); offset += size) {
        if (has_begun && flags & FIRST_PAGE)
            return lw_refuse(why, "a second recording starts at byte %" PRIu64 ", which libsndfile would leave out",
                             offset);
        has_begun |= !(flags & FIRST_PAGE);
        has_ended = flags & LAST_PAGE;
    }
    return has_ended || lw_refuse(why, "it is truncated or damaged: its stream breaks off at byte %" PRIu64, offset);
}
