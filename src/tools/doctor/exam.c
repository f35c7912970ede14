/* The order of an examination, and the rules about the loader that hold on every system. */
#include "tools/doctor/exam.h"
#include "tools/doctor/system.h"

#include <string.h>

bool lw_can_try(const lw_exam *exam) {
    return strcmp(exam->architecture, lw_own_architecture()) == 0;
}

bool lw_anything_works(const lw_exam *exam) {
    lw_each_item (const lw_driver, driver, exam->drivers)
        if (lw_trial_has_working_device(driver->trial) || (!lw_can_try(exam) && driver->binary && !driver->is_faulty))
            return true;
    return false;
}

bool lw_check_loader_file(lw_exam *exam, const lw_binary_file *loader) {
    lw_finding *finding;
    if (loader->damage)
        finding = lw_add_finding(exam->report, LW_CAUSE_CORRUPT_LIBRARY, "%s %s.", loader->path, loader->damage);
    else if (!lw_binary_suits(loader, exam->architecture))
        finding = lw_add_finding(exam->report, LW_CAUSE_WRONG_ARCHITECTURE,
                                 "%s is built for %s, but lies where %s programs look for their loader.", loader->path,
                                 loader->architecture, exam->architecture);
    else if (loader->has_symbols && !lw_pool_list_has_string(loader->exports, "clGetPlatformIDs"))
        finding = lw_add_finding(exam->report, LW_CAUSE_CORRUPT_LIBRARY,
                                 "%s is no OpenCL loader: it does not export clGetPlatformIDs.", loader->path);
    else
        return true;
    lw_advise_replacing_loader(exam, loader, finding);
    return false;
}

static bool comes_from(const lw_binary_import *import, const lw_binary_file *loader) {
    const char *name = loader->soname ? loader->soname : lw_file_name(loader->path);
    return !import->library || strcasecmp(import->library, name) == 0;
}

lw_pool_list lw_loader_lacks(const lw_binary_file *loader, const lw_binary_file *importer) {
    lw_pool_list lacking = {0};
    /* The dynamic linker accepts a library with no versions at all. */
    lw_each_item (const lw_binary_import, version, importer->needed_versions)
        if (comes_from(version, loader) && loader->versions.count &&
            !lw_pool_list_has_string(loader->versions, version->name))
            lw_pool_list_add(&lacking, version->name);
    lw_each_item (const lw_binary_import, function, importer->imports)
        if (comes_from(function, loader) && loader->has_symbols &&
            !lw_pool_list_has_string(loader->exports, function->name))
            lw_pool_list_add(&lacking, function->name);
    return lacking;
}

/* An ELF symbol names no library, and one such as clFFT's may look like OpenCL's. */
static bool is_provided(const char *name, lw_pool_list binaries) {
    lw_each_item (const lw_binary_file, binary, binaries)
        if (lw_pool_list_has_string(binary->exports, name))
            return true;
    return false;
}

void lw_check_loader_age(lw_exam *exam, lw_pool_list importers) {
    lw_each_item (const lw_binary_file, importer, importers) {
        lw_pool_list lacking = {0}, candidates = lw_loader_lacks(exam->loader, importer);
        lw_each_item (const char, name, candidates)
            if (!is_provided(name, importers))
                lw_pool_list_add(&lacking, name);
        if (lacking.count) {
            lw_finding *finding = lw_add_finding(exam->report, LW_CAUSE_OLD_LOADER, "%s needs %s, which %s lacks.",
                                                 importer->path, lw_join(lacking, ", "), exam->loader->path);
            lw_advise_replacing_loader(exam, exam->loader, finding);
            return;
        }
    }
}

void lw_follow_chain(lw_exam *exam) {
    lw_find_loader(exam);
    lw_find_registrations(exam);
    lw_each_item (lw_driver, driver, exam->drivers)
        if (!driver->is_faulty)
            driver->binary = lw_find_driver_library(exam, driver->name);
    lw_each_item (lw_driver, driver, exam->drivers)
        if (!driver->is_faulty)
            lw_examine_driver(exam, driver);
}

static bool has_gpu(const lw_exam *exam) {
    lw_each_item (const lw_driver, driver, exam->drivers) {
        lw_pool_list devices = driver->trial ? lw_trial_devices(driver->trial) : (lw_pool_list){0};
        lw_each_item (const lw_tried_device, device, devices)
            if (strcmp(device->type, "GPU") == 0)
                return true;
    }
    return false;
}

/* The program is not run, so nobody knows which types of device it asks for. */
static void note_absent_gpu(lw_exam *exam) {
    if (exam->program && lw_can_try(exam) && lw_insights.has_gpu_stand_in && !has_gpu(exam))
        lw_add_note(exam->report, "The program would find no GPU. If it takes only GPUs, as many do, put "
                                  "`lanework run --as-gpu --` in front of it: the CPU then answers as a GPU.");
}

lw_exam *lw_examine(const lw_binary_file *program, unsigned seconds) {
    lw_exam *exam = LW_NEW(lw_exam, .report = LW_NEW(lw_report, .notes = {0}), .seconds = seconds, .program = program,
                           .architecture = program ? program->architecture : lw_own_architecture());
    lw_follow_chain(exam);
    if (lw_can_try(exam))
        lw_examine_together(exam);
    else
        lw_add_note(exam->report, "The program is built for %s, so its drivers were read but not tried.",
                    exam->architecture);
    lw_look_further(exam);
    note_absent_gpu(exam);
    return exam;
}
