/* lanework._device: transforms of PyOpenCL's buffers. It calls the loader that made them, so that a layer such as the
 * tracer sees these calls too. _device.pyi describes the functions. */
#include "base/os/library.h"
#include "libraries/client/loader.h"
#include "python/plan/plan.h"

static int read_handle(PyObject *number, void **handle) {
    *handle = PyLong_AsVoidPtr(number);
    return !PyErr_Occurred();
}

static PyObject *use_loader_of(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *path;
    if (!PyArg_ParseTuple(arguments, "y", &path))
        return NULL;
    void *library = lw_open_library(path, LW_LIBRARY_LOADED | LW_LIBRARY_LAZY);
    if (!library || !lw_find_export(library, "clEnqueueNDRangeKernel"))
        return PyErr_Format(PyExc_RuntimeError, "cannot find the OpenCL loader of %s", path);
    lw_loader_redirect(lw_find_export, library);
    return Py_NewRef(Py_None);
}

static PyObject *make_plan(PyObject *module, PyObject *arguments) {
    (void)module;
    cl_context context;
    cl_device_id device;
    PyObject *request;
    if (!PyArg_ParseTuple(arguments, "O&O&O", read_handle, &context, read_handle, &device, &request))
        return NULL;
    return lw_python_make_plan(context, device, request);
}

static PyObject *enqueue(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsule, *wait;
    cl_command_queue queue;
    cl_event before, done;
    lw_fft_operand operands[LW_FFT_CALLER_BUFFERS] = {0};
    if (!PyArg_ParseTuple(arguments, "OO&OO&O&|O&", &capsule, read_handle, &queue, &wait, read_handle,
                          &operands[LW_FFT_INPUT].buffer, read_handle, &operands[LW_FFT_OUTPUT].buffer, read_handle,
                          &operands[LW_FFT_FILTER].buffer))
        return NULL;
    const lw_python_plan *held = lw_python_plan_in(capsule);
    if (!held || !read_handle(wait, (void **)&before))
        return NULL;
    lw_fft_waits waits = before ? (lw_fft_waits){1, &before} : (lw_fft_waits){0};
    PyThreadState *state = PyEval_SaveThread();
    cl_int status = lw_fft_enqueue_plan(held->plan, queue, operands, waits, &done);
    PyEval_RestoreThread(state);
    return status == CL_SUCCESS ? PyLong_FromVoidPtr(done) : lw_python_raise(status);
}

static PyMethodDef functions[] = {
    {"use_loader_of", use_loader_of, METH_VARARGS, NULL},
    {"make_plan", make_plan, METH_VARARGS, NULL},
    {"enqueue", enqueue, METH_VARARGS, NULL},
    {"clear_cache", lw_python_clear_cache, METH_NOARGS, NULL},
    {0},
};

PyMODINIT_FUNC PyInit__device(void) { /* NOLINT(bugprone-reserved-identifier): Python chooses the name */
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "lanework._device", .m_methods = functions};
    return PyModule_Create(&definition);
}
