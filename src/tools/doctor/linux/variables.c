/* Where a loader looks for registrations, given the environment.
 *
 *                        ocl-icd                               Khronos's
 *   OCL_ICD_VENDORS      a folder, an .icd file or a library   a folder, even when empty
 *   OPENCL_VENDOR_PATH   the folder, unless the above is one   not read
 *   OCL_ICD_FILENAMES    as Khronos's, in recent releases      libraries, as well as the folder's */
#include "tools/doctor/linux/packages.h"
#include "tools/doctor/linux/survey.h"

#include <stdlib.h>
#include <string.h>

static const char vendors_variable[] = "OCL_ICD_VENDORS";
static const char vendor_path_variable[] = "OPENCL_VENDOR_PATH";
static const char filenames_variable[] = "OCL_ICD_FILENAMES";

static lw_finding *blame_variable(lw_exam *exam, const char *variable, const char *flaw) {
    return lw_add_finding(exam->report, LW_CAUSE_ENVIRONMENT, "%s is \"%s\", %s.", variable,
                          lw_visible(getenv(variable)), flaw);
}

static void advise_setting(lw_finding *finding, const char *variable, const char *value) {
    lw_advise_text(finding, "%s it, here and in whichever start-up file sets it:", value ? "Change" : "Unset");
    lw_advise_command(finding, "%s", lw_command_to_set(variable, value));
}

static void report_nowhere(lw_exam *exam, const char *variable) {
    const char *value = getenv(variable);
    const char *flaw = !*value                 ? "which this loader takes for a folder with no name"
                       : lw_path_exists(value) ? "which is no folder, and this loader takes nothing else"
                       : strchr(value, ':')    ? "but it takes one path, not a list"
                                               : "which does not exist";
    advise_setting(blame_variable(exam, variable, flaw), variable, NULL);
}

static void read_folder(lw_exam *exam, const lw_loader_rules *rules, lw_sources *sources, const char *folder) {
    sources->folder = folder;
    if (sources->variable && !lw_is_folder(folder))
        report_nowhere(exam, sources->variable);
    else if (sources->variable && rules->needs_slash && !lw_ends_with(folder, "/"))
        advise_setting(
            blame_variable(exam, sources->variable, "but this loader needs a slash at the end of the folder"),
            sources->variable, lw_phrase("%s/", folder));
    else
        lw_pool_list_extend(&sources->drivers, lw_read_icd_folder(exam, rules, folder));
}

static void read_single_driver(lw_exam *exam, const lw_loader_rules *rules, lw_sources *sources, const char *folder) {
    const char *value = getenv(vendors_variable);
    bool is_icd_file = lw_ends_with(value, ".icd");
    if (is_icd_file && !strchr(value, '/') && lw_path_exists(lw_path_in(folder, value)))
        value = lw_path_in(folder, value);
    if (is_icd_file && lw_path_exists(value))
        lw_pool_list_add(&sources->drivers, lw_read_icd_file(exam, rules, value));
    else if (!is_icd_file && lw_find_driver_library(exam, value))
        lw_pool_list_add(&sources->drivers, LW_NEW(lw_driver, .origin = vendors_variable, .name = value));
    else
        report_nowhere(exam, vendors_variable);
}

static void read_filenames(lw_exam *exam, lw_sources *sources) {
    lw_pool_list names = lw_split(lw_nonempty_variable(filenames_variable), ":");
    lw_each_item (const char, name, names) {
        bool is_icd_file = lw_ends_with(name, ".icd");
        if (!is_icd_file && lw_find_driver_library(exam, name)) {
            lw_pool_list_add(&sources->drivers, LW_NEW(lw_driver, .origin = filenames_variable, .name = name));
        } else if (*name) {
            const char *flaw =
                is_icd_file ? "but it takes libraries, not .icd files" : lw_phrase("but there is no %s", name);
            lw_finding *finding = blame_variable(exam, filenames_variable, flaw);
            lw_advise_text(finding, "Take that entry out, here and in whichever start-up file sets it:");
            lw_advise_command(finding, "%s", lw_command_to_unlist(filenames_variable, name));
        }
    }
}

