/* Windows's own conversions and messages. */
#include "base/os/windows/wide.h"

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

enum { LONGEST_MESSAGE = 512 };

wchar_t *lw_to_wide(const char *string) {
    int length = MultiByteToWideChar(CP_UTF8, 0, string, -1, NULL, 0);
    wchar_t *wide = length ? calloc(length, sizeof *wide) : NULL;
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, string, -1, wide, length);
    return wide;
}

char *lw_to_utf8(const wchar_t *string) {
    int size = WideCharToMultiByte(CP_UTF8, 0, string, -1, NULL, 0, NULL, NULL);
    char *narrow = size ? malloc(size) : NULL;
    if (narrow)
        WideCharToMultiByte(CP_UTF8, 0, string, -1, narrow, size, NULL, NULL);
    return narrow;
}

const char *lw_describe_error(unsigned long error) {
    static _Thread_local char description[4 * LONGEST_MESSAGE];
    wchar_t message[LONGEST_MESSAGE] = L"";
    DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    DWORD length = FormatMessageW(flags, NULL, error, 0, message, LONGEST_MESSAGE, NULL);
    while (length && wcschr(L" .\r\n", message[length - 1]))
        message[--length] = L'\0';
    char *narrow = lw_to_utf8(message);
    snprintf(description, sizeof description, "%s (error %lu)", narrow ? narrow : "", error);
    free(narrow);
    return description;
}
