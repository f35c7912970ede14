/* The rules about one driver by itself: its file, then its trial, then each of its devices. */
#include "tools/doctor/exam.h"
#include "tools/doctor/system.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

lw_finding *lw_blame(lw_driver *driver, lw_finding *finding) {
    driver->is_faulty = true;
    return finding;
}

const char *lw_command_to_unlist(const char *variable, const char *item) {
    lw_pool_list kept = {0}, items = lw_split(getenv(variable), lw_path_separator);
    lw_each_item (const char, other, items)
        if (*other && strcmp(other, item) != 0)
            lw_pool_list_add(&kept, other);
    return lw_command_to_set(variable, kept.count ? lw_join(kept, lw_path_separator) : NULL);
}

void lw_advise_setting_aside(lw_finding *finding, const lw_driver *driver, const char *sentence) {
    if (driver->place) {
        lw_advise_repair(finding, lw_phrase("%s set its registration aside:", sentence),
                         (lw_repair){.set_aside = driver->place});
    } else {
        lw_advise_text(finding, "%s take it out of %s:", sentence, driver->origin);
        lw_advise_command(finding, "%s", lw_command_to_unlist(driver->origin, driver->name));
    }
}

static const char *introduce(const lw_driver *driver) {
    return lw_phrase("%s, named by %s,", driver->binary->path, driver->origin);
}

static void advise_reinstalling(lw_finding *finding, const lw_driver *driver) {
    lw_advise_reinstalling(finding, driver->binary->path);
    lw_advise_setting_aside(finding, driver, "Until then,");
}

/* libamdocl32.so and libamdocl64.so have the same. */
static const char *stem_of(const char *path) {
    lw_text stem = {0};
    for (const char *letter = lw_file_name(path); *letter && *letter != '.'; letter++)
        if (!isdigit((unsigned char)*letter))
            lw_text_append(&stem, letter, 1);
    return lw_pool_text(&stem);
}

/* A package may register its driver once for each architecture, and the loader passes over those that do not fit. */
static bool has_fitting_twin(const lw_exam *exam, const lw_driver *driver) {
    lw_each_item (const lw_driver, other, exam->drivers)
        if (other->binary && lw_binary_suits(other->binary, exam->architecture) &&
            strcmp(stem_of(other->name), stem_of(driver->name)) == 0)
            return true;
    return false;
}

static void report_architecture(lw_exam *exam, lw_driver *driver) {
    lw_finding *finding =
        lw_blame(driver, lw_add_finding(exam->report, LW_CAUSE_WRONG_ARCHITECTURE,
                                        "%s is built for %s; %s programs cannot load it.", introduce(driver),
                                        driver->binary->architecture, exam->architecture));
    lw_advise_text(finding, "Install this driver's build for %s.", exam->architecture);
    if (!lw_serves_other_programs(driver))
        lw_advise_setting_aside(finding, driver, "No program here can use this one, so");
}

static bool check_file(lw_exam *exam, lw_driver *driver) {
    const lw_binary_file *binary = driver->binary;
    if (!binary) {
        lw_report_missing_library(exam, driver);
    } else if (binary->damage) {
        advise_reinstalling(lw_blame(driver, lw_add_finding(exam->report, LW_CAUSE_CORRUPT_LIBRARY, "%s %s.",
                                                            introduce(driver), binary->damage)),
                            driver);
    } else if (!lw_binary_suits(binary, exam->architecture)) {
        if (!has_fitting_twin(exam, driver))
            report_architecture(exam, driver);
    } else if (!binary->is_library) {
        lw_finding *finding =
            lw_add_finding(exam->report, LW_CAUSE_CORRUPT_LIBRARY, "%s is not a library.", introduce(driver));
        lw_advise_setting_aside(lw_blame(driver, finding), driver, "Register the driver's library instead, and");
    } else {
        return true;
    }
    return false;
}

static void report_not_a_driver(lw_exam *exam, lw_driver *driver, const char *reason) {
    lw_finding *finding = lw_add_finding(exam->report, LW_CAUSE_NOT_A_DRIVER, "%s %s.", introduce(driver), reason);
    lw_advise_setting_aside(lw_blame(driver, finding), driver, "Register the vendor's driver instead, and");
}

