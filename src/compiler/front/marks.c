/* A program made of several files may have a byte order mark at the start of each, where Clang takes it only for the
 * first. Those go. One inside a literal or a header's name is part of it, and stays. */
#include "base/utf8.h"
#include "compiler/front/front.h"

#include <ctype.h>
#include <string.h>

static bool is_at(const char *at, const char *end, const char *text) {
    return (size_t)(end - at) >= strlen(text) && memcmp(at, text, strlen(text)) == 0;
}

static const char *skip_past(const char *at, const char *end, const char *text) {
    const char *found = memmem(at, end - at, text, strlen(text));
    return found ? found + strlen(text) : end;
}

/* Goes past `closing`, or to the line's end. A backslash takes the next character along, be it a line break. */
static const char *skip_in_line(const char *at, const char *end, char closing) {
    while (at < end && *at != '\n' && *at != '\r') {
        if (*at == closing)
            return at + 1;
        if (is_at(at, end, "\\\r\n"))
            at += 3;
        else if (*at == '\\' && at + 1 < end)
            at += 2;
        else
            at++;
    }
    return at;
}

static const char *skip_word(const char *at, const char *end) {
    while (at < end && (isalnum((unsigned char)*at) || *at == '_'))
        at++;
    return at;
}

/* C++'s R"tag(...)tag", from after its first quotation mark. */
static const char *skip_raw_string(const char *at, const char *end) {
    enum { LONGEST_TAG = 16 };
    const char *opening = memchr(at, '(', LW_MIN(end - at, LONGEST_TAG + 1));
    if (!opening)
        return skip_in_line(at, end, '"');
    return skip_past(opening, end, lw_format(")%.*s\"", (int)(opening - at), at));
}

/* Goes past a comment, a literal, a word or else one character. */
static const char *skip_piece(const char *at, const char *end) {
    if (is_at(at, end, "//"))
        return skip_in_line(at, end, '\n');
    if (is_at(at, end, "/*"))
        return skip_past(at + 2, end, "*/");
    if (*at == '"' || *at == '\'')
        return skip_in_line(at + 1, end, *at);
    if (is_at(at, end, "R\"") || is_at(at, end, "u8R\""))
        return skip_raw_string(skip_past(at, end, "\""), end);
    if (is_at(at, end, "include <") || is_at(at, end, "include<"))
        return skip_in_line(at, end, '>');
    return LW_MAX(skip_word(at, end), at + 1);
}

size_t lw_copy_without_stray_marks(char *copy, lw_bytes source) {
    const char *at = source.data, *end = at + source.size;
    char *written = copy;
    for (const char *mark; (mark = memmem(at, end - at, LW_UTF8_MARK, strlen(LW_UTF8_MARK)));) {
        const char *start = at;
        while (at < mark)
            at = skip_piece(at, end);
        written = mempcpy(written, start, at - start);
        if (at == mark)
            at += strlen(LW_UTF8_MARK);
    }
    return (char *)mempcpy(written, at, end - at) - copy;
}
