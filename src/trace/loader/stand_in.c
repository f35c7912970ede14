/* A libOpenCL for systems whose own loader knows no layers. It leads through the layer to that loader. */
#include "trace/session.h"

#pragma GCC visibility push(default)
#include <CL/cl_layer.h>
#pragma GCC visibility pop

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static const cl_icd_dispatch *table;

static void *open_library(const char *path) {
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    if (!library) {
        fprintf(stderr, "lanework: cannot reach OpenCL: %s\n", path ? dlerror() : LW_LOADER_VARIABLE " is not set");
        exit(EXIT_FAILURE);
    }
    return library;
}

static void fill_table(void) {
    static cl_icd_dispatch target;
    void *loader = open_library(secure_getenv(LW_LOADER_VARIABLE));
#define FIND(type, name, parameters, arguments) target.name = (__typeof__(target.name))dlsym(loader, #name);
#define LW_CORE_ENTRY FIND
#define LW_SHARING_ENTRY FIND
#include "base/entry_points.def"
#define LW_CORE_ENTRY FIND
#include "base/ocl_icd_entry_points.def"
    pfn_clInitLayer init = (pfn_clInitLayer)dlsym(open_library("$ORIGIN/../liblanework-trace.so"), "clInitLayer");
    cl_uint count = sizeof target / sizeof(void *);
    init(count, &target, &count, &table);
}

static pthread_once_t once = PTHREAD_ONCE_INIT;

#define FORWARD(type, name, parameters, arguments)                \
    __attribute__((visibility("default"))) type name parameters { \
        pthread_once(&once, fill_table);                          \
        return table->name arguments;                             \
    }
#define LW_CORE_ENTRY FORWARD
#define LW_SHARING_ENTRY FORWARD
#include "base/entry_points.def"
#define LW_CORE_ENTRY FORWARD
#include "base/ocl_icd_entry_points.def"
