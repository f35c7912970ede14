/* Making and destroying contexts. */
#include "driver/runtime/context.h"

#include "base/macros.h"
#include "driver/runtime/block.h"
#include "driver/runtime/lock.h"
#include "driver/runtime/store.h"

#include <stdlib.h>

static void finalize(void *object) {
    cl_context context = object;
    lw_run_destructors(context);
    lw_addressed_free(&context->addressed);
    lw_allocations_free(&context->allocations);
    for (cl_uint i = 0; i < context->device_count; i++)
        lw_drop(context->devices[i]);
    free(context->devices);
    free(context->properties);
    lw_block_release_spares();
}

static bool has_device(cl_context context, cl_device_id device) {
    for (cl_uint i = 0; i < context->device_count; i++)
        if (context->devices[i] == device)
            return true;
    return false;
}

cl_context lw_context_create(const cl_device_id *devices, cl_uint count) {
    cl_context context = lw_object_new(LW_CONTEXT, sizeof *context, finalize);
    if (!context)
        return NULL;
    context->fork_count = lw_fork_count;
    context->devices = calloc(count, sizeof *context->devices);
    if (!context->devices) {
        lw_release(context);
        return NULL;
    }
    for (cl_uint i = 0; i < count; i++) {
        if (has_device(context, devices[i]))
            continue;
        context->devices[context->device_count++] = lw_hold(devices[i]);
        context->max_allocation = LW_MAX(context->max_allocation, devices[i]->facts.max_allocation);
        context->svm |= devices[i]->facts.svm;
        if (devices[i]->store)
            context->store_end = LW_MAX(context->store_end, devices[i]->store->index + 1);
    }
    return context;
}

bool lw_context_holds(cl_context context, cl_device_id device) {
    for (; device; device = device->parent)
        if (has_device(context, device))
            return true;
    return false;
}

bool lw_context_has(cl_context context, const char *feature) {
    for (cl_uint i = 0; i < context->device_count; i++)
        if (lw_device_has(context->devices[i], feature))
            return true;
    return false;
}
