/* A small OpenCL.dll: it lists the drivers of the Vendors key and of the first display adapter. */
#include <stdint.h>
#include <windows.h>

#define EXPORT __declspec(dllexport)

enum { MOST_PLATFORMS = 8 };

static void *platforms[MOST_PLATFORMS];
static uint32_t platform_count;

static void add_driver(const char *path) {
    HMODULE library = LoadLibraryExA(path, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    void *(WINAPI * find)(const char *) =
        library ? (void *)GetProcAddress(library, "clGetExtensionFunctionAddress") : NULL;
    int(WINAPI * list)(uint32_t, void **, uint32_t *) = find ? find("clIcdGetPlatformIDsKHR") : NULL;
    if (list && platform_count < MOST_PLATFORMS && list(1, &platforms[platform_count], NULL) == 0)
        platform_count++;
}

static void add_adapter(void) {
    const char *key = "SYSTEM\\CurrentControlSet\\Control\\Class\\{4d36e968-e325-11ce-bfc1-08002be10318}\\0042";
    char path[1024];
    if (RegGetValueA(HKEY_LOCAL_MACHINE, key, sizeof(void *) == 8 ? "OpenCLDriverName" : "OpenCLDriverNameWow",
                     RRF_RT_ANY, NULL, path, &(DWORD){sizeof path}) == ERROR_SUCCESS)
        add_driver(path);
}

static void add_vendors(void) {
    HKEY key;
    if (RegOpenKeyExA(HKEY_LOCAL_MACHINE, "SOFTWARE\\Khronos\\OpenCL\\Vendors", 0, KEY_READ, &key) != ERROR_SUCCESS)
        return;
    char path[1024];
    DWORD type, value, index = 0;
    while (
        !RegEnumValueA(key, index++, path, &(DWORD){sizeof path}, NULL, &type, (BYTE *)&value, &(DWORD){sizeof value}))
        if (type == REG_DWORD && value == 0)
            add_driver(path);
    RegCloseKey(key);
}

EXPORT int WINAPI clGetPlatformIDs(uint32_t capacity, void **out, uint32_t *count) {
    if (!platform_count) {
        add_adapter();
        add_vendors();
    }
    for (uint32_t i = 0; i < capacity && i < platform_count; i++)
        out[i] = platforms[i];
    if (count)
        *count = platform_count;
    return platform_count ? 0 : -1001;
}

#ifndef IS_OLD
EXPORT void clCreateBufferWithProperties(void) {
}
#endif
