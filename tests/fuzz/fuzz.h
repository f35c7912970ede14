/* What libFuzzer calls, and what its targets share. */
#pragma once

#include "base/wire.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A target gives longer inputs only to its readers of binary files, as they just slow those of text down. */
enum { LONGEST_TEXT = 400 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The bytes with a right checksum, which a fuzzer would never find. The caller frees them. */
static inline lw_text sealed(const uint8_t *data, size_t size) {
    lw_text text = {0};
    lw_text_append(&text, data, size);
    lw_seal(&text);
    return text;
}

static inline void require(bool condition) {
    if (!condition)
        abort();
}

/* The bytes as a string with no room to spare, so that a read past its end is seen. The caller frees it. */
static inline char *string_of(const uint8_t *data, size_t size) {
    return strndup((const char *)data, size);
}

/* The path of a file with these bytes, valid until the next call. */
static inline const char *file_of(const void *bytes, size_t size) {
    static char path[32];
    static int descriptor;
    if (!*path)
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor = memfd_create("input", 0));
    require(ftruncate(descriptor, 0) == 0 && pwrite(descriptor, bytes, size, 0) == (ssize_t)size);
    return path;
}
