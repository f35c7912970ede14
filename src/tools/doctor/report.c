/* Collects findings and notes. */
#include "tools/doctor/report.h"
#include "tools/doctor/system.h"

static const struct {
    const char *id, *headline;
} causes[] = {
#define CAUSE(name, id, headline) {id, headline},
#include "tools/doctor/causes.def"
#undef CAUSE
};

const char *lw_cause_id(lw_cause cause) {
    return causes[cause].id;
}

const char *lw_cause_headline(lw_cause cause) {
    return causes[cause].headline;
}

lw_finding *lw_add_finding(lw_report *report, lw_cause cause, const char *evidence, ...) {
    va_list arguments;
    va_start(arguments, evidence);
    lw_finding *finding = LW_NEW(lw_finding, .cause = cause, .evidence = lw_vphrase(evidence, arguments));
    va_end(arguments);
    lw_pool_list_add(&report->findings, finding);
    return finding;
}

void lw_add_note(lw_report *report, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *note = lw_vphrase(format, arguments);
    va_end(arguments);
    if (!lw_pool_list_has_string(report->notes, note))
        lw_pool_list_add(&report->notes, note);
}

bool lw_has_finding(const lw_report *report, lw_cause cause) {
    lw_each_item (const lw_finding, finding, report->findings)
        if (finding->cause == cause)
            return true;
    return false;
}

/* A line break in a file's name must not start a line that reads like a command. */
static void add_line(lw_finding *finding, const char *indent, const char *line) {
    line = lw_visible(line);
    finding->remedy = finding->remedy ? lw_phrase("%s\n%s%s", finding->remedy, indent, line) : line;
}

void lw_advise_text(lw_finding *finding, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_line(finding, "", lw_vphrase(format, arguments));
    va_end(arguments);
}

void lw_advise_command(lw_finding *finding, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_line(finding, "    ", lw_vphrase(format, arguments));
    va_end(arguments);
}

void lw_advise_repair(lw_finding *finding, const char *sentence, lw_repair repair) {
    finding->repair = lw_pool_copy(&repair, sizeof repair);
    lw_advise_text(finding, "%s", sentence);
    lw_pool_list commands = lw_repair_commands(&repair);
    lw_each_item (const char, command, commands)
        lw_advise_command(finding, "%s", command);
}
