/* Looking at files. Paths are those that a 64-bit program sees. */
#include "base/os/file.h"

#include "base/os/windows/wide.h"

#include <errno.h>
#include <stdlib.h>
#include <windows.h>

/* A file's stamp counts ticks since 1601. */
static const uint64_t ticks_before_1970 = UINT64_C(116444736000000000), nanoseconds_per_tick = 100;

static void set_errno(void) {
    DWORD error = GetLastError();
    if (error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND)
        errno = ENOENT;
    else
        errno = error == ERROR_ACCESS_DENIED || error == ERROR_SHARING_VIOLATION ? EACCES : EIO;
}

/* A 32-bit process would be shown SysWOW64 in place of System32. */
static HANDLE open_handle(const char *path, DWORD access) {
    wchar_t *wide = lw_to_wide(path);
    if (!wide)
        return INVALID_HANDLE_VALUE;
    void *redirection = NULL;
    BOOL is_suspended = sizeof(void *) == 4 && Wow64DisableWow64FsRedirection(&redirection);
    HANDLE file = CreateFileW(wide, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file == INVALID_HANDLE_VALUE)
        set_errno();
    if (is_suspended)
        Wow64RevertWow64FsRedirection(redirection);
    free(wide);
    return file;
}

static uint64_t join_halves(DWORD high, DWORD low) {
    return (uint64_t)high << 32 | low;
}

/* Access lists are not read, so no file counts as ours alone. */
static lw_file_facts translate(const BY_HANDLE_FILE_INFORMATION *information) {
    uint64_t ticks =
        join_halves(information->ftLastWriteTime.dwHighDateTime, information->ftLastWriteTime.dwLowDateTime);
    return (lw_file_facts){
        .kind = information->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? LW_FILE_FOLDER : LW_FILE_REGULAR,
        .size = join_halves(information->nFileSizeHigh, information->nFileSizeLow),
        .volume = information->dwVolumeSerialNumber,
        .number = join_halves(information->nFileIndexHigh, information->nFileIndexLow),
        .modified = (int64_t)((ticks - ticks_before_1970) * nanoseconds_per_tick),
        .mode = information->dwFileAttributes & FILE_ATTRIBUTE_READONLY ? 0444 : 0666,
        .others_may_write = true,
    };
}

bool lw_inspect_path(const char *path, lw_file_facts *facts) {
    HANDLE file = open_handle(path, FILE_READ_ATTRIBUTES);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    BY_HANDLE_FILE_INFORMATION information;
    bool is_known = GetFileInformationByHandle(file, &information);
    if (is_known)
        *facts = translate(&information);
    else
        set_errno();
    CloseHandle(file);
    return is_known;
}

const void *lw_map_file(const char *path, size_t size) {
    HANDLE file = open_handle(path, GENERIC_READ);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    HANDLE mapping = CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL);
    const void *bytes = mapping ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, size) : NULL;
    if (!bytes)
        set_errno();
    if (mapping)
        CloseHandle(mapping);
    CloseHandle(file);
    return bytes;
}
