/* The ELF and PE readers: right on sound files, and unharmed by any other. Each input is in a block of its exact size,
 * so that the sanitizer sees a read past its end. LW_FUZZ_ROUNDS makes a longer run. */
#include "base/file.h"
#include "support/check.h"
#include "tools/doctor/binary.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

typedef lw_binary_file *reader(const void *data, size_t size);

typedef struct {
    unsigned char bytes[1024];
} sample;

static void put(sample *file, size_t offset, unsigned width, uint64_t value) {
    for (unsigned i = 0; i < width; i++)
        file->bytes[offset + i] = value >> (8 * i);
}

static void put_string(sample *file, size_t offset, const char *string) {
    memcpy(file->bytes + offset, string, strlen(string) + 1);
}

/* A DLL of one section, at address 0x1000 and offset 0x200, that exports one function and imports another. */
static sample make_pe(unsigned width) {
    enum { HEADER = 0x40, OPTIONAL = HEADER + 24, SECTION = OPTIONAL + 240, SHIFT = 0x1000 - 0x200 };
    enum { EXPORTS = 0x200, NAMES = 0x240, IMPORTS = 0x260, LOOKUP = 0x2a0, STRINGS = 0x300 };
    sample file = {0};
    size_t directories = OPTIONAL + (width == 8 ? 112 : 96);
    const uint32_t fields[][2] = {
        {0, 'M' | 'Z' << 8},
        {0x3c, HEADER},
        {HEADER, 'P' | 'E' << 8},
        {HEADER + 4, (width == 8 ? 0x8664 : 0x14c) | 1 << 16},
        {HEADER + 20, 240 | 0x2000 << 16},
        {OPTIONAL, width == 8 ? 0x20b : 0x10b},
        {directories - 4, 16},
        {directories, EXPORTS + SHIFT},
        {directories + 8, IMPORTS + SHIFT},
        {SECTION + 12, 0x1000},
        {SECTION + 16, 0x200},
        {SECTION + 20, 0x200},
        {EXPORTS + 24, 1},
        {EXPORTS + 32, NAMES + SHIFT},
        {NAMES, STRINGS + SHIFT},
        {IMPORTS, LOOKUP + SHIFT},
        {IMPORTS + 12, STRINGS + 0x20 + SHIFT},
        {LOOKUP, STRINGS + 0x40 + SHIFT},
    };
    for (size_t i = 0; i < LW_COUNT(fields); i++)
        put(&file, fields[i][0], 4, fields[i][1]);
    put_string(&file, STRINGS, "clGetPlatformIDs");
    put_string(&file, STRINGS + 0x20, "OpenCL.dll");
    put_string(&file, STRINGS + 0x42, "clFinish");
    return file;
}

