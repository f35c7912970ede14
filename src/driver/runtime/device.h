/* A device, and the interface that each kind of device implements. One with memory of its own also fills in store.h.
 *
 * The runtime validates commands and orders them. A device sees a command twice: `prepare_launch` at enqueue if it
 * runs a kernel, and `submit` once it may start. It answers with lw_command_start and lw_command_finish. */
#pragma once

#include "abi/features.h"
#include "driver/runtime/object.h"

typedef struct lw_work lw_work;
typedef struct lw_range lw_range;

/* The answers of cl_nv_device_attribute_query. */
typedef struct {
    cl_uint major, minor, registers_per_block, warp_size, overlaps_copies, has_watchdog, is_integrated;
    cl_uint copy_engines, pci_bus, pci_slot, pci_domain;
} lw_nvidia_facts;

/* What clGetDeviceInfo reports and validation relies on. Which extensions there are is in abi/features.h. */
typedef struct {
    cl_device_type type;
    char name[128], vendor[64];
    cl_uint vendor_id;
    cl_uchar uuid[CL_UUID_SIZE_KHR];
    cl_uint compute_units, clock_mhz;
    size_t max_group_size, max_group_sizes[3], group_size_multiple;
    size_t advised_group_size; /* unless 0, a kernel names no larger group as its limit, though one may be launched */
    cl_uint vector_bytes;      /* of the widest native vector; 0 where scalars are best */
    cl_ulong memory_size, max_allocation, max_constant_size, local_memory_size;
    cl_ulong cache_size;
    cl_uint cache_line_size;
    cl_device_local_mem_type local_memory_type;
    cl_bool shares_host_memory, corrects_errors;
    bool can_partition;
    cl_device_fp_config half_config, single_config, double_config;
    size_t max_image2d_size, max_image3d_size, max_image_buffer_size, max_image_array_size;
    cl_uint image_pitch_alignment, image_base_alignment; /* in pixels */
    size_t max_parameter_size, printf_buffer_size, timer_resolution;
    cl_device_exec_capabilities execution;
    cl_device_svm_capabilities svm;
    size_t sub_group_sizes[8]; /* rising, then zeros */
    lw_nvidia_facts nvidia;
} lw_device_facts;

enum { LW_IEEE = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA };

/* What follows from the built-in library, which does the arithmetic and the images of every device. */
#define LW_LIBRARY_FACTS                                                                            \
    .half_config = LW_IEEE, .single_config = LW_IEEE | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,         \
    .double_config = LW_IEEE | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF, .max_image2d_size = 16384, \
    .max_image3d_size = 2048, .max_image_buffer_size = 1 << 27, .max_image_array_size = 2048,       \
    .image_pitch_alignment = 1, .image_base_alignment = 1

/* What a kernel may and should use on one device. */
typedef struct {
    size_t max_group_size, group_size_multiple;
    size_t sub_group_size;
} lw_kernel_limits;

/* From `submit`, on a device that orders commands: it does not order this one, so what follows must see it finish. */
enum { LW_SUBMIT_HELD = 1 };

typedef struct {
    /* At enqueue, with no lock held. */
    lw_kernel_limits (*kernel_limits)(cl_device_id device, cl_kernel kernel);
    /* Fills range->local where the application left it to the driver. */
    void (*choose_group_size)(cl_device_id device, cl_kernel kernel, lw_range *range);
    /* Finds the code, and turns the kernel's arguments into the work's payload. It reports its own errors. */
    cl_int (*prepare_launch)(cl_device_id device, cl_kernel kernel, lw_work *work);

    /* The command may start. Called from any thread with no lock held. It waits for no command, though it may
     * for bytes to move. After an error the runtime fails the command. */
    cl_int (*submit)(cl_event command);
    /* Nobody may be about to wait for the queue's commands, so they should start without delay. */
    void (*flush)(cl_command_queue queue);
    /* Returns once the command has finished. A device may put the calling thread to work meanwhile. */
    void (*wait)(cl_event command);

    /* The rest may be NULL. */
    /* At the enqueue of any command, once its objects have room. It reports its own errors, which refuse it. */
    cl_int (*admit)(cl_command_queue queue, const lw_work *work);
    cl_int (*open_queue)(cl_command_queue queue);
    void (*close_queue)(cl_command_queue queue);
    /* In a child of fork, with the graph's lock held: the runtime has failed the queue's commands. */
    void (*forget_commands)(cl_command_queue queue);
    /* Host memory that every device of this kind can reach at the same address; NULL if there is no room. */
    void *(*allocate_shared)(cl_device_id device, size_t size);
    void (*free_shared)(cl_device_id device, void *pointer);

    /* The device keeps the order of what was submitted to it, as streams do. A command is then submitted as soon as
     * the commands of the same device that it follows have been, and finds those in its edges. */
    bool orders_commands;
} lw_device_operations;

struct _cl_device_id {
    lw_object object;
    const lw_device_operations *operations;
    lw_target target;
    cl_device_id parent;                     /* held; NULL unless this is a sub-device */
    cl_device_partition_property *partition; /* how a sub-device was made, with the closing zero */
    size_t partition_size;
    lw_device_facts facts;
    struct lw_store *store; /* NULL if it works in the host's memory; a sub-device shares its parent's */
    atomic_bool is_lost;    /* it has faulted, and takes no more commands */
    void *state;            /* the implementation's own; a sub-device shares its parent's */
    /* That all contests have counted, in nanoseconds of one thread. A sub-device's counts for its parent. */
    _Atomic uint64_t contest_time;
};

/* NULL if memory ran out. */
cl_device_id lw_sub_device_create(cl_device_id parent, cl_uint compute_units,
                                  const cl_device_partition_property *partition, size_t partition_size);

cl_int lw_report_lost_device(cl_device_id device, cl_context context);

/* An error, with its reason, if the device is lost. */
static inline cl_int lw_device_check(cl_device_id device, cl_context context) {
    return device->is_lost ? lw_report_lost_device(device, context) : CL_SUCCESS;
}

static inline bool lw_device_has(cl_device_id device, const char *feature) {
    return lw_has_feature(device->target, feature);
}
