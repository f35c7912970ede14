/* Reads a Windows program or DLL, 32-bit or 64-bit. The offsets are those of Microsoft's "PE Format". */
#include "tools/doctor/binary.h"

enum {
    DOS_NEW_HEADER = 0x3c,
    SIGNATURE = 'P' | 'E' << 8,

    HEADER_MACHINE = 4,
    HEADER_SECTION_COUNT = 6,
    HEADER_OPTIONAL_SIZE = 20,
    HEADER_FLAGS = 22,
    HEADER_SIZE = 24,
    FLAG_DLL = 0x2000,

    MAGIC_32 = 0x10b,
    MAGIC_64 = 0x20b,
    DIRECTORIES_32 = 96,
    DIRECTORIES_64 = 112,
    DIRECTORY_SIZE = 8,
    DIRECTORY_EXPORTS = 0,
    DIRECTORY_IMPORTS = 1,

    SECTION_ADDRESS = 12,
    SECTION_FILE_SIZE = 16,
    SECTION_OFFSET = 20,
    SECTION_SIZE = 40,
    MOST_SECTIONS = 96,

    EXPORTS_NAME_COUNT = 24,
    EXPORTS_NAMES = 32,
    MOST_EXPORTS = 1 << 16,

    IMPORT_LOOKUP_TABLE = 0,
    IMPORT_LIBRARY = 12,
    IMPORT_ADDRESS_TABLE = 16,
    IMPORT_SIZE = 20,
    IMPORT_HINT_SIZE = 2,
};

typedef struct {
    lw_binary_file *binary;
    bool wide;
    uint64_t directories, directory_count;
    uint64_t sections, section_count;
} reader;

static uint64_t read_word(const reader *pe, uint64_t offset) {
    return lw_binary_number(pe->binary, offset, 2);
}

static uint64_t read_dword(const reader *pe, uint64_t offset) {
    return lw_binary_number(pe->binary, offset, 4);
}

static const char *name_architecture(unsigned machine) {
    switch (machine) {
    case 0x8664:
        return "x86-64";
    case 0x14c:
        return "32-bit x86";
    case 0xaa64:
        return "64-bit Arm";
    default:
        return lw_phrase("PE machine 0x%x", machine);
    }
}

/* An address that no section holds gives an offset outside the file. */
static uint64_t offset_of(const reader *pe, uint64_t address) {
    for (uint64_t i = 0; address && i < pe->section_count; i++) {
        uint64_t section = pe->sections + i * SECTION_SIZE;
        uint64_t inside = address - read_dword(pe, section + SECTION_ADDRESS);
        if (inside < read_dword(pe, section + SECTION_FILE_SIZE))
            return read_dword(pe, section + SECTION_OFFSET) + inside;
    }
    return pe->binary->size;
}

/* Where the address that is stored at `offset` leads. */
static uint64_t follow(const reader *pe, uint64_t offset) {
    return offset_of(pe, read_dword(pe, offset));
}

static uint64_t find_directory(const reader *pe, uint64_t index) {
    return index < pe->directory_count ? follow(pe, pe->directories + index * DIRECTORY_SIZE) : pe->binary->size;
}

static void read_exports(const reader *pe) {
    uint64_t exports = find_directory(pe, DIRECTORY_EXPORTS);
    uint64_t names = follow(pe, exports + EXPORTS_NAMES);
    uint64_t count = LW_MIN(read_dword(pe, exports + EXPORTS_NAME_COUNT), MOST_EXPORTS);
    for (uint64_t i = 0; i < count; i++) {
        const char *name = lw_binary_string(pe->binary, follow(pe, names + 4 * i));
        if (lw_is_opencl_function(name))
            lw_pool_list_add(&pe->binary->exports, name);
    }
}

static void read_imports_from(const reader *pe, const char *library, uint64_t table) {
    unsigned width = pe->wide ? 8 : 4;
    for (uint64_t i = 0; i < LW_LONGEST_TABLE; i++) {
        uint64_t entry = lw_binary_number(pe->binary, table + i * width, width);
        if (!entry)
            break;
        bool by_ordinal = entry >> (8 * width - 1);
        const char *name = by_ordinal ? NULL : lw_binary_string(pe->binary, offset_of(pe, entry) + IMPORT_HINT_SIZE);
        if (lw_is_opencl_function(name))
            lw_pool_list_add(&pe->binary->imports, LW_NEW(lw_binary_import, library, name));
    }
}

static void read_imports(const reader *pe) {
    uint64_t import = find_directory(pe, DIRECTORY_IMPORTS);
    for (int i = 0; i < LW_LONGEST_TABLE; i++, import += IMPORT_SIZE) {
        const char *library = lw_binary_string(pe->binary, follow(pe, import + IMPORT_LIBRARY));
        if (!library)
            break;
        lw_pool_list_add(&pe->binary->needed, library);
        /* Some linkers leave the lookup table out; on disk, the address table is a copy of it. */
        uint64_t table = read_dword(pe, import + IMPORT_LOOKUP_TABLE) ? IMPORT_LOOKUP_TABLE : IMPORT_ADDRESS_TABLE;
        read_imports_from(pe, library, follow(pe, import + table));
    }
}

static bool read_headers(reader *pe) {
    lw_binary_file *binary = pe->binary;
    uint64_t header = read_dword(pe, DOS_NEW_HEADER);
    uint64_t optional = header + HEADER_SIZE;
    if (!lw_binary_require(binary, DOS_NEW_HEADER, 4) || !lw_binary_require(binary, optional, DIRECTORIES_64))
        return false;
    pe->wide = read_word(pe, optional) == MAGIC_64;
    pe->section_count = read_word(pe, header + HEADER_SECTION_COUNT);
    if (read_dword(pe, header) != SIGNATURE || (!pe->wide && read_word(pe, optional) != MAGIC_32) ||
        pe->section_count > MOST_SECTIONS) {
        binary->damage = "has a damaged header";
        return false;
    }
    binary->architecture = name_architecture(read_word(pe, header + HEADER_MACHINE));
    binary->is_library = read_word(pe, header + HEADER_FLAGS) & FLAG_DLL;
    pe->directories = optional + (pe->wide ? DIRECTORIES_64 : DIRECTORIES_32);
    pe->directory_count = read_dword(pe, pe->directories - 4);
    pe->sections = optional + read_word(pe, header + HEADER_OPTIONAL_SIZE);
    return lw_binary_require(binary, pe->sections, pe->section_count * SECTION_SIZE);
}

static bool holds_sections(const reader *pe) {
    for (uint64_t i = 0; i < pe->section_count; i++) {
        uint64_t section = pe->sections + i * SECTION_SIZE;
        uint64_t size = read_dword(pe, section + SECTION_FILE_SIZE);
        if (size && !lw_binary_require(pe->binary, read_dword(pe, section + SECTION_OFFSET), size))
            return false;
    }
    return true;
}

lw_binary_file *lw_read_pe(const void *data, size_t size) {
    lw_binary_file *binary = LW_NEW(lw_binary_file, .data = data, .size = size);
    reader pe = {.binary = binary};
    if (!lw_binary_begins(binary, "MZ")) {
        binary->damage = lw_binary_foreign_kind(binary);
    } else if (read_headers(&pe) && holds_sections(&pe)) {
        binary->has_symbols = true;
        read_exports(&pe);
        read_imports(&pe);
    }
    return binary;
}