/* What is wrong with a library as a driver that shows without loading it. */
static const char *find_missing_entry(const lw_exam *exam, const lw_binary_file *binary) {
    if (lw_is_loader_name(lw_file_name(binary->soname ? binary->soname : binary->path)) &&
        lw_binary_find_string(binary, "OCL_ICD_VENDORS"))
        return "is a loader, not a driver";
    if (!lw_can_try(exam) && binary->has_symbols &&
        !lw_pool_list_has_string(binary->exports, "clGetExtensionFunctionAddress"))
        return "does not export clGetExtensionFunctionAddress";
    return NULL;
}

static bool lists_the_same(const lw_trial *first, const lw_trial *second) {
    if (!first || !second || !first->platforms.count || !second->platforms.count)
        return false;
    const lw_tried_platform *one = first->platforms.items[0], *other = second->platforms.items[0];
    if (strcmp(one->name, other->name) != 0 || strcmp(one->version, other->version) != 0 ||
        one->devices.count != other->devices.count)
        return false;
    for (size_t i = 0; i < one->devices.count; i++) {
        const lw_tried_device *device = one->devices.items[i], *counterpart = other->devices.items[i];
        if (strcmp(device->name, counterpart->name) != 0)
            return false;
    }
    return true;
}

/* An earlier registration of the same library, or of a copy that lists the same devices. */
static const lw_driver *find_original(const lw_exam *exam, const lw_driver *driver) {
    lw_each_item (const lw_driver, other, exam->drivers) {
        if (other == driver)
            break;
        if (other->binary == driver->binary || lists_the_same(other->trial, driver->trial))
            return other;
    }
    return NULL;
}

/* Only files count. Loaders load a library once however often variables and the registry name it, and two adapters
 * rightly name the same one. */
static bool is_registered_by_file(const lw_driver *driver) {
    return driver->place && !driver->place->key;
}

static bool check_duplicate(lw_exam *exam, lw_driver *driver) {
    const lw_driver *original = find_original(exam, driver);
    if (!original || !is_registered_by_file(original) || !is_registered_by_file(driver))
        return !original;
    const char *what = original->binary == driver->binary ? lw_phrase("the same library, %s", driver->binary->path)
                                                          : lw_phrase("two copies of one driver, %s and %s",
                                                                      original->binary->path, driver->binary->path);
    lw_finding *finding = lw_add_finding(exam->report, LW_CAUSE_DUPLICATE_DRIVER,
                                         "%s and %s name %s. Programs may list each device twice, and use it twice.",
                                         original->origin, driver->origin, what);
    lw_advise_repair(lw_blame(driver, finding), "Set one of them aside:", (lw_repair){.set_aside = driver->place});
    return false;
}

static void report_death(lw_exam *exam, lw_driver *driver) {
    const lw_trial *trial = driver->trial;
    const char *evidence = lw_phrase("%s %s", introduce(driver), lw_describe_death(trial));
    driver->is_faulty = true;
    if (strstr(evidence, "undefined symbol")) {
        lw_report_unloadable(exam, driver->binary, evidence);
        return;
    }
    if (trial->device && LW_EXPLAIN(failed_build, exam, driver, evidence))
        return;
    lw_cause cause = trial->timed_out ? LW_CAUSE_DRIVER_HANG : LW_CAUSE_DRIVER_CRASH;
    lw_finding *finding = lw_add_finding(exam->report, cause, "%s", evidence);
    const char *preloads = getenv("LD_PRELOAD");
    bool has_preloads = preloads && *preloads;
    if (has_preloads)
        lw_advise_text(finding, "Try first without LD_PRELOAD, which puts %s into the process too.", preloads);
    if (trial->timed_out)
        lw_advise_text(finding, "If the machine is only slow, give it longer with --timeout.");
    lw_advise_reinstalling(finding, driver->binary->path);
    if (!trial->device)
        lw_advise_setting_aside(finding, driver, "It takes every OpenCL program with it, so until then");
    if (exam->program || has_preloads) /* other libraries may be the cause, and other programs need the driver */
        finding->repair = NULL;
}

