/* The program binary's layout: a magic word, a version, the fields in the order below, and a checksum. */
#include "abi/binary.h"

#include "abi/features.h"

#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 3, FIRST_WITH_SUB_GROUP_COUNT = 2, FIRST_WITH_PIECES = 3, MAGIC_SIZE = 8 };
static const char magic[] = "LANEWORK";

static void write_argument(const lw_argument_info *argument, lw_text *out) {
    lw_write_u32(out, argument->kind);
    lw_write_u32(out, argument->flags);
    lw_write_u32(out, argument->offset);
    lw_write_u32(out, argument->size);
    lw_write_u32(out, argument->image_type);
    lw_write_u32(out, argument->address_qualifier);
    lw_write_u32(out, argument->access_qualifier);
    lw_write_u32(out, argument->type_qualifier);
    lw_write_string(out, argument->name);
    lw_write_string(out, argument->type_name);
}

static void read_argument(lw_reader *reader, lw_argument_info *argument) {
    argument->kind = lw_read_u32(reader);
    argument->flags = lw_read_u32(reader);
    argument->offset = lw_read_u32(reader);
    argument->size = lw_read_u32(reader);
    argument->image_type = lw_read_u32(reader);
    argument->address_qualifier = lw_read_u32(reader);
    argument->access_qualifier = lw_read_u32(reader);
    argument->type_qualifier = lw_read_u32(reader);
    argument->name = lw_read_string(reader);
    argument->type_name = lw_read_string(reader);
}

static bool argument_fits(const lw_argument_info *argument, const lw_kernel_info *kernel) {
    return argument->kind <= LW_ARGUMENT_PIPE && (argument->kind == LW_ARGUMENT_VALUE || argument->size == 8) &&
           (uint64_t)argument->offset + argument->size <= kernel->arguments_size;
}

static void write_kernel(const lw_kernel_info *kernel, lw_text *out) {
    lw_write_string(out, kernel->name);
    lw_write_string(out, kernel->attributes);
    lw_write_u32(out, kernel->flags);
    for (int i = 0; i < 3; i++)
        lw_write_u32(out, kernel->required_group_size[i]);
    lw_write_u32(out, kernel->required_sub_group_size);
    lw_write_u32(out, kernel->required_sub_group_count);
    lw_write_u64(out, kernel->local_size);
    lw_write_u64(out, kernel->private_size);
    lw_write_u32(out, kernel->arguments_size);
    lw_write_u32(out, kernel->argument_count);
    for (uint32_t i = 0; i < kernel->argument_count; i++)
        write_argument(&kernel->arguments[i], out);
    lw_write_u32(out, kernel->piece_count);
    for (uint32_t i = 0; i < kernel->piece_count; i++)
        lw_write_u32(out, kernel->pieces[i]);
}

static void read_kernel(lw_reader *reader, uint32_t version, lw_kernel_info *kernel) {
    kernel->name = lw_read_string(reader);
    kernel->attributes = lw_read_string(reader);
    kernel->flags = lw_read_u32(reader);
    for (int i = 0; i < 3; i++)
        kernel->required_group_size[i] = lw_read_u32(reader);
    kernel->required_sub_group_size = lw_read_u32(reader);
    kernel->required_sub_group_count = version >= FIRST_WITH_SUB_GROUP_COUNT ? lw_read_u32(reader) : 0;
    kernel->local_size = lw_read_u64(reader);
    kernel->private_size = lw_read_u64(reader);
    kernel->arguments_size = lw_read_u32(reader);
    kernel->arguments = lw_read_array(reader, &kernel->argument_count, sizeof *kernel->arguments);
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        read_argument(reader, &kernel->arguments[i]);
        reader->failed |= !argument_fits(&kernel->arguments[i], kernel);
    }
    if (version >= FIRST_WITH_PIECES)
        kernel->pieces = lw_read_array(reader, &kernel->piece_count, sizeof *kernel->pieces);
    for (uint32_t i = 0; i < kernel->piece_count; i++)
        kernel->pieces[i] = lw_read_u32(reader);
}

void lw_binary_write(const lw_binary *binary, lw_text *out) {
    lw_text_append(out, magic, MAGIC_SIZE);
    lw_write_u32(out, FORMAT_VERSION);
    lw_write_u32(out, binary->type);
    lw_write_u32(out, binary->flags);
    lw_write_u32(out, binary->target);
    lw_write_u64(out, binary->variables_size);
    lw_write_u64(out, binary->largest_object);
    lw_write_u32(out, binary->kernel_count);
    for (uint32_t i = 0; i < binary->kernel_count; i++)
        write_kernel(&binary->kernels[i], out);
    lw_write_string(out, binary->options);
    lw_write_bytes(out, binary->bitcode);
    lw_write_u32(out, binary->piece_count);
    for (uint32_t i = 0; i < binary->piece_count; i++)
        lw_write_u64(out, binary->piece_ends[i]);
    lw_seal(out);
}

