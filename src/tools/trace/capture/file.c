/* The file of a capture: a magic word, the version, the size of the whole, the fields in the order of the functions
 * below, and a checksum. Any change to the fields needs a new version, and those that a release wrote must still be
 * read. */
#include "base/file.h"
#include "base/why.h"
#include "base/wire.h"
#include "tools/trace/capture/capture.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    FORMAT_VERSION = 2,
    MAGIC_SIZE = 8,
    SIZE_OFFSET = MAGIC_SIZE + 4,
    HEADER_SIZE = SIZE_OFFSET + 8,
    SEAL_SIZE = 16
};

static const char magic[] = "LWLAUNCH";

static void write_text(lw_text *out, const lw_text *text) {
    lw_write_bytes(out, lw_bytes_of_text(text));
    out->failed |= text->failed;
}

static void read_text(lw_reader *reader, lw_text *text) {
    lw_bytes bytes = lw_read_bytes(reader);
    lw_text_append(text, bytes.data, bytes.size);
    reader->failed |= text->failed;
}

static void write_extent(lw_text *out, const size_t extent[3]) {
    for (int i = 0; i < 3; i++)
        lw_write_u64(out, extent[i]);
}

static void read_extent(lw_reader *reader, size_t extent[3]) {
    for (int i = 0; i < 3; i++)
        extent[i] = lw_read_u64(reader);
}

void lw_write_unit(lw_text *out, const lw_saved_unit *unit) {
    lw_write_u32(out, unit->kind);
    write_text(out, &unit->code);
    write_text(out, &unit->options);
    write_text(out, &unit->constants);
}

static void read_unit(lw_reader *reader, lw_saved_unit *unit) {
    unit->kind = lw_read_u32(reader);
    read_text(reader, &unit->code);
    read_text(reader, &unit->options);
    read_text(reader, &unit->constants);
    reader->failed |= unit->kind > LW_UNIT_BINARY;
}

bool lw_read_units(lw_capture *capture, const lw_text *encoded) {
    lw_reader reader = {.rest = lw_bytes_of_text(encoded)};
    while (reader.rest.size && !reader.failed) {
        lw_saved_unit *units = realloc(capture->units, (capture->unit_count + 1) * sizeof *units);
        if (!units)
            return false;
        capture->units = units;
        units[capture->unit_count] = (lw_saved_unit){0};
        read_unit(&reader, &units[capture->unit_count++]);
    }
    return !reader.failed;
}

static void write_memory(lw_text *out, const lw_saved_memory *memory) {
    lw_write_u32(out, memory->type);
    lw_write_u32(out, memory->flags);
    lw_write_u32(out, memory->format.image_channel_order);
    lw_write_u32(out, memory->format.image_channel_data_type);
    write_extent(out, memory->region);
    write_text(out, &memory->before);
    write_text(out, &memory->after);
}

static void read_memory(lw_reader *reader, lw_saved_memory *memory) {
    memory->type = lw_read_u32(reader);
    memory->flags = lw_read_u32(reader) & (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY);
    memory->format.image_channel_order = lw_read_u32(reader);
    memory->format.image_channel_data_type = lw_read_u32(reader);
    read_extent(reader, memory->region);
    read_text(reader, &memory->before);
    read_text(reader, &memory->after);
    reader->failed |= memory->after.size && memory->after.size != memory->before.size;
}

static void write_view(lw_text *out, const lw_saved_memory *memory) {
    lw_write_u32(out, memory->is_view);
    lw_write_u32(out, memory->owner);
    lw_write_u64(out, memory->offset);
    lw_write_u64(out, memory->row_pitch);
}

static void read_view(lw_reader *reader, lw_saved_memory *memories, uint32_t index) {
    lw_saved_memory *memory = &memories[index];
    memory->is_view = lw_read_u32(reader);
    memory->owner = lw_read_u32(reader);
    memory->offset = lw_read_u64(reader);
    memory->row_pitch = lw_read_u64(reader);
    const lw_saved_memory *owner = memory->owner < index ? &memories[memory->owner] : NULL;
    reader->failed |= memory->is_view &&
                      (!owner || owner->is_view || owner->type == LW_SVM_TYPE || memory->offset >= owner->before.size);
}

static void write_argument(lw_text *out, const lw_saved_argument *argument) {
    lw_write_u32(out, argument->kind);
    lw_write_u32(out, argument->memory);
    lw_write_u64(out, argument->offset);
    lw_write_u64(out, argument->size);
    write_text(out, &argument->value);
}

static bool is_sound(const lw_capture *capture, const lw_saved_argument *argument) {
    if (argument->kind == LW_SAVED_SAMPLER)
        return argument->value.size == sizeof(lw_saved_sampler);
    if (argument->kind != LW_SAVED_MEMORY)
        return argument->kind <= LW_SAVED_SAMPLER;
    if (argument->memory >= capture->memory_count)
        return false;
    size_t size = capture->memories[argument->memory].before.size;
    return argument->offset <= size && argument->size <= size - argument->offset;
}

static void read_argument(lw_reader *reader, const lw_capture *capture, lw_saved_argument *argument) {
    argument->kind = lw_read_u32(reader);
    argument->memory = lw_read_u32(reader);
    argument->offset = lw_read_u64(reader);
    argument->size = lw_read_u64(reader);
    read_text(reader, &argument->value);
    reader->failed |= !is_sound(capture, argument);
}