static void report_no_devices(lw_exam *exam, lw_driver *driver, const char *what, const char *failed_call) {
    const char *reason = failed_call ? lw_phrase(": %s", failed_call) : "";
    const char *evidence = lw_phrase("%s %s%s.%s", introduce(driver), what, reason, lw_quote_output(driver->trial));
    driver->is_faulty = true;
    if (LW_EXPLAIN(unreachable_device, exam, driver, evidence) || LW_EXPLAIN(failed_build, exam, driver, evidence))
        return;
    lw_finding *finding = lw_add_finding(exam->report, LW_CAUSE_NO_DEVICES, "%s", evidence);
    lw_advise_text(finding, "This driver supports no hardware that it can find here. Check its list of devices against "
                            "yours, and update it if yours is newer.");
    lw_advise_text(finding,
                   "If you do not need it, uninstall it: programs that take the first platform may get this one.");
}

static void check_device(lw_exam *exam, lw_driver *driver, const lw_tried_device *device) {
    if (device->state != LW_DEVICE_FAILS && device->state != LW_DEVICE_WRONG)
        return;
    const char *evidence =
        lw_phrase("On %s, with %s, %s.%s", device->name, driver->binary->path, device->trouble, device->output);
    driver->is_faulty = true;
    if (device->state == LW_DEVICE_WRONG) {
        lw_finding *finding = lw_add_finding(exam->report, LW_CAUSE_WRONG_RESULT, "%s", evidence);
        lw_advise_text(finding, "Do not trust this device. Undo any overclocking, and tell the driver's makers.");
        lw_advise_reinstalling(finding, driver->binary->path);
        return;
    }
    bool has_context = !lw_starts_with(device->trouble, "clCreateContext");
    if (!has_context && LW_EXPLAIN(unreachable_device, exam, driver, evidence))
        return;
    if (LW_EXPLAIN(failed_build, exam, driver, evidence))
        return;
    lw_finding *finding = lw_add_finding(exam->report, LW_CAUSE_BUILD_FAILS, "%s", evidence);
    if (!has_context)
        lw_advise_text(finding,
                       "If another program holds the device for itself or fills its memory, end that program.");
    lw_advise_reinstalling(finding, driver->binary->path);
}

static void check_platforms(lw_exam *exam, lw_driver *driver) {
    if (!driver->trial->platforms.count)
        report_no_devices(exam, driver, "offers no platform", driver->trial->failed_call);
    lw_each_item (const lw_tried_platform, platform, driver->trial->platforms) {
        if (!platform->devices.count)
            report_no_devices(exam, driver, lw_phrase("offers the platform \"%s\" with no device", platform->name),
                              platform->failed_call);
        lw_each_item (const lw_tried_device, device, platform->devices)
            check_device(exam, driver, device);
    }
}

void lw_judge_trial(lw_exam *exam, lw_driver *driver) {
    const lw_trial *trial = driver->trial;
    if (trial->unloadable) {
        driver->is_faulty = true;
        lw_report_unloadable(exam, driver->binary,
                             lw_phrase("%s does not load: %s", introduce(driver), trial->unloadable));
    } else if (!trial->finished) {
        report_death(exam, driver);
    } else if (trial->not_a_driver && !trial->platforms.count) {
        report_not_a_driver(exam, driver, trial->not_a_driver);
    } else {
        check_platforms(exam, driver);
    }
}

lw_trial *lw_try_driver(const lw_exam *exam, const lw_binary_file *library) {
    lw_probe_request request = {.library = library->path, .runs_kernels = true};
    if (lw_insights.imitate_program)
        lw_insights.imitate_program(exam, library, &request);
    return lw_try(&request, exam->seconds);
}

void lw_examine_driver(lw_exam *exam, lw_driver *driver) {
    if (!check_file(exam, driver) || !check_duplicate(exam, driver))
        return;
    const char *missing_entry = find_missing_entry(exam, driver->binary);
    if (missing_entry) {
        report_not_a_driver(exam, driver, missing_entry);
    } else if (!lw_can_try(exam)) {
        driver->is_faulty = lw_report_unloadable(exam, driver->binary, NULL);
    } else {
        driver->trial = lw_try_driver(exam, driver->binary);
        if (check_duplicate(exam, driver))
            lw_judge_trial(exam, driver);
    }
}
