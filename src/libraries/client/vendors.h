/* The .icd files that tell a loader which drivers to open. The loader reads them once, at the first OpenCL call. */
#pragma once

#include "base/text.h"

/* Where the driver is in our tree, for lw_own_path. */
#define LW_DRIVER_PATH "lib/liblanework.so"

enum { LW_MAX_VENDORS = 64 };

typedef struct {
    lw_text libraries[LW_MAX_VENDORS]; /* each the first line of an .icd file */
    size_t count;
} lw_vendors;

/* The drivers in the folder that the environment chooses. Without such a choice, our own driver and then the
 * system's, less any other copy of ours. The caller frees them. */
void lw_list_vendors(lw_vendors *vendors);
void lw_free_vendors(lw_vendors *vendors);

/* Makes the first OpenCL call, with the open loader aimed at these drivers. The environment is left as it was.
 * It needs a temporary folder, and without one does nothing and returns false. */
bool lw_load_vendors(const lw_text *libraries, size_t count);

/* Does that for the drivers of lw_list_vendors, unless the environment chooses, which the loader obeys by itself. */
bool lw_load_all_vendors(void);

/* The same for the programs that we start. If it returns true, the caller removes `folder` when they have ended. */
bool lw_offer_all_vendors(lw_text *folder);
