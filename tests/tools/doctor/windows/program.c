/* Imports a function of OpenCL 3.0, and succeeds if there is a platform. */
#include <stdint.h>
#include <windows.h>

__declspec(dllimport) void clCreateBufferWithProperties(void);

int main(int count, char **arguments) {
    (void)arguments;
    if (count > 1)
        clCreateBufferWithProperties();
    int(WINAPI * list)(uint32_t, void **, uint32_t *) =
        (void *)GetProcAddress(GetModuleHandleA("OpenCL"), "clGetPlatformIDs");
    return !list || list(0, NULL, &(uint32_t){0}) != 0;
}
