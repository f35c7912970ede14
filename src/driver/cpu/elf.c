/* The loader. Three segments hold the code with a jump for each symbol, then the constants with a slot for each
 * symbol's address (the global offset table), then the variables. */
#include "driver/cpu/elf.h"

#include "base/os/memory.h"

#include <elf.h>
#include <errno.h>
#include <string.h>

enum { JUMP_SIZE = 8, MAX_ALIGNMENT = 1 << 24, FRAME_EXTRAS = 256 };
#define MAX_SECTION_SIZE (UINT64_C(1) << 40)

/* The file's tables, all within its bounds. */
typedef struct {
    char *bytes;
    size_t size;
    Elf64_Shdr *sections;
    size_t section_count;
    const Elf64_Sym *symbols;
    size_t symbol_count;
    lw_bytes names;
} tables;

typedef struct {
    tables file;
    const lw_elf *other;
    lw_text *log;
    lw_pages *pages;
} loader;

static bool holds(const tables *file, uint64_t offset, uint64_t size, size_t alignment) {
    return offset <= file->size && size <= file->size - offset && offset % alignment == 0;
}

static bool is_sound(const tables *file, const Elf64_Shdr *section) {
    size_t alignment = section->sh_type == SHT_SYMTAB || section->sh_type == SHT_RELA ? 8 : 1;
    bool is_present = section->sh_type == SHT_NOBITS || holds(file, section->sh_offset, section->sh_size, alignment);
    bool is_apart = section->sh_type == SHT_NOBITS ||
                    section->sh_offset + section->sh_size <= (size_t)((char *)file->sections - file->bytes);
    return is_present && is_apart && section->sh_size < MAX_SECTION_SIZE && section->sh_addralign <= MAX_ALIGNMENT &&
           !(section->sh_addralign & (section->sh_addralign - 1)) && section->sh_link < file->section_count &&
           (section->sh_type != SHT_RELA || section->sh_info < file->section_count);
}

static bool open_tables(const lw_text *text, tables *file) {
    *file = (tables){.bytes = text->data, .size = text->size};
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file->bytes;
    if (file->size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_type != ET_REL ||
        header->e_machine != EM_X86_64 || header->e_shoff < sizeof *header ||
        !holds(file, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), 8))
        return false;
    file->sections = (Elf64_Shdr *)(file->bytes + header->e_shoff);
    file->section_count = header->e_shnum;
    const Elf64_Shdr *symbols = NULL;
    for (size_t i = 0; i < file->section_count; i++) {
        if (!is_sound(file, &file->sections[i]))
            return false;
        symbols = file->sections[i].sh_type == SHT_SYMTAB ? &file->sections[i] : symbols;
    }
    if (!symbols || file->sections[symbols->sh_link].sh_type != SHT_STRTAB)
        return false;
    const Elf64_Shdr *names = &file->sections[symbols->sh_link];
    file->symbols = (const Elf64_Sym *)(file->bytes + symbols->sh_offset);
    file->symbol_count = symbols->sh_size / sizeof(Elf64_Sym);
    file->names = (lw_bytes){file->bytes + names->sh_offset, names->sh_size};
    return file->names.size && file->names.data[file->names.size - 1] == '\0';
}

/* LLVM keeps the names of symbols and of sections in one table. */
static const char *name_at(const tables *file, size_t offset) {
    return offset < file->names.size ? file->names.data + offset : "";
}

static const char *name_of(const tables *file, const Elf64_Sym *symbol) {
    return name_at(file, symbol->st_name);
}

static bool is_loaded(const Elf64_Shdr *section) {
    return section->sh_flags & SHF_ALLOC;
}

static lw_segment segment_of(const Elf64_Shdr *section) {
    return section->sh_flags & SHF_EXECINSTR ? LW_CODE : section->sh_flags & SHF_WRITE ? LW_VARIABLES : LW_CONSTANTS;
}

/* 0 for what lies in no loaded section. */
static uintptr_t address_of(const tables *file, const Elf64_Sym *symbol) {
    const Elf64_Shdr *section = symbol->st_shndx < file->section_count ? &file->sections[symbol->st_shndx] : NULL;
    if (!section || symbol->st_shndx == SHN_UNDEF || !is_loaded(section) || symbol->st_value > section->sh_size ||
        symbol->st_size > section->sh_size - symbol->st_value)
        return 0;
    return section->sh_addr + symbol->st_value;
}

