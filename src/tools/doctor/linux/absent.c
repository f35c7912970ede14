/* What is not on the chain but should be: drivers that a variable hides, drivers that nothing registers, and GPUs that
 * nothing drives. Leaving a driver out is often a choice, so it is a finding only when it costs the user a GPU or
 * leaves them with nothing. */
#include "base/file.h"
#include "tools/doctor/linux/hardware.h"
#include "tools/doctor/linux/survey.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    lw_exam *exam;
    lw_pool_list gpus;
    unsigned listed_makers; /* whose GPUs a platform lists, or whose absence a finding explains */
    lw_pool_list known;     /* names of the libraries that are registered, hidden or switched off */
    bool found_driver;      /* a finding says how to get one */
} search;

static bool lists_gpu(const lw_driver *driver, const lw_gpu *gpu) {
    lw_pool_list devices = lw_trial_devices(driver->trial);
    lw_each_item (const lw_tried_device, device, devices)
        if (strcmp(device->type, "GPU") == 0 && device->vendor == gpu->maker->vendor)
            return true;
    return false;
}

static unsigned find_listed_makers(const lw_exam *exam, lw_pool_list gpus) {
    unsigned makers = 0;
    lw_each_item (const lw_driver, driver, exam->drivers) {
        unsigned own = lw_family_of(driver->name)->makers;
        if (driver->is_faulty || !lw_can_try(exam) || (own & (own - 1)) == 0) /* Mesa may list only the CPU */
            makers |= own;
        lw_each_item (const lw_gpu, gpu, gpus)
            if (lists_gpu(driver, gpu))
                makers |= gpu->maker->maker;
    }
    return makers;
}

static const lw_gpu *find_lost_gpu(const search *search, unsigned makers) {
    lw_each_item (const lw_gpu, gpu, search->gpus)
        if (gpu->maker->maker & makers & ~search->listed_makers)
            return gpu;
    return NULL;
}

static void check_hidden_drivers(search *search) {
    lw_exam *exam = search->exam;
    const lw_loader_rules *rules = &exam->survey->rules;
    const char *variable = exam->survey->sources.variable;
    lw_pool_list hidden = lw_drivers_missed(exam, lw_read_icd_folder(lw_silent_copy(exam), rules, rules->folder));
    if (!variable || !hidden.count)
        return;
    unsigned makers = 0;
    lw_each_item (const lw_driver, driver, hidden)
        makers |= lw_family_of(driver->name)->makers;
    const char *fact = lw_phrase("%s is \"%s\", which hides %s.", variable, getenv(variable), lw_list_origins(hidden));
    if (exam->drivers.count && !find_lost_gpu(search, makers)) {
        lw_add_note(exam->report, "%s", fact);
        return;
    }
    lw_finding *finding = lw_add_finding(exam->report, LW_CAUSE_ENVIRONMENT, "%s", fact);
    lw_advise_text(finding, "Unset it, here and in whichever start-up file sets it:");
    lw_advise_command(finding, "%s", lw_command_to_set(variable, NULL));
    search->listed_makers |= makers;
    search->found_driver = true;
}

static void learn_folder(search *search, const char *folder) {
    lw_pool_list paths = folder ? lw_list_folder(folder) : (lw_pool_list){0};
    lw_each_item (const char, path, paths) {
        const char *name = lw_intended_library(path);
        if (lw_find_driver_library(search->exam, name))
            lw_pool_list_add(&search->known, name);
    }
}

static bool is_known(const search *search, const lw_family *family) {
    lw_each_item (const char, name, search->known)
        if (lw_family_of(name) == family)
            return true;
    return false;
}

/* The name that survives an update of the driver: the soname, if the linker finds the file by it. */
static const char *lasting_name(const lw_exam *exam, const char *path) {
    const lw_binary_file *library = lw_open_binary_file(path);
    if (!library->soname || lw_open_binary_file(lw_path_in(lw_folder_of(path), library->soname)) != library)
        return path;
    bool is_on_path = lw_is_system_library(path) && lw_find_driver_library(exam, library->soname) == library;
    return is_on_path ? library->soname : lw_path_in(lw_folder_of(path), library->soname);
}

static void advise_registering(const lw_exam *exam, lw_finding *finding, const char *sentence, const char *path) {
    const char *folder = exam->survey->sources.folder;
    if (!folder) {
        lw_advise_text(finding, "Unset %s, which allows only one driver, and run the doctor again.",
                       exam->survey->sources.variable);
        return;
    }
    const lw_icd_place *place = lw_new_icd_place(folder, lw_family_of(path)->stem);
    lw_advise_repair(finding, sentence,
                     (lw_repair){.create = place, .library = lasting_name(exam, lw_real_path(path))});
}