/* A library of one segment with every table that the reader knows. */
#define MAKE_ELF(bits, machine)                                                                           \
    static sample make_elf##bits(void) {                                                                  \
        typedef struct {                                                                                  \
            Elf##bits##_Ehdr header;                                                                      \
            Elf##bits##_Phdr segments[2];                                                                 \
            Elf##bits##_Dyn dynamic[9];                                                                   \
            Elf##bits##_Verdef definition;                                                                \
            Elf##bits##_Verdaux defined;                                                                  \
            Elf##bits##_Verneed need;                                                                     \
            Elf##bits##_Vernaux needed;                                                                   \
            Elf##bits##_Sym symbols[2];                                                                   \
            Elf##bits##_Shdr section;                                                                     \
            char strings[64];                                                                             \
        } image;                                                                                          \
        image elf = {.strings = "\0libA.so\0libB.so\0$ORIGIN\0A_1\0B_2\0clFlush\0clFinish"};              \
        elf.header = (Elf##bits##_Ehdr){{0x7f, 'E', 'L', 'F', ELFCLASS##bits, ELFDATA2LSB},               \
                                        ET_DYN,                                                           \
                                        machine,                                                          \
                                        .e_phoff = offsetof(image, segments),                             \
                                        .e_phentsize = sizeof *elf.segments,                              \
                                        .e_phnum = 2,                                                     \
                                        .e_shoff = offsetof(image, section),                              \
                                        .e_shnum = 1};                                                    \
        elf.segments[0] = (Elf##bits##_Phdr){.p_type = PT_LOAD, .p_filesz = sizeof(sample)};              \
        elf.segments[1] = (Elf##bits##_Phdr){                                                             \
            .p_type = PT_DYNAMIC, .p_offset = offsetof(image, dynamic), .p_filesz = sizeof elf.dynamic};  \
        const Elf##bits##_Dyn dynamic[] = {{DT_STRTAB, {offsetof(image, strings)}},                       \
                                           {DT_SONAME, {1}},                                              \
                                           {DT_NEEDED, {9}},                                              \
                                           {DT_RUNPATH, {17}},                                            \
                                           {DT_VERDEF, {offsetof(image, definition)}},                    \
                                           {DT_VERDEFNUM, {1}},                                           \
                                           {DT_VERNEED, {offsetof(image, need)}},                         \
                                           {DT_VERNEEDNUM, {1}}};                                         \
        memcpy(elf.dynamic, dynamic, sizeof dynamic);                                                     \
        elf.definition.vd_aux = sizeof elf.definition;                                                    \
        elf.defined.vda_name = 25;                                                                        \
        elf.need = (Elf##bits##_Verneed){.vn_cnt = 1, .vn_file = 9, .vn_aux = sizeof elf.need};           \
        elf.needed.vna_name = 29;                                                                         \
        elf.symbols[0] = (Elf##bits##_Sym){.st_name = 33, .st_shndx = 1};                                 \
        elf.symbols[1].st_name = 41;                                                                      \
        elf.section = (Elf##bits##_Shdr){                                                                 \
            .sh_type = SHT_DYNSYM, .sh_offset = offsetof(image, symbols), .sh_size = sizeof elf.symbols}; \
        sample file = {0};                                                                                \
        memcpy(file.bytes, &elf, sizeof elf);                                                             \
        return file;                                                                                      \
    }
MAKE_ELF(32, EM_386)
MAKE_ELF(64, EM_X86_64)

static const char *describe_imports(lw_pool_list imports) {
    lw_pool_list names = {0};
    lw_each_item (const lw_binary_import, import, imports)
        lw_pool_list_add(&names, lw_phrase("%s:%s", import->library ? import->library : "", import->name));
    return lw_join(names, ",");
}

/* Reads every string, as the doctor might. */
static const char *describe(const lw_binary_file *binary) {
    const char *const strings[] = {binary->damage, binary->architecture, binary->soname,
                                   binary->rpath,  binary->runpath,      lw_binary_find_string(binary, "Finish")};
    lw_pool_list parts = {0};
    for (size_t i = 0; i < LW_COUNT(strings); i++)
        lw_pool_list_add(&parts, strings[i] ? strings[i] : "-");
    return lw_phrase("%s needs %s %s has %s exports %s imports %s", lw_join(parts, " "), lw_join(binary->needed, ","),
                     describe_imports(binary->needed_versions), lw_join(binary->versions, ","),
                     lw_join(binary->exports, ","), describe_imports(binary->imports));
}

static const char *describe_sample(reader *read, sample file) {
    return describe(read(file.bytes, sizeof file.bytes));
}

TEST(sound_files_are_read) {
    const char *elf = "libA.so - $ORIGIN clFinish needs libB.so libB.so:B_2 has A_1 exports clFlush imports :clFinish";
    const char *pe = "- - - clFinish needs OpenCL.dll  has  exports clGetPlatformIDs imports OpenCL.dll:clFinish";
    CHECK_STRING(describe_sample(lw_read_elf, make_elf64()), lw_phrase("- x86-64 %s", elf));
    CHECK_STRING(describe_sample(lw_read_elf, make_elf32()), lw_phrase("- 32-bit x86 %s", elf));
    CHECK_STRING(describe_sample(lw_read_pe, make_pe(8)), lw_phrase("- x86-64 %s", pe));
    CHECK_STRING(describe_sample(lw_read_pe, make_pe(4)), lw_phrase("- 32-bit x86 %s", pe));
    CHECK_CONTAINS(describe_sample(lw_read_pe, make_elf64()), "is a Linux binary");
    CHECK_CONTAINS(describe_sample(lw_read_elf, make_pe(8)), "is a Windows binary");
}

TEST(a_linkers_output_is_read) {
    lw_text file = {0};
    REQUIRE(lw_file_read("/proc/self/exe", SIZE_MAX, &file));
    const lw_binary_file *self = lw_read_elf(file.data, file.size);
    CHECK(!self->damage && !self->is_library && self->has_symbols);
    CHECK(lw_pool_list_has_string(self->needed, "libc.so.6"));
    CHECK_CONTAINS(describe_imports(self->needed_versions), "libc.so.6:GLIBC_2.");
    lw_text_free(&file);
}

static uint64_t next_random(void) {
    static uint64_t state = 0x9e3779b97f4a7c15;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

static bool is_refused(reader *read, const sample *file, size_t size) {
    void *exact = malloc(LW_MAX(size, 1));
    REQUIRE(exact);
    const lw_binary_file *binary = read(memcpy(exact, file->bytes, size), size);
    CHECK(*describe(binary) && (binary->damage || binary->architecture));
    bool refused = binary->damage;
    lw_pool_release();
    free(exact);
    return refused;
}

/* Fields become what breaks arithmetic: the extremes, and offsets within or just past the file. */
static void mutate(sample *file) {
    unsigned width = 1u << next_random() % 4;
    size_t offset = next_random() % (sizeof file->bytes / width) * width;
    const uint64_t values[] = {next_random(),           next_random() % 1100,
                               -(next_random() % 64),   next_random() % 0x1300,
                               1ull << (8 * width - 1), sizeof file->bytes - next_random() % 16};
    put(file, offset, width, values[next_random() % LW_COUNT(values)]);
}

static void fuzz(reader *read, sample seed) {
    const char *wanted = getenv("LW_FUZZ_ROUNDS");
    long rounds = wanted ? strtol(wanted, NULL, 10) : 10000, refusals = 0;
    for (size_t size = 0; size < sizeof seed.bytes; size++)
        CHECK_THAT(is_refused(read, &seed, size), "a file cut to %zu bytes passes for sound", size);
    for (long round = 0; round < rounds; round++) {
        sample file = seed;
        for (uint64_t left = 1 + next_random() % 24; left; left--)
            mutate(&file);
        refusals += is_refused(read, &file, sizeof file.bytes);
    }
    CHECK_THAT(refusals > rounds / 20 && refusals < rounds * 19 / 20, "%ld of %ld were refused", refusals, rounds);
}

TEST(the_elf_reader_survives_fuzzing) {
    fuzz(lw_read_elf, make_elf64());
    fuzz(lw_read_elf, make_elf32());
}

TEST(the_pe_reader_survives_fuzzing) {
    fuzz(lw_read_pe, make_pe(8));
    fuzz(lw_read_pe, make_pe(4));
}
