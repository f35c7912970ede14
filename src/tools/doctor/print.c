/* The report for people, and the one for scripts. */
#include "tools/doctor/print.h"
#include "base/json.h"
#include "tools/doctor/system.h"

#include <string.h>

enum { PAGE_WIDTH = 100, LABEL_WIDTH = 9 };

static const char *const device_states[] = {
    [LW_DEVICE_UNTRIED] = "not tried",
    [LW_DEVICE_WORKS] = "works",
    [LW_DEVICE_FAILS] = "fails",
    [LW_DEVICE_WRONG] = "wrong result",
};

/* How much of the line fits the page, ending at a space. */
static size_t fitting_length(const char *line) {
    size_t length = strcspn(line, " ");
    while (line[length]) {
        size_t longer = length + 1 + strcspn(line + length + 1, " ");
        if (longer > PAGE_WIDTH - LABEL_WIDTH)
            break;
        length = longer;
    }
    return length;
}

static void print_line(const char *label, const char *line) {
    printf("%-*s%s\n", LABEL_WIDTH, label, lw_visible(line));
}

/* Commands and quoted output stay whole. */
static void print_paragraphs(const char *label, const char *text) {
    lw_pool_list lines = lw_split(text, "\n");
    lw_each_item (const char, line, lines) {
        bool stays_whole = *line == ' ' || *line == '|';
        for (const char *rest = line; *rest; label = "") {
            size_t length = stays_whole ? strlen(rest) : fitting_length(rest);
            print_line(label, lw_pool_copy(rest, length));
            rest += length + (rest[length] == ' ');
        }
    }
}

static void print_driver(const lw_driver *driver) {
    const char *library = driver->binary ? driver->binary->path : driver->name;
    print_line("Driver", *library ? lw_phrase("%s, from %s", library, driver->origin) : driver->origin);
    if (driver->trial)
        lw_each_item (const lw_tried_platform, platform, driver->trial->platforms)
            lw_each_item (const lw_tried_device, device, platform->devices)
                print_line("", lw_phrase("%s: %s (%s): %s", platform->name, device->name, device->type,
                                         device_states[device->state]));
}

static void print_chain(const lw_exam *exam) {
    if (exam->program)
        print_line("Program", lw_phrase("%s (%s)", exam->program->path, exam->architecture));
    const char *kind = exam->loader_kind ? lw_phrase(" (%s)", exam->loader_kind) : "";
    print_line("Loader", exam->loader ? lw_phrase("%s%s", exam->loader->path, kind) : "none");
    lw_each_item (const lw_driver, driver, exam->drivers)
        print_driver(driver);
    lw_each_item (const char, note, exam->report->notes)
        print_paragraphs("Note", note);
}

static void print_verdict(const lw_exam *exam, bool was_fixing) {
    size_t count = exam->report->findings.count, repairs = 0;
    lw_each_item (const lw_finding, finding, exam->report->findings)
        repairs += finding->repair != NULL;
    if (!count) {
        puts(lw_can_try(exam) ? "OpenCL works." : "Nothing wrong was found.");
        return;
    }
    printf("\n%zu problem%s.", count, count == 1 ? "" : "s");
    if (repairs && !was_fixing)
        printf(" With --fix, the doctor can repair %s; it asks first.",
               count == 1 ? "it" : lw_phrase("%zu of them", repairs));
    else if (!repairs && was_fixing)
        printf(" --fix has no safe repair for %s.", count == 1 ? "it" : "them");
    putchar('\n');
}

void lw_print_text(const lw_exam *exam, bool was_fixing, lw_pool_list changes) {
    print_chain(exam);
    lw_each_item (const lw_finding, finding, exam->report->findings) {
        putchar('\n');
        print_line("Problem", lw_phrase("%s [%s]", lw_cause_headline(finding->cause), lw_cause_id(finding->cause)));
        print_paragraphs("Evidence", finding->evidence);
        print_paragraphs("Remedy", finding->remedy);
    }
    print_verdict(exam, was_fixing);
    if (changes.count)
        printf("`%s --undo` takes the changes back.\n", lw_doctor_command);
}

static void write_strings(lw_json *json, const char *key, lw_pool_list strings) {
    lw_json_begin_array(json, key);
    lw_each_item (const char, string, strings)
        lw_json_string(json, NULL, string);
    lw_json_end_array(json);
}

static void write_finding(lw_json *json, const lw_finding *finding) {
    lw_json_begin_object(json, NULL);
    lw_json_string(json, "id", lw_cause_id(finding->cause));
    lw_json_string(json, "evidence", finding->evidence);
    lw_json_string(json, "remedy", finding->remedy);
    lw_json_bool(json, "fixable", finding->repair);
    lw_json_end_object(json);
}

static void write_platform(lw_json *json, const lw_tried_platform *platform) {
    lw_json_begin_object(json, NULL);
    lw_json_string(json, "name", platform->name);
    lw_json_string(json, "version", platform->version);
    lw_json_begin_array(json, "devices");
    lw_each_item (const lw_tried_device, device, platform->devices) {
        lw_json_begin_object(json, NULL);
        lw_json_string(json, "name", device->name);
        lw_json_string(json, "type", device->type);
        lw_json_bool(json, "works", device->state == LW_DEVICE_WORKS);
        lw_json_end_object(json);
    }
    lw_json_end_array(json);
    lw_json_end_object(json);
}

static void write_driver(lw_json *json, const lw_driver *driver) {
    lw_json_begin_object(json, NULL);
    lw_json_string(json, "registration", driver->origin);
    lw_json_string(json, "library", driver->binary ? driver->binary->path : NULL);
    lw_json_begin_array(json, "platforms");
    if (driver->trial)
        lw_each_item (const lw_tried_platform, platform, driver->trial->platforms)
            write_platform(json, platform);
    lw_json_end_array(json);
    lw_json_end_object(json);
}

void lw_print_json(const lw_exam *exam, lw_pool_list changes) {
    lw_json json = {0};
    lw_json_begin_object(&json, NULL);
    lw_json_begin_array(&json, "causes");
    lw_each_item (const lw_finding, finding, exam->report->findings)
        write_finding(&json, finding);
    lw_json_end_array(&json);
    write_strings(&json, "notes", exam->report->notes);
    write_strings(&json, "changes", changes);
    lw_json_string(&json, "version", LW_VERSION);
    lw_json_string(&json, "program", exam->program ? exam->program->path : NULL);
    lw_json_string(&json, "architecture", exam->architecture);
    lw_json_string(&json, "loader", exam->loader ? exam->loader->path : NULL);
    lw_json_begin_array(&json, "drivers");
    lw_each_item (const lw_driver, driver, exam->drivers)
        write_driver(&json, driver);
    lw_json_end_array(&json);
    lw_json_end_object(&json);
    fputs(lw_pool_text(&json.text), stdout);
}