/* Gives each section an offset in its segment, and returns the alignment that the segments need. */
static size_t lay_out(loader *loader) {
    size_t alignment = lw_page_size(), *sizes = loader->pages->sizes;
    sizes[LW_CODE] = loader->file.symbol_count * JUMP_SIZE;
    sizes[LW_CONSTANTS] = loader->file.symbol_count * sizeof(uintptr_t);
    for (size_t i = 0; i < loader->file.section_count; i++) {
        Elf64_Shdr *section = &loader->file.sections[i];
        if (!is_loaded(section))
            continue;
        size_t *end = &sizes[segment_of(section)];
        alignment = LW_MAX(alignment, section->sh_addralign);
        section->sh_addr = LW_ROUND_UP(*end, LW_MAX(section->sh_addralign, 64));
        *end = section->sh_addr + section->sh_size;
    }
    for (lw_segment kind = 0; kind < LW_SEGMENT_COUNT; kind++)
        sizes[kind] = LW_ROUND_UP(sizes[kind], lw_page_size());
    return alignment;
}

static bool map_sections(loader *loader) {
    const size_t *sizes = loader->pages->sizes;
    if (!lw_pages_allocate(loader->pages, lay_out(loader))) {
        lw_text_format(loader->log, "no memory for %zu bytes of code and variables",
                       sizes[LW_CODE] + sizes[LW_CONSTANTS] + sizes[LW_VARIABLES]);
        return false;
    }
    for (size_t i = 0; i < loader->file.section_count; i++) {
        Elf64_Shdr *section = &loader->file.sections[i];
        if (!is_loaded(section))
            continue;
        char *start = loader->pages->starts[segment_of(section)] + section->sh_addr;
        if (section->sh_type != SHT_NOBITS)
            memcpy(start, loader->file.bytes + section->sh_offset, section->sh_size);
        section->sh_addr = (uintptr_t)start;
    }
    return true;
}

static uintptr_t *slot_of(const loader *loader, size_t symbol) {
    return (uintptr_t *)loader->pages->starts[LW_CONSTANTS] + symbol;
}

static char *jump_of(const loader *loader, size_t symbol) {
    return loader->pages->starts[LW_CODE] + symbol * JUMP_SIZE;
}

static uintptr_t import(const loader *loader, const char *name) {
    if (strcmp(name, "_GLOBAL_OFFSET_TABLE_") == 0)
        return (uintptr_t)slot_of(loader, 0);
    uintptr_t address = loader->other ? (uintptr_t)lw_elf_symbol(loader->other, name, NULL) : 0;
    return address ? address : lw_elf_import(name);
}

static bool bind_symbols(loader *loader) {
    for (size_t i = 1; i < loader->file.symbol_count; i++) {
        const Elf64_Sym *symbol = &loader->file.symbols[i];
        const char *name = name_of(&loader->file, symbol);
        *slot_of(loader, i) = symbol->st_shndx == SHN_UNDEF ? import(loader, name) : address_of(&loader->file, symbol);
        if (symbol->st_shndx == SHN_UNDEF && !*slot_of(loader, i)) {
            lw_text_format(loader->log, "the kernel's code needs '%s', which nothing defines", name);
            return false;
        }
        char *jump = mempcpy(jump_of(loader, i), "\xff\x25", 2); /* jmp *slot(%rip) */
        memcpy(jump, &(int32_t){(char *)slot_of(loader, i) - (jump + sizeof(int32_t))}, sizeof(int32_t));
    }
    return true;
}

/* The value that the psABI gives for a relocation, and the size of its field; 0 for a type that we do not know. */
static size_t evaluate(const loader *loader, const Elf64_Rela *relocation, uintptr_t place, uint64_t *value) {
    size_t index = ELF64_R_SYM(relocation->r_info);
    uint64_t addend = relocation->r_addend, symbol = *slot_of(loader, index), table = (uintptr_t)slot_of(loader, 0);
    bool is_imported = loader->file.symbols[index].st_shndx == SHN_UNDEF;
    switch (ELF64_R_TYPE(relocation->r_info)) {
    case R_X86_64_64:
        *value = symbol + addend;
        return 8;
    case R_X86_64_PC64:
        *value = symbol + addend - place;
        return 8;
    case R_X86_64_PC32:
        *value = symbol + addend - place;
        return 4;
    case R_X86_64_PLT32:
        *value = (is_imported ? (uintptr_t)jump_of(loader, index) : symbol) + addend - place;
        return 4;
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX:
        *value = (uintptr_t)slot_of(loader, index) + addend - place;
        return 4;
    case R_X86_64_GOTPC32:
        *value = table + addend - place;
        return 4;
    case R_X86_64_GOTOFF64:
        *value = symbol + addend - table;
        return 8;
    default:
        return 0;
    }
}

