/* What a driver needs, and what it gets inside the program that would load it. */
#include "tools/doctor/linux/packages.h"
#include "tools/doctor/linux/survey.h"

#include <string.h>

typedef struct {
    lw_image image;
    lw_pool_list modules; /* the library and all that it needs */
} loading;

static loading load_into(const lw_image *image, const lw_binary_file *library, const lw_linked_file *requester) {
    loading loading = {.image = lw_clone_image(image)};
    loading.modules = lw_load_library(&loading.image, library->path, requester);
    return loading;
}

static loading load_in_program(const lw_exam *exam, const lw_binary_file *library) {
    return load_into(&exam->survey->image, library, exam->survey->loader);
}

lw_pool_list lw_modules_needed_by(const lw_exam *exam, const lw_binary_file *library) {
    return load_in_program(exam, library).modules;
}

static loading load_alone(const lw_exam *exam, const lw_binary_file *library) {
    lw_image empty = lw_start_image(NULL, exam->architecture);
    return load_into(&empty, library, NULL);
}

/* Preloads what the program would give the library in place of what it finds by itself, dependencies first. */
static void add_preloads(const lw_exam *exam, const lw_binary_file *library, lw_pool_list *preloads) {
    loading within = load_in_program(exam, library), alone = load_alone(exam, library);
    for (size_t i = within.modules.count; i-- > 1;) {
        const lw_linked_file *module = within.modules.items[i], *own = lw_find_loaded(&alone.image, module->name);
        if (module->binary && (!own || own->binary != module->binary))
            lw_pool_list_add(preloads, module->path);
    }
}

void lw_imitate_program(const lw_exam *exam, const lw_binary_file *library, lw_probe_request *request) {
    request->as_khronos = exam->survey->rules.is_khronos && !request->is_loader;
    add_preloads(exam, library, &request->preloads);
    if (!request->is_loader)
        return;
    lw_each_item (const lw_driver, driver, exam->drivers) {
        if (!driver->trial)
            continue;
        add_preloads(exam, driver->binary, &request->preloads);
        if (lw_choose_library(&exam->survey->image, driver->name, NULL)->binary != driver->binary)
            lw_pool_list_add(&request->preloads, driver->binary->path); /* only an RPATH leads to it */
    }
    lw_provoke_llvm_clash(exam, request);
}

typedef struct {
    const lw_linked_file *provider; /* NULL when nothing is lacking */
    const lw_linked_file *user;
    const char *version; /* NULL when the provider is absent or damaged */
} lack;

static lack find_lack(const loading *loading) {
    lw_each_item (const lw_linked_file, module, loading->modules)
        if (!module->binary || module->binary->damage)
            return (lack){.provider = module, .user = module->requester};
    lw_each_item (const lw_linked_file, user, loading->modules) {
        lw_each_item (const lw_binary_import, version, user->binary->needed_versions) {
            const lw_linked_file *provider = lw_find_loaded(&loading->image, version->library);
            if (provider && provider->binary && provider->binary->versions.count &&
                !lw_pool_list_has_string(provider->binary->versions, version->name))
                return (lack){provider, user, version->name};
        }
    }
    return (lack){0};
}

static void report_absent(lw_exam *exam, const lw_binary_file *library, lack lack) {
    const char *name = lack.provider->name;
    const char *through = lack.user->binary == library ? "" : lw_phrase(", through %s,", lack.user->path);
    lw_finding *finding =
        lw_add_finding(exam->report, LW_CAUSE_MISSING_DEPENDENCY,
                       "%s needs%s %s, which the dynamic linker does not find.", library->path, through, name);
    const char *found = lw_find_elsewhere(exam, name, lack.user->path);
    if (found) {
        lw_advise_text(finding, "It is in %s, so add that to the search path:", lw_folder_of(found));
        lw_advise_command(finding, "%s", lw_command_to_list("LD_LIBRARY_PATH", lw_folder_of(found)));
    } else {
        lw_advise_finding_package(finding, name);
    }
}

