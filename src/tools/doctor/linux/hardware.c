/* Finds GPUs in /sys, and holds the tables of makers and drivers. */
#include "tools/doctor/linux/hardware.h"
#include "tools/doctor/linux/survey.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const lw_gpu_maker makers[] = {
    {LW_NVIDIA, 0x10de, "NVIDIA", LW_PACKAGE_NVIDIA_DRIVER, "nvidia"},
    {LW_AMD, 0x1002, "AMD", LW_PACKAGE_AMD_DRIVER, "amdgpu"},
    {LW_INTEL, 0x8086, "Intel", LW_PACKAGE_INTEL_DRIVER, "i915"},
};

const lw_family lw_families[] = {
    {"libnvidia-opencl.so", "nvidia", LW_NVIDIA, .selectors = "CUDA_VISIBLE_DEVICES",
     .compilers = "libnvidia-ptxjitcompiler.so"},
    {"libamdocl64.so", "amdocl64", LW_AMD, .selectors = "ROCR_VISIBLE_DEVICES GPU_DEVICE_ORDINAL",
     .compilers = "libamd_comgr.so"},
    {"libigdrcl.so", "intel", LW_INTEL, .compilers = "libigc.so libigdfcl.so"},
    {"libRusticlOpenCL.so", "rusticl", LW_AMD | LW_INTEL, .selectors = "RUSTICL_ENABLE"},
    {"libMesaOpenCL.so", "mesa", .makers = LW_AMD},
    {"liblanework.so", .stem = "lanework"},
    {"libintelocl.so", .stem = "intel64"},
    {"libpocl.so", "pocl", .selectors = "POCL_DEVICES", .cache_variable = "POCL_CACHE_DIR", .cache_name = "pocl"},
    {0},
};

const lw_family *lw_family_of(const char *library) {
    const lw_family *family = lw_families;
    while (family->library && !lw_starts_with(lw_file_name(library), family->library))
        family++;
    return family;
}

static unsigned long read_number(const char *folder, const char *name) {
    return strtoul(lw_read_line(lw_path_in(folder, name)), NULL, 16);
}

static lw_gpu *read_gpu(const char *folder) {
    enum { DISPLAY_CLASS = 0x03 };
    char link[PATH_MAX] = "";
    bool is_bound = readlink(lw_path_in(folder, "driver"), link, sizeof link - 1) > 0;
    const char *kernel_driver = is_bound ? lw_phrase("%s", lw_file_name(link)) : "";
    if (read_number(folder, "class") >> 16 != DISPLAY_CLASS || lw_starts_with(kernel_driver, "vfio"))
        return NULL; /* vfio keeps a GPU for a virtual machine */
    for (size_t i = 0; i < LW_COUNT(makers); i++) {
        if (read_number(folder, "vendor") != makers[i].vendor)
            continue;
        const char *description = lw_phrase("the %s GPU at PCI address %s (%04x:%04lx)", makers[i].name,
                                            lw_file_name(folder), makers[i].vendor, read_number(folder, "device"));
        return LW_NEW(lw_gpu, &makers[i], description, folder, kernel_driver);
    }
    return NULL;
}

lw_pool_list lw_find_gpus(void) {
    lw_pool_list gpus = {0}, devices = lw_list_folder("/sys/bus/pci/devices");
    lw_each_item (const char, folder, devices) {
        const lw_gpu *gpu = read_gpu(folder);
        if (gpu)
            lw_pool_list_add(&gpus, gpu);
    }
    if (lw_path_exists("/dev/dxg") && lw_path_exists("/usr/lib/wsl/lib/libcuda.so.1"))
        lw_pool_list_add(&gpus, LW_NEW(lw_gpu, &makers[0], "the NVIDIA GPU that WSL2 shares (/dev/dxg)", NULL, ""));
    if (lw_path_exists("/etc/nv_tegra_release"))
        lw_pool_list_add(&gpus, LW_NEW(lw_gpu, &makers[0], "the GPU of this Jetson (/etc/nv_tegra_release)", NULL, ""));
    return gpus;
}

const lw_gpu *lw_find_gpu_of(unsigned wanted_makers) {
    lw_pool_list gpus = lw_find_gpus();
    lw_each_item (const lw_gpu, gpu, gpus)
        if (gpu->maker->maker & wanted_makers)
            return gpu;
    return NULL;
}

bool lw_is_in_container(void) {
    return lw_path_exists("/.dockerenv") || lw_path_exists("/run/.containerenv") ||
           lw_nonempty_variable("KUBERNETES_SERVICE_HOST");
}

void lw_advise_gpu_driver(lw_finding *finding, const lw_gpu *gpu, const char *architecture) {
    if (!gpu->folder)
        lw_advise_text(finding,
                       "NVIDIA ships no OpenCL for WSL2 or Jetson, so no package of theirs will help. Lanework's "
                       "driver, or PoCL built with -DENABLE_CUDA=ON, runs OpenCL through CUDA instead.");
    else if (gpu->maker->maker == LW_NVIDIA && lw_is_in_container())
        lw_advise_text(finding, "A container gets NVIDIA's libraries from its host: start it with `--gpus all -e "
                                "NVIDIA_DRIVER_CAPABILITIES=compute,utility`, and then run the doctor again.");
    else
        lw_advise_installing(finding, gpu->maker->package, architecture);
}
