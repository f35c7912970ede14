/* Finding a driver's library, where the loader would and where it would not. */
#include "tools/doctor/linux/hardware.h"
#include "tools/doctor/linux/survey.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Where vendors' installers put libraries without telling the dynamic linker. */
static const char *const vendor_folders[] = {
    "/usr/local/lib",
    "/usr/local/lib64",
    "/usr/local/nvidia/lib64",
    "/usr/lib/*/nvidia/current",
    "/usr/lib/wsl/lib",
    "/opt/rocm*/lib",
    "/opt/rocm*/opencl/lib",
    "/opt/amdgpu-pro/lib/*",
    "/usr/lib*/intel-opencl",
    "/usr/lib/*/intel-opencl",
    "/usr/local/lib/intel-opencl",
    "/opt/intel/oneapi/compiler/latest/lib",
};

lw_pool_list lw_find_on_disk(const lw_exam *exam, const char *prefix, lw_pool_list folders) {
    lw_pool_list paths = {0}, sound = {0};
    lw_each_item (const char, folder, folders) {
        lw_pool_list files = lw_list_folder(lw_real_path(folder));
        lw_each_item (const char, path, files)
            if (lw_starts_with(lw_file_name(path), prefix))
                lw_pool_list_add(&paths, path);
    }
    lw_pool_list_extend(&paths, lw_libraries_on_path(prefix));
    for (size_t i = 0; i < LW_COUNT(vendor_folders); i++)
        lw_pool_list_extend(&paths, lw_glob(lw_phrase("%s/%s*", vendor_folders[i], prefix)));
    lw_each_item (const char, path, paths)
        if (lw_is_sound_library(lw_open_binary_file(path), exam->architecture))
            lw_pool_list_add(&sound, path);
    return sound;
}

const char *lw_find_elsewhere(const lw_exam *exam, const char *name, const char *neighbour) {
    lw_pool_list folders = {0};
    lw_pool_list_add(&folders, lw_folder_of(neighbour));
    for (const char *above = lw_folder_of(neighbour); strlen(above) > 1; above = lw_folder_of(above))
        lw_pool_list_add(&folders, lw_path_in(lw_folder_of(above), "lib"));
    lw_pool_list paths = lw_find_on_disk(exam, name, folders);
    lw_each_item (const char, path, paths)
        if (strcmp(lw_file_name(path), name) == 0)
            return path;
    return NULL;
}

const lw_binary_file *lw_find_driver_library(const lw_exam *exam, const char *name) {
    if (!*name)
        return NULL;
    const lw_linked_file *chosen = lw_choose_library(&exam->survey->image, name, exam->survey->loader);
    lw_pool_list unfit = lw_search_library(name, exam->survey->loader);
    return chosen->binary || !unfit.count ? chosen->binary : ((const lw_linked_file *)unfit.items[0])->binary;
}

bool lw_serves_other_programs(const lw_driver *driver) {
    const lw_image image = {.architecture = driver->binary->architecture};
    return strcmp(image.architecture, lw_own_architecture()) == 0 ||
           lw_choose_library(&image, "libOpenCL.so.1", NULL)->binary;
}

void lw_report_missing_library(lw_exam *exam, lw_driver *driver) {
    bool is_path = strchr(driver->name, '/');
    bool is_closed = is_path && access(driver->name, F_OK) != 0 && errno == EACCES;
    const char *flaw = is_closed                      ? "lies in a folder that is closed to this user"
                       : !is_path                     ? "is not on the dynamic linker's search path"
                       : lw_path_exists(driver->name) ? "is a link that leads nowhere"
                                                      : "does not exist";
    lw_finding *finding =
        lw_blame(driver, lw_add_finding(exam->report, LW_CAUSE_MISSING_LIBRARY, "%s names %s, which %s.",
                                        driver->origin, driver->name, flaw));
    const char *found = lw_find_elsewhere(exam, lw_file_name(driver->name), driver->place->name);
    if (is_closed) {
        lw_advise_text(finding, "Open the folders on the way to it. This shows which:");
        lw_advise_command(finding, "namei -l %s", lw_quote(driver->name));
    } else if (found && !lw_is_registered(exam, exam->drivers, lw_open_binary_file(found))) {
        lw_pool_list_add(&exam->survey->recovered, found);
        lw_advise_repair(finding, lw_phrase("It is in %s, so name it by its full path:", lw_folder_of(found)),
                         (lw_repair){driver->place, driver->place, found});
    } else {
        const lw_gpu *gpu = lw_find_gpu_of(lw_family_of(driver->name)->makers);
        if (gpu)
            lw_advise_gpu_driver(finding, gpu, exam->architecture);
        lw_advise_setting_aside(finding, driver, "Reinstall that driver or, if it is gone for good,");
    }
}
