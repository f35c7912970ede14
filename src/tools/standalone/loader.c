/* A libOpenCL.so.1 for one driver, the one in OCL_ICD_FILENAMES. `lanework run` offers it to programs on a machine that
 * has no loader. */
#include "base/icd_table.h"
#include "base/os/library.h"

#include <stdio.h>
#include <stdlib.h>

static const lw_icd_table *dispatch;

__attribute__((constructor)) static void open_driver(void) {
    const char *path = getenv("OCL_ICD_FILENAMES");
    void *driver = path ? lw_open_library(path, 0) : NULL;
    void *(*find)(const char *) = driver ? lw_find_export(driver, "clGetExtensionFunctionAddress") : NULL;
    clIcdGetPlatformIDsKHR_fn list_platforms = find ? find("clIcdGetPlatformIDsKHR") : NULL;
    cl_platform_id platform;
    if (list_platforms && list_platforms(1, &platform, NULL) == CL_SUCCESS)
        dispatch = *(const lw_icd_table **)platform;
}

static const lw_icd_table *driver(void) {
    if (!dispatch) {
        fputs("lanework: OCL_ICD_FILENAMES names no driver that loads; start this program with `lanework run`\n",
              stderr);
        exit(EXIT_FAILURE);
    }
    return dispatch;
}

#define LW_FORWARD_TO driver()
#include "base/forwarders.def"
