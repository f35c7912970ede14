/* The parts of a 64-bit ELF object that the loader reads. Not every system has a header for them. */
#pragma once

#include <stdint.h>

#define LW_ELF_MAGIC "\177ELF"

enum { LW_ELF_RELOCATABLE = 1 };

typedef struct {
    char identity[16];
    uint16_t type, machine;
    uint32_t version;
    uint64_t entry, segments_offset, sections_offset;
    uint32_t flags;
    uint16_t header_size, segment_size, segment_count, section_size, section_count, names_section;
} lw_object_file_header;

enum { LW_SECTION_BYTES = 1, LW_SECTION_SYMBOLS, LW_SECTION_STRINGS, LW_SECTION_RELOCATIONS, LW_SECTION_ZEROS = 8 };
enum { LW_SECTION_WRITABLE = 1, LW_SECTION_LOADED = 2, LW_SECTION_EXECUTABLE = 4 };

typedef struct {
    uint32_t name, type;
    uint64_t flags, address, offset, size;
    uint32_t link;    /* of symbols: the section with their names */
    uint32_t patched; /* of relocations: the section that they apply to */
    uint64_t alignment, entry_size;
} lw_object_section;

enum { LW_NO_SECTION = 0, LW_SYMBOL_TYPE_BITS = 0xf, LW_SYMBOL_FUNCTION = 2 };

typedef struct {
    uint32_t name;
    uint8_t type_and_binding, visibility;
    uint16_t section;
    uint64_t offset, size;
} lw_object_symbol;

/* In little-endian order. */
typedef struct {
    uint64_t offset;
    uint32_t type, symbol;
    int64_t addend;
} lw_object_relocation;
