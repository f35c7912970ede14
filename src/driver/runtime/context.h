/* A context. Any thread may use it. */
#pragma once

#include "driver/runtime/addressed.h"
#include "driver/runtime/allocation.h"
#include "driver/runtime/device.h"

typedef void(CL_CALLBACK *lw_error_callback)(const char *reason, const void *data, size_t size, void *user_data);

struct _cl_context {
    lw_object object;
    cl_device_id *devices; /* held, and without duplicates */
    cl_uint device_count;
    cl_context_properties *properties; /* as given, with the closing zero; or NULL */
    size_t properties_size;
    lw_error_callback notify;
    void *user_data;
    cl_ulong max_allocation;        /* the largest of its devices' */
    cl_device_svm_capabilities svm; /* what any of them has */
    unsigned store_end;             /* one past the highest index of its devices' stores; 0 if none has one */
    lw_allocations allocations;
    atomic_bool has_allocated_in_store; /* until then, commands need not look for such allocations */
    lw_addressed_buffers addressed;
    atomic_uint fork_count;   /* of the process that its commands belong to; see fork.h */
    atomic_uint work_readers; /* threads that read its commands' works, with the graph's lock held */

    /* The graph's lock guards these; see event.c. */
    cl_command_queue busy_queues;
    _Atomic uint64_t enqueued;
};

/* NULL if memory ran out. */
cl_context lw_context_create(const cl_device_id *devices, cl_uint count);

static inline bool lw_context_has_stores(cl_context context) {
    return context->store_end > 0;
}

/* Whether any of its devices has the extension or feature. */
bool lw_context_has(cl_context context, const char *feature);

/* Whether the device, or one that it was partitioned from, is in the context. */
bool lw_context_holds(cl_context context, cl_device_id device);
