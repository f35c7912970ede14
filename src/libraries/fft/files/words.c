/* What a cell that is no number says: that a reading failed, a unit, or a total. */
#include "libraries/fft/files/sheet.h"

#include <ctype.h>
#include <string.h>

bool lw_is_listed(const char *list, const char *word, size_t size, bool ignores_case) {
    for (const char *blank = list; size && blank[1]; blank = strchr(blank + 1, ' ')) {
        bool fits = strcspn(blank + 1, " ") == size;
        if (fits && (ignores_case ? strncasecmp : strncmp)(blank + 1, word, size) == 0)
            return true;
    }
    return false;
}

static bool has_listed_word(const char *list, const char *cell) {
    for (size_t size; *cell; cell += size + (cell[size] != '\0')) {
        size = strcspn(cell, " :");
        if (lw_is_listed(list, cell, size, true))
            return true;
    }
    return false;
}

bool lw_is_number_cell(const char *cell) {
    lw_number number;
    return lw_parse_number(cell, '.', &number) || lw_parse_number(cell, ',', &number);
}

bool lw_is_stamp(const char *cell) {
    return isdigit((unsigned char)cell[*cell == '[']) || lw_is_number_cell(cell);
}

static bool has_letter(const char *cell) {
    for (; *cell; cell++)
        if (isalpha((unsigned char)*cell) || *cell & 0x80)
            return true;
    return false;
}

/* As in <0.1, ~5 or 1.5x. */
static bool is_spoiled_number(const char *cell) {
    static const char *const signs[] = {"<", ">", "\u2264", "\u2265", "\u2248", "\u2013", "\u2014", "\u2212"};
    for (size_t i = 0; i < LW_COUNT(signs); i++)
        if (lw_starts_with(cell, signs[i]))
            return true;
    const char *last_word = strrchr(cell, ' ');
    if (last_word && strchr(last_word, '.') && lw_is_number_cell(last_word))
        return true;
    return isdigit((unsigned char)cell[strspn(cell, "~*+-.")]) && (!last_word || strchr(cell, '.'));
}

bool lw_is_failed_reading(const char *cell) {
    static const char marks[] =
        " n/a n.a. na nd n.d. n/d null none nil missing invalid bad void err error fail failed "
        "fault ovld ovl ovf ovr ol o.l. o.l 0l over overload overflow overrange under underflow "
        "underrange open burnout sat saturated timeout bdl bql lod loq ";
    if (!*cell || lw_is_unit(cell))
        return false;
    const char *word = cell + strspn(cell, "+-*");
    return *cell == '#' || !has_letter(cell) || is_spoiled_number(cell) ||
           lw_is_listed(marks, word, strcspn(word, "*"), true);
}

bool lw_is_unit(const char *cell) {
    static const char *const prefixes[] = {"", "p", "n", "u", "\u00b5", "\u03bc", "m", "c", "h", "k", "M", "G"};
    static const char symbols[] = " s m g l A V W J N K Pa Hz bar mol rad eV Wh Ah VA ohm Ohm \u03a9 \u2126 ";
    static const char names[] = " sec second seconds min minute minutes h hour hours volt volts amp amps ampere watt "
                                "hertz meter metre db dbm dbv dbfs deg degc degf c f \u00b0 \u00b0c \u00b0f % %rh ppm "
                                "rpm psi count counts a.u. vdc vac ";
    size_t size = strlen(cell), first_size = strcspn(cell, "/^");
    bool is_bracketed = size > 2 && strchr("([", cell[0]) && strchr(")]", cell[size - 1]);
    if (is_bracketed)
        return !strpbrk(cell, "<>") && !lw_is_stamp(cell + 1) && !lw_is_number_cell(cell);
    for (size_t i = 0; i < LW_COUNT(prefixes); i++) {
        size_t skipped = strlen(prefixes[i]);
        if (lw_starts_with(cell, prefixes[i]) && lw_is_listed(symbols, cell + skipped, first_size - skipped, false))
            return strcasecmp(cell, "n/a") != 0 && strcasecmp(cell, "n/d") != 0;
    }
    return lw_is_listed(names, cell, first_size, true);
}

bool lw_names_a_total(const char *cell) {
    return strcasestr(cell, "total") || has_listed_word(" sum mean average ", cell);
}
