/* lanework._host: transforms of the host's arrays, where they lie, on Lanework's CPU device. It calls the driver with
 * no loader, so that it needs none, and sees no other driver. _host.pyi describes the functions. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "base/icd_table.h"
#include "libraries/client/loader.h"
#include "libraries/fft/problem/error.h"
#include "python/plan/plan.h"

/* Beyond this size, a plan gives its scratch back after each run. The driver keeps it for a run that follows soon. */
enum { LARGE_BYTES = 1 << 20, MOST_IDLE_QUEUES = 64 };

static const char capsule_name[] = "lanework.fft.cores";

/* It lasts as long as the process. Each run has a queue to itself, so that threads do not wait for each other. */
typedef struct {
    cl_context context;
    cl_device_id device;
    cl_command_queue idle_queues[MOST_IDLE_QUEUES]; /* guarded by the GIL */
    size_t idle_count;
} cores;

static cl_int find_device(cl_platform_id platform, cl_uint threads, cl_device_id *device) {
    cl_uint units = 0;
    cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, device, NULL);
    if (status == CL_SUCCESS)
        status = clGetDeviceInfo(*device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    const cl_device_partition_property part[] = {CL_DEVICE_PARTITION_BY_COUNTS, threads,
                                                 CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    if (status == CL_SUCCESS && threads > 0 && threads < units)
        status = clCreateSubDevices(*device, part, 1, device, NULL);
    return status;
}

static PyObject *open_cores(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *path;
    cl_uint threads;
    if (!PyArg_ParseTuple(arguments, "yI", &path, &threads))
        return NULL;
    cl_platform_id platform = lw_open_driver(path);
    if (!platform)
        return PyErr_Format(PyExc_RuntimeError, "cannot open Lanework's driver, %s", path);
    lw_loader_bypass(platform);
    cores opened = {0};
    cl_int status = find_device(platform, threads, &opened.device);
    if (status == CL_SUCCESS)
        opened.context = clCreateContext(NULL, 1, &opened.device, NULL, NULL, &status);
    if (status != CL_SUCCESS)
        return lw_python_raise(lw_fft_check(status, "opening Lanework's CPU device"));
    cores *kept = PyMem_Malloc(sizeof *kept);
    if (!kept)
        return PyErr_NoMemory();
    *kept = opened;
    return PyCapsule_New(kept, capsule_name, NULL);
}

static PyObject *make_plan(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsule, *request;
    if (!PyArg_ParseTuple(arguments, "OO", &capsule, &request))
        return NULL;
    const cores *host = PyCapsule_GetPointer(capsule, capsule_name);
    return host ? lw_python_make_plan(host->context, host->device, request) : NULL;
}

/* Runs without the GIL. */
static cl_int transform(const cores *host, const lw_python_plan *held, const Py_buffer *views, int count,
                        cl_command_queue *queue) {
    cl_int status = CL_SUCCESS;
    if (!*queue)
        *queue = clCreateCommandQueue(host->context, host->device, 0, &status);
    lw_fft_operand operands[LW_FFT_CALLER_BUFFERS] = {0};
    int first = held->in_place ? LW_FFT_OUTPUT : LW_FFT_INPUT;
    for (int role = first; role < count && status == CL_SUCCESS; role++)
        operands[role].buffer = clCreateBuffer(host->context, CL_MEM_USE_HOST_PTR, held->bytes[role],
                                               (char *)views[role].buf - held->starts[role], &status);
    operands[LW_FFT_INPUT] = operands[first];
    if (lw_fft_check(status, "handing the arrays to the driver") == CL_SUCCESS) {
        status = lw_fft_enqueue_plan(held->plan, *queue, operands, (lw_fft_waits){0}, NULL);
        /* Also after a failure, since the kernels before it still write to the caller's array. */
        cl_int finished = clFinish(*queue);
        if (status == CL_SUCCESS)
            status = lw_fft_check(finished, "running the transform");
    }
    for (int role = first; role < count && operands[role].buffer; role++)
        clReleaseMemObject(operands[role].buffer);
    if (held->bytes[LW_FFT_INPUT] + held->bytes[LW_FFT_OUTPUT] > LARGE_BYTES)
        lw_fft_trim_plan(held->plan);
    return status;
}

static PyObject *transform_on_own_queue(cores *host, const lw_python_plan *held, const Py_buffer *views, int count) {
    cl_command_queue queue = host->idle_count ? host->idle_queues[--host->idle_count] : NULL;
    PyThreadState *state = PyEval_SaveThread();
    cl_int status = transform(host, held, views, count, &queue);
    PyEval_RestoreThread(state);
    if (queue && host->idle_count < MOST_IDLE_QUEUES)
        host->idle_queues[host->idle_count++] = queue;
    else if (queue)
        clReleaseCommandQueue(queue);
    return status == CL_SUCCESS ? Py_NewRef(Py_None) : lw_python_raise(status);
}

static PyObject *run(PyObject *module, PyObject *const *arguments, Py_ssize_t argument_count) {
    (void)module;
    PyObject *const *arrays = arguments + 2;
    int count = (int)argument_count - 2, viewed = 0;
    if (count <= LW_FFT_OUTPUT || count > LW_FFT_CALLER_BUFFERS)
        return PyErr_Format(PyExc_TypeError, "run takes the cores, a plan, and two or three arrays");
    cores *host = PyCapsule_GetPointer(arguments[0], capsule_name);
    const lw_python_plan *held = host ? lw_python_plan_in(arguments[1]) : NULL;
    Py_buffer views[LW_FFT_CALLER_BUFFERS];
    while (held && viewed < count && PyObject_GetBuffer(arrays[viewed], &views[viewed], PyBUF_STRIDES) == 0)
        viewed++;
    PyObject *result = viewed == count ? transform_on_own_queue(host, held, views, count) : NULL;
    while (viewed)
        PyBuffer_Release(&views[--viewed]);
    return result;
}

static PyMethodDef functions[] = {
    {"open_cores", open_cores, METH_VARARGS, NULL},
    {"make_plan", make_plan, METH_VARARGS, NULL},
    {"run", (PyCFunction)(void (*)(void))run, METH_FASTCALL, NULL},
    {"clear_cache", lw_python_clear_cache, METH_NOARGS, NULL},
    {0},
};

PyMODINIT_FUNC PyInit__host(void) { /* NOLINT(bugprone-reserved-identifier): Python chooses the name */
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "lanework._host", .m_methods = functions};
    return PyModule_Create(&definition);
}
