/* Defines every function of CL/cl.h as a jump through a pointer, which lw_loader_open aims at the system's loader. */
#include "libraries/client/loader.h"

#include "base/icd_table.h"
#include "base/os/assembly.h"
#include "base/os/library.h"
#include "base/os/mutex.h"
#include "base/os/names.h"

#include <stdio.h>
#include <stdlib.h>

static void report_missing_function(void) {
    fputs("lanework: the OpenCL loader lacks a function that this command needs; try `lanework doctor`\n", stderr);
    exit(EXIT_FAILURE);
}

/* A jump leaves the arguments where they are, so one definition serves every signature. */
#if defined(__x86_64__)
#define JUMP(pointer) "jmp *" pointer "(%rip)\n"
#elif defined(__aarch64__)
#define JUMP(pointer) "adrp x16, " pointer "\nldr x16, [x16, :lo12:" pointer "]\nbr x16\n"
#endif

#define LW_CORE_ENTRY(result, name, parameters, arguments)                              \
    __attribute__((used)) static void *name##_target = (void *)report_missing_function; \
    LW_ASSEMBLE_FUNCTION(#name, JUMP(#name "_target"));
#define LW_SHARING_ENTRY(...)
#include "base/entry_points.def"

static char failure[512];

static void bind_function(void *function, void **target) {
    if (function)
        *target = function;
}

void lw_loader_redirect(void *(*find)(void *source, const char *name), void *source) {
#define LW_CORE_ENTRY(result, name, parameters, arguments) bind_function(find(source, #name), &name##_target);
#define LW_SHARING_ENTRY(...)
#include "base/entry_points.def"
}

void lw_loader_bypass(cl_platform_id platform) {
    const cl_icd_dispatch *table = &lw_table_of(platform)->named;
#define LW_CORE_ENTRY(result, name, parameters, arguments) bind_function(table->name, &name##_target);
#define LW_SHARING_ENTRY(...)
#include "base/entry_points.def"
}

static void open_loader(void) {
    void *loader = lw_open_library(lw_loader_name, 0);
    if (!loader) {
        snprintf(failure, sizeof failure, "%s", lw_library_failure());
        return;
    }
    lw_loader_redirect(lw_find_export, loader);
}

const char *lw_loader_open(void) {
    static lw_once once;
    lw_run_once(&once, open_loader);
    return failure[0] ? failure : NULL;
}
