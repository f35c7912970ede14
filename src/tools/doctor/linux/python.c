/* Python's environments. PyOpenCL in one has a loader of its own, which finds other drivers than the system's. */
#include "base/file.h"
#include "tools/doctor/linux/survey.h"

static const lw_binary_file *find_in_packages(const char *pattern) {
    lw_pool_list paths = lw_glob(lw_path_in(pattern, "pyopencl/_cl.*so"));
    return paths.count ? lw_open_binary_file(lw_real_path(paths.items[0])) : NULL;
}

static const lw_binary_file *find_in_prefix(const char *prefix) {
    return prefix ? find_in_packages(lw_path_in(prefix, "lib/python3*/site-packages")) : NULL;
}

const lw_binary_file *lw_find_pyopencl(const lw_binary_file *interpreter) {
    if (interpreter) {
        bool is_python = lw_starts_with(lw_file_name(interpreter->path), "python");
        return is_python ? find_in_prefix(lw_path_in(lw_folder_of(interpreter->path), "..")) : NULL;
    }
    const char *active = lw_nonempty_variable("VIRTUAL_ENV");
    const lw_binary_file *module = find_in_prefix(active ? active : lw_nonempty_variable("CONDA_PREFIX"));
    lw_text beside_us = {0}; /* where pip has installed the doctor */
    lw_own_path("..", &beside_us);
    const char *packages = lw_pool_text(&beside_us);
    return module || !*packages ? module : find_in_packages(packages);
}

const char *lw_conda_environment_of(const char *path) {
    for (const char *folder = lw_real_path(path); *folder == '/' && folder[1]; folder = lw_folder_of(folder))
        if (lw_is_folder(lw_path_in(folder, "conda-meta")))
            return folder;
    return NULL;
}