static bool relocate(const loader *loader, const Elf64_Shdr *section, const Elf64_Rela *relocation) {
    uint64_t value = 0, offset = relocation->r_offset;
    bool has_symbol = ELF64_R_SYM(relocation->r_info) < loader->file.symbol_count;
    size_t size = has_symbol ? evaluate(loader, relocation, section->sh_addr + offset, &value) : 0;
    if (!size || offset > section->sh_size || size > section->sh_size - offset ||
        (size == 4 && (int64_t)value != (int32_t)value)) {
        lw_text_format(loader->log, "the kernel's code has a relocation of type %u that cannot be applied",
                       (unsigned)ELF64_R_TYPE(relocation->r_info));
        return false;
    }
    memcpy((char *)section->sh_addr + offset, &value, size);
    return true;
}

static bool relocate_all(const loader *loader) {
    const tables *file = &loader->file;
    for (const Elf64_Shdr *table = file->sections; table < file->sections + file->section_count; table++) {
        if (table->sh_type != SHT_RELA || !is_loaded(&file->sections[table->sh_info]))
            continue;
        const Elf64_Rela *relocations = (const Elf64_Rela *)(file->bytes + table->sh_offset);
        for (size_t i = 0; i < table->sh_size / sizeof *relocations; i++)
            if (!relocate(loader, &file->sections[table->sh_info], &relocations[i]))
                return false;
    }
    return true;
}

static bool protect(const loader *loader, lw_segment kind, lw_page_access access) {
    if (lw_protect_pages(loader->pages->starts[kind], loader->pages->sizes[kind], access))
        return true;
    lw_text_format(loader->log, "the system refuses to make memory executable: %s", strerror(errno));
    return false;
}

bool lw_elf_load(lw_bytes object, const lw_elf *other, lw_elf *loaded, lw_text *log) {
    loader loader = {.other = other, .log = log, .pages = &loaded->pages};
    lw_text_append(&loaded->file, object.data, object.size);
    if (!open_tables(&loaded->file, &loader.file)) {
        lw_text_add(log, loaded->file.failed ? "out of memory" : "the compiler's output is no x86-64 object");
        return false;
    }
    return map_sections(&loader) && bind_symbols(&loader) && relocate_all(&loader) &&
           protect(&loader, LW_CONSTANTS, LW_PAGES_READABLE) && protect(&loader, LW_CODE, LW_PAGES_EXECUTABLE);
}

void lw_elf_unload(lw_elf *loaded) {
    lw_pages_free(&loaded->pages);
    lw_text_free(&loaded->file);
    *loaded = (lw_elf){0};
}

void *lw_elf_symbol(const lw_elf *loaded, const char *name, size_t *size) {
    tables file;
    for (size_t count = open_tables(&loaded->file, &file) ? file.symbol_count : 0, i = 1; i < count; i++) {
        uintptr_t address = strcmp(name_of(&file, &file.symbols[i]), name) ? 0 : address_of(&file, &file.symbols[i]);
        if (address && size)
            *size = file.symbols[i].st_size;
        if (address)
            return (void *)address;
    }
    return NULL;
}

/* A record is a function's address and its frame's size in LEB128. Returns how many there are. */
static size_t add_frames(const tables *file, const Elf64_Shdr *section, size_t *total) {
    const unsigned char *bytes = (const unsigned char *)file->bytes + section->sh_offset;
    size_t count = 0;
    for (size_t at = sizeof(uint64_t); at < section->sh_size; at += sizeof(uint64_t), count++) {
        uint64_t frame = 0;
        bool has_more = true;
        for (unsigned shift = 0; has_more && at < section->sh_size && shift < 40; shift += 7, at++) {
            frame |= (uint64_t)(bytes[at] & 0x7f) << shift;
            has_more = bytes[at] & 0x80;
        }
        /* Aligning a frame may take as much again. The extras are the return address and the red zone. */
        *total += 2 * frame + FRAME_EXTRAS;
    }
    return count;
}

size_t lw_elf_stack_size(const lw_elf *loaded) {
    tables file;
    if (!open_tables(&loaded->file, &file))
        return 0;
    size_t total = 0, frame_count = 0, function_count = 0;
    for (const Elf64_Shdr *section = file.sections; section < file.sections + file.section_count; section++)
        if (section->sh_type == SHT_PROGBITS && strcmp(name_at(&file, section->sh_name), ".stack_sizes") == 0)
            frame_count += add_frames(&file, section, &total);
    for (const Elf64_Sym *symbol = file.symbols; symbol < file.symbols + file.symbol_count; symbol++)
        function_count += ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF;
    return frame_count >= function_count ? total : 0;
}
