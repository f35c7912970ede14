/* A kernel and its arguments. As the specification allows, one thread at a time may change the arguments; any number
 * may launch it while they stay as they are. */
#pragma once

#include "driver/runtime/memory.h"
#include "driver/runtime/work.h"

typedef struct {
    bool is_set;
    bool is_device_pointer; /* its `reach` and `base` are the host's side of the buffer that it points into */
    cl_mem memory;          /* not held, as the specification demands; NULL for all but a buffer, an image or a pipe */
    size_t reach;     /* for a shared pointer: the size of the allocation that it points into, or SIZE_MAX if unknown */
    const char *base; /* the start of that allocation */
    const struct lw_store *home; /* NULL, or the store in which that lives */
} lw_argument;

/* The kernel as it was built for one device. */
typedef struct {
    cl_device_id device;
    lw_module *module;
    const lw_kernel_info *info;
} lw_kernel_build;

/* Which settings of clSetKernelExecInfo say that the kernel follows pointers that only the CPU can. */
typedef struct {
    bool by_flag, by_svm_list, by_usm_list;
} lw_system_use;

struct _cl_kernel {
    lw_object object;
    cl_context context;
    cl_program program;         /* held */
    const lw_kernel_info *info; /* of any build: they agree on the arguments */
    /* Laid out as `info` says. A value is its bytes, a sampler its bits, a shared pointer its address, a `local`
     * pointer its size, and a memory object zero. */
    char *values;
    lw_argument *arguments;
    lw_system_use system_use;
    uint64_t *declared_pointers; /* the device pointers that clSetKernelExecInfo gave */
    size_t declared_count;
    cl_uint build_count;
    lw_kernel_build builds[];
};

/* Whether each of the program's executables has the kernel, with the same arguments. Call it with the program's lock.
 */
bool lw_kernel_is_common(cl_program program, const lw_kernel_info *info);

/* All three report their own errors. */
cl_int lw_kernel_create(cl_program program, const char *name, cl_kernel *made);
cl_int lw_kernel_clone(cl_kernel kernel, cl_kernel *made);
cl_int lw_kernel_declare_pointers(cl_kernel kernel, const void *addresses, size_t count);

/* For the device or an ancestor of it; NULL if there is none. */
const lw_kernel_build *lw_kernel_build_for(cl_kernel kernel, cl_device_id device);

/* The 64 bits that `values` holds for an argument that is not a plain value. */
uint64_t lw_kernel_word(cl_kernel kernel, cl_uint index);

/* Its variables and its arguments together; UINT64_MAX where that overflows. */
uint64_t lw_kernel_local_size(cl_kernel kernel, const lw_kernel_info *info);

/* Whether a kernel can change what the argument points to. */
bool lw_argument_is_writable(const lw_argument_info *argument);

/* For `prepare_launch`: writes into the payload what the device's code takes for each memory object, which gets room on
 * the device, and for each `local` pointer. Those are offsets, which follow the `own_size` bytes that the code keeps
 * for itself. The end of the last becomes the launch's `local_size`. It reports its own errors. */
cl_int lw_kernel_bind_arguments(cl_kernel kernel, lw_work *work, size_t own_size, size_t local_alignment);

/* A launch with the arguments as they are now. The range has been checked, and has its group size. */
cl_int lw_kernel_launch_work(cl_kernel kernel, cl_command_queue queue, const lw_range *range, bool is_recorded,
                             lw_work **made);
