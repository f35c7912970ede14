/* Recordings whose headers say where their samples end. The file must reach that far, and hold no samples beyond. */
#include "libraries/fft/files/recording.h"

#include <inttypes.h>
#include <string.h>

enum { MAGIC_SIZE = 4, MOST_STRAY_BYTES = 256, RF64_SIZE_OFFSET = 28 };

/* A file of chunks, each of which starts with a name and a size. */
typedef struct {
    const char *magic;
    unsigned first_offset, name_size, count_size, alignment;
    bool is_big_endian, counts_header;
} layout;

static const layout layouts[] = {
    {"RIFF", 12, 4, 4, 2, false, false}, {"RF64", 12, 4, 4, 2, false, false}, {"RIFX", 12, 4, 4, 2, true, false},
    {"FORM", 12, 4, 4, 2, true, false},  {"caff", 8, 4, 8, 1, true, false},   {"riff", 40, 16, 8, 8, false, true},
};

typedef struct {
    char name[MAGIC_SIZE + 1];
    uint64_t start, size; /* of its contents */
} chunk;

static uint64_t read_count(const lw_audio_bytes *file, uint64_t offset, size_t size, bool is_big_endian) {
    unsigned char bytes[8];
    return lw_read_at(file, offset, bytes, size) ? lw_read_bits(bytes, size, is_big_endian) : 0;
}

static bool read_chunk(const lw_audio_bytes *file, const layout *kind, uint64_t offset, chunk *found) {
    unsigned header_size = kind->name_size + kind->count_size;
    *found = (chunk){.start = offset + header_size};
    if (found->start > file->size || !lw_read_at(file, offset, found->name, MAGIC_SIZE))
        return false;
    found->size = read_count(file, offset + kind->name_size, kind->count_size, kind->is_big_endian);
    found->size -= kind->counts_header ? LW_MIN(found->size, header_size) : 0;
    return true;
}

static bool fits(const lw_audio_bytes *file, const chunk *part) {
    return part->start <= file->size && part->size <= file->size - part->start;
}

static uint64_t offset_behind(const layout *kind, const chunk *part) {
    return part->start + LW_ROUND_UP(part->size, kind->alignment);
}

static bool holds_samples(const chunk *part) {
    return !strcmp(part->name, "data") || !strcmp(part->name, "SSND") || !strcmp(part->name, "BODY");
}

/* What a program leaves there when it writes to a pipe. */
static bool is_placeholder(uint64_t size) {
    return size == 0 || (size >= 0x7f000000 && size <= 0x80001000) || size == 0xffffffff || size >= INT64_MAX / 2;
}

static bool check_size(const lw_audio_bytes *file, const chunk *samples, lw_text *why) {
    if (fits(file, samples))
        return true;
    return lw_refuse(why, "it is truncated: its header promises %" PRIu64 " bytes, and it has %" PRIu64,
                     samples->start + samples->size, file->size);
}

/* A recorder that is stopped before it rewrites the header leaves samples there. Tags and zeros are harmless. */
static bool check_rest(const lw_audio_bytes *file, uint64_t offset, lw_text *why) {
    char block[4096];
    size_t stray_count = 0;
    for (uint64_t at = lw_skip_tags(file, offset); at < file->size; at += sizeof block) {
        size_t size = LW_MIN(sizeof block, file->size - at);
        if (!lw_read_at(file, at, block, size) || (size >= 8 && !memcmp(block, "APETAGEX", 8)))
            break;
        for (size_t i = 0; i < size; i++)
            stray_count += block[i] != 0;
        if (stray_count > MOST_STRAY_BYTES)
            return lw_refuse(why, "it is damaged: its header leaves out all from byte %" PRIu64 " on", offset);
    }
    return true;
}

static bool is_metadata(const lw_audio_bytes *file, const layout *kind, const chunk *part) {
    for (size_t i = 0; i < MAGIC_SIZE; i++)
        if (part->name[i] < ' ' || part->name[i] > '~')
            return false;
    return fits(file, part) && strcmp(part->name, kind->magic) != 0 && !holds_samples(part);
}

/* Some writers leave out the padding behind a chunk. */
static uint64_t skip_metadata(const lw_audio_bytes *file, const layout *kind, chunk last) {
    for (chunk next;; last = next) {
        bool is_found = read_chunk(file, kind, offset_behind(kind, &last), &next) && is_metadata(file, kind, &next);
        if (!is_found && !(read_chunk(file, kind, last.start + last.size, &next) && is_metadata(file, kind, &next)))
            return last.start + last.size;
    }
}

static bool check_chunks(const lw_audio_bytes *file, const layout *kind, uint64_t start, lw_text *why) {
    chunk part;
    for (uint64_t offset = start + kind->first_offset;; offset = offset_behind(kind, &part)) {
        if (!read_chunk(file, kind, offset, &part) || (!holds_samples(&part) && !fits(file, &part)))
            return true;
        if (holds_samples(&part))
            break;
    }
    if (!strcmp(kind->magic, "RF64"))
        part.size = read_count(file, start + RF64_SIZE_OFFSET, 8, false);
    if (is_placeholder(part.size))
        return true;
    return check_size(file, &part, why) && check_rest(file, skip_metadata(file, kind, part), why);
}

/* For a format in which nothing follows the samples. */
static bool check_bounds(const lw_audio_bytes *file, const chunk *samples, lw_text *why) {
    return check_size(file, samples, why) && check_rest(file, samples->start + samples->size, why);
}

static bool check_au(const lw_audio_bytes *file, uint64_t start, bool is_big_endian, lw_text *why) {
    chunk samples = {.start = start + read_count(file, start + 4, 4, is_big_endian),
                     .size = read_count(file, start + 8, 4, is_big_endian)};
    return is_placeholder(samples.size) || check_bounds(file, &samples, why);
}

/* MIDI's sample dump has packets of 120 seven-bit bytes. */
static bool check_sample_dump(const lw_audio_bytes *file, lw_text *why) {
    enum { HEADER_SIZE = 21, PACKET_SIZE = 127, PAYLOAD_SIZE = 120, BITS_OFFSET = 6, LENGTH_OFFSET = 10 };
    unsigned char header[HEADER_SIZE];
    if (!lw_read_at(file, 0, header, sizeof header))
        return true;
    const unsigned char *length = header + LENGTH_OFFSET;
    uint64_t frames = length[0] | length[1] << 7 | length[2] << 14;
    uint64_t packets = LW_DIVIDE_UP(frames * LW_DIVIDE_UP(header[BITS_OFFSET], 7), PAYLOAD_SIZE);
    chunk samples = {.start = HEADER_SIZE, .size = packets * PACKET_SIZE};
    return check_bounds(file, &samples, why);
}

bool lw_check_container(const lw_audio_bytes *file, lw_text *why) {
    uint64_t start = lw_skip_tags(file, 0);
    char magic[MAGIC_SIZE + 1] = "";
    lw_read_at(file, start, magic, MAGIC_SIZE);
    for (size_t i = 0; i < LW_COUNT(layouts); i++)
        if (!strcmp(magic, layouts[i].magic))
            return check_chunks(file, &layouts[i], start, why);
    if (!strcmp(magic, ".snd") || !strcmp(magic, "dns."))
        return check_au(file, start, magic[0] == '.', why);
    return !lw_starts_with(magic, "\xf0\x7e") || check_sample_dump(file, why);
}
