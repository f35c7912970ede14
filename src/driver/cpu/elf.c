/* The loader. Three segments hold the code with a jump for each symbol, then the constants with a slot for each
 * symbol's address (the global offset table), then the variables. */
#include "driver/cpu/elf.h"

#include "base/os/memory.h"
#include "driver/cpu/elf_format.h"
#include "driver/cpu/machine_code.h"

#include <errno.h>
#include <string.h>

enum { MAX_ALIGNMENT = 1 << 24 };
#define MAX_SECTION_SIZE (UINT64_C(1) << 40)

/* The file's tables, all within its bounds. */
typedef struct {
    char *bytes;
    size_t size;
    lw_object_section *sections;
    size_t section_count;
    const lw_object_symbol *symbols;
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

static bool lies_before_table(const tables *file, const lw_object_section *section) {
    bool has_words = section->type == LW_SECTION_SYMBOLS || section->type == LW_SECTION_RELOCATIONS;
    size_t table_offset = (char *)file->sections - file->bytes;
    return holds(file, section->offset, section->size, has_words ? 8 : 1) &&
           section->offset + section->size <= table_offset;
}

static bool is_sound(const tables *file, const lw_object_section *section) {
    if (section->type != LW_SECTION_ZEROS && !lies_before_table(file, section))
        return false;
    if (section->type == LW_SECTION_RELOCATIONS && section->patched >= file->section_count)
        return false;
    uint64_t alignment = section->alignment;
    bool is_alignment_good = alignment <= MAX_ALIGNMENT && !(alignment & (alignment - 1));
    return is_alignment_good && section->size < MAX_SECTION_SIZE && section->link < file->section_count;
}

static bool is_object_for_host(const lw_object_file_header *header) {
    return memcmp(header->identity, LW_ELF_MAGIC, strlen(LW_ELF_MAGIC)) == 0 && header->type == LW_ELF_RELOCATABLE &&
           header->machine == lw_host_code_format.elf_machine;
}

static bool open_tables(const lw_text *text, tables *file) {
    *file = (tables){.bytes = text->data, .size = text->size};
    const lw_object_file_header *header = (const lw_object_file_header *)file->bytes;
    if (file->size < sizeof *header || !is_object_for_host(header))
        return false;
    size_t table_size = header->section_count * sizeof(lw_object_section);
    if (header->sections_offset < sizeof *header || !holds(file, header->sections_offset, table_size, 8))
        return false;
    file->sections = (lw_object_section *)(file->bytes + header->sections_offset);
    file->section_count = header->section_count;
    const lw_object_section *symbols = NULL;
    for (size_t i = 0; i < file->section_count; i++) {
        if (!is_sound(file, &file->sections[i]))
            return false;
        if (file->sections[i].type == LW_SECTION_SYMBOLS)
            symbols = &file->sections[i];
    }
    if (!symbols || file->sections[symbols->link].type != LW_SECTION_STRINGS)
        return false;
    const lw_object_section *names = &file->sections[symbols->link];
    file->symbols = (const lw_object_symbol *)(file->bytes + symbols->offset);
    file->symbol_count = symbols->size / sizeof(lw_object_symbol);
    file->names = (lw_bytes){file->bytes + names->offset, names->size};
    return file->names.size && file->names.data[file->names.size - 1] == '\0';
}

/* LLVM keeps the names of symbols and of sections in one table. */
static const char *name_at(const tables *file, size_t offset) {
    return offset < file->names.size ? file->names.data + offset : "";
}

static const char *name_of(const tables *file, const lw_object_symbol *symbol) {
    return name_at(file, symbol->name);
}

static bool is_loaded(const lw_object_section *section) {
    return section->flags & LW_SECTION_LOADED;
}

static lw_segment segment_of(const lw_object_section *section) {
    if (section->flags & LW_SECTION_EXECUTABLE)
        return LW_CODE;
    return section->flags & LW_SECTION_WRITABLE ? LW_VARIABLES : LW_CONSTANTS;
}

/* 0 for what lies in no loaded section. */
static uintptr_t address_of(const tables *file, const lw_object_symbol *symbol) {
    if (symbol->section == LW_NO_SECTION || symbol->section >= file->section_count)
        return 0;
    const lw_object_section *section = &file->sections[symbol->section];
    bool is_within = symbol->offset <= section->size && symbol->size <= section->size - symbol->offset;
    if (!is_loaded(section) || !is_within)
        return 0;
    return section->address + symbol->offset;
}

/* Gives each section an offset in its segment, and returns the alignment that the segments need. */
static size_t lay_out(loader *loader) {
    size_t alignment = lw_page_size(), *sizes = loader->pages->sizes;
    sizes[LW_CODE] = loader->file.symbol_count * lw_host_code_format.jump_size;
    sizes[LW_CONSTANTS] = loader->file.symbol_count * sizeof(uintptr_t);
    for (size_t i = 0; i < loader->file.section_count; i++) {
        lw_object_section *section = &loader->file.sections[i];
        if (!is_loaded(section))
            continue;
        size_t *end = &sizes[segment_of(section)];
        alignment = LW_MAX(alignment, section->alignment);
        section->address = LW_ROUND_UP(*end, LW_MAX(section->alignment, 64));
        *end = section->address + section->size;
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
        lw_object_section *section = &loader->file.sections[i];
        if (!is_loaded(section))
            continue;
        char *start = loader->pages->starts[segment_of(section)] + section->address;
        if (section->type != LW_SECTION_ZEROS)
            memcpy(start, loader->file.bytes + section->offset, section->size);
        section->address = (uintptr_t)start;
    }
    return true;
}

static uintptr_t *slot_of(const loader *loader, size_t symbol) {
    return (uintptr_t *)loader->pages->starts[LW_CONSTANTS] + symbol;
}

static char *jump_of(const loader *loader, size_t symbol) {
    return loader->pages->starts[LW_CODE] + symbol * lw_host_code_format.jump_size;
}

static uintptr_t import(const loader *loader, const char *name) {
    if (strcmp(name, "_GLOBAL_OFFSET_TABLE_") == 0)
        return (uintptr_t)slot_of(loader, 0);
    uintptr_t address = loader->other ? (uintptr_t)lw_elf_symbol(loader->other, name, NULL) : 0;
    return address ? address : lw_elf_import(name);
}

static bool bind_symbols(loader *loader) {
    for (size_t i = 1; i < loader->file.symbol_count; i++) {
        const lw_object_symbol *symbol = &loader->file.symbols[i];
        const char *name = name_of(&loader->file, symbol);
        *slot_of(loader, i) =
            symbol->section == LW_NO_SECTION ? import(loader, name) : address_of(&loader->file, symbol);
        if (symbol->section == LW_NO_SECTION && !*slot_of(loader, i)) {
            lw_text_format(loader->log, "the kernel's code needs '%s', which nothing defines", name);
            return false;
        }
        lw_write_jump(jump_of(loader, i), slot_of(loader, i));
    }
    return true;
}

static bool relocate(const loader *loader, const lw_object_section *section, const lw_object_relocation *entry) {
    if (entry->symbol >= loader->file.symbol_count || entry->offset > section->size)
        return false;
    bool is_imported = loader->file.symbols[entry->symbol].section == LW_NO_SECTION;
    const uintptr_t *slot = slot_of(loader, entry->symbol);
    lw_relocation relocation = {
        .type = entry->type,
        .place = (char *)section->address + entry->offset,
        .room = section->size - entry->offset,
        .addend = entry->addend,
        .symbol = *slot,
        .callee = is_imported ? (uintptr_t)jump_of(loader, entry->symbol) : *slot,
        .slot = (uintptr_t)slot,
        .table = (uintptr_t)slot_of(loader, 0),
    };
    return lw_apply_relocation(&relocation);
}

static bool relocate_all(const loader *loader) {
    const tables *file = &loader->file;
    for (const lw_object_section *table = file->sections; table < file->sections + file->section_count; table++) {
        if (table->type != LW_SECTION_RELOCATIONS || !is_loaded(&file->sections[table->patched]))
            continue;
        const lw_object_relocation *relocations = (const lw_object_relocation *)(file->bytes + table->offset);
        for (size_t i = 0; i < table->size / sizeof *relocations; i++) {
            if (relocate(loader, &file->sections[table->patched], &relocations[i]))
                continue;
            lw_text_format(loader->log, "the kernel's code has a relocation of type %u that cannot be applied",
                           relocations[i].type);
            return false;
        }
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
        if (loaded->file.failed)
            lw_text_add(log, "out of memory");
        else
            lw_text_format(log, "the compiler's output is no %s object", lw_host_code_format.name);
        return false;
    }
    if (!map_sections(&loader) || !bind_symbols(&loader) || !relocate_all(&loader))
        return false;
    char *code = loaded->pages.starts[LW_CODE];
    __builtin___clear_cache(code, code + loaded->pages.sizes[LW_CODE]);
    return protect(&loader, LW_CONSTANTS, LW_PAGES_READABLE) && protect(&loader, LW_CODE, LW_PAGES_EXECUTABLE);
}

void lw_elf_unload(lw_elf *loaded) {
    lw_pages_free(&loaded->pages);
    lw_text_free(&loaded->file);
    *loaded = (lw_elf){0};
}

void *lw_elf_symbol(const lw_elf *loaded, const char *name, size_t *size) {
    tables file;
    if (!open_tables(&loaded->file, &file))
        return NULL;
    for (size_t i = 1; i < file.symbol_count; i++) {
        if (strcmp(name_of(&file, &file.symbols[i]), name) != 0)
            continue;
        uintptr_t address = address_of(&file, &file.symbols[i]);
        if (address && size)
            *size = file.symbols[i].size;
        if (address)
            return (void *)address;
    }
    return NULL;
}

/* A record is a function's address and its frame's size in LEB128. Returns how many there are. */
static size_t add_frames(const tables *file, const lw_object_section *section, size_t *total) {
    const unsigned char *bytes = (const unsigned char *)file->bytes + section->offset;
    size_t count = 0;
    for (size_t at = sizeof(uint64_t); at < section->size; at += sizeof(uint64_t), count++) {
        uint64_t frame = 0;
        bool has_more = true;
        for (unsigned shift = 0; has_more && at < section->size && shift < 40; shift += 7, at++) {
            frame |= (uint64_t)(bytes[at] & 0x7f) << shift;
            has_more = bytes[at] & 0x80;
        }
        /* Aligning a frame may take as much again. */
        *total += 2 * frame + lw_host_code_format.frame_extras;
    }
    return count;
}

static bool is_defined_function(const lw_object_symbol *symbol) {
    return (symbol->type_and_binding & LW_SYMBOL_TYPE_BITS) == LW_SYMBOL_FUNCTION && symbol->section != LW_NO_SECTION;
}

size_t lw_elf_stack_size(const lw_elf *loaded) {
    tables file;
    if (!open_tables(&loaded->file, &file))
        return 0;
    size_t total = 0, frame_count = 0, function_count = 0;
    for (const lw_object_section *section = file.sections; section < file.sections + file.section_count; section++)
        if (section->type == LW_SECTION_BYTES && strcmp(name_at(&file, section->name), ".stack_sizes") == 0)
            frame_count += add_frames(&file, section, &total);
    for (const lw_object_symbol *symbol = file.symbols; symbol < file.symbols + file.symbol_count; symbol++)
        function_count += is_defined_function(symbol);
    return frame_count >= function_count ? total : 0;
}
