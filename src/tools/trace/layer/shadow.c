/* Shadows the arguments of kernels. An entry outlives its object, until another takes the same address. */
#include "tools/trace/layer/shadow.h"

#include "base/map.h"

#include <string.h>

enum { FURTHER_MEMORY = 0xffff }; /* in place of an argument's index */

typedef struct {
    char *start;
    size_t size;
} allocation;

static lw_map arguments, objects, allocations;

static uint64_t key_of(cl_kernel kernel, cl_uint index) {
    return (uint64_t)index << 48 ^ (uintptr_t)kernel;
}

static void remember(cl_kernel kernel, cl_uint index, lw_shadow_argument argument) {
    lw_lock_layer();
    lw_shadow_argument *kept = lw_map_obtain(&arguments, key_of(kernel, index), sizeof *kept);
    lw_text_free(kept ? &kept->value : &argument.value);
    if (kept)
        *kept = argument;
    lw_unlock_layer();
}

lw_shadow_argument lw_recall_argument(cl_kernel kernel, cl_uint index) {
    lw_shadow_argument copy = {0};
    lw_lock_layer();
    const lw_shadow_argument *kept = lw_map_get(&arguments, key_of(kernel, index));
    if (kept) {
        copy = (lw_shadow_argument){kept->way, kept->size, kept->handle, kept->offset, {0}};
        lw_text_append(&copy.value, kept->value.data, kept->value.size);
    }
    lw_unlock_layer();
    return copy;
}

bool lw_reaches_further(cl_kernel kernel) {
    lw_shadow_argument further = lw_recall_argument(kernel, FURTHER_MEMORY);
    lw_text_free(&further.value);
    return further.way != LW_SET_NOT;
}

/* Bytes are taken for an object when they are the address of one. */
static void set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    lw_shadow_argument argument = {.way = value ? LW_SET_VALUE : LW_SET_SIZE, .size = size};
    if (value && size == sizeof argument.handle) {
        memcpy(&argument.handle, value, size);
        lw_lock_layer();
        const lw_setting_way *way = lw_map_get(&objects, (uintptr_t)argument.handle);
        argument.way = way ? *way : LW_SET_VALUE;
        lw_unlock_layer();
    }
    if (argument.way == LW_SET_VALUE)
        lw_text_append(&argument.value, value, size);
    remember(kernel, index, argument);
}

static void set_svm_argument(cl_kernel kernel, cl_uint index, const char *pointer) {
    if (!pointer) {
        set_argument(kernel, index, sizeof pointer, &pointer);
        return;
    }
    lw_shadow_argument argument = {.way = LW_SET_SVM};
    size_t position = 0;
    lw_lock_layer();
    for (const allocation *each; (each = lw_map_next(&allocations, &position));)
        if ((uintptr_t)pointer - (uintptr_t)each->start < each->size)
            argument = (lw_shadow_argument){LW_SET_SVM, each->size, each->start, pointer - each->start, {0}};
    lw_unlock_layer();
    remember(kernel, index, argument);
}

/* A new kernel has the arguments of its original, and none if that is NULL. */
static void start_kernel(cl_kernel kernel, cl_kernel original) {
    cl_uint count = 0;
    clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    for (cl_uint i = 0; i < count; i++)
        remember(kernel, i, lw_recall_argument(original, i));
    remember(kernel, FURTHER_MEMORY, lw_recall_argument(original, FURTHER_MEMORY));
}

static void forget_memory(cl_mem memory, void *unused) {
    (void)unused;
    lw_lock_layer();
    lw_map_delete(&objects, (uintptr_t)memory);
    lw_unlock_layer();
}

static void add_object(uintptr_t handle, lw_setting_way way) {
    lw_lock_layer();
    lw_setting_way *kept = lw_map_obtain(&objects, handle, sizeof *kept);
    if (kept)
        *kept = way;
    lw_unlock_layer();
    if (way == LW_SET_MEMORY)
        clSetMemObjectDestructorCallback((cl_mem)handle, forget_memory, NULL);
}

static void add_allocation(char *start, size_t size) {
    lw_lock_layer();
    allocation *kept = lw_map_obtain(&allocations, (uintptr_t)start, sizeof *kept);
    if (kept)
        *kept = (allocation){start, size};
    lw_unlock_layer();
}

static void forget_allocations(const uintptr_t *starts, size_t count) {
    lw_lock_layer();
    for (size_t i = 0; i < count; i++)
        lw_map_delete(&allocations, starts[i]);
    lw_unlock_layer();
}

void lw_shadow_call(const lw_traced_call *call) {
    const uintptr_t *values = call->arguments;
    const char *result_type = lw_functions[call->id].result_type;
    cl_kernel kernel = LW_ARGUMENT(call, 0, cl_kernel);
    if (call->id == LW_clSetKernelArg)
        set_argument(kernel, values[1], values[2], LW_ARGUMENT(call, 3, const void *));
    else if (call->id == LW_clSetKernelArgSVMPointer)
        set_svm_argument(kernel, values[1], LW_ARGUMENT(call, 2, const char *));
    else if (call->id == LW_clSetKernelExecInfo && values[1] == CL_KERNEL_EXEC_INFO_SVM_PTRS)
        remember(kernel, FURTHER_MEMORY, (lw_shadow_argument){.way = values[2] ? LW_SET_SVM : LW_SET_NOT});
    else if (call->id == LW_clCreateKernel || call->id == LW_clCloneKernel)
        start_kernel((cl_kernel)call->result, call->id == LW_clCloneKernel ? kernel : NULL);
    else if (call->id == LW_clCreateKernelsInProgram)
        for (size_t i = lw_count_created_kernels(call); i-- > 0;)
            start_kernel(LW_ARGUMENT(call, 2, cl_kernel *)[i], NULL);
    else if (call->id == LW_clSVMAlloc)
        add_allocation((char *)call->result, values[2]);
    else if (call->id == LW_clSVMFree)
        forget_allocations(&values[1], 1);
    else if (call->id == LW_clEnqueueSVMFree)
        forget_allocations(LW_ARGUMENT(call, 2, const uintptr_t *), values[1]);
    else if (strcmp(result_type, "cl_mem") == 0)
        add_object(call->result, LW_SET_MEMORY);
    else if (strcmp(result_type, "cl_sampler") == 0)
        add_object(call->result, LW_SET_SAMPLER);
    else
        lw_shadow_program_call(call);
}
