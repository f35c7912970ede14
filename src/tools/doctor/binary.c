/* Bounded access to a file's bytes, shared by the ELF and PE readers. */
#include "tools/doctor/binary.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_STRING = 1 << 16 };

bool lw_binary_holds(const lw_binary_file *binary, uint64_t offset, uint64_t size) {
    return offset <= binary->size && size <= binary->size - offset;
}

bool lw_binary_require(lw_binary_file *binary, uint64_t offset, uint64_t size) {
    if (lw_binary_holds(binary, offset, size))
        return true;
    binary->damage =
        lw_phrase("is truncated: it has %zu bytes, and its headers describe %" PRIu64, binary->size, offset + size);
    return false;
}

uint64_t lw_binary_number(const lw_binary_file *binary, uint64_t offset, unsigned width) {
    uint64_t number = 0;
    if (lw_binary_holds(binary, offset, width))
        for (unsigned i = 0; i < width; i++)
            number |= (uint64_t)binary->data[offset + i] << (8 * i);
    return number;
}

const char *lw_binary_string(const lw_binary_file *binary, uint64_t offset) {
    if (offset >= binary->size || !memchr(binary->data + offset, 0, LW_MIN(binary->size - offset, LONGEST_STRING)))
        return NULL;
    return (const char *)binary->data + offset;
}

bool lw_binary_begins(const lw_binary_file *binary, const char *magic) {
    return binary->size >= strlen(magic) && memcmp(binary->data, magic, strlen(magic)) == 0;
}

const char *lw_binary_foreign_kind(const lw_binary_file *binary) {
    static const struct {
        const char *magic, *damage;
    } kinds[] = {
        {"\177ELF", "is a Linux binary"},     {"MZ", "is a Windows binary"},
        {"PK\3\4", "is a ZIP archive"},       {"!<arch>", "is a static library"},
        {"<", "is a web page, not a binary"}, {"version https://git-lfs", "is a Git LFS pointer, not a binary"},
    };
    for (size_t i = 0; i < LW_COUNT(kinds); i++)
        if (lw_binary_begins(binary, kinds[i].magic))
            return kinds[i].damage;
    return binary->size ? "is not a binary: it lacks the header of one" : "is empty";
}

const char *lw_binary_find_string(const lw_binary_file *binary, const char *ending) {
    size_t size = strlen(ending) + 1;
    for (size_t at = 0; lw_binary_holds(binary, at, size); at++) {
        const unsigned char *found = memchr(binary->data + at, ending[0], binary->size - size - at + 1);
        if (!found)
            break;
        at = found - binary->data;
        if (memcmp(found, ending, size) != 0)
            continue;
        while (found > binary->data && found[-1] >= ' ')
            found--;
        return (const char *)found;
    }
    return NULL;
}

bool lw_binary_suits(const lw_binary_file *binary, const char *architecture) {
    return binary->architecture && strcmp(binary->architecture, architecture) == 0;
}

bool lw_is_opencl_function(const char *name) {
    return name && lw_starts_with(name, "cl") && name[2] >= 'A' && name[2] <= 'Z';
}
