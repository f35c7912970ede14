/* Which loader a program gets, and how that build of it behaves. */
#include "base/os/process.h"
#include "tools/doctor/linux/hardware.h"
#include "tools/doctor/linux/survey.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const char usual_name[] = "libOpenCL.so.1";
static const char unversioned_name[] = "libOpenCL.so";
static const char pyopencl_variable[] = "PYOPENCL_HOME";
enum { MOST_INTERPRETERS = 4 };

static const char *search_commands(const char *name) {
    lw_pool_list folders = lw_split(strchr(name, '/') ? NULL : lw_nonempty_variable("PATH"), ":");
    lw_each_item (const char, folder, folders) {
        const char *path = lw_path_in(*folder ? folder : ".", name);
        if (access(path, X_OK) == 0 && !lw_is_folder(path))
            return path;
    }
    return name;
}

const char *lw_interpreter_of(const lw_binary_file *script) {
    lw_pool_list words = lw_split(lw_pool_copy(script->data + 2, LW_MIN(script->size - 2, 256)), "\r\n");
    words = lw_split(words.items[0], " \t");
    lw_each_item (const char, word, words)
        if (*word && *word != '-' && !strchr(word, '=') && strcmp(lw_file_name(word), "env") != 0)
            return word;
    return "/bin/sh";
}

const lw_binary_file *lw_find_program(const char *name, const char **complaint) {
    for (int depth = 0;; depth++) {
        const lw_binary_file *program = lw_open_binary_file(search_commands(name));
        if (!program) {
            *complaint = lw_phrase("cannot find the program '%s': %s", lw_visible(name), strerror(errno));
            return NULL;
        }
        if (!program->damage)
            return program;
        if (!lw_binary_begins(program, "#!") && lw_ends_with(program->path, ".py") && depth == 0) {
            name = "python3";
            continue;
        }
        if (!lw_binary_begins(program, "#!") || depth == MOST_INTERPRETERS) {
            *complaint = lw_phrase("%s %s", lw_visible(program->path), program->damage);
            return NULL;
        }
        name = lw_interpreter_of(program);
    }
}

/* Python wheels rename their copy: libOpenCL-1a2b3c4d.so.1.0.0. */
bool lw_is_loader_name(const char *file_name) {
    return lw_starts_with(file_name, unversioned_name) || lw_starts_with(file_name, "libOpenCL-");
}

/* A build's folder and variables are fixed when it is compiled, so its strings tell them. Khronos's loader lost the
 * slash at the end of its folder in the same change that made it add one; CUDA's copy is from before. */
lw_loader_rules lw_learn_loader_rules(const lw_binary_file *loader) {
    lw_loader_rules rules = {.folder = "/etc/OpenCL/vendors", .reads_vendors = true, .reads_vendor_path = true};
    if (!loader)
        return rules;
    const char *plain = lw_binary_find_string(loader, "/OpenCL/vendors");
    const char *slashed = lw_binary_find_string(loader, "/OpenCL/vendors/");
    const char *folder = plain ? plain : slashed;
    if (folder)
        rules.folder = strchr(folder, '/');
    rules.reads_vendors = lw_binary_find_string(loader, "OCL_ICD_VENDORS");
    rules.reads_vendor_path = lw_binary_find_string(loader, "OPENCL_VENDOR_PATH");
    rules.reads_filenames = lw_binary_find_string(loader, "OCL_ICD_FILENAMES");
    if (lw_binary_find_string(loader, pyopencl_variable))
        rules.own_folder = lw_folder_of(loader->path);
    rules.is_khronos = !lw_binary_find_string(loader, "OCL_ICD_DEBUG") && !rules.reads_vendor_path;
    rules.needs_slash = rules.is_khronos && slashed && !plain;
    if (!folder && !rules.reads_vendors)
        rules.folder = NULL;
    return rules;
}

static const lw_linked_file *find_linked_loader(const lw_image *image) {
    lw_each_item (const lw_linked_file, module, image->modules)
        if (lw_is_loader_name(lw_file_name(module->name)))
            return module;
    return NULL;
}

