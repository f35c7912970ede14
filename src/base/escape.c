/* Escaping for JSON, HTML and the shell. */
#include "base/escape.h"

#include "base/utf8.h"

#include <string.h>

void lw_escape_json(lw_text *text, const char *bytes, size_t size) {
    lw_text_add(text, "\"");
    for (size_t at = 0, length; at < size; at += length) {
        int32_t character;
        length = lw_decode_utf8(bytes + at, size - at, &character);
        if (character == LW_NO_CHARACTER)
            lw_text_add(text, "\\ufffd");
        else if (character == '"' || character == '\\')
            lw_text_format(text, "\\%c", character);
        else if (character == '\n')
            lw_text_add(text, "\\n");
        else if (character < ' ' || character == '<' || character == 0x2028 || character == 0x2029)
            lw_text_format(text, "\\u%04x", character);
        else
            lw_text_append(text, bytes + at, length);
    }
    lw_text_add(text, "\"");
}

static bool is_allowed_in_xml(int32_t character) {
    if (character < ' ')
        return character == '\n' || character == '\r' || character == '\t';
    return character != 0xfffe && character != 0xffff;
}

void lw_escape_html(lw_text *text, const char *string) {
    size_t size = strlen(string);
    for (size_t at = 0, length; at < size; at += length) {
        int32_t character;
        length = lw_decode_utf8(string + at, size - at, &character);
        if (!is_allowed_in_xml(character))
            lw_text_add(text, "&#xfffd;");
        else if (character < 0x80 && strchr("&<>\"'", character))
            lw_text_format(text, "&#%d;", character);
        else
            lw_text_append(text, string + at, length);
    }
}

void lw_escape_shell(lw_text *text, const char *string) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%";
    if (*string && !string[strspn(string, plain)]) {
        lw_text_add(text, string);
        return;
    }
    lw_text_add(text, "'");
    for (; *string; string++) {
        if (*string == '\'')
            lw_text_add(text, "'\\''");
        else
            lw_text_append(text, string, 1);
    }
    lw_text_add(text, "'");
}
