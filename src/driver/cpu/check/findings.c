/* Puts findings into words. Each is printed once for a process, when it first happens, and then only counted. */
#include "abi/check_tally.h"
#include "base/map.h"
#include "base/os/file.h"
#include "base/os/process.h"
#include "driver/cpu/check/checker.h"
#include "driver/runtime/program.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_QUOTE = 160 };

typedef struct finding {
    lw_text title;
    uint64_t untallied;
    struct finding *next;
} finding;

static lw_checker *const checker = &lw_the_checker;
static finding *findings;
static lw_map shortcuts; /* the launch's findings by site and kind, so that a repeat is not put into words */

static void tally(uint64_t count, const char *title) {
    const char *path = lw_trusted_variable(LW_CHECK_TALLY_VARIABLE);
    int descriptor = path ? lw_open_file(path, LW_OPEN_APPEND, 0) : -1;
    if (descriptor < 0)
        return;
    lw_text line = {0};
    lw_text_format(&line, "%" PRIu64 " %s\n", count, title);
    lw_write_all(descriptor, lw_text_string(&line), line.size);
    lw_text_free(&line);
    lw_close_file(descriptor);
}

static const char *verb_of(uint32_t flags) {
    if (flags & LW_SITE_ATOMIC)
        return "atomic access";
    return flags & LW_SITE_WRITES ? "write" : "read";
}

static void add_title(lw_text *text, lw_fault fault, const lw_checked_access *access) {
    const char *verb = verb_of(access->flags);
    if (access->site->line) /* SPIR-V often has none */
        lw_text_format(text, "%s:%" PRIu32 ": ", access->site->file, access->site->line);
    lw_text_format(text, LW_CHECK_KERNEL_WORDS "%s: ", checker->work->launch.kernel->name);
    if (fault == LW_OUT_OF_BOUNDS || fault == LW_MISALIGNED)
        lw_text_format(text, "%s %s", fault == LW_MISALIGNED ? "misaligned" : "out-of-bounds", verb);
    else if (fault == LW_FORBIDDEN && access->flags & LW_SITE_WRITES && access->object->flags & CL_MEM_READ_ONLY)
        lw_text_add(text, "write to read-only memory");
    else if (fault == LW_FORBIDDEN)
        lw_text_add(text, "read of write-only memory");
    else if (fault == LW_UNINITIALIZED)
        lw_text_add(text, "read of uninitialized memory");
    else if (fault == LW_RACE)
        lw_text_format(text, "data race in %s memory", access->object->is_local ? "local" : "global");
    else
        lw_text_add(text, "divergent barrier");
}

/* Only the program's own text is at hand, and a #line directive would make its lines count otherwise. */
static void add_quote(lw_text *text, const lw_check_site *site) {
    const struct _cl_program *program = checker->work->launch.program;
    const char *line = lw_text_string(&program->source);
    if (strcmp(site->file, "<source>") != 0 || program->origin != LW_FROM_SOURCE || strstr(line, "#line"))
        return;
    for (uint32_t number = 1; line && number < site->line; number++)
        line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL;
    if (line) {
        line += strspn(line, " \t");
        lw_text_format(text, "  %4" PRIu32 " | %.*s\n", site->line, (int)LW_MIN(strcspn(line, "\r\n"), LONGEST_QUOTE),
                       line);
    }
}

static void add_ids(lw_text *text, const uint64_t ids[3]) {
    for (unsigned d = 0; d < checker->work->launch.range.dimensions; d++)
        lw_text_format(text, "%s%" PRIu64, d ? ", " : "(", ids[d]);
    lw_text_add(text, ")");
}

static void add_work_item(lw_text *text, uint64_t actor) {
    const lw_cpu_launch *launch = checker->launch;
    uint64_t group = (actor - 1) / checker->group_stride, item = (actor - 1) % checker->group_stride;
    uint64_t groups[3], globals[3];
    for (int d = 0; d < 3; d++) {
        groups[d] = group % launch->group_count[d];
        uint64_t first = groups[d] * launch->local_size[d], extent = launch->global_size[d] - first;
        extent = checker->has_groups ? LW_MIN(extent, launch->local_size[d]) : extent;
        globals[d] = launch->global_offset[d] + first + item % extent;
        group /= launch->group_count[d];
        item /= extent;
    }
    lw_text_add(text, "work-item ");
    add_ids(text, globals);
    if (checker->has_groups) {
        lw_text_add(text, " of group ");
        add_ids(text, groups);
    }
}

