/* After a line with the format's version, each line is a step: its kind and the key and name of two places, parted by
 * tabs. Control characters and % are written as %XX. */
#include "tools/doctor/journal.h"
#include "tools/doctor/system.h"

#include <stdlib.h>
#include <string.h>

static const char heading[] = "lanework doctor undo 1";
static const char *const kinds[] = {"move", "create"};
enum { FIELD_COUNT = 5 };

static void write_field(lw_text *text, const char *field) {
    lw_text_add(text, "\t");
    for (; field && *field; field++)
        lw_text_format(text, (unsigned char)*field < ' ' || *field == '%' ? "%%%02X" : "%c", *field);
}

static const char *read_field(const char *field) {
    lw_text text = {0};
    for (; *field; field++) {
        char character = *field;
        if (character == '%' && field[1] && field[2]) {
            character = (char)strtol((char[]){field[1], field[2], '\0'}, NULL, 16);
            field += 2;
        }
        lw_text_append(&text, &character, 1);
    }
    return lw_pool_text(&text);
}

static lw_icd_place read_place(const char *key, const char *name) {
    return (lw_icd_place){*key ? read_field(key) : NULL, read_field(name)};
}

static lw_step *read_step(const char *line) {
    lw_pool_list fields = lw_split(line, "\t");
    char **field = (char **)fields.items;
    for (size_t kind = 0; kind < LW_COUNT(kinds) && fields.count == FIELD_COUNT; kind++)
        if (strcmp(field[0], kinds[kind]) == 0)
            return LW_NEW(lw_step, kind, read_place(field[1], field[2]), read_place(field[3], field[4]));
    return NULL;
}

const char *lw_read_journal(lw_pool_list *steps) {
    const char *contents = NULL, *failure = lw_load_journal(&contents);
    lw_pool_list lines = lw_split(contents, "\r\n");
    if (failure || !contents)
        return failure;
    if (strcmp(lines.items[0], heading) != 0)
        return lw_phrase("%s is damaged, or comes from a later release", lw_journal_path());
    for (size_t i = 1; i < lines.count; i++) {
        const char *line = lines.items[i];
        const lw_step *step = read_step(line);
        if (step)
            lw_pool_list_add(steps, step);
        else if (*line)
            return lw_phrase("%s has a damaged line: %s", lw_journal_path(), line);
    }
    return NULL;
}

const char *lw_write_journal(lw_pool_list steps) {
    lw_text text = {0};
    lw_text_format(&text, "%s\n", heading);
    lw_each_item (const lw_step, step, steps) {
        lw_text_add(&text, kinds[step->kind]);
        write_field(&text, step->place.key);
        write_field(&text, step->place.name);
        write_field(&text, step->other.key);
        write_field(&text, step->other.name);
        lw_text_add(&text, "\n");
    }
    const char *failure = lw_store_journal(lw_pool_text(&text));
    return failure ? lw_phrase("cannot write %s: %s", lw_journal_path(), failure) : NULL;
}
