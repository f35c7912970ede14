/* Strings, paths and DLL files. */
#include "base/os/windows/wide.h"
#include "tools/doctor/windows/survey.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_STRING = 32768 };

wchar_t *lw_wide_string(const char *string) {
    wchar_t *wide = lw_to_wide(string);
    wchar_t *kept = wide ? lw_pool_copy(wide, (wcslen(wide) + 1) * sizeof *wide) : L"";
    free(wide);
    return kept;
}

char *lw_narrow_string(const wchar_t *string) {
    char *narrow = lw_to_utf8(string);
    char *kept = lw_phrase("%s", narrow ? narrow : "");
    free(narrow);
    return kept;
}

const char *lw_explain_error(DWORD error) {
    return lw_phrase("%s", lw_describe_error(error));
}

const char *lw_nonempty_variable(const char *name) {
    const wchar_t *value = _wgetenv(lw_wide_string(name));
    return value && *value ? lw_narrow_string(value) : NULL;
}

const char *lw_own_file(void) {
    static wchar_t path[LONGEST_STRING];
    GetModuleFileNameW(NULL, path, LONGEST_STRING - 1);
    return lw_narrow_string(path);
}

const char *lw_own_architecture(void) {
    return sizeof(void *) == 8 ? "x86-64" : "32-bit x86";
}

bool lw_is_64_bit_windows(void) {
    BOOL is_wow = FALSE;
    return sizeof(void *) == 8 || (IsWow64Process(GetCurrentProcess(), &is_wow) && is_wow);
}

bool lw_is_wow(const lw_exam *exam) {
    return lw_is_64_bit_windows() && strcmp(exam->architecture, "32-bit x86") == 0;
}

static const char *windows_folder(void) {
    wchar_t path[MAX_PATH] = L"";
    GetSystemWindowsDirectoryW(path, MAX_PATH);
    return lw_narrow_string(path);
}

const char *lw_system_folder(const lw_exam *exam) {
    return lw_path_in(windows_folder(), lw_is_wow(exam) ? "SysWOW64" : "System32");
}

lw_binary_file *lw_read_native_binary(const void *data, size_t size) {
    return lw_read_pe(data, size);
}

/* 32-bit programs that ask for System32 get SysWOW64, except in the driver store. */
static const char *redirect(const lw_exam *exam, const char *path) {
    const char *native = lw_path_in(windows_folder(), "System32\\"), *store = lw_path_in(native, "DriverStore\\");
    if (!lw_is_wow(exam) || _strnicmp(path, native, strlen(native)) != 0 || _strnicmp(path, store, strlen(store)) == 0)
        return path;
    return lw_path_in(lw_system_folder(exam), path + strlen(native));
}

static void try_path(const lw_exam *exam, lw_pool_list *found, const char *path) {
    const lw_binary_file *binary = lw_open_binary_file(redirect(exam, path));
    if (binary)
        lw_pool_list_add_once(found, binary);
}

lw_pool_list lw_search_library(const lw_exam *exam, const char *name, const char *first_folder) {
    lw_pool_list found = {0}, folders = {0};
    if (lw_file_name(name) != name) {
        try_path(exam, &found, name);
        return found;
    }
    wchar_t current[MAX_PATH] = L"";
    GetCurrentDirectoryW(MAX_PATH, current);
    if (first_folder)
        lw_pool_list_add(&folders, first_folder);
    lw_pool_list_add(&folders, lw_system_folder(exam));
    lw_pool_list_add(&folders, windows_folder());
    lw_pool_list_add(&folders, lw_narrow_string(current));
    lw_pool_list_extend(&folders, lw_split(lw_nonempty_variable("PATH"), ";"));
    lw_each_item (const char, folder, folders)
        if (*folder)
            try_path(exam, &found, lw_path_in(folder, name));
    return found;
}