static void add_object(lw_text *text, const lw_checked_object *object) {
    static const char *const kinds[] = {
        [LW_ORIGIN_LOCAL] = "local",     [LW_ORIGIN_CONSTANT] = "constant",       [LW_ORIGIN_PROGRAM] = "program-scope",
        [LW_ORIGIN_PRIVATE] = "private", [LW_ORIGIN_ESCAPED_PRIVATE] = "private",
    };
    const lw_check_origin *origin = &object->origin;
    if (origin->kind == LW_ORIGIN_ARGUMENT) {
        const lw_argument_info *argument = &checker->work->launch.kernel->arguments[origin->index];
        lw_text_format(text, "argument %" PRIu32 " (%s%s %s)", origin->index, object->is_local ? "local " : "",
                       argument->type_name, argument->name);
    } else if (origin->kind == LW_ORIGIN_UNKNOWN) {
        lw_text_add(text, "a shared allocation");
    } else if (*origin->name) {
        lw_text_format(text, "the %s variable %s", kinds[origin->kind], origin->name);
    } else {
        lw_text_format(text, "a %s variable", kinds[origin->kind]);
    }
    lw_text_format(text, object->start ? ", which has %zu bytes" : ", which is NULL", object->size);
}

static void add_access(lw_text *text, lw_fault fault, const lw_checked_access *access) {
    const lw_checked_object *object = access->object;
    if (!object) {
        lw_text_add(text, "reads a variable that has no value yet");
        return;
    }
    const char *verb = "reads";
    if (access->flags & LW_SITE_WRITES)
        verb = access->flags & LW_SITE_READS ? "updates" : "writes";
    lw_text_format(text, "%s %zu byte%s at ", verb, access->size, access->size == 1 ? "" : "s");
    if (object->is_foreign) {
        lw_text_format(text, "address %#" PRIxPTR ", in no object of the kernel's", (uintptr_t)access->address);
    } else {
        lw_text_format(text, "offset %" PRIdPTR " of ",
                       (intptr_t)((uintptr_t)access->address - (uintptr_t)object->start));
        add_object(text, object);
    }
    if (fault == LW_MISALIGNED)
        lw_text_format(text, "; that must be a multiple of %" PRIu32, access->site->alignment);
}

static void print(const finding *finding, lw_fault fault, const lw_checked_access *access, const lw_footprint *other,
                  const char *detail) {
    lw_text text = {0};
    lw_text_format(&text, "lanework check: %s\n", lw_text_string(&finding->title));
    add_quote(&text, access->site);
    lw_text_add(&text, "  ");
    add_work_item(&text, lw_actor_of(access->item));
    lw_text_add(&text, " ");
    if (fault == LW_DIVERGENCE)
        lw_text_add(&text, detail);
    else
        add_access(&text, fault, access);
    if (other) {
        lw_text_format(&text, "\n  the same place is %s at line %" PRIu32 " by ", detail,
                       checker->sites[other->site]->line);
        add_work_item(&text, other->actor);
        lw_text_add(&text, ", and nothing orders the two");
    }
    lw_text_add(&text, "\n");
    lw_write_all(LW_ERROR_DESCRIPTOR, lw_text_string(&text), text.size);
    lw_text_free(&text);
}

/* Takes the title over. */
static finding *finding_titled(lw_text title, bool *is_new) {
    finding *found = findings;
    while (found && strcmp(lw_text_string(&found->title), lw_text_string(&title)) != 0)
        found = found->next;
    if (found) {
        lw_text_free(&title);
        return found;
    }
    finding *added = malloc(sizeof *added);
    if (!added) {
        lw_text_free(&title);
        return NULL;
    }
    *added = (finding){.title = title, .next = findings};
    findings = added;
    *is_new = true;
    return added;
}

static uint64_t shortcut_key(lw_fault fault, const lw_checked_access *access) {
    uint64_t site_and_fault = (uintptr_t)access->site * LW_FAULT_COUNT + fault;
    bool writes = access->flags & LW_SITE_WRITES;
    return 2 * site_and_fault + writes;
}

void lw_report_finding(lw_fault fault, const lw_checked_access *access, const lw_footprint *other, const char *detail) {
    uint64_t key = shortcut_key(fault, access);
    finding *found = lw_map_get(&shortcuts, key);
    bool is_new = false;
    if (!found) {
        lw_text title = {0};
        add_title(&title, fault, access);
        found = finding_titled(title, &is_new);
        lw_map_put(&shortcuts, key, found);
    }
    if (is_new) {
        print(found, fault, access, other, detail);
        tally(1, lw_text_string(&found->title));
    } else if (found) {
        found->untallied++;
    }
}

void lw_close_findings(void) {
    static bool has_run;
    if (!has_run)
        tally(0, "");
    has_run = true;
    for (finding *each = findings; each; each = each->next)
        if (each->untallied)
            tally(each->untallied, lw_text_string(&each->title));
    lw_map_free(&shortcuts);
    lw_drop_untallied();
}

void lw_drop_untallied(void) {
    for (finding *each = findings; each; each = each->next)
        each->untallied = 0;
    shortcuts = (lw_map){0}; /* not freed, since a fork may have caught it growing */
}
