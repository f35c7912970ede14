/* Finds the functions that a file of preprocessed C defines. */
#include "base/utf8.h"
#include "tools/bench/internal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *start;
    int length;
} token;

static bool is_in_name(char character) {
    return isalnum((unsigned char)character) || character == '_' || (character & 0x80) || character == '\\';
}

/* A name or number, a literal, a directive, or one other character. At the end its length is 0. */
static token next_token(const char *source) {
    const char *start = source + strspn(source, " \t\r\n\f\v"), *end = start;
    if (*start == '"' || *start == '\'') {
        for (end++; *end && *end != *start; end++)
            end += end[0] == '\\' && end[1];
        end += *end != '\0';
    } else if (*start == '#') {
        end += strcspn(start, "\n");
    } else if (is_in_name(*start)) {
        while (is_in_name(*end))
            end++;
    } else {
        end += *start != '\0';
    }
    return (token){start, (int)(end - start)};
}

/* GCC's preprocessor writes a letter beyond ASCII as a universal character name: a backslash, U and eight digits. */
static void spell(token name, lw_text *text) {
    lw_text_free(text);
    for (const char *at = name.start, *end = at + name.length; at < end; at++) {
        int length = *at != '\\' ? 0 : at[1] == 'U' ? 8 : at[1] == 'u' ? 4 : 0;
        char digits[9] = "";
        if (length && end - at >= 2 + length) {
            lw_add_utf8(text, strtoul(memcpy(digits, at + 2, length), NULL, 16));
            at += 1 + length;
        } else {
            lw_text_append(text, at, 1);
        }
    }
}

bool lw_next_function(const char **source, lw_text *name) {
    token previous = {"", 0}, before_parentheses = previous;
    bool is_in_body = false;
    int depth = 0;
    for (token next; (next = next_token(*source)).length; previous = next) {
        *source = next.start + next.length;
        if (depth == 0 && *next.start == '(')
            before_parentheses = previous;
        if (depth == 0 && *next.start == '{' && *previous.start == ')' && is_in_name(*before_parentheses.start))
            is_in_body = true;
        depth += (*next.start == '(' || *next.start == '{') - (*next.start == ')' || *next.start == '}');
        if (is_in_body && depth == 0)
            break;
    }
    if (is_in_body)
        spell(before_parentheses, name);
    return is_in_body;
}