static void check_unregistered(search *search, const lw_family *family) {
    lw_exam *exam = search->exam;
    lw_pool_list paths =
        is_known(search, family) ? (lw_pool_list){0} : lw_find_on_disk(exam, family->library, (lw_pool_list){0});
    if (!paths.count || !lw_can_try(exam))
        return;
    const char *path = paths.items[0];
    bool has_chosen = exam->survey->sources.variable && exam->drivers.count;
    bool is_needed = (!lw_anything_works(exam) && !has_chosen) || (family->makers & ~search->listed_makers);
    if (!is_needed)
        return;
    const lw_trial *trial = lw_try_driver(exam, lw_open_binary_file(path));
    const lw_gpu *gpu = find_lost_gpu(search, family->makers);
    bool is_harmless = trial->finished && !trial->unloadable && !trial->not_a_driver;
    if (!is_harmless || !(lw_trial_has_working_device(trial) || (gpu && gpu->folder)))
        return;
    lw_finding *finding =
        lw_add_finding(exam->report, LW_CAUSE_UNREGISTERED_DRIVER, "%s is a driver, but no .icd file names it.", path);
    advise_registering(exam, finding, "Register it:", path);
    search->listed_makers |= family->makers;
    search->found_driver = true;
}

static const char *find_own_driver(const lw_exam *exam) {
    lw_text text = {0};
    lw_own_path("lib/liblanework.so", &text);
    const char *path = lw_pool_text(&text);
    return lw_is_sound_library(lw_open_binary_file(path), exam->architecture) ? path : NULL;
}

static void report_no_drivers(const search *search) {
    lw_exam *exam = search->exam;
    const char *folder = exam->survey->sources.folder;
    lw_finding *finding = lw_add_finding(exam->report, LW_CAUSE_NO_DRIVERS, "The loader reads %s, which %s.", folder,
                                         lw_is_folder(folder) ? "has no .icd file" : "does not exist");
    lw_each_item (const lw_gpu, gpu, search->gpus) {
        lw_advise_text(finding, "For %s:", gpu->description);
        lw_advise_gpu_driver(finding, gpu, exam->architecture);
    }
    const char *own = is_known(search, lw_family_of("liblanework.so")) ? NULL : find_own_driver(exam);
    if (own)
        advise_registering(exam, finding, "Register Lanework's own driver, which runs on the CPU:", own);
    else
        lw_advise_installing(finding, LW_PACKAGE_CPU_DRIVER, exam->architecture);
}

static void check_gpus(search *search) {
    for (const lw_gpu *gpu; (gpu = find_lost_gpu(search, ~0u));) {
        lw_finding *finding = lw_add_finding(search->exam->report, LW_CAUSE_GPU_WITHOUT_DRIVER, "No platform lists %s.",
                                             gpu->description);
        lw_advise_gpu_driver(finding, gpu, search->exam->architecture);
        search->listed_makers |= gpu->maker->maker;
    }
}

/* Then nobody can tell yet what would be missing with the chain whole. */
static bool chain_breaks_early(const lw_exam *exam) {
    return !exam->survey->rules.folder || lw_has_finding(exam->report, LW_CAUSE_SHADOWED_LOADER) ||
           (!exam->drivers.count && (lw_has_finding(exam->report, LW_CAUSE_ENVIRONMENT) ||
                                     lw_has_finding(exam->report, LW_CAUSE_BAD_ICD_FILE)));
}

void lw_look_further(lw_exam *exam) {
    if (!exam->survey->rules.folder && !exam->drivers.count && !exam->report->findings.count)
        lw_advise_installing(
            lw_add_finding(exam->report, LW_CAUSE_NO_DRIVERS,
                           "%s reads no registrations and lists no platform; it may be a stub for linking.",
                           exam->loader->path),
            LW_PACKAGE_LOADER, exam->architecture);
    if (chain_breaks_early(exam))
        return;
    search search = {.exam = exam, .gpus = lw_find_gpus()};
    search.listed_makers = find_listed_makers(exam, search.gpus);
    lw_pool_list_extend(&search.known, exam->survey->recovered);
    learn_folder(&search, exam->survey->rules.folder);
    learn_folder(&search, exam->survey->sources.folder);
    lw_each_item (const lw_driver, driver, exam->drivers) {
        if (driver->binary)
            lw_pool_list_add(&search.known, driver->name);
        if (!exam->program && lw_trial_has_working_device(driver->trial))
            lw_note_cxx_conflict(exam, driver);
    }
    check_hidden_drivers(&search);
    for (const lw_family *family = lw_families; family->library; family++)
        check_unregistered(&search, family);
    if (exam->drivers.count || search.found_driver)
        check_gpus(&search);
    else
        report_no_drivers(&search);
}