/* A program that opens the loader by itself has the name among its strings. */
static const lw_linked_file *choose_loader(lw_exam *exam) {
    const lw_image *image = &exam->survey->image;
    const lw_linked_file *linked = find_linked_loader(image);
    if (linked)
        return linked;
    lw_each_item (const lw_linked_file, module, image->modules) {
        if (!exam->program || !module->binary)
            continue;
        if (lw_binary_find_string(module->binary, usual_name))
            return lw_choose_library(image, usual_name, module);
        if (lw_binary_find_string(module->binary, unversioned_name))
            return lw_choose_library(image, unversioned_name, module);
    }
    if (exam->program)
        lw_add_note(exam->report,
                    "%s shows no use of OpenCL. If a module or a plug-in of it does the work, name that file instead.",
                    exam->program->path);
    return lw_choose_library(image, usual_name, exam->program ? image->modules.items[0] : NULL);
}

static void report_missing_link(lw_exam *exam, const lw_linked_file *wanted, const lw_linked_file *present) {
    lw_finding *finding = lw_add_finding(exam->report, LW_CAUSE_NO_LOADER, "%s asks for %s, but there is only %s.",
                                         wanted->requester->path, wanted->name, present->path);
    const char *folder = lw_folder_of(present->path);
    if (lw_is_system_library(present->path) && strcmp(wanted->name, unversioned_name) == 0) {
        lw_advise_installing(finding, LW_PACKAGE_LOADER_LINK, exam->architecture);
        return;
    }
    lw_advise_text(finding, "Give the loader that name too:");
    lw_advise_command(finding, "%sln -s %s %s", lw_sudo_for(folder), usual_name,
                      lw_quote(lw_path_in(folder, wanted->name)));
}

static void report_missing_loader(lw_exam *exam, const lw_linked_file *wanted) {
    const lw_linked_file *usual = lw_choose_library(&exam->survey->image, usual_name, wanted->requester);
    if (usual->binary && wanted->requester) {
        report_missing_link(exam, wanted, usual);
        return;
    }
    lw_pool_list others = lw_search_library(wanted->name, wanted->requester);
    const lw_linked_file *other = others.count ? others.items[0] : NULL;
    lw_finding *finding = lw_add_finding(
        exam->report, LW_CAUSE_NO_LOADER,
        "There is no %s for %s programs in LD_LIBRARY_PATH, /etc/ld.so.cache or the system's folders.%s", wanted->name,
        exam->architecture, other ? lw_phrase(" %s is built for %s.", other->path, other->binary->architecture) : "");
    bool wants_link = strcmp(wanted->name, unversioned_name) == 0;
    lw_advise_installing(finding, wants_link ? LW_PACKAGE_LOADER_LINK : LW_PACKAGE_LOADER, exam->architecture);
}

static lw_pool_list binaries_of(const lw_image *image) {
    lw_pool_list binaries = {0};
    lw_each_item (const lw_linked_file, module, image->modules)
        if (module->binary)
            lw_pool_list_add(&binaries, module->binary);
    return binaries;
}

static void accept_loader(lw_exam *exam, const lw_linked_file *loader) {
    struct lw_survey *survey = exam->survey;
    exam->loader_is_usable = true;
    survey->loader = lw_load_library(&survey->image, loader->name, loader->requester).items[0];
    survey->rules = lw_learn_loader_rules(loader->binary);
    if (survey->rules.own_folder) /* as importing PyOpenCL does */
        lw_set_variable(pyopencl_variable, lw_folder_of(survey->rules.own_folder));
    if (survey->rules.folder)
        exam->loader_kind = survey->rules.is_khronos ? "Khronos's loader" : "ocl-icd";
    lw_check_loader_age(exam, binaries_of(&survey->image));
    if (!exam->program && !lw_choose_library(&survey->image, unversioned_name, NULL)->binary)
        lw_add_note(exam->report, "There is no %s, which a few programs ask for; `%s PROGRAM` checks one.",
                    unversioned_name, lw_doctor_command);
}

void lw_find_loader(lw_exam *exam) {
    exam->survey = LW_NEW(struct lw_survey, .image = lw_start_image(exam->program, exam->architecture),
                          .rules = lw_learn_loader_rules(NULL));
    const lw_linked_file *loader = choose_loader(exam);
    if (!loader->binary) {
        report_missing_loader(exam, loader);
        return;
    }
    exam->loader = loader->binary;
    exam->survey->loader = loader;
    lw_pool_list copies = lw_search_library(usual_name, loader->requester);
    lw_each_item (const lw_linked_file, copy, copies)
        if (copy->binary != loader->binary && lw_is_sound_library(copy->binary, exam->architecture))
            lw_pool_list_add(&exam->survey->other_loaders, copy);
    if (lw_check_loader_file(exam, loader->binary))
        accept_loader(exam, loader);
}