static lw_sources read_sources(lw_exam *exam, const lw_loader_rules *rules) {
    lw_sources sources = {0};
    const char *folder = rules->folder;
    if (!folder)
        return sources;
    if (rules->own_folder)
        lw_pool_list_extend(&sources.drivers, lw_read_icd_folder(exam, rules, rules->own_folder));
    if (rules->reads_filenames)
        read_filenames(exam, &sources);
    if (rules->reads_vendor_path && lw_nonempty_variable(vendor_path_variable)) {
        sources.variable = vendor_path_variable;
        folder = getenv(vendor_path_variable);
    }
    const char *vendors = rules->is_khronos ? getenv(vendors_variable) : lw_nonempty_variable(vendors_variable);
    if (!rules->reads_vendors || !vendors) {
        read_folder(exam, rules, &sources, folder);
        return sources;
    }
    sources.variable = vendors_variable;
    if (rules->is_khronos || lw_is_folder(vendors))
        read_folder(exam, rules, &sources, vendors);
    else
        read_single_driver(exam, rules, &sources, folder);
    return sources;
}

lw_exam *lw_silent_copy(const lw_exam *exam) {
    lw_exam *copy = lw_pool_copy(exam, sizeof *exam);
    copy->report = LW_NEW(lw_report, .notes = {0});
    return copy;
}

lw_sources lw_preview_sources(const lw_exam *exam, const lw_loader_rules *rules) {
    return read_sources(lw_silent_copy(exam), rules);
}

lw_pool_list lw_drivers_missed(const lw_exam *exam, lw_pool_list drivers) {
    lw_pool_list missed = {0};
    lw_each_item (const lw_driver, driver, drivers) {
        const lw_binary_file *library = lw_find_driver_library(exam, driver->name);
        if (!driver->is_faulty && lw_is_sound_library(library, exam->architecture) &&
            !lw_is_registered(exam, exam->drivers, library))
            lw_pool_list_add(&missed, driver);
    }
    return missed;
}

const char *lw_list_origins(lw_pool_list drivers) {
    lw_pool_list origins = {0};
    lw_each_item (const lw_driver, driver, drivers)
        lw_pool_list_add(&origins, driver->place ? driver->origin : driver->name);
    return lw_join(origins, ", ");
}

/* The drivers that the loader would gain by following other rules. */
static lw_pool_list gain_from(const lw_exam *exam, lw_loader_rules rules) {
    return lw_drivers_missed(exam, lw_preview_sources(exam, &rules).drivers);
}

static lw_finding *blame_ignored(lw_exam *exam, const char *variable, const char *missed) {
    return blame_variable(exam, variable,
                          lw_phrase("but %s does not read it, and so misses %s", exam->loader->path, missed));
}

static void check_ignored_filenames(lw_exam *exam) {
    lw_loader_rules rules = exam->survey->rules;
    rules.reads_filenames = true;
    lw_pool_list missed = gain_from(exam, rules);
    const char *folder = exam->survey->sources.folder;
    lw_each_item (const lw_driver, driver, missed) {
        lw_finding *finding = blame_ignored(exam, filenames_variable, driver->name);
        const char *stem = lw_split(lw_file_name(driver->name), ".").items[0];
        if (folder)
            lw_advise_repair(finding, "Register that driver, which every loader understands:",
                             (lw_repair){.create = lw_new_icd_place(folder, stem), .library = driver->name});
        else
            advise_setting(finding, filenames_variable, NULL);
    }
}

static void check_ignored_folder(lw_exam *exam) {
    lw_loader_rules rules = exam->survey->rules;
    rules.reads_vendors = rules.reads_vendor_path = true;
    rules.needs_slash = false;
    lw_pool_list missed = gain_from(exam, rules);
    if (!missed.count)
        return;
    const char *variable = lw_nonempty_variable(vendors_variable) ? vendors_variable : vendor_path_variable;
    lw_finding *finding = blame_ignored(exam, variable, lw_list_origins(missed));
    if (exam->survey->rules.reads_vendors) {
        lw_advise_text(finding, "Use the variable that it does read:");
        lw_advise_command(finding, "%s", lw_command_to_set(vendors_variable, lw_path_in(getenv(variable), "")));
    } else {
        lw_advise_text(finding, "Copy those registrations to %s.", rules.folder);
    }
}

void lw_find_registrations(lw_exam *exam) {
    struct lw_survey *survey = exam->survey;
    survey->sources = read_sources(exam, &survey->rules);
    exam->drivers = survey->sources.drivers;
    if (!exam->loader_is_usable || lw_has_finding(exam->report, LW_CAUSE_ENVIRONMENT))
        return;
    lw_check_shadowing(exam);
    if (lw_has_finding(exam->report, LW_CAUSE_SHADOWED_LOADER))
        return;
    check_ignored_filenames(exam);
    check_ignored_folder(exam);
}
