/* Where Khronos's loader finds drivers on Windows: a variable, each adapter's key, and the Vendors key. */
#include "tools/doctor/windows/survey.h"

#include <string.h>

static const char filenames_variable[] = "OCL_ICD_FILENAMES";

/* The loader's own test: an integrity level above medium. */
static bool is_elevated(void) {
    HANDLE token;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return false;
    union {
        TOKEN_MANDATORY_LABEL label;
        BYTE room[sizeof(TOKEN_MANDATORY_LABEL) + SECURITY_MAX_SID_SIZE];
    } answer;
    DWORD size;
    bool is_known = GetTokenInformation(token, TokenIntegrityLevel, &answer, sizeof answer, &size);
    CloseHandle(token);
    PSID level = is_known ? answer.label.Label.Sid : NULL;
    return level && *GetSidSubAuthority(level, *GetSidSubAuthorityCount(level) - 1) > SECURITY_MANDATORY_MEDIUM_RID;
}

static void report_ignored(lw_exam *exam, const char *variable, const char *reason, const char *advice) {
    lw_finding *finding = lw_add_finding(exam->report, LW_CAUSE_ENVIRONMENT, "%s is \"%s\", but %s.", variable,
                                         lw_nonempty_variable(variable), reason);
    lw_advise_text(
        finding,
        "%s, or register the driver under HKLM\\SOFTWARE\\Khronos\\OpenCL\\Vendors and unset the variable:", advice);
    lw_advise_command(finding, "%s", lw_command_to_set(variable, NULL));
}

static void read_variables(lw_exam *exam) {
    if (lw_nonempty_variable("OCL_ICD_VENDORS"))
        report_ignored(exam, "OCL_ICD_VENDORS", "no loader reads it on Windows",
                       "Name the driver's DLL in OCL_ICD_FILENAMES");
    if (lw_nonempty_variable(filenames_variable) && is_elevated()) {
        report_ignored(exam, filenames_variable, "the loader ignores it in an elevated process such as this one",
                       "Start the program without \"Run as administrator\"");
        return;
    }
    lw_pool_list names = lw_split(lw_nonempty_variable(filenames_variable), lw_path_separator);
    lw_each_item (const char, name, names)
        if (*name)
            lw_pool_list_add(&exam->drivers, LW_NEW(lw_driver, .origin = filenames_variable, .name = name));
}

static lw_driver *add_driver(lw_exam *exam, lw_icd_place place, const char *origin, const char *name) {
    lw_driver *driver = LW_NEW(lw_driver, .origin = origin, .place = lw_pool_copy(&place, sizeof place), .name = name);
    lw_pool_list_add(&exam->drivers, driver);
    return driver;
}

/* Of several strings, the loader takes the first. */
static void read_adapters(lw_exam *exam) {
    lw_pool_list keys = lw_find_adapter_keys();
    lw_each_item (const char, key, keys) {
        lw_icd_place place = {key, lw_is_wow(exam) ? "OpenCLDriverNameWow" : "OpenCLDriverName"};
        const lw_value *value = lw_read_value(&place);
        const char *name = value && (value->type == REG_SZ || value->type == REG_MULTI_SZ)
                               ? lw_narrow_string((const wchar_t *)value->data)
                               : "";
        if (*name)
            add_driver(exam, place, lw_phrase("%s in HKLM\\%s", place.name, key), name);
    }
}

static void report_disabled(lw_exam *exam, lw_driver *driver, const lw_value *value) {
    bool is_number = value->type == REG_DWORD;
    lw_finding *finding =
        lw_add_finding(exam->report, LW_CAUSE_DISABLED_DRIVER, "In %s, the value \"%s\" is %s, so the loader skips it.",
                       driver->origin, driver->name, is_number ? "not zero" : "not a DWORD");
    lw_blame(driver, finding);
    if (!is_number) {
        lw_advise_repair(finding, "Make it a DWORD of zero:", (lw_repair){driver->place, driver->place, driver->name});
        return;
    }
    lw_advise_text(finding, "Someone switched this driver off. To switch it on, as an administrator:");
    lw_advise_command(finding, "reg add \"%s\" /v \"%s\" /t REG_DWORD /d 0 /f /reg:64", driver->origin, driver->name);
}

static void read_vendors(lw_exam *exam) {
    const char *key = lw_phrase("SOFTWARE\\%sKhronos\\OpenCL\\Vendors", lw_is_wow(exam) ? "WOW6432Node\\" : "");
    lw_pool_list names = lw_list_values(key);
    lw_each_item (const char, name, names) {
        const lw_value *value = lw_read_value(&(lw_icd_place){key, name});
        if (!*name || !value) /* a key's default value has no name */
            continue;
        lw_driver *driver = add_driver(exam, (lw_icd_place){key, name}, lw_phrase("HKLM\\%s", key), name);
        if (!lw_value_is_zero(value) && lw_find_driver_library(exam, name))
            report_disabled(exam, driver, value);
    }
}

void lw_find_registrations(lw_exam *exam) {
    if (!exam->survey->is_other_view)
        read_variables(exam);
    read_adapters(exam);
    read_vendors(exam);
}

const lw_binary_file *lw_find_driver_library(const lw_exam *exam, const char *name) {
    lw_pool_list found = lw_search_library(exam, name, exam->program ? lw_folder_of(exam->program->path) : NULL);
    return found.count ? found.items[0] : NULL;
}

void lw_report_missing_library(lw_exam *exam, lw_driver *driver) {
    lw_finding *finding = lw_add_finding(exam->report, driver->place ? LW_CAUSE_STALE_REGISTRY : LW_CAUSE_ENVIRONMENT,
                                         "%s names %s, which does not exist.", driver->origin, driver->name);
    lw_advise_setting_aside(lw_blame(driver, finding), driver, "Reinstall that driver or, if it is gone for good,");
}

/* Each bitness has registrations of its own. */
bool lw_serves_other_programs(const lw_driver *driver) {
    return !driver->place;
}
