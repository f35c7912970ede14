/* Numbers as spreadsheets and NumPy write them: 1,234.5 or 1.234,5 or 1 234,5; (3) or 3- for -3; 12% or $12; 1+2j,
 * (1+2j) or 1+2i. */
#include "libraries/fft/files/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST = 400 };

static const struct {
    const char *spelling, *plain;
} spellings[] = {
    {"\u2212", "-"}, {"\u2013", "-"}, {"\u00a0", " "}, {"\u202f", " "}, {"\u2009", " "},
    {"\u2019", "'"}, {"\u200b", ""},  {"\ufeff", ""},  {"\u200e", ""},  {"$", ""},
    {"\u20ac", ""},  {"\u00a3", ""},  {"\u00a5", ""},
};

/* Takes the next character. East Asian keyboards type ASCII in a wide form, from U+FF01 on. */
static char take_plain(const char **cell) {
    const unsigned char *bytes = (const unsigned char *)*cell;
    for (size_t i = 0; (bytes[0] >= 0x80 || bytes[0] == '$') && i < LW_COUNT(spellings); i++) {
        if (lw_starts_with(*cell, spellings[i].spelling)) {
            *cell += strlen(spellings[i].spelling);
            return *spellings[i].plain;
        }
    }
    bool is_wide = bytes[0] == 0xef && (bytes[1] == 0xbc || bytes[1] == 0xbd) && bytes[2] >= 0x80;
    *cell += is_wide ? 3 : 1;
    return (char)(is_wide ? ' ' + 64 * (bytes[1] - 0xbc) + (bytes[2] - 0x80) : bytes[0]);
}

static bool respell(const char *cell, char *plain) {
    size_t size = 0;
    while (*cell && size < LONGEST - 1) {
        char next = take_plain(&cell);
        if (next && (size > 0 || !strchr(" '", next)))
            plain[size++] = next;
    }
    while (size > 0 && plain[size - 1] == ' ')
        size--;
    plain[size] = '\0';
    return !*cell;
}

/* Whether `mark` follows the first one to three digits of a whole number, or a whole group, and precedes a group. */
static bool separates_thousands(const char *start, const char *mark) {
    const char *first = mark;
    while (first > start && isdigit((unsigned char)first[-1]))
        first--;
    bool leads = first == start || strchr("+-(", first[-1]);
    bool fits = leads ? mark > first && mark - first <= 3 && *first != '0' : first[-1] == *mark && mark - first == 3;
    return fits && strspn(mark + 1, "0123456789") == 3;
}

/* Drops the thousands' separators and makes the decimal mark a point. */
static bool ungroup(const char *text, char decimal_mark, char *plain) {
    for (const char *next = text; *next; next++) {
        bool beside_sign = *next == ' ' && (strchr("+-%", next[1]) || strchr("+-", next[-1]));
        if (*next == decimal_mark)
            *plain++ = '.';
        else if (!strchr(".,' ", *next))
            *plain++ = *next;
        else if (!beside_sign && !separates_thousands(text, next))
            return false;
    }
    *plain = '\0';
    return true;
}

static bool is_unit(const char *text) {
    return *text && strchr("ijJ", *text) && !text[1];
}

static bool parse_plain(const char *text, lw_number *number) {
    char *end;
    *number = (lw_number){.re = strtod(text, &end)};
    if (end != text && (!*end || strcmp(end, "%") == 0)) {
        number->re /= *end ? 100 : 1;
        return true;
    }
    if (end != text && is_unit(end)) {
        *number = (lw_number){.im = number->re, .is_complex = true};
        return true;
    }
    if (isdigit((unsigned char)*text) && strcmp(end, "-") == 0) {
        number->re = -number->re;
        return true;
    }
    if (*end != '+' && *end != '-')
        return false;
    number->is_complex = true;
    if (is_unit(end + 1)) {
        number->im = *end == '-' ? -1 : 1;
        return true;
    }
    number->im = strtod(end + (end[0] == '+' && end[1] == '-'), &end);
    return is_unit(end);
}

bool lw_parse_number(const char *cell, char decimal_mark, lw_number *number) {
    char respelled[LONGEST], plain[LONGEST];
    if (!respell(cell, respelled) || strpbrk(respelled, "xX") /* strtod reads hexadecimal */ ||
        !ungroup(respelled, decimal_mark, plain))
        return false;
    size_t size = strlen(plain);
    bool bracketed = size > 2 && plain[0] == '(' && plain[size - 1] == ')';
    plain[size - bracketed] = '\0';
    if (!parse_plain(plain + bracketed, number))
        return false;
    if (bracketed && !number->is_complex)
        number->re = -number->re;
    return true;
}