void lw_binary_write_excerpt(const lw_binary *binary, const lw_kernel_info *kernel, lw_text *out) {
    lw_text bitcode = {0}, ends = {0};
    lw_binary excerpt = *binary;
    excerpt.piece_count = lw_binary_count_pieces(binary, kernel);
    for (uint32_t i = 0; i < excerpt.piece_count; i++) {
        lw_bytes piece = lw_binary_piece(binary, kernel, i);
        lw_text_append(&bitcode, piece.data, piece.size);
        lw_text_append(&ends, &(uint64_t){bitcode.size}, sizeof(uint64_t));
    }
    lw_kernel_info alone = *kernel;
    alone.piece_count = 0;
    excerpt.kernel_count = 1;
    excerpt.kernels = &alone;
    excerpt.bitcode = lw_bytes_of_text(&bitcode);
    excerpt.piece_ends = (uint64_t *)ends.data;
    if (bitcode.failed || ends.failed)
        out->failed = true;
    else
        lw_binary_write(&excerpt, out);
    lw_text_free(&bitcode);
    lw_text_free(&ends);
}

static void read_pieces(lw_reader *reader, uint32_t version, lw_binary *binary) {
    if (version >= FIRST_WITH_PIECES) {
        binary->piece_ends = lw_read_array(reader, &binary->piece_count, sizeof *binary->piece_ends);
        for (uint32_t i = 0; i < binary->piece_count; i++)
            binary->piece_ends[i] = lw_read_u64(reader);
        return;
    }
    binary->piece_ends = malloc(sizeof *binary->piece_ends);
    if (binary->piece_ends)
        binary->piece_ends[binary->piece_count++] = binary->bitcode.size;
}

static bool has_own_pieces(const lw_binary *binary, const lw_kernel_info *kernel) {
    for (uint32_t i = 0; i < kernel->piece_count; i++)
        if (kernel->pieces[i] >= binary->piece_count || (i && kernel->pieces[i] <= kernel->pieces[i - 1]))
            return false;
    return true;
}

static bool pieces_fit(const lw_binary *binary) {
    for (uint32_t i = 1; i < binary->piece_count; i++)
        if (binary->piece_ends[i] < binary->piece_ends[i - 1])
            return false;
    for (uint32_t i = 0; i < binary->kernel_count; i++)
        if (!has_own_pieces(binary, &binary->kernels[i]))
            return false;
    return binary->piece_count && binary->piece_ends[binary->piece_count - 1] == binary->bitcode.size;
}

static bool read_fields(lw_reader *reader, uint32_t version, lw_binary *binary) {
    binary->type = lw_read_u32(reader);
    binary->flags = lw_read_u32(reader);
    binary->target = lw_read_u32(reader);
    binary->variables_size = lw_read_u64(reader);
    binary->largest_object = lw_read_u64(reader);
    binary->kernels = lw_read_array(reader, &binary->kernel_count, sizeof *binary->kernels);
    for (uint32_t i = 0; i < binary->kernel_count; i++)
        read_kernel(reader, version, &binary->kernels[i]);
    binary->options = lw_read_string(reader);
    binary->bitcode = lw_read_bytes(reader);
    read_pieces(reader, version, binary);
    bool known_type =
        binary->type == LW_BINARY_OBJECT || binary->type == LW_BINARY_LIBRARY || binary->type == LW_BINARY_EXECUTABLE;
    return !reader->failed && reader->rest.size == 0 && known_type && binary->target < LW_TARGET_COUNT &&
           pieces_fit(binary);
}

bool lw_looks_like_binary(lw_bytes bytes) {
    /* The version's high byte is zero, which no source text has. */
    return bytes.size >= MAGIC_SIZE + 4 && memcmp(bytes.data, magic, MAGIC_SIZE) == 0 && !bytes.data[MAGIC_SIZE + 3];
}

const char *lw_binary_read(lw_bytes bytes, lw_binary *binary) {
    *binary = (lw_binary){0};
    if (!lw_looks_like_binary(bytes))
        return "it is not a Lanework program binary";
    if (!lw_unseal(&bytes) || bytes.size < MAGIC_SIZE)
        return "it is damaged or cut short: its checksum does not match";
    lw_reader reader = {.rest = {bytes.data + MAGIC_SIZE, bytes.size - MAGIC_SIZE}};
    uint32_t version = lw_read_u32(&reader);
    if (version > FORMAT_VERSION)
        return "it was made by a later release of Lanework";
    if (read_fields(&reader, version, binary))
        return NULL;
    lw_binary_free(binary);
    return "its description of the kernels cannot be read";
}

void lw_binary_free(lw_binary *binary) {
    for (uint32_t i = 0; i < binary->kernel_count; i++) {
        free(binary->kernels[i].arguments);
        free(binary->kernels[i].pieces);
    }
    free(binary->piece_ends);
    free(binary->kernels);
    *binary = (lw_binary){0};
}

const lw_kernel_info *lw_binary_find_kernel(const lw_binary *binary, const char *name) {
    for (uint32_t i = 0; i < binary->kernel_count; i++)
        if (strcmp(binary->kernels[i].name, name) == 0)
            return &binary->kernels[i];
    return NULL;
}

uint32_t lw_binary_count_pieces(const lw_binary *binary, const lw_kernel_info *kernel) {
    return kernel && kernel->piece_count ? kernel->piece_count : binary->piece_count;
}

lw_bytes lw_binary_piece(const lw_binary *binary, const lw_kernel_info *kernel, uint32_t index) {
    uint32_t number = kernel && kernel->piece_count ? kernel->pieces[index] : index;
    uint64_t start = number ? binary->piece_ends[number - 1] : 0;
    return (lw_bytes){binary->bitcode.data + start, binary->piece_ends[number] - start};
}
