/* A libOpenCL.so.1 for one driver, the one in OCL_ICD_FILENAMES. `lanework run` offers it to programs on a machine that
 * has no loader. */
#include "base/icd_table.h"

#include <stdio.h>
#include <stdlib.h>

static const lw_icd_table *dispatch;

__attribute__((constructor)) static void open_driver(void) {
    const char *path = getenv("OCL_ICD_FILENAMES");
    cl_platform_id platform = path ? lw_open_driver(path) : NULL;
    if (platform)
        dispatch = lw_table_of(platform);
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
