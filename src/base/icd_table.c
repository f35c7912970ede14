/* What a loader does to find a driver's table. */
#include "base/icd_table.h"

#include "base/os/library.h"

cl_platform_id lw_open_driver(const char *path) {
    void *driver = lw_open_library(path, 0);
    void *(*find)(const char *) = driver ? lw_find_export(driver, "clGetExtensionFunctionAddress") : NULL;
    clIcdGetPlatformIDsKHR_fn list_platforms = find ? find("clIcdGetPlatformIDsKHR") : NULL;
    cl_platform_id platform;
    return list_platforms && list_platforms(1, &platform, NULL) == CL_SUCCESS ? platform : NULL;
}
