/* What the two extension modules share: plans as Python objects, and failures as exceptions. Call with the GIL. */
#pragma once

#include "libraries/fft/plan.h"

#include <Python.h>

typedef struct {
    lw_fft_plan *plan;
    size_t starts[LW_FFT_CALLER_BUFFERS]; /* the bytes from each buffer's start to its array's first element */
    size_t bytes[LW_FFT_CALLER_BUFFERS];
    bool in_place;
    uint32_t process;
} lw_python_plan;

/* `request` is a Request of lanework/fft/_requests.py. Returns a capsule, or NULL with an exception. */
PyObject *lw_python_make_plan(cl_context context, cl_device_id device, PyObject *request);
const lw_python_plan *lw_python_plan_in(PyObject *capsule);

/* Raises the FFT's latest failure on this thread, and returns NULL. */
PyObject *lw_python_raise(cl_int status);

/* A function of both modules. */
PyObject *lw_python_clear_cache(PyObject *module, PyObject *nothing);
