/* An MP3 is a chain of packets, each of which gives its own size. A decoder skips a break in the chain, and libsndfile
 * stops at a length that may be only an estimate, so the packets are counted here. */
#include "libraries/fft/files/recording.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* A decoder leaves out the packet that holds the count, and the padding at both ends. */
    PADDING_PACKETS = 4,
    SURE_CHAIN = 4,
    MOST_STRAY_BYTES = 1 << 16,
};

typedef struct {
    unsigned size, frames;
} packet;

static unsigned kilobits(bool is_first_version, unsigned layer, unsigned index) {
    static const unsigned short rates[][15] = {
        {0, 32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448},
        {0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384},
        {0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320},
        {0, 32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256},
        {0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160},
    };
    return rates[is_first_version ? layer - 1 : layer == 1 ? 3 : 4][index];
}

static bool read_packet(const lw_audio_bytes *file, uint64_t offset, packet *found) {
    static const unsigned hertz[] = {44100, 48000, 32000}, divisors[] = {4, 0, 2, 1};
    unsigned char header[4];
    if (!lw_read_at(file, offset, header, sizeof header) || header[0] != 0xff || header[1] < 0xe0)
        return false;
    unsigned divisor = divisors[header[1] >> 3 & 3], layer = 4 - (header[1] >> 1 & 3);
    unsigned speed = header[2] >> 4, rate = header[2] >> 2 & 3, padding = header[2] >> 1 & 1;
    if (!divisor || layer == 4 || speed == 0 || speed == 15 || rate == 3)
        return false;
    found->frames = layer == 1 ? 384 : layer == 3 && divisor > 1 ? 576 : 1152;
    unsigned slot_size = layer == 1 ? 4 : 1, bytes_per_second = 125 * kilobits(divisor == 1, layer, speed);
    found->size = (found->frames / slot_size * bytes_per_second / (hertz[rate] / divisor) + padding) * slot_size;
    return true;
}

uint64_t lw_skip_tags(const lw_audio_bytes *file, uint64_t offset) {
    enum { FIRST_VERSION_SIZE = 128, HAS_FOOTER = 0x10 };
    for (unsigned char header[10]; lw_read_at(file, offset, header, sizeof header);) {
        uint64_t size = header[6] << 21 | header[7] << 14 | header[8] << 7 | header[9];
        if (!memcmp(header, "TAG", 3))
            offset += FIRST_VERSION_SIZE;
        else if (!memcmp(header, "ID3", 3))
            offset += size + sizeof header * (header[5] & HAS_FOOTER ? 2 : 1);
        else
            break;
    }
    return offset;
}

/* Where the next run of packets starts, or the file's size. */
static uint64_t find_chain(const lw_audio_bytes *file, uint64_t from) {
    for (uint64_t start = from; start < LW_MIN(file->size, from + MOST_STRAY_BYTES); start++) {
        unsigned length = 0;
        packet next;
        for (uint64_t at = start; length < SURE_CHAIN && read_packet(file, at, &next); at += next.size)
            length++;
        if (length == SURE_CHAIN)
            return start;
    }
    return file->size;
}

/* How many packets follow the first, if that one says so. */
static uint64_t promised_packets(const lw_audio_bytes *file, uint64_t offset) {
    enum { HAS_COUNT = 1, LAST_PLACE = 40 };
    unsigned char head[LAST_PLACE + 12];
    if (!lw_read_at(file, offset, head, sizeof head))
        return 0;
    const unsigned char *mark = memmem(head, LAST_PLACE + 4, "Xing", 4);
    mark = mark ? mark : memmem(head, LAST_PLACE + 4, "Info", 4);
    return mark && mark[7] & HAS_COUNT ? lw_read_bits(mark + 8, 4, true) : 0;
}

bool lw_check_mpeg(const lw_audio_bytes *file, size_t *least_frames, lw_text *why) {
    uint64_t offset = find_chain(file, lw_skip_tags(file, 0)), promised = promised_packets(file, offset), count = 0;
    packet next = {0};
    for (; read_packet(file, offset, &next); offset = lw_skip_tags(file, offset + next.size)) {
        if (next.size > file->size - offset)
            return lw_refuse(why, "it is truncated in the packet at byte %" PRIu64, offset);
        count++;
    }
    if (find_chain(file, offset) < file->size)
        return lw_refuse(why, "it is damaged: its stream breaks off at byte %" PRIu64 ", and starts again", offset);
    if (count < promised)
        return lw_refuse(why, "it is truncated: its header promises %" PRIu64 " packets, and it has %" PRIu64, promised,
                         count);
    *least_frames = (count - LW_MIN(count, PADDING_PACKETS)) * next.frames;
    return true;
}
