/* Reads an ELF file the way the dynamic linker does, through its segments. Only the list of symbols comes from a
 * section, since nothing else states its length. Fields are read by offset: the file may be of either class. */
#include "tools/doctor/binary.h"

#include <elf.h>

typedef struct {
    lw_binary_file *binary;
    bool wide;
    uint64_t segments, segment_count;
    uint64_t dynamic, dynamic_count;
    uint64_t strings;
} reader;

#define SIZE(elf, type) ((elf)->wide ? sizeof(Elf64_##type) : sizeof(Elf32_##type))
#define READ(elf, offset, type, field) \
    lw_binary_number((elf)->binary, (offset) + offsetof(type, field), sizeof(((type *)0)->field))
#define FIELD(elf, offset, type, field) \
    ((elf)->wide ? READ(elf, offset, Elf64_##type, field) : READ(elf, offset, Elf32_##type, field))

static const char *name_architecture(unsigned machine, bool wide, bool big_endian) {
    static const struct {
        unsigned machine;
        bool wide;
        const char *name;
    } names[] = {
        {EM_X86_64, true, "x86-64"},   {EM_386, false, "32-bit x86"},     {EM_AARCH64, true, "64-bit Arm"},
        {EM_ARM, false, "32-bit Arm"}, {EM_RISCV, true, "64-bit RISC-V"}, {EM_PPC64, true, "64-bit PowerPC"},
    };
    for (size_t i = 0; i < LW_COUNT(names); i++)
        if (names[i].machine == machine && names[i].wide == wide && !big_endian)
            return names[i].name;
    return lw_phrase("%s-bit %sELF machine %u", wide ? "64" : "32", big_endian ? "big-endian " : "", machine);
}

static uint64_t segment_at(const reader *elf, uint64_t index) {
    return elf->segments + index * SIZE(elf, Phdr);
}

/* An address that no segment holds gives an offset outside the file. */
static uint64_t offset_of(const reader *elf, uint64_t address) {
    for (uint64_t i = 0; address && i < elf->segment_count; i++) {
        uint64_t segment = segment_at(elf, i);
        uint64_t inside = address - FIELD(elf, segment, Phdr, p_vaddr);
        if (FIELD(elf, segment, Phdr, p_type) == PT_LOAD && inside < FIELD(elf, segment, Phdr, p_filesz))
            return FIELD(elf, segment, Phdr, p_offset) + inside;
    }
    return elf->binary->size;
}

static bool read_segments(reader *elf) {
    elf->segments = FIELD(elf, 0, Ehdr, e_phoff);
    elf->segment_count = FIELD(elf, 0, Ehdr, e_phnum);
    if (!elf->segment_count || FIELD(elf, 0, Ehdr, e_phentsize) != SIZE(elf, Phdr)) {
        elf->binary->damage = "has no segments to load";
        return false;
    }
    if (!lw_binary_require(elf->binary, elf->segments, elf->segment_count * SIZE(elf, Phdr)))
        return false;
    for (uint64_t i = 0; i < elf->segment_count; i++) {
        uint64_t type = FIELD(elf, segment_at(elf, i), Phdr, p_type);
        uint64_t offset = FIELD(elf, segment_at(elf, i), Phdr, p_offset);
        uint64_t size = FIELD(elf, segment_at(elf, i), Phdr, p_filesz);
        if ((type == PT_LOAD || type == PT_DYNAMIC) && size && !lw_binary_require(elf->binary, offset, size))
            return false;
        if (type == PT_DYNAMIC) {
            elf->dynamic = offset;
            elf->dynamic_count = LW_MIN(size / SIZE(elf, Dyn), LW_LONGEST_TABLE);
        }
    }
    return true;
}

/* The value of the next entry with this tag, from *index on. */
static bool next_dynamic(const reader *elf, uint64_t tag, uint64_t *index, uint64_t *value) {
    while (*index < elf->dynamic_count) {
        uint64_t entry = elf->dynamic + (*index)++ * SIZE(elf, Dyn);
        if (FIELD(elf, entry, Dyn, d_tag) == DT_NULL)
            break;
        if (FIELD(elf, entry, Dyn, d_tag) == tag) {
            *value = FIELD(elf, entry, Dyn, d_un.d_val);
            return true;
        }
    }
    return false;
}

static uint64_t dynamic_value(const reader *elf, uint64_t tag) {
    uint64_t index = 0, value = 0;
    next_dynamic(elf, tag, &index, &value);
    return value;
}

static const char *string_at(const reader *elf, uint64_t index) {
    return index ? lw_binary_string(elf->binary, elf->strings + index) : NULL;
}

static void read_needed(const reader *elf) {
    uint64_t index = 0, name;
    while (next_dynamic(elf, DT_NEEDED, &index, &name))
        if (string_at(elf, name))
            lw_pool_list_add(&elf->binary->needed, string_at(elf, name));
}

/* The records about versions are the same in both classes. */
static void read_versions(const reader *elf) {
    uint64_t record = offset_of(elf, dynamic_value(elf, DT_VERDEF));
    for (uint64_t left = LW_MIN(dynamic_value(elf, DT_VERDEFNUM), LW_LONGEST_TABLE); left; left--) {
        uint64_t names = record + READ(elf, record, Elf64_Verdef, vd_aux);
        const char *name = string_at(elf, READ(elf, names, Elf64_Verdaux, vda_name));
        if (name)
            lw_pool_list_add(&elf->binary->versions, name);
        record += READ(elf, record, Elf64_Verdef, vd_next);
    }
}

static void read_versions_needed_from(const reader *elf, uint64_t record) {
    const char *library = string_at(elf, READ(elf, record, Elf64_Verneed, vn_file));
    uint64_t version = record + READ(elf, record, Elf64_Verneed, vn_aux);
    for (uint64_t left = LW_MIN(READ(elf, record, Elf64_Verneed, vn_cnt), LW_LONGEST_TABLE); left; left--) {
        const char *name = string_at(elf, READ(elf, version, Elf64_Vernaux, vna_name));
        if (library && name && !(READ(elf, version, Elf64_Vernaux, vna_flags) & VER_FLG_WEAK))
            lw_pool_list_add(&elf->binary->needed_versions, LW_NEW(lw_binary_import, library, name));
        version += READ(elf, version, Elf64_Vernaux, vna_next);
    }
}

static void read_needed_versions(const reader *elf) {
    uint64_t record = offset_of(elf, dynamic_value(elf, DT_VERNEED));
    for (uint64_t left = LW_MIN(dynamic_value(elf, DT_VERNEEDNUM), LW_LONGEST_TABLE); left; left--) {
        read_versions_needed_from(elf, record);
        record += READ(elf, record, Elf64_Verneed, vn_next);
    }
}

static void read_symbol(const reader *elf, uint64_t symbol) {
    const char *name = string_at(elf, FIELD(elf, symbol, Sym, st_name));
    if (!lw_is_opencl_function(name))
        return;
    if (FIELD(elf, symbol, Sym, st_shndx) != SHN_UNDEF)
        lw_pool_list_add(&elf->binary->exports, name);
    else if (ELF64_ST_BIND(FIELD(elf, symbol, Sym, st_info)) != STB_WEAK)
        lw_pool_list_add(&elf->binary->imports, LW_NEW(lw_binary_import, NULL, name));
}

static void read_symbols(const reader *elf) {
    for (uint64_t i = 0; i < FIELD(elf, 0, Ehdr, e_shnum) && !elf->binary->has_symbols; i++) {
        uint64_t section = FIELD(elf, 0, Ehdr, e_shoff) + i * SIZE(elf, Shdr);
        uint64_t offset = FIELD(elf, section, Shdr, sh_offset);
        uint64_t size = FIELD(elf, section, Shdr, sh_size);
        if (FIELD(elf, section, Shdr, sh_type) != SHT_DYNSYM || !lw_binary_holds(elf->binary, offset, size))
            continue;
        elf->binary->has_symbols = true;
        for (uint64_t at = 0; at < size; at += SIZE(elf, Sym))
            read_symbol(elf, offset + at);
    }
}

static void read_dynamic(reader *elf) {
    lw_binary_file *binary = elf->binary;
    elf->strings = offset_of(elf, dynamic_value(elf, DT_STRTAB));
    binary->is_library = FIELD(elf, 0, Ehdr, e_type) == ET_DYN && !(dynamic_value(elf, DT_FLAGS_1) & DF_1_PIE);
    if (binary->is_library && elf->strings == binary->size) {
        binary->damage = "has no usable dynamic section";
        return;
    }
    binary->soname = string_at(elf, dynamic_value(elf, DT_SONAME));
    binary->rpath = string_at(elf, dynamic_value(elf, DT_RPATH));
    binary->runpath = string_at(elf, dynamic_value(elf, DT_RUNPATH));
    read_needed(elf);
    read_versions(elf);
    read_needed_versions(elf);
    read_symbols(elf);
}

lw_binary_file *lw_read_elf(const void *data, size_t size) {
    lw_binary_file *binary = LW_NEW(lw_binary_file, .data = data, .size = size);
    if (!lw_binary_begins(binary, ELFMAG)) {
        binary->damage = lw_binary_foreign_kind(binary);
        return binary;
    }
    reader elf = {.binary = binary, .wide = lw_binary_number(binary, EI_CLASS, 1) == ELFCLASS64};
    if (!lw_binary_require(binary, 0, SIZE(&elf, Ehdr)))
        return binary;
    bool big_endian = binary->data[EI_DATA] == ELFDATA2MSB;
    unsigned machine = FIELD(&elf, 0, Ehdr, e_machine);
    binary->architecture = name_architecture(big_endian ? __builtin_bswap16(machine) : machine, elf.wide, big_endian);
    if (!big_endian && read_segments(&elf))
        read_dynamic(&elf);
    return binary;
}
