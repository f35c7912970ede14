/* Text as editors save it. */
#include "base/text_file.h"

#include "base/file.h"
#include "base/os/unicode.h"
#include "base/utf8.h"

#include <errno.h>
#include <string.h>

typedef struct {
    const char *mark, *name;
    size_t unit_size;
    bool is_big_endian;
} encoding;

/* The last has no mark, and so fits any bytes. */
static const encoding encodings[] = {
    {LW_UTF8_MARK, "UTF-8", 1, false},
    {"\xff\xfe", "UTF-16LE", 2, false},
    {"\xfe\xff", "UTF-16BE", 2, true},
    {"", NULL, 1, false},
};

static bool has_mark(const char *bytes, size_t size, const char *mark) {
    return !*mark || (size >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0);
}

static const encoding *encoding_of(const char *bytes, size_t size) {
    const encoding *found = encodings;
    while (!has_mark(bytes, size, found->mark))
        found++;
    return found;
}

const char *lw_marked_encoding(const char *bytes, size_t size) {
    return encoding_of(bytes, size)->name;
}

static bool convert(const encoding *source, const char *from, size_t size, lw_text *converted) {
    char *to = lw_text_extend(converted, size / 2 * 3);
    errno = ENOMEM;
    ptrdiff_t length = to ? lw_decode_utf16(from, size, source->is_big_endian, to) : -1;
    if (length < 0)
        return false;
    converted->size = length;
    to[length] = '\0';
    return true;
}

bool lw_decode_text(lw_text *text) {
    if (text->failed) {
        errno = ENOMEM;
        return false;
    }
    const encoding *found = encoding_of(text->data, text->size);
    if (!found->name)
        return true;
    char *body = text->data + strlen(found->mark);
    size_t body_size = text->size - strlen(found->mark);
    if (found->unit_size == 1) {
        memmove(text->data, body, body_size + 1);
        text->size = body_size;
        return true;
    }
    lw_text converted = {0};
    if (!convert(found, body, body_size, &converted)) {
        lw_text_free(&converted);
        return false;
    }
    lw_text_free(text);
    *text = converted;
    return true;
}

const char *lw_decoding_failure(void) {
    return errno == EILSEQ ? "its UTF-16 is truncated or malformed" : strerror(errno);
}

static bool are_zeros(const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (bytes[i])
            return false;
    return true;
}

size_t lw_size_before_nul(const char *bytes, size_t size) {
    size_t unit_size = encoding_of(bytes, size)->unit_size;
    if (unit_size == 1)
        return size ? strnlen(bytes, size) : 0;
    /* A C string of UTF-16 ends in half a unit. */
    for (size_t at = 0; at < size; at += unit_size)
        if (are_zeros(bytes + at, LW_MIN(unit_size, size - at)))
            return at;
    return size;
}

bool lw_is_padded_text(const char *bytes, size_t size) {
    size_t text_size = lw_size_before_nul(bytes, size);
    return text_size == size || are_zeros(bytes + text_size, size - text_size);
}

bool lw_file_read_text(const char *path, size_t limit, lw_text *contents) {
    lw_text text = {0};
    int cause = 0;
    if (!lw_file_read(path, limit, &text) || !lw_decode_text(&text))
        cause = errno;
    else if (strlen(lw_text_string(&text)) < text.size)
        cause = EILSEQ;
    else
        lw_text_append(contents, text.data, text.size);
    lw_text_free(&text);
    errno = contents->failed ? ENOMEM : cause;
    return errno == 0;
}
