/* The rest of what is particular to Windows: a driver's dependencies, the other bitness, and remedies. */
#include "tools/doctor/windows/survey.h"

#include <string.h>

const char lw_doctor_command[] = "lanework-doctor";

/* Each DLL binds to its own dependencies, and drivers need no device files: the shared rules see all that there is. */
const struct lw_insights lw_insights = {0};

static const struct {
    unsigned vendor;
    const char *site;
} makers[] = {{0x10de, "nvidia.com"}, {0x1002, "amd.com"}, {0x8086, "intel.com"}};

static const char *site_of(const lw_adapter *adapter) {
    for (size_t i = 0; i < LW_COUNT(makers); i++)
        if (makers[i].vendor == adapter->vendor)
            return makers[i].site;
    return NULL;
}

void lw_advise_graphics_driver(lw_finding *finding) {
    lw_pool_list adapters = lw_find_adapters();
    lw_advise_text(finding,
                   "Run the installer of your graphics driver, from NVIDIA, AMD, Intel or your computer's maker. It "
                   "brings both the loader and the driver.");
    lw_each_item (const lw_adapter, adapter, adapters)
        if (site_of(adapter))
            lw_advise_text(finding, "For %s, it is at %s.", adapter->description, site_of(adapter));
    lw_advise_text(finding,
                   "Do not download a lone opencl.dll, and do not run regsvr32 on one: it is no COM server, and such "
                   "copies cause these very faults.");
}

void lw_advise_reinstalling(lw_finding *finding, const char *path) {
    lw_advise_text(finding, "Run the newest installer of the driver that %s belongs to.", lw_file_name(path));
}

const char *lw_command_to_set(const char *variable, const char *value) {
    return lw_phrase("set \"%s=%s\"", variable, value ? value : "");
}

/* These names are not files: Windows resolves them itself. */
static bool is_api_set(const char *name) {
    return _strnicmp(name, "api-ms-", strlen("api-ms-")) == 0 || _strnicmp(name, "ext-ms-", strlen("ext-ms-")) == 0;
}

static const lw_binary_file *choose_library(const lw_exam *exam, const char *name, const char *folder) {
    lw_pool_list found = lw_search_library(exam, name, folder);
    lw_each_item (const lw_binary_file, library, found)
        if (!library->damage && lw_binary_suits(library, exam->architecture))
            return library;
    return NULL;
}

static void report_dependency(lw_exam *exam, const lw_binary_file *user, const char *name) {
    lw_finding *finding = lw_add_finding(exam->report, LW_CAUSE_MISSING_DEPENDENCY,
                                         "%s needs %s, and there is no sound one for %s beside it, in %s or on PATH.",
                                         user->path, name, exam->architecture, lw_system_folder(exam));
    if (_strnicmp(name, "vcruntime", strlen("vcruntime")) == 0 || _strnicmp(name, "msvc", strlen("msvc")) == 0)
        lw_advise_text(finding, "Install Microsoft's Visual C++ Redistributable for %s.", exam->architecture);
    else
        lw_advise_reinstalling(finding, user->path);
}

bool lw_report_unloadable(lw_exam *exam, const lw_binary_file *library, const char *symptom) {
    lw_pool_list users = {0};
    lw_pool_list_add(&users, library);
    for (size_t i = 0; i < users.count; i++) {
        const lw_binary_file *user = users.items[i];
        lw_each_item (const char, name, user->needed) {
            const lw_binary_file *needed = choose_library(exam, name, lw_folder_of(library->path));
            if (!needed && !is_api_set(name)) {
                report_dependency(exam, user, name);
                return true;
            }
            if (needed && strcasecmp(lw_folder_of(needed->path), lw_system_folder(exam)) != 0)
                lw_pool_list_add_once(&users, needed);
        }
    }
    if (symptom)
        lw_advise_reinstalling(lw_add_finding(exam->report, LW_CAUSE_MISSING_DEPENDENCY, "%s", symptom), library->path);
    return symptom;
}

static void examine_other_view(lw_exam *exam) {
    lw_exam other = {.report = LW_NEW(lw_report, .notes = {0}),
                     .seconds = exam->seconds,
                     .architecture = lw_is_wow(exam) ? "x86-64" : "32-bit x86",
                     .survey = LW_NEW(struct lw_survey, .is_other_view = true)};
    lw_follow_chain(&other);
    lw_each_item (const lw_finding, finding, other.report->findings)
        if (finding->cause != LW_CAUSE_NO_LOADER || other.drivers.count)
            lw_pool_list_add(&exam->report->findings, finding);
    lw_add_note(exam->report, "For %s programs there is %s loader, and %s.", other.architecture,
                other.loader ? "a" : "no",
                other.drivers.count ? "drivers that the doctor's other build can try" : "no driver");
}

static bool is_listed(const lw_exam *exam, const lw_adapter *adapter) {
    lw_each_item (const lw_driver, driver, exam->drivers) {
        lw_pool_list devices = lw_trial_devices(driver->trial);
        lw_each_item (const lw_tried_device, device, devices)
            if (strcmp(device->type, "GPU") == 0 && device->vendor == adapter->vendor)
                return true;
    }
    return false;
}

static void check_adapters(lw_exam *exam) {
    lw_pool_list adapters = lw_find_adapters();
    lw_each_item (const lw_adapter, adapter, adapters)
        if (site_of(adapter) && !is_listed(exam, adapter))
            lw_advise_text(lw_add_finding(exam->report, LW_CAUSE_GPU_WITHOUT_DRIVER, "No platform lists %s.",
                                          adapter->description),
                           "Install its graphics driver from %s; the one from Windows Update may lack OpenCL.",
                           site_of(adapter));
}

void lw_look_further(lw_exam *exam) {
    if (!exam->drivers.count && !exam->report->findings.count)
        lw_advise_graphics_driver(lw_add_finding(exam->report, LW_CAUSE_NO_DRIVERS,
                                                 "No display adapter names an OpenCL driver for %s programs, and "
                                                 "neither does the key Khronos\\OpenCL\\Vendors.",
                                                 exam->architecture));
    if (!exam->report->findings.count && lw_can_try(exam))
        check_adapters(exam);
    if (!exam->program && lw_is_64_bit_windows())
        examine_other_view(exam);
}
