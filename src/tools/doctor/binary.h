/* What a program or a library, ELF or PE, says about itself. The readers take any bytes at all.
 * Strings point into the file's bytes or into the pool. */
#pragma once

#include "tools/doctor/pool.h"

#include <stdint.h>

typedef struct {
    const char *library; /* NULL for an ELF symbol, which any library may provide */
    const char *name;
} lw_binary_import;

typedef struct {
    const char *path;
    const unsigned char *data;
    size_t size;
    const char *damage;       /* NULL, or why the system would refuse the file: "is empty" */
    const char *architecture; /* "x86-64", "32-bit x86"; NULL only when damaged */
    bool is_library;
    lw_pool_list needed; /* names of libraries */

    /* OpenCL's functions only. A file without a table of symbols has neither. */
    bool has_symbols;
    lw_pool_list imports; /* lw_binary_import */
    lw_pool_list exports; /* names */

    /* ELF only */
    const char *soname, *rpath, *runpath;
    lw_pool_list versions;        /* names of the symbol versions that it defines */
    lw_pool_list needed_versions; /* lw_binary_import */
} lw_binary_file;

/* NULL when there is no such file. One file always gives the same binary, which stays mapped. */
const lw_binary_file *lw_open_binary_file(const char *path);

lw_binary_file *lw_read_elf(const void *data, size_t size);
lw_binary_file *lw_read_pe(const void *data, size_t size);

/* The first string in the file that ends with `ending`, whole, or NULL. */
const char *lw_binary_find_string(const lw_binary_file *binary, const char *ending);
bool lw_binary_suits(const lw_binary_file *binary, const char *architecture);

/* For the readers. Outside the file, numbers (little-endian) are zero and strings are NULL. */
uint64_t lw_binary_number(const lw_binary_file *binary, uint64_t offset, unsigned width);
const char *lw_binary_string(const lw_binary_file *binary, uint64_t offset);
bool lw_binary_holds(const lw_binary_file *binary, uint64_t offset, uint64_t size);
bool lw_binary_begins(const lw_binary_file *binary, const char *magic);
/* Sets the damage and returns false, unless the file holds that range. */
bool lw_binary_require(lw_binary_file *binary, uint64_t offset, uint64_t size);
/* The damage of a file that lacks its format's magic number. */
const char *lw_binary_foreign_kind(const lw_binary_file *binary);
bool lw_is_opencl_function(const char *name);

/* No sound file has a longer table of libraries or versions; a damaged one must not keep the reader busy. */
enum { LW_LONGEST_TABLE = 512 };