static void write_fields(lw_text *out, const lw_capture *capture) {
    write_text(out, &capture->kernel);
    write_text(out, &capture->platform);
    write_text(out, &capture->device);
    write_text(out, &capture->link_options);
    lw_write_u32(out, capture->range.dimensions);
    write_extent(out, capture->offset);
    write_extent(out, capture->range.global);
    write_extent(out, capture->range.local);
    lw_write_u32(out, capture->has_results);
    lw_write_u32(out, capture->unit_count);
    for (uint32_t i = 0; i < capture->unit_count; i++)
        lw_write_unit(out, &capture->units[i]);
    lw_write_u32(out, capture->memory_count);
    for (uint32_t i = 0; i < capture->memory_count; i++)
        write_memory(out, &capture->memories[i]);
    lw_write_u32(out, capture->argument_count);
    for (uint32_t i = 0; i < capture->argument_count; i++)
        write_argument(out, &capture->arguments[i]);
    for (uint32_t i = 0; i < capture->memory_count; i++)
        write_view(out, &capture->memories[i]);
}

static bool read_fields(lw_reader *reader, lw_capture *capture) {
    read_text(reader, &capture->kernel);
    read_text(reader, &capture->platform);
    read_text(reader, &capture->device);
    read_text(reader, &capture->link_options);
    capture->range.dimensions = lw_read_u32(reader);
    read_extent(reader, capture->offset);
    read_extent(reader, capture->range.global);
    read_extent(reader, capture->range.local);
    capture->has_results = lw_read_u32(reader);
    capture->units = lw_read_array(reader, &capture->unit_count, sizeof *capture->units);
    for (uint32_t i = 0; i < capture->unit_count; i++)
        read_unit(reader, &capture->units[i]);
    capture->memories = lw_read_array(reader, &capture->memory_count, sizeof *capture->memories);
    for (uint32_t i = 0; i < capture->memory_count; i++)
        read_memory(reader, &capture->memories[i]);
    capture->arguments = lw_read_array(reader, &capture->argument_count, sizeof *capture->arguments);
    for (uint32_t i = 0; i < capture->argument_count; i++)
        read_argument(reader, capture, &capture->arguments[i]);
    for (uint32_t i = 0; i < capture->memory_count; i++)
        read_view(reader, capture->memories, i);
    return !reader->failed && !reader->rest.size && capture->unit_count > 0 && capture->range.dimensions >= 1 &&
           capture->range.dimensions <= 3;
}

bool lw_capture_save(const lw_capture *capture, const char *path, lw_text *why) {
    lw_text out = {0};
    lw_text_add(&out, magic);
    lw_write_u32(&out, FORMAT_VERSION);
    lw_write_u64(&out, 0);
    write_fields(&out, capture);
    if (!out.failed)
        memcpy(out.data + SIZE_OFFSET, &(uint64_t){out.size + SEAL_SIZE}, sizeof(uint64_t));
    lw_seal(&out);
    errno = ENOMEM;
    bool saved = (!out.failed && lw_file_write(path, out.data, out.size, 0666)) ||
                 lw_refuse(why, "cannot write %s: %s", path, strerror(errno));
    lw_text_free(&out);
    return saved;
}

static bool decode(lw_capture *capture, lw_bytes file, const char *path, lw_text *why) {
    if (file.size < HEADER_SIZE || memcmp(file.data, magic, MAGIC_SIZE) != 0)
        return lw_refuse(why, "%s is not a capture; `lanework trace --capture` makes one", path);
    lw_reader header = {.rest = {file.data + MAGIC_SIZE, HEADER_SIZE - MAGIC_SIZE}};
    uint32_t version = lw_read_u32(&header);
    uint64_t size = lw_read_u64(&header);
    if (version != FORMAT_VERSION)
        return lw_refuse(why, "%s has format version %" PRIu32 ", and this release reads %d", path, version,
                         FORMAT_VERSION);
    if (size != file.size)
        return lw_refuse(why, "%s is damaged: it has %zu bytes, and should have %" PRIu64, path, file.size, size);
    if (!lw_unseal(&file) || file.size < HEADER_SIZE)
        return lw_refuse(why, "%s is damaged: its checksum does not match", path);
    lw_reader fields = {.rest = {file.data + HEADER_SIZE, file.size - HEADER_SIZE}};
    return read_fields(&fields, capture) || lw_refuse(why, "%s is damaged: its parts do not fit together", path);
}

bool lw_capture_load(lw_capture *capture, const char *path, lw_text *why) {
    lw_text file = {0};
    bool loaded = lw_file_read(path, SIZE_MAX / 4, &file) ? decode(capture, lw_bytes_of_text(&file), path, why)
                                                          : lw_refuse(why, "cannot read %s: %s", path, strerror(errno));
    lw_text_free(&file);
    return loaded;
}

void lw_capture_free(lw_capture *capture) {
    for (uint32_t i = 0; i < capture->unit_count; i++) {
        lw_text_free(&capture->units[i].code);
        lw_text_free(&capture->units[i].options);
        lw_text_free(&capture->units[i].constants);
    }
    for (uint32_t i = 0; i < capture->memory_count; i++) {
        lw_text_free(&capture->memories[i].before);
        lw_text_free(&capture->memories[i].after);
    }
    for (uint32_t i = 0; i < capture->argument_count; i++)
        lw_text_free(&capture->arguments[i].value);
    free(capture->units);
    free(capture->memories);
    free(capture->arguments);
    lw_text_free(&capture->kernel);
    lw_text_free(&capture->platform);
    lw_text_free(&capture->device);
    lw_text_free(&capture->link_options);
    *capture = (lw_capture){0};
}
