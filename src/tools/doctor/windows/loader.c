/* Which OpenCL.dll a program gets. With no program, the doctor's own folder stands in for the program's. */
#include "tools/doctor/windows/survey.h"

#include <string.h>

static const char usual_name[] = "OpenCL.dll";
static const char other_name[] = "opencl64.dll";

const lw_binary_file *lw_find_program(const char *name, const char **complaint) {
    wchar_t path[4096];
    DWORD length = SearchPathW(NULL, lw_wide_string(name), L".exe", LW_COUNT(path), path, NULL);
    const lw_binary_file *program =
        lw_open_binary_file(length && length < LW_COUNT(path) ? lw_narrow_string(path) : name);
    if (!program)
        *complaint = lw_phrase("cannot find the program '%s'", lw_visible(name));
    else if (program->damage)
        *complaint = lw_phrase("%s %s", program->path, program->damage);
    return program;
}

bool lw_is_loader_name(const char *file_name) {
    return strcasecmp(file_name, usual_name) == 0 || strcasecmp(file_name, other_name) == 0;
}

static const char *program_folder(const lw_exam *exam) {
    return lw_folder_of(exam->program ? exam->program->path : lw_own_file());
}

static const lw_binary_file *system_loader(const lw_exam *exam) {
    return lw_open_binary_file(lw_path_in(lw_system_folder(exam), usual_name));
}

/* The program and the DLLs beside it that it needs. */
static lw_pool_list find_importers(const lw_exam *exam) {
    lw_pool_list importers = {0};
    if (exam->program)
        lw_pool_list_add(&importers, exam->program);
    for (size_t i = 0; i < importers.count; i++) {
        lw_each_item (const char, name, ((const lw_binary_file *)importers.items[i])->needed) {
            const lw_binary_file *library = lw_open_binary_file(lw_path_in(program_folder(exam), name));
            if (library && !lw_is_loader_name(name))
                lw_pool_list_add_once(&importers, library);
        }
    }
    return importers;
}

static const char *find_wanted_name(lw_exam *exam, lw_pool_list importers) {
    static const char *const spellings[] = {"OpenCL.dll", "opencl.dll", "OpenCL64.dll", "opencl64.dll"};
    lw_each_item (const lw_binary_file, importer, importers)
        lw_each_item (const char, name, importer->needed)
            if (lw_is_loader_name(name))
                return name;
    for (size_t i = 0; i < LW_COUNT(spellings); i++)
        lw_each_item (const lw_binary_file, importer, importers)
            if (lw_binary_find_string(importer, spellings[i]))
                return spellings[i];
    if (exam->program)
        lw_add_note(exam->report, "%s shows no use of OpenCL. If a plug-in of it does the work, name that DLL instead.",
                    exam->program->path);
    return usual_name;
}

static void advise_renaming(lw_finding *finding, const lw_binary_file *stray) {
    lw_advise_text(finding,
                   "The loader belongs in Windows's own folder, where the graphics driver puts it. Rename this copy:");
    lw_advise_command(finding, "ren \"%s\" \"%s.set-aside\"", stray->path, lw_file_name(stray->path));
}

void lw_advise_replacing_loader(const lw_exam *exam, const lw_binary_file *loader, lw_finding *finding) {
    if (loader != system_loader(exam))
        advise_renaming(finding, loader);
    if (loader == system_loader(exam) || !system_loader(exam))
        lw_advise_graphics_driver(finding);
}

static void report_missing(lw_exam *exam, const char *name) {
    lw_finding *finding = lw_add_finding(exam->report, LW_CAUSE_NO_LOADER,
                                         "There is no %s for %s programs in %s, beside the program or on PATH.", name,
                                         exam->architecture, lw_system_folder(exam));
    if (!system_loader(exam)) {
        lw_advise_graphics_driver(finding);
        return;
    }
    lw_advise_text(finding,
                   "That is an old name for %s. Do not download one; give the program a link to the system's, as an "
                   "administrator:",
                   usual_name);
    lw_advise_command(finding, "mklink \"%s\" \"%s\"", lw_path_in(program_folder(exam), name),
                      system_loader(exam)->path);
}

static bool is_beside_program(const lw_exam *exam, const lw_binary_file *loader) {
    return loader == lw_open_binary_file(lw_path_in(program_folder(exam), lw_file_name(loader->path)));
}

static void report_stray(lw_exam *exam, const lw_binary_file *stray) {
    const char *where = !is_beside_program(exam, stray) ? "on PATH"
                        : exam->program                 ? "beside the program"
                                                        : "beside the doctor";
    const char *rival = system_loader(exam) ? lw_phrase("in place of %s", system_loader(exam)->path)
                                            : lw_phrase("as %s has no loader", lw_system_folder(exam));
    lw_finding *finding = lw_add_finding(
        exam->report, LW_CAUSE_SHADOWED_LOADER,
        "%s lies %s, and programs that ask for that name get it %s. Driver updates do not reach such a copy.",
        stray->path, where, rival);
    lw_advise_replacing_loader(exam, stray, finding);
}

/* A program may bring the only loader that there is, and one that asks for opencl64.dll has to bring it. */
static bool is_stray(const lw_exam *exam, const lw_binary_file *loader) {
    bool is_brought = exam->program && is_beside_program(exam, loader) &&
                      (!system_loader(exam) || strcasecmp(lw_file_name(loader->path), other_name) == 0);
    return loader != system_loader(exam) && !is_brought;
}

static void check_other_name(lw_exam *exam) {
    lw_pool_list copies = lw_search_library(exam, other_name, program_folder(exam));
    const lw_binary_file *copy = copies.count ? copies.items[0] : NULL;
    if (!copy || copy == system_loader(exam) || strcmp(exam->architecture, "x86-64") != 0)
        return;
    if (lw_check_loader_file(exam, copy) && copy != lw_open_binary_file(lw_path_in(lw_system_folder(exam), other_name)))
        report_stray(exam, copy);
}

void lw_find_loader(lw_exam *exam) {
    if (!exam->survey)
        exam->survey = LW_NEW(struct lw_survey, .is_other_view = false);
    lw_pool_list importers = find_importers(exam);
    const char *name = find_wanted_name(exam, importers);
    lw_pool_list copies = lw_search_library(exam, name, program_folder(exam));
    exam->loader = exam->survey->is_other_view ? system_loader(exam) : copies.count ? copies.items[0] : NULL;
    if (!exam->loader) {
        report_missing(exam, name);
    } else if (lw_check_loader_file(exam, exam->loader)) {
        exam->loader_is_usable = true;
        lw_check_loader_age(exam, importers);
        if (is_stray(exam, exam->loader) && !lw_has_finding(exam->report, LW_CAUSE_OLD_LOADER))
            report_stray(exam, exam->loader);
    }
    if (!exam->program)
        check_other_name(exam);
    for (size_t i = 1; i < copies.count && !exam->survey->is_other_view; i++)
        if (copies.items[i] != system_loader(exam))
            lw_add_note(exam->report, "%s is a further copy of the loader, which only programs in its own folder get.",
                        ((const lw_binary_file *)copies.items[i])->path);
}