static const lw_linked_file *find_shadowed_loader(const lw_exam *exam) {
    lw_each_item (const lw_linked_file, other, exam->survey->other_loaders)
        if (lw_is_system_library(other->path) && !lw_is_system_library(exam->survey->loader->path))
            return other;
    return NULL;
}

/* LD_PRELOAD wins however the copy is found, and leaves the other libraries of its folder in use. */
static void advise_preloading(lw_finding *finding, const lw_linked_file *loader) {
    lw_advise_text(finding, "Make programs use the system's loader:");
    lw_advise_command(finding, "%s", lw_command_to_list("LD_PRELOAD", loader->path));
}

void lw_advise_replacing_loader(const lw_exam *exam, const lw_binary_file *loader, lw_finding *finding) {
    const lw_linked_file *shadowed = find_shadowed_loader(exam);
    bool is_too_old = finding->cause == LW_CAUSE_OLD_LOADER;
    if (shadowed && !(is_too_old && exam->program && lw_loader_lacks(shadowed->binary, exam->program).count)) {
        lw_advise_text(finding, "This copy is found through %s, before %s.", exam->survey->loader->way, shadowed->path);
        advise_preloading(finding, shadowed);
    } else if (is_too_old) {
        lw_advise_text(finding, "The loader needs updating; ocl-icd has all of OpenCL 3.0 from version 2.2.13.");
        lw_advise_installing(finding, LW_PACKAGE_LOADER, exam->architecture);
    } else {
        lw_advise_reinstalling(finding, loader->path);
    }
}

/* An environment that brings its own PoCL loses nothing by missing the system's. */
static bool has_equivalents(const lw_exam *exam, lw_pool_list missed) {
    lw_each_item (const lw_driver, lost, missed) {
        const lw_family *family = lw_family_of(lost->name);
        bool has_one = false;
        lw_each_item (const lw_driver, driver, exam->drivers)
            has_one |= family->library && lw_family_of(driver->name) == family;
        if (!has_one)
            return false;
    }
    return true;
}

/* Preloading the system's loader would cost the environment its own drivers, and is needed by none of the others. */
static void advise_sharing_drivers(lw_finding *finding, const char *folder, lw_pool_list missed) {
    lw_advise_text(finding, "Register those in the environment too:");
    lw_advise_command(finding, "mkdir -p %s", lw_quote(folder));
    lw_each_item (const lw_driver, driver, missed) {
        const lw_icd_place *place = lw_new_icd_place(folder, lw_family_of(driver->name)->stem);
        lw_advise_command(finding, "echo %s > %s", lw_quote(driver->name), lw_quote(place->name));
    }
}

static bool any_is_for_gpus(lw_pool_list drivers) {
    lw_each_item (const lw_driver, driver, drivers)
        if (lw_family_of(driver->name)->makers)
            return true;
    return false;
}

void lw_check_shadowing(lw_exam *exam) {
    const lw_linked_file *shadowed = exam->loader_is_usable ? find_shadowed_loader(exam) : NULL;
    if (!shadowed || lw_has_finding(exam->report, LW_CAUSE_OLD_LOADER))
        return;
    lw_loader_rules rules = lw_learn_loader_rules(shadowed->binary);
    lw_pool_list missed = lw_drivers_missed(exam, lw_preview_sources(exam, &rules).drivers);
    if (has_equivalents(exam, missed))
        return;
    const char *folder = exam->survey->sources.folder;
    const char *fact =
        lw_phrase("%s is found through %s, before %s. It reads %s, and so misses %s.", exam->loader->path,
                  exam->survey->loader->way, shadowed->path, folder ? folder : "no folder", lw_list_origins(missed));
    bool is_condas = folder && lw_conda_environment_of(exam->loader->path);
    if (is_condas && exam->drivers.count && !any_is_for_gpus(missed)) {
        lw_add_note(exam->report, "%s", fact);
        return;
    }
    lw_finding *finding = lw_add_finding(exam->report, LW_CAUSE_SHADOWED_LOADER, "%s", fact);
    if (is_condas)
        advise_sharing_drivers(finding, folder, missed);
    else
        advise_preloading(finding, shadowed);
}
