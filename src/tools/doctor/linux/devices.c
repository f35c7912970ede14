/* Why a driver that loads cannot reach its device: a variable, the kernel's module, or a file in /dev. */
#include "tools/doctor/linux/hardware.h"
#include "tools/doctor/linux/survey.h"

#include <grp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    lw_exam *exam;
    const lw_driver *driver;
    const lw_family *family;
    const char *symptom;
    const lw_gpu *gpu; /* the first that the driver could serve, or NULL */
} inquiry;

static lw_finding *conclude(const inquiry *inquiry, lw_cause cause, const char *reason) {
    return lw_add_finding(inquiry->exam->report, cause, "%s\n%s", reason, inquiry->symptom);
}

static bool check_rusticl(const inquiry *inquiry) {
    if (strcmp(inquiry->family->stem, "rusticl") != 0 || lw_nonempty_variable("RUSTICL_ENABLE"))
        return false;
    const char *gallium_driver = !inquiry->gpu                          ? "llvmpipe"
                                 : inquiry->gpu->maker->maker == LW_AMD ? "radeonsi"
                                                                        : "iris";
    lw_finding *finding =
        conclude(inquiry, LW_CAUSE_NO_DEVICES, "RUSTICL_ENABLE is not set, and Rusticl waits for it.");
    lw_advise_text(finding, "Name the Mesa driver to use, here and in your shell's start-up file:");
    lw_advise_command(finding, "%s", lw_command_to_set("RUSTICL_ENABLE", gallium_driver));
    return true;
}

/* An empty value or -1 hides everything. Any other value is to blame only when nothing else is. */
static bool check_selectors(const inquiry *inquiry, bool any_value) {
    lw_pool_list variables = lw_split(inquiry->family->selectors, " ");
    lw_each_item (const char, variable, variables) {
        const char *value = getenv(variable);
        if (!value || !(any_value || !*value || *value == '-'))
            continue;
        lw_finding *finding = conclude(inquiry, LW_CAUSE_NO_DEVICES,
                                       lw_phrase("%s is \"%s\", which selects no device.", variable, value));
        lw_advise_text(finding, "Unset it; under a job scheduler, ask for a device instead:");
        lw_advise_command(finding, "%s", lw_command_to_set(variable, NULL));
        return true;
    }
    return false;
}

static bool check_gpu_is_there(const inquiry *inquiry) {
    if (inquiry->gpu && !inquiry->gpu->folder) {
        const char *reason = lw_phrase("NVIDIA's OpenCL does not run on %s.", inquiry->gpu->description);
        lw_advise_gpu_driver(conclude(inquiry, LW_CAUSE_GPU_WITHOUT_DRIVER, reason), inquiry->gpu,
                             inquiry->exam->architecture);
        return true;
    }
    bool sees_bus = lw_list_folder("/sys/bus/pci/devices").count && !lw_path_exists("/dev/dxg");
    if (inquiry->gpu || !sees_bus)
        return false;
    lw_finding *finding =
        conclude(inquiry, LW_CAUSE_NO_DEVICES, "The PCI bus has no GPU of the kind that this driver serves.");
    lw_advise_text(finding, "Uninstall the driver: programs that take the first platform may get this one.");
    return true;
}

static bool report_module(const inquiry *inquiry, const char *module, const char *detail) {
    lw_finding *finding =
        conclude(inquiry, LW_CAUSE_KERNEL_MODULE, lw_phrase("The kernel module %s is not loaded: %s.", module, detail));
    lw_advise_text(finding, "Load it%s:", lw_is_in_container() ? " on the host, and start the container again" : "");
    lw_advise_command(finding, "%smodprobe %s", lw_sudo_for(NULL), module);
    lw_advise_text(finding, "If that fails, dmesg says why; after a kernel update, reinstall the driver and restart.");
    return true;
}

static bool check_nvidia_version(const inquiry *inquiry) {
    const char *module = lw_read_line("/sys/module/nvidia/version");
    const char *library = lw_real_path(inquiry->driver->binary->path);
    const char *version = strstr(lw_file_name(library), ".so.");
    if (!*module || !version || strspn(version += strlen(".so."), "0123456789") < 3 || strcmp(version, module) == 0)
        return false;
    lw_finding *finding =
        conclude(inquiry, LW_CAUSE_KERNEL_MODULE,
                 lw_phrase("The kernel module nvidia is version %s, but %s is version %s.", module, library, version));
    if (lw_is_in_container())
        lw_advise_text(finding, "Take NVIDIA's driver out of the image, so that the container gets the host's.");
    else
        lw_advise_text(finding,
                       "The driver was updated while its module was in use: restart the machine. If they still "
                       "differ, two versions are installed; remove one.");
    return true;
}