/* A copy of the provider that has the version. The first choice is the one that the library would find by itself. */
static const char *find_newer(const lw_exam *exam, const lw_binary_file *library, lack lack) {
    loading alone = load_alone(exam, library);
    const char *name = lack.provider->binary->soname ? lack.provider->binary->soname : lack.provider->name;
    lw_pool_list candidates = alone.modules;
    lw_pool_list_extend(&candidates, lw_search_library(name, lack.user));
    lw_each_item (const lw_linked_file, module, candidates)
        if (strcmp(module->name, name) == 0 && lw_is_sound_library(module->binary, exam->architecture) &&
            lw_pool_list_has_string(module->binary->versions, lack.version))
            return lw_starts_with(name, "libc.so") ? NULL : module->path;
    return NULL;
}

static void report_too_old(lw_exam *exam, const lw_binary_file *library, lack lack, const char *source) {
    const lw_linked_file *provider = lack.provider;
    lw_finding *finding = lw_add_finding(exam->report, LW_CAUSE_MISSING_DEPENDENCY,
                                         "%s needs version %s of %s, which %s lacks. That copy %s.", lack.user->path,
                                         lack.version, lw_file_name(provider->name), provider->path, source);
    const char *newer = find_newer(exam, library, lack);
    if (newer) {
        lw_advise_text(finding, "Start the program with a copy that has it:");
        lw_advise_command(finding, "%s", lw_command_to_list("LD_PRELOAD", newer));
    } else {
        lw_advise_text(finding, "%s was built for a newer system. Install a build of it for this one, or upgrade %s.",
                       library->path, lw_file_name(provider->name));
    }
}

bool lw_report_unloadable(lw_exam *exam, const lw_binary_file *library, const char *symptom) {
    loading within = load_in_program(exam, library);
    lack lack = find_lack(&within);
    if (lack.version) {
        bool is_programs = exam->program && lw_find_loaded(&exam->survey->image, lack.provider->name);
        report_too_old(exam, library, lack,
                       is_programs ? "is in the program before any driver"
                                   : lw_phrase("is found through %s", lack.provider->way));
    } else if (lack.provider && !lack.provider->binary) {
        report_absent(exam, library, lack);
    } else if (lack.provider) {
        lw_advise_reinstalling(lw_add_finding(exam->report, LW_CAUSE_CORRUPT_LIBRARY, "%s, which %s needs, %s.",
                                              lack.provider->path, library->path, lack.provider->binary->damage),
                               lack.provider->path);
    } else if (symptom) {
        bool lacks_symbol = strstr(symptom, "undefined symbol");
        lw_finding *finding = lw_add_finding(
            exam->report, lacks_symbol ? LW_CAUSE_MISSING_DEPENDENCY : LW_CAUSE_CORRUPT_LIBRARY, "%s", symptom);
        if (lacks_symbol)
            lw_advise_text(finding,
                           "It was built against other versions of its libraries than those that it finds here.");
        lw_advise_reinstalling(finding, library->path);
    }
    return lack.provider || symptom;
}

/* A process holds one library of each name, so the driver that is loaded first chooses for the others. */
bool lw_explain_lost_driver(lw_exam *exam, const lw_driver *driver, const char *symptom) {
    (void)symptom;
    lw_each_item (const lw_driver, other, exam->drivers) {
        if (other == driver || !other->trial)
            continue;
        loading first = load_in_program(exam, other->binary);
        loading second = load_into(&first.image, driver->binary, exam->survey->loader);
        lack lack = find_lack(&second);
        if (lack.version) {
            report_too_old(exam, driver->binary, lack,
                           lw_phrase("comes in first, with the driver of %s", other->origin));
            return true;
        }
    }
    return false;
}

void lw_note_cxx_conflict(lw_exam *exam, const lw_driver *driver) {
    /* The programs of an active conda environment have the same libstdc++ as its drivers. */
    const char *active = lw_nonempty_variable("CONDA_PREFIX"), *own = lw_conda_environment_of(driver->binary->path);
    if (active && own && strcmp(lw_real_path(active), own) == 0)
        return;
    lw_image image = lw_clone_image(&exam->survey->image);
    lw_load_library(&image, "libstdc++.so.6", NULL);
    loading after = load_into(&image, driver->binary, NULL);
    lack lack = find_lack(&after);
    const char *newer = lack.version ? find_newer(exam, driver->binary, lack) : NULL;
    if (newer)
        lw_add_note(exam->report, "C++ programs cannot load %s, for %s lacks %s. They need LD_PRELOAD=%s",
                    lw_file_name(driver->binary->path), lack.provider->path, lack.version, lw_quote(newer));
}
