/* The last link: all the drivers in one process, through the real loader, as in a program. This catches what they do
 * to each other, and whatever the loader does differently from what the other rules take it to do. */
#include "tools/doctor/exam.h"
#include "tools/doctor/system.h"

#include <stdlib.h>
#include <string.h>

static bool lists_platform(const lw_trial *trial, const char *name) {
    if (trial)
        lw_each_item (const lw_tried_platform, platform, trial->platforms)
            if (strcmp(platform->name, name) == 0)
                return true;
    return false;
}

/* Such a driver would only end this trial as it ended its own. */
static bool any_driver_is_deadly(const lw_exam *exam) {
    lw_each_item (const lw_driver, driver, exam->drivers) {
        bool is_damaged = driver->binary && driver->binary->damage;
        if (is_damaged || (driver->trial && !driver->trial->finished))
            return true;
    }
    return lw_has_finding(exam->report, LW_CAUSE_BAD_ICD_FILE) || lw_has_finding(exam->report, LW_CAUSE_NOT_A_DRIVER);
}

static bool worked_alone(const lw_exam *exam, const char *name) {
    lw_each_item (const lw_driver, driver, exam->drivers)
        if (!driver->is_faulty && lists_platform(driver->trial, name))
            return true;
    return false;
}

/* NULL, or what went wrong that did not go wrong with each driver by itself. */
static const char *find_new_trouble(const lw_exam *exam, const lw_trial *trial) {
    if (!trial->finished)
        return lw_phrase("a process that uses them through %s %s", exam->loader->path, lw_describe_death(trial));
    lw_each_item (const lw_tried_platform, platform, trial->platforms)
        lw_each_item (const lw_tried_device, device, platform->devices)
            if (device->trouble && worked_alone(exam, platform->name))
                return lw_phrase("on %s, %s.%s", device->name, device->trouble, device->output);
    return NULL;
}

static void report_trouble(lw_exam *exam, const lw_trial *trial, const char *trouble) {
    const char *layers = getenv("OPENCL_LAYERS");
    if (layers && *layers) {
        lw_finding *finding =
            lw_add_finding(exam->report, LW_CAUSE_ENVIRONMENT,
                           "Each driver works by itself, but with OPENCL_LAYERS=%s %s", layers, trouble);
        lw_advise_text(finding, "Do without the layers:");
        lw_advise_command(finding, "%s", lw_command_to_set("OPENCL_LAYERS", NULL));
        return;
    }
    lw_finding *finding = lw_add_finding(exam->report, trial->timed_out ? LW_CAUSE_DRIVER_HANG : LW_CAUSE_DRIVER_CRASH,
                                         "Each driver works by itself, but %s", trouble);
    lw_advise_text(finding,
                   "Update the drivers, and keep only those that you use. If one is left, the fault is the loader's.");
    lw_advise_replacing_loader(exam, exam->loader, finding);
}

static void check_none_is_lost(lw_exam *exam, const lw_trial *trial) {
    lw_each_item (lw_driver, driver, exam->drivers) {
        if (driver->is_faulty || !lw_trial_has_working_device(driver->trial))
            continue;
        const lw_tried_platform *platform = driver->trial->platforms.items[0];
        if (lists_platform(trial, platform->name) || lw_has_finding(exam->report, LW_CAUSE_SHADOWED_LOADER))
            continue;
        driver->is_faulty = true;
        if (LW_EXPLAIN(lost_driver, exam, driver, NULL))
            continue;
        lw_finding *finding = lw_add_finding(
            exam->report, LW_CAUSE_OLD_LOADER, "%s, named by %s, works by itself, but %s does not list its platform.%s",
            driver->binary->path, driver->origin, exam->loader->path, lw_quote_output(trial));
        lw_advise_replacing_loader(exam, exam->loader, finding);
    }
}

static bool is_known(const lw_exam *exam, const lw_tried_platform *platform) {
    lw_each_item (const lw_driver, driver, exam->drivers)
        if (lists_platform(driver->trial, platform->name))
            return true;
    return false;
}

static lw_pool_list unknown_platforms(const lw_exam *exam, const lw_trial *trial) {
    lw_pool_list unknown = {0};
    lw_each_item (const lw_tried_platform, platform, trial->platforms)
        if (!is_known(exam, platform))
            lw_pool_list_add(&unknown, platform);
    return unknown;
}

/* Some loaders have sources of their own, and some libraries of that name are a whole driver. */
static void adopt_unknown_platforms(lw_exam *exam, lw_probe_request request) {
    request.runs_kernels = true;
    lw_trial *trial = lw_try(&request, exam->seconds);
    trial->platforms = unknown_platforms(exam, trial);
    lw_driver *driver = LW_NEW(lw_driver, .origin = "the loader itself", .name = exam->loader->path,
                               .binary = exam->loader, .trial = trial);
    lw_pool_list_add(&exam->drivers, driver);
    lw_judge_trial(exam, driver);
}

void lw_examine_together(lw_exam *exam) {
    if (!exam->loader_is_usable || any_driver_is_deadly(exam))
        return;
    lw_probe_request request = {.library = exam->loader->path, .is_loader = true};
    if (lw_insights.imitate_program)
        lw_insights.imitate_program(exam, exam->loader, &request);
    const lw_trial *trial = lw_try(&request, exam->seconds);
    const char *trouble = find_new_trouble(exam, trial);
    if (trial->unloadable) {
        lw_report_unloadable(exam, exam->loader, lw_phrase("%s does not load: %s", request.library, trial->unloadable));
    } else if (trouble) {
        if (!LW_EXPLAIN(clash, exam, NULL, trouble))
            report_trouble(exam, trial, trouble);
    } else {
        check_none_is_lost(exam, trial);
        if (unknown_platforms(exam, trial).count)
            adopt_unknown_platforms(exam, request);
    }
}
