/* One row for each family of distributions. */
#include "tools/doctor/linux/packages.h"
#include "base/file.h"
#include "tools/doctor/linux/survey.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *id; /* in ID or ID_LIKE of os-release */
    const char *install, *reinstall;
    const char *owner_before, *owner_after; /* around a path: prints the package that holds it */
    const char *search;                     /* before a file's name: lists the packages that would hold it */
    const char *before_x86, *after_x86;     /* around a name: its 32-bit build */
    const char *packages[LW_PACKAGE_COUNT];
} distribution;

#define APT "apt install", "apt install --reinstall", "dpkg -S", " | cut -d: -f1", "apt-file search ", "", ":i386"

static const distribution distributions[] = {
    {"ubuntu",
     APT,
     {"ocl-icd-libopencl1", "ocl-icd-opencl-dev", "pocl-opencl-icd", NULL, "mesa-opencl-icd", "intel-opencl-icd"}},
    {"debian",
     APT,
     {"ocl-icd-libopencl1", "ocl-icd-opencl-dev", "pocl-opencl-icd", "nvidia-opencl-icd", "mesa-opencl-icd",
      "intel-opencl-icd"}},
    {"fedora",
     "dnf install",
     "dnf reinstall",
     "rpm -qf",
     "",
     "dnf provides \\*/",
     "",
     ".i686",
     {"ocl-icd", "ocl-icd-devel", "pocl", "xorg-x11-drv-nvidia-cuda", "rocm-opencl", "intel-opencl"}},
    {"arch",
     "pacman -S",
     "pacman -S",
     "pacman -Qqo",
     "",
     "pacman -F ",
     "lib32-",
     "",
     {"ocl-icd", "ocl-icd", "pocl", "opencl-nvidia", "rocm-opencl-runtime", "intel-compute-runtime"}},
    {"suse",
     "zypper install",
     "zypper install --force",
     "rpm -qf",
     "",
     "zypper search --provides ",
     "",
     "-32bit",
     {"libOpenCL1", "ocl-icd-devel", "pocl", "nvidia-compute-G06", "Mesa-libRusticlOpenCL", "intel-opencl"}},
};

static const char *const titles[LW_PACKAGE_COUNT] = {
    [LW_PACKAGE_LOADER] = "the loader, ocl-icd",
    [LW_PACKAGE_LOADER_LINK] = "the development package of ocl-icd, which has that name",
    [LW_PACKAGE_CPU_DRIVER] = "a driver for the CPU, such as PoCL",
    [LW_PACKAGE_NVIDIA_DRIVER] = "the OpenCL part of NVIDIA's driver",
    [LW_PACKAGE_AMD_DRIVER] = "a driver for AMD's GPUs, ROCm's or Mesa's",
    [LW_PACKAGE_INTEL_DRIVER] = "Intel's compute runtime",
};

lw_pool_list lw_parse_distribution_ids(const char *os_release) {
    lw_pool_list ids = {0}, lines = lw_split(os_release, "\r\n");
    lw_each_item (const char, line, lines)
        if (lw_starts_with(line, "ID=") || lw_starts_with(line, "ID_LIKE="))
            lw_pool_list_extend(&ids, lw_split(line, "=\"' "));
    return ids;
}

static const distribution *find_distribution(void) {
    lw_text text = {0};
    if (!lw_file_read("/etc/os-release", 1 << 16, &text))
        lw_file_read("/usr/lib/os-release", 1 << 16, &text);
    lw_pool_list ids = lw_parse_distribution_ids(lw_pool_text(&text));
    for (size_t i = 0; i < LW_COUNT(distributions); i++)
        if (lw_pool_list_has_string(ids, distributions[i].id))
            return &distributions[i];
    return NULL;
}

/* Ubuntu names NVIDIA's package after the kernel module's series. */
static const char *name_package(const distribution *system, lw_package package) {
    if (system->packages[package])
        return system->packages[package];
    const char *series = lw_split(lw_read_line("/sys/module/nvidia/version"), ".").items[0];
    return *series ? lw_phrase("libnvidia-compute-%s", series) : NULL;
}

void lw_advise_installing(lw_finding *finding, lw_package package, const char *architecture) {
    const distribution *system = find_distribution();
    if (!system) {
        lw_advise_text(finding, "Install %s, with your package manager.", titles[package]);
        return;
    }
    const char *name = name_package(system, package), *sudo = lw_sudo_for(NULL);
    lw_advise_text(finding, "Install %s:", titles[package]);
    if (!name) {
        lw_advise_command(finding, "%subuntu-drivers install", sudo);
    } else if (strcmp(architecture, "32-bit x86") == 0 && strcmp(architecture, lw_own_architecture()) != 0) {
        if (lw_starts_with(system->install, "apt"))
            lw_advise_command(finding, "%sdpkg --add-architecture i386 && %sapt update", sudo, sudo);
        lw_advise_command(finding, "%s%s %s%s%s", sudo, system->install, system->before_x86, name, system->after_x86);
    } else {
        lw_advise_command(finding, "%s%s %s", sudo, system->install, name);
    }
}

void lw_advise_finding_package(lw_finding *finding, const char *library) {
    const distribution *system = find_distribution();
    lw_advise_text(finding, "Install the package that has %s%s", library, system ? ". This names it:" : ".");
    if (system)
        lw_advise_command(finding, "%s%s", system->search, lw_quote(library));
}

void lw_advise_reinstalling(lw_finding *finding, const char *path) {
    const distribution *system = find_distribution();
    path = lw_real_path(path);
    if (access(path, R_OK) != 0) {
        lw_advise_text(finding, "Let everyone read it:");
        lw_advise_command(finding, "%schmod a+r %s", lw_sudo_for(lw_folder_of(path)), lw_quote(path));
    } else if (system && lw_starts_with(path, "/usr/lib")) {
        lw_advise_text(finding, "Reinstall or update its package:");
        lw_advise_command(finding, "%s%s $(%s %s%s)", lw_sudo_for(NULL), system->reinstall, system->owner_before,
                          lw_quote(path), system->owner_after);
    } else {
        lw_advise_text(finding, "Reinstall or update the software that put it in %s.", lw_folder_of(path));
    }
}

const char *lw_command_to_set(const char *variable, const char *value) {
    return value ? lw_phrase("export %s=%s", variable, lw_quote(value)) : lw_phrase("unset %s", variable);
}

const char *lw_command_to_list(const char *variable, const char *item) {
    const char *rest = lw_nonempty_variable(variable) ? lw_phrase(":\"$%s\"", variable) : "";
    return lw_phrase("%s%s", lw_command_to_set(variable, item), rest);
}
