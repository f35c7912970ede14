/* How the command, and the programs that it starts, find a driver that nobody has registered. */
#include "base/file.h"
#include "base/icd_table.h"
#include "base/os/names.h"
#include "base/os/process.h"
#include "base/settings.h"
#include "libraries/client/loader.h"
#include "libraries/client/vendors.h"
#include "tools/command/cli.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool lw_cli_check_loader(void) {
    const char *reason = lw_loader_open();
    if (reason)
        lw_cli_fail("cannot open the OpenCL loader (%s); `lanework doctor` says how to mend that", reason);
    return !reason;
}

static void set_unless_chosen(lw_setting_id id, const char *value) {
    if (!getenv(lw_settings[id].name))
        lw_set_variable(lw_settings[id].name, value);
}

static bool call_own_driver_directly(void) {
    lw_text path = {0};
    cl_platform_id platform = lw_own_path(LW_DRIVER_PATH, &path) ? lw_open_driver(path.data) : NULL;
    lw_text_free(&path);
    if (platform)
        lw_loader_bypass(platform);
    return platform;
}

bool lw_cli_check_opencl(void) {
    return !lw_loader_open() || call_own_driver_directly() || lw_cli_check_loader();
}

void lw_cli_wait_for_best_code(bool is_tuned) {
    set_unless_chosen(LW_SETTING_QUICK_CODE, "off");
    set_unless_chosen(LW_SETTING_TUNING, is_tuned ? "eager" : "off");
}

bool lw_cli_open_loader(void) {
    if (!lw_cli_check_opencl())
        return false;
    if (!lw_load_all_vendors())
        lw_cli_tell("with no temporary folder to write to, only registered drivers are seen; set TMPDIR, or put "
                    "`lanework run` in front");
    return true;
}

static void use_standalone_loader(void) {
    lw_text folders = {0};
    const char *earlier = getenv(lw_library_path_variable);
    if (lw_own_path("lib/lanework/standalone", &folders)) {
        if (earlier && *earlier)
            lw_text_format(&folders, "%s%s", lw_path_separator, earlier);
        lw_set_variable(lw_library_path_variable, folders.data);
    }
    lw_text_free(&folders);
}

bool lw_cli_use_own_driver(void) {
    lw_text path = {0};
    bool found = lw_own_path(LW_DRIVER_PATH, &path) && lw_may_access(path.data, LW_MAY_READ);
    if (found) {
        /* ocl-icd takes a library in the first variable. Khronos's loader finds no folder there, and reads the second.
         */
        lw_set_variable("OCL_ICD_VENDORS", path.data);
        lw_set_variable("OCL_ICD_FILENAMES", path.data);
        if (lw_loader_open())
            use_standalone_loader();
    } else {
        lw_cli_fail("cannot read the driver %s: %s", lw_text_string(&path), strerror(errno));
    }
    lw_text_free(&path);
    return found;
}
