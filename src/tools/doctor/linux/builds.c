/* Why a device cannot build a kernel: its driver's cache, or a missing part of its compiler. */
#include "tools/doctor/linux/hardware.h"
#include "tools/doctor/linux/survey.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

static const char *cache_folder(const lw_family *family) {
    const char *base = lw_nonempty_variable("XDG_CACHE_HOME"), *home = lw_nonempty_variable("HOME");
    if (lw_nonempty_variable(family->cache_variable))
        return lw_nonempty_variable(family->cache_variable);
    return lw_path_in(base ? base : home ? lw_path_in(home, ".cache") : "/tmp", family->cache_name);
}

/* NULL when code can be written to the folder and run from it. The folder need not exist yet. */
static const char *find_folder_flaw(const char *folder) {
    while (!lw_path_exists(folder) && strcmp(folder, lw_folder_of(folder)) != 0)
        folder = lw_folder_of(folder);
    struct statvfs volume;
    if (!lw_is_folder(folder))
        return lw_phrase("%s is not a folder", folder);
    char *sample = lw_phrase("%s/.lanework-XXXXXX", folder); /* permissions alone mislead for root, and over NFS */
    if (!mkdtemp(sample) || rmdir(sample) != 0 || statvfs(folder, &volume) != 0)
        return lw_phrase("%s cannot be written: %s", folder, strerror(errno));
    if (volume.f_flag & ST_NOEXEC)
        return lw_phrase("%s is mounted noexec", folder);
    return volume.f_blocks && !volume.f_bavail ? lw_phrase("%s is on a full disk", folder) : NULL;
}

static const char *find_usable_cache(const lw_family *family) {
    const char *const bases[] = {lw_nonempty_variable("HOME"), "/var/tmp", "/tmp", "/dev/shm"};
    for (size_t i = 0; i < LW_COUNT(bases); i++)
        if (bases[i] && lw_is_folder(bases[i]) && !find_folder_flaw(bases[i]))
            return lw_path_in(bases[i], lw_phrase("%s-cache-%u", family->cache_name, (unsigned)geteuid()));
    return NULL;
}

static bool check_cache(lw_exam *exam, const lw_family *family, const char *symptom) {
    const char *flaw = family->cache_variable ? find_folder_flaw(cache_folder(family)) : NULL;
    if (!flaw)
        return false;
    lw_finding *finding =
        lw_add_finding(exam->report, LW_CAUSE_BUILD_FAILS, "The driver runs its kernels from %s, but %s.\n%s",
                       cache_folder(family), flaw, symptom);
    const char *usable = find_usable_cache(family);
    lw_advise_text(finding, "Set %s to a folder that you can write to and run code from%s", family->cache_variable,
                   usable ? ":" : ".");
    if (usable)
        lw_advise_command(finding, "%s", lw_command_to_set(family->cache_variable, usable));
    return true;
}

const char *lw_find_unopened_library(const char *symptom) {
    const char *end = strstr(symptom, ": cannot open shared object file"), *start = end;
    while (start && start > symptom && !strchr(" \n\"'(", start[-1]))
        start--;
    return start != end ? lw_file_name(lw_pool_copy(start, end - start)) : NULL;
}

static const char *find_missing_compiler(const lw_exam *exam, const lw_driver *driver) {
    lw_pool_list beside = {0}, compilers = lw_split(lw_family_of(driver->name)->compilers, " ");
    lw_pool_list_add(&beside, lw_folder_of(driver->binary->path));
    lw_each_item (const char, compiler, compilers)
        if (!lw_find_on_disk(exam, compiler, beside).count)
            return compiler;
    return NULL;
}

bool lw_explain_build_failure(lw_exam *exam, const lw_driver *driver, const char *symptom) {
    if (check_cache(exam, lw_family_of(driver->name), symptom))
        return true;
    const char *library = lw_find_unopened_library(symptom);
    if (!lw_trial_devices(driver->trial).count || (!library && !(library = find_missing_compiler(exam, driver))))
        return false;
    lw_advise_finding_package(lw_add_finding(exam->report, LW_CAUSE_BUILD_FAILS,
                                             "The driver's compiler needs %s, which is missing.\n%s", library, symptom),
                              library);
    return true;
}
