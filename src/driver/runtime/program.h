/* A program, and what kernels need from it. Any thread may call. */
#pragma once

#include "abi/request.h"
#include "base/os/mutex.h"
#include "driver/runtime/module.h"
#include "driver/runtime/object.h"

typedef enum { LW_FROM_SOURCE, LW_FROM_IL, LW_FROM_BINARY, LW_FROM_LINK } lw_program_origin;

/* The program's state for one device. */
typedef struct {
    cl_device_id device;
    cl_build_status status;
    lw_text options, log;
    lw_module *module; /* or NULL; devices of one target share it */
} lw_device_build;

struct _cl_program {
    lw_object object;
    cl_context context;
    lw_program_origin origin;
    lw_text source; /* or the IL */

    lw_mutex lock;         /* guards what follows; never held while the compiler runs */
    unsigned kernel_count; /* while it has kernels, a program cannot be built again */
    lw_text specialized;   /* the IL with its specialization constants set; empty until one is */
    cl_uint device_count;
    lw_device_build builds[];
};

/* Each kernel object calls these once. While one is attached, no executable is replaced, though a build that
 * was under way may still add one. */
void lw_program_attach_kernel(cl_program program);
void lw_program_detach_kernel(cl_program program);

/* The executable for the device or for an ancestor of it; for any device if that is NULL. NULL where none is built.
 * It is borrowed while a kernel is attached: retain it for longer. */
lw_module *lw_program_executable(cl_program program, cl_device_id device);

/* The rest is for the entry points of programs. */

/* `devices` are the context's, or partitions of them. NULL if memory ran out. */
cl_program lw_program_create(cl_context context, lw_program_origin origin, const cl_device_id *devices, cl_uint count);

/* The state for the device or for an ancestor of it, or NULL. */
lw_device_build *lw_program_build_for(cl_program program, cl_device_id device);
/* The same, but an ancestor's if the device's own was never built. Call it with the lock held. */
lw_device_build *lw_program_build_in_effect(cl_program program, cl_device_id device);
/* NULL where there is no build, or it made no executable. Call it with the lock held. */
lw_module *lw_build_executable(const lw_device_build *build);
/* The device's own or else an ancestor's, retained, of any type; or NULL. */
lw_module *lw_program_module(cl_program program, cl_device_id device);

/* One call of clBuildProgram, clCompileProgram or clLinkProgram, with valid arguments. */
typedef struct {
    lw_request_kind kind;
    const char *options;
    const cl_device_id *devices; /* NULL for all of the program's */
    cl_uint device_count;
    const cl_program *inputs; /* the headers, or what is to be linked */
    const char *const *header_names;
    cl_uint input_count;
} lw_build_order;

/* Returns when all is done. `began` tells a build that failed from one that was refused. */
cl_int lw_program_build(cl_program program, const lw_build_order *order, bool *began);
