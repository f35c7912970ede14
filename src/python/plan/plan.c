/* Makes a plan of a request that Python has checked. */
#include "python/plan/plan.h"

#include "base/os/process.h"

static const char capsule_name[] = "lanework.fft.plan";

PyObject *lw_python_raise(cl_int status) {
    bool lacks_memory = status == CL_OUT_OF_HOST_MEMORY || status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                        status == CL_INVALID_BUFFER_SIZE;
    PyErr_SetString(lacks_memory ? PyExc_MemoryError : PyExc_RuntimeError, lw_fft_error());
    return NULL;
}

static int read_axes(PyObject *tuple, size_t *numbers) {
    return PyArg_ParseTuple(tuple, "nnnn", &numbers[0], &numbers[1], &numbers[2], &numbers[3]);
}

static bool read_array(PyObject *tuple, lw_fft_array *array, size_t *start) {
    int is_complex;
    Py_ssize_t shift;
    if (!PyArg_ParseTuple(tuple, "pnO&O&n", &is_complex, start, read_axes, array->lengths, read_axes, array->strides,
                          &shift))
        return false;
    array->format = is_complex ? LW_FFT_INTERLEAVED : LW_FFT_REALS;
    array->offset = *start + shift;
    return true;
}

/* `starts` gets the offset of each whole array, of which the request may be about a piece. */
static bool read_request(PyObject *tuple, lw_fft_request *request, size_t *starts) {
    PyObject *arrays[LW_FFT_CALLER_BUFFERS];
    bool fine = PyArg_ParseTuple(tuple, "ipiO&OOOidpHH", &request->kind, &request->precision, &request->rank, read_axes,
                                 request->lengths, &arrays[LW_FFT_INPUT], &arrays[LW_FFT_OUTPUT],
                                 &arrays[LW_FFT_FILTER], &request->extent, &request->scale, &request->in_place,
                                 &request->orthonormal, &request->conjugates);
    for (int role = 0; fine && role < LW_FFT_CALLER_BUFFERS; role++) {
        request->arrays[role].buffer = role;
        fine = read_array(arrays[role], &request->arrays[role], &starts[role]);
    }
    return fine;
}

/* A child of fork leaves its parent's plans alone: a thread that is gone may hold their locks. */
static void free_plan(PyObject *capsule) {
    lw_python_plan *held = PyCapsule_GetPointer(capsule, capsule_name);
    if (held->process == lw_process_id()) {
        PyThreadState *state = PyEval_SaveThread();
        lw_fft_destroy(held->plan);
        PyEval_RestoreThread(state);
    }
    PyMem_Free(held);
}

static PyObject *wrap(lw_fft_plan *plan, const lw_fft_engine_key *key, const size_t *starts) {
    lw_python_plan *held = PyMem_Malloc(sizeof *held);
    PyObject *capsule = held ? PyCapsule_New(held, capsule_name, free_plan) : PyErr_NoMemory();
    if (!capsule) {
        PyMem_Free(held);
        lw_fft_destroy(plan);
        return NULL;
    }
    *held = (lw_python_plan){plan, .in_place = key->request.in_place, .process = lw_process_id()};
    for (int role = 0; role < LW_FFT_CALLER_BUFFERS; role++) {
        held->starts[role] = starts[role] * key->machine.real_size;
        held->bytes[role] = lw_fft_array_end(&key->request.arrays[role]) * key->machine.real_size;
    }
    return capsule;
}

PyObject *lw_python_make_plan(cl_context context, cl_device_id device, PyObject *request) {
    lw_fft_engine_key key = {.context = context, .device = device};
    size_t starts[LW_FFT_CALLER_BUFFERS];
    if (!read_request(request, &key.request, starts))
        return NULL;
    lw_fft_plan *plan = NULL;
    PyThreadState *state = PyEval_SaveThread();
    cl_int status = lw_fft_inspect(device, key.request.precision, &key.machine);
    if (status == CL_SUCCESS)
        status = lw_fft_create_plan(&key, &plan);
    PyEval_RestoreThread(state);
    return status == CL_SUCCESS ? wrap(plan, &key, starts) : lw_python_raise(status);
}

const lw_python_plan *lw_python_plan_in(PyObject *capsule) {
    return PyCapsule_GetPointer(capsule, capsule_name);
}

PyObject *lw_python_clear_cache(PyObject *module, PyObject *nothing) {
    (void)module;
    (void)nothing;
    PyThreadState *state = PyEval_SaveThread();
    lw_fft_clear_cache();
    PyEval_RestoreThread(state);
    return Py_NewRef(Py_None);
}
