/* The system's OpenCL loader, opened at run time so that a tool still starts where there is none.
 * Link lw_client in place of libOpenCL, call lw_loader_open, and then call the functions of CL/cl.h as usual. */
#pragma once

#include <CL/cl.h>

/* NULL on success, and otherwise the dynamic linker's reason. Any thread may call, any number of times. */
const char *lw_loader_open(void);

/* In place of that, for a program that calls one driver itself: aims each function at the platform's own. */
void lw_loader_bypass(cl_platform_id platform);

/* In place of that, for a layer: aims each function at what `find`, which works like dlsym, gives for its name. */
void lw_loader_redirect(void *(*find)(void *source, const char *name), void *source);