static bool check_modules(const inquiry *inquiry) {
    const lw_gpu *gpu = inquiry->gpu;
    if (inquiry->family->makers != LW_NVIDIA)
        return gpu && !*gpu->kernel_driver &&
               report_module(inquiry, gpu->maker->module, lw_phrase("nothing drives %s", gpu->description));
    if (lw_path_exists("/sys/module/nvidia"))
        return check_nvidia_version(inquiry) ||
               (!lw_path_exists("/sys/module/nvidia_uvm") &&
                report_module(inquiry, "nvidia_uvm", "there is no /sys/module/nvidia_uvm"));
    if (gpu && *gpu->kernel_driver)
        return report_module(inquiry, "nvidia",
                             lw_phrase("%s holds the GPU, and must be blacklisted", gpu->kernel_driver));
    return gpu && report_module(inquiry, "nvidia", "there is no /sys/module/nvidia");
}

static void report_absent_file(const inquiry *inquiry, const char *path) {
    bool is_nvidia = inquiry->family->makers == LW_NVIDIA;
    lw_finding *finding = conclude(inquiry, LW_CAUSE_DEVICE_PERMISSION, lw_phrase("There is no %s.", path));
    if (lw_is_in_container()) {
        lw_advise_text(finding, "Start the container with `%s`.",
                       is_nvidia ? "--gpus all" : lw_phrase("--device %s", path));
    } else {
        lw_advise_text(finding, "Have the device files made again:");
        lw_advise_command(finding, "%s%s", lw_sudo_for(NULL),
                          is_nvidia ? "nvidia-modprobe -u -c 0" : "udevadm trigger");
    }
}

static void report_closed_file(const inquiry *inquiry, const char *path, const struct stat *status) {
    const struct group *entry = getgrgid(status->st_gid);
    const char *group = entry ? lw_phrase("%s", entry->gr_name) : lw_phrase("%u", (unsigned)status->st_gid);
    lw_finding *finding = conclude(
        inquiry, LW_CAUSE_DEVICE_PERMISSION,
        lw_phrase("This user may not read and write %s (mode %03o, group %s).", path, status->st_mode & 0777, group));
    if ((status->st_mode & 060) != 060 || status->st_gid == 0) {
        lw_advise_text(finding, "Open it until the next restart (a udev rule makes that last):");
        lw_advise_command(finding, "%schmod a+rw %s", lw_sudo_for(NULL), lw_quote(path));
    } else if (lw_is_in_container()) {
        lw_advise_text(finding, "Start the container with `--group-add %u`.", (unsigned)status->st_gid);
    } else {
        lw_advise_text(finding, "Join that group, then log out and in again:");
        lw_advise_command(finding, "%susermod -aG %s \"$USER\"", lw_sudo_for(NULL), lw_quote(group));
    }
}

static lw_pool_list list_device_files(const inquiry *inquiry) {
    lw_pool_list paths = {0};
    if (inquiry->family->makers == LW_NVIDIA) {
        lw_pool_list cards = lw_glob("/dev/nvidia[0-9]*");
        paths = lw_split("/dev/nvidiactl /dev/nvidia-uvm", " ");
        lw_pool_list_add(&paths, cards.count ? cards.items[0] : "/dev/nvidia0");
    } else if (inquiry->gpu) {
        lw_pool_list nodes = lw_glob(lw_path_in(inquiry->gpu->folder, "drm/renderD*"));
        if (strcmp(inquiry->family->stem, "amdocl64") == 0)
            lw_pool_list_add(&paths, "/dev/kfd");
        lw_each_item (const char, node, nodes)
            lw_pool_list_add(&paths, lw_path_in("/dev/dri", lw_file_name(node)));
    }
    return paths;
}

static bool check_device_files(const inquiry *inquiry) {
    lw_pool_list paths = list_device_files(inquiry);
    lw_each_item (const char, path, paths) {
        struct stat status;
        if (stat(path, &status) != 0)
            report_absent_file(inquiry, path);
        else if (access(path, R_OK | W_OK) != 0)
            report_closed_file(inquiry, path, &status);
        else
            continue;
        return true;
    }
    return false;
}

bool lw_explain_unreachable_device(lw_exam *exam, const lw_driver *driver, const char *symptom) {
    inquiry inquiry = {exam, driver, lw_family_of(driver->name), symptom, NULL};
    if (!inquiry.family->library)
        return false;
    inquiry.gpu = lw_find_gpu_of(inquiry.family->makers);
    bool lists_none = !lw_trial_devices(driver->trial).count;
    if (lists_none && (check_rusticl(&inquiry) || check_selectors(&inquiry, false)))
        return true;
    if (inquiry.family->makers &&
        (check_gpu_is_there(&inquiry) || check_modules(&inquiry) || check_device_files(&inquiry)))
        return true;
    return lists_none && check_selectors(&inquiry, true);
}
