/* Strings, paths and DLL files. */
#include "tools/doctor/windows/survey.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_STRING = 32768 };

wchar_t *lw_widen(const char *string) {
    static wchar_t wide[LONGEST_STRING];
    int length = MultiByteToWideChar(CP_UTF8, 0, string, -1, wide, LONGEST_STRING);
    return length ? lw_pool_copy(wide, length * sizeof *wide) : L"";
}

char *lw_narrow(const wchar_t *string) {
    static char narrow[3 * LONGEST_STRING];
    return lw_pool_copy(narrow, WideCharToMultiByte(CP_UTF8, 0, string, -1, narrow, sizeof narrow, NULL, NULL));
}

const char *lw_describe_error(DWORD error) {
    wchar_t message[512] = L"";
    DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    DWORD length = FormatMessageW(flags, NULL, error, 0, message, LW_COUNT(message), NULL);
    while (length && wcschr(L" .\r\n", message[length - 1]))
        message[--length] = L'\0';
    return lw_phrase("%s (error %lu)", lw_narrow(message), error);
}

const char *lw_variable(const char *name) {
    const wchar_t *value = _wgetenv(lw_widen(name));
    return value && *value ? lw_narrow(value) : NULL;
}

const char *lw_own_file(void) {
    static wchar_t path[LONGEST_STRING];
    GetModuleFileNameW(NULL, path, LONGEST_STRING - 1);
    return lw_narrow(path);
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

const char *lw_path_in(const char *folder, const char *name) {
    return lw_phrase("%s%s%s", folder, lw_ends_with(folder, "\\") ? "" : "\\", name);
}

static const char *windows_folder(void) {
    wchar_t path[MAX_PATH] = L"";
    GetSystemWindowsDirectoryW(path, MAX_PATH);
    return lw_narrow(path);
}

const char *lw_system_folder(const lw_exam *exam) {
    return lw_path_in(windows_folder(), lw_is_wow(exam) ? "SysWOW64" : "System32");
}

/* A 32-bit doctor would be shown SysWOW64 in place of System32. */
static HANDLE open_file(const char *path, DWORD access) {
    void *redirection = NULL;
    const wchar_t *wide = lw_widen(path);
    BOOL is_suspended = sizeof(void *) == 4 && Wow64DisableWow64FsRedirection(&redirection);
    HANDLE file = CreateFileW(wide, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (is_suspended)
        Wow64RevertWow64FsRedirection(redirection);
    return file;
}

static bool identify(const char *path, BY_HANDLE_FILE_INFORMATION *identity) {
    HANDLE file = open_file(path, FILE_READ_ATTRIBUTES);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    bool is_known = GetFileInformationByHandle(file, identity);
    CloseHandle(file);
    return is_known;
}

static lw_binary *map_binary(const char *path, const BY_HANDLE_FILE_INFORMATION *identity) {
    if (identity->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)
        return LW_NEW(lw_binary, .damage = "is a folder");
    if (!identity->nFileSizeLow)
        return lw_read_pe("", 0);
    HANDLE file = open_file(path, GENERIC_READ);
    HANDLE mapping = file == INVALID_HANDLE_VALUE ? NULL : CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL);
    const void *data = mapping ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0) : NULL;
    if (mapping)
        CloseHandle(mapping);
    if (file != INVALID_HANDLE_VALUE)
        CloseHandle(file);
    return data ? lw_read_pe(data, identity->nFileSizeLow) : LW_NEW(lw_binary, .damage = "cannot be read");
}

typedef struct {
    BY_HANDLE_FILE_INFORMATION identity;
    const lw_binary *binary;
} opened_file;

const lw_binary *lw_open_binary(const char *path) {
    static lw_list opened;
    BY_HANDLE_FILE_INFORMATION identity;
    if (!identify(path, &identity))
        return NULL;
    lw_each_item (const opened_file, file, opened)
        if (file->identity.dwVolumeSerialNumber == identity.dwVolumeSerialNumber &&
            file->identity.nFileIndexHigh == identity.nFileIndexHigh &&
            file->identity.nFileIndexLow == identity.nFileIndexLow)
            return file->binary;
    lw_binary *binary = map_binary(path, &identity);
    binary->path = path;
    lw_list_add(&opened, LW_NEW(opened_file, identity, binary));
    return binary;
}

/* 32-bit programs that ask for System32 get SysWOW64, except in the driver store. */
static const char *redirect(const lw_exam *exam, const char *path) {
    const char *native = lw_path_in(windows_folder(), "System32\\"), *store = lw_path_in(native, "DriverStore\\");
    if (!lw_is_wow(exam) || _strnicmp(path, native, strlen(native)) != 0 || _strnicmp(path, store, strlen(store)) == 0)
        return path;
    return lw_path_in(lw_system_folder(exam), path + strlen(native));
}

static void try_path(const lw_exam *exam, lw_list *found, const char *path) {
    const lw_binary *binary = lw_open_binary(redirect(exam, path));
    if (binary)
        lw_list_add_once(found, binary);
}

lw_list lw_search_library(const lw_exam *exam, const char *name, const char *first_folder) {
    lw_list found = {0}, folders = {0};
    if (lw_file_name(name) != name) {
        try_path(exam, &found, name);
        return found;
    }
    wchar_t current[MAX_PATH] = L"";
    GetCurrentDirectoryW(MAX_PATH, current);
    if (first_folder)
        lw_list_add(&folders, first_folder);
    lw_list_add(&folders, lw_system_folder(exam));
    lw_list_add(&folders, windows_folder());
    lw_list_add(&folders, lw_narrow(current));
    lw_list_extend(&folders, lw_split(lw_variable("PATH"), ";"));
    lw_each_item (const char, folder, folders)
        if (*folder)
            try_path(exam, &found, lw_path_in(folder, name));
    return found;
}
