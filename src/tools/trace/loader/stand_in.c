/* A libOpenCL for systems whose own loader knows no layers. It leads through the layer to that loader. */
#include "tools/trace/session.h"

#pragma GCC visibility push(default)
#include <CL/cl_layer.h>
#pragma GCC visibility pop

#include "base/icd_table.h"
#include "base/os/library.h"
#include "base/os/process.h"

#include <stdio.h>
#include <stdlib.h>

static const lw_icd_table *table;

static cl_int refuse(const char *name, cl_int *errcode_ret) {
    fprintf(stderr, "lanework: the system's OpenCL loader lacks %s\n", name);
    if (errcode_ret)
        *errcode_ret = CL_INVALID_OPERATION;
    return CL_INVALID_OPERATION;
}

/* A program that looks a function up finds ours, however old the real loader is. A function that makes an object has a
 * parameter that hides this constant. */
static cl_int *const errcode_ret = NULL;

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define LW_TRACED(type, name, parameters, arguments)                            \
    static type refuse_##name parameters {                                      \
        cl_int error = refuse(#name, errcode_ret);                              \
        return (type) _Generic((type *)0, cl_int *: error, default: (void *)0); \
    }
#include "tools/trace/functions.def"
#pragma GCC diagnostic pop

static void *find(void *loader, const char *name, void *fallback) {
    void *function = lw_find_export(loader, name);
    return function ? function : fallback;
}

static void *open_library(const char *path) {
    void *library = path ? lw_open_library(path, 0) : NULL;
    if (!library) {
        fprintf(stderr, "lanework: cannot reach OpenCL: %s\n",
                path ? lw_library_failure() : LW_LOADER_VARIABLE " is not set");
        exit(EXIT_FAILURE);
    }
    return library;
}

static void fill_table(void) {
    static lw_icd_table target;
    void *loader = open_library(lw_trusted_variable(LW_LOADER_VARIABLE));
#define FIND(name) find(loader, #name, (void *)refuse_##name)
#define FILL(type, name, parameters, arguments) target.named.name = FIND(name);
#define LW_CORE_ENTRY FILL
#define LW_SHARING_ENTRY FILL
#include "base/entry_points.def"
#define LW_CORE_ENTRY FILL
#include "base/ocl_icd_entry_points.def"
    target.suggest_local_work_size = FIND(clGetKernelSuggestedLocalWorkSize);
    pfn_clInitLayer init =
        (pfn_clInitLayer)lw_find_export(open_library("$ORIGIN/../liblanework-trace.so"), "clInitLayer");
    cl_uint count = sizeof target / sizeof(void *);
    const cl_icd_dispatch *layered;
    init(count, &target.named, &count, &layered);
    table = (const lw_icd_table *)layered;
}

static const lw_icd_table *layer(void) {
    static lw_once once;
    lw_run_once(&once, fill_table);
    return table;
}

#pragma GCC visibility push(default)
#define LW_FORWARD_TO layer()
#include "base/forwarders.def"
#pragma GCC visibility pop
