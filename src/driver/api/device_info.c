/* clGetDeviceInfo. Most answers are rows of a table: a device's own fact, or the same for every device. A row that
 * names a feature answers zero on a device without it. */
#include "base/hash.h"
#include "driver/api/common.h"
#include "driver/api/platform.h"
#include "driver/runtime/memory.h"

#include <string.h>

typedef struct {
    cl_device_info name;
    size_t size;
    size_t offset;     /* in lw_device_facts */
    const void *value; /* or NULL for a fact */
    const char *feature;
} row;

#define FACT(name, field, ...) \
    {name, sizeof(((lw_device_facts *)0)->field), offsetof(lw_device_facts, field), .value = NULL, __VA_ARGS__}
#define FIXED(name, type, answer, ...) {name, sizeof(type), .value = &(const type){answer}, __VA_ARGS__}
#define TEXT(name, text) {name, sizeof(text), .value = (text)}

#define IMAGES .feature = "__opencl_c_images"
#define PIPES .feature = "__opencl_c_pipes"
#define VARIABLES .feature = "__opencl_c_program_scope_global_variables"

static const row rows[] = {
    FACT(CL_DEVICE_TYPE, type),
    FACT(CL_DEVICE_VENDOR_ID, vendor_id),
    FACT(CL_DEVICE_UUID_KHR, uuid),
    FIXED(CL_DEVICE_LUID_VALID_KHR, cl_bool, CL_FALSE),
    FIXED(CL_DEVICE_LUID_KHR, cl_ulong, 0),
    FIXED(CL_DEVICE_NODE_MASK_KHR, cl_uint, 0),
    TEXT(CL_DRIVER_VERSION, LW_VERSION),
    TEXT(CL_DEVICE_PROFILE, "FULL_PROFILE"),
    TEXT(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2 Lanework"),
    FIXED(CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR, cl_version, CL_MAKE_VERSION(1, 2, 0)),
    /* The form that the specification demands, with a date that claims nothing. */
    TEXT(CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, "v0000-01-01-00"),
    TEXT(CL_DEVICE_BUILT_IN_KERNELS, ""),
    {CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, .value = ""},
    FIXED(CL_DEVICE_COMPILER_AVAILABLE, cl_bool, CL_TRUE),
    FIXED(CL_DEVICE_LINKER_AVAILABLE, cl_bool, CL_TRUE),

    FACT(CL_DEVICE_MAX_COMPUTE_UNITS, compute_units),
    FACT(CL_DEVICE_MAX_CLOCK_FREQUENCY, clock_mhz),
    FIXED(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, cl_uint, 3),
    FACT(CL_DEVICE_MAX_WORK_GROUP_SIZE, max_group_size),
    FACT(CL_DEVICE_MAX_WORK_ITEM_SIZES, max_group_sizes),
    FACT(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, group_size_multiple),
    FIXED(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, cl_bool, CL_TRUE),
    FIXED(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, cl_bool, CL_TRUE,
          .feature = "__opencl_c_work_group_collective_functions"),
    FIXED(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, cl_bool, CL_TRUE, .feature = "__opencl_c_generic_address_space"),
    FIXED(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, cl_bool, CL_FALSE),
    FACT(CL_DEVICE_EXECUTION_CAPABILITIES, execution),
    FACT(CL_DEVICE_MAX_PARAMETER_SIZE, max_parameter_size),
    FACT(CL_DEVICE_PRINTF_BUFFER_SIZE, printf_buffer_size),

    /* Vector lanes are filled with work-items, so a kernel gains nothing from vector types. */
    FIXED(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, cl_uint, 1),
    FIXED(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, cl_uint, 1),
    FIXED(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, cl_uint, 1),
    FIXED(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, cl_uint, 1),
    FIXED(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, cl_uint, 1),
    FIXED(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, cl_uint, 1, .feature = "cl_khr_fp64"),
    FIXED(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, cl_uint, 1, .feature = "cl_khr_fp16"),
    FACT(CL_DEVICE_HALF_FP_CONFIG, half_config, .feature = "cl_khr_fp16"),
    FACT(CL_DEVICE_SINGLE_FP_CONFIG, single_config),
    FACT(CL_DEVICE_DOUBLE_FP_CONFIG, double_config, .feature = "cl_khr_fp64"),

    FIXED(CL_DEVICE_ADDRESS_BITS, cl_uint, 64),
    FIXED(CL_DEVICE_ENDIAN_LITTLE, cl_bool, CL_TRUE),
    FACT(CL_DEVICE_GLOBAL_MEM_SIZE, memory_size),
    FACT(CL_DEVICE_MAX_MEM_ALLOC_SIZE, max_allocation),
    FIXED(CL_DEVICE_MEM_BASE_ADDR_ALIGN, cl_uint, 8 * LW_BLOCK_ALIGNMENT),
    FIXED(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, cl_uint, LW_BLOCK_ALIGNMENT),
    FIXED(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, cl_device_mem_cache_type, CL_READ_WRITE_CACHE),
    FACT(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, cache_size),
    FACT(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, cache_line_size),
    FACT(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, max_constant_size),
    FIXED(CL_DEVICE_MAX_CONSTANT_ARGS, cl_uint, 64),
    FACT(CL_DEVICE_LOCAL_MEM_TYPE, local_memory_type),
    FACT(CL_DEVICE_LOCAL_MEM_SIZE, local_memory_size),
    FACT(CL_DEVICE_ERROR_CORRECTION_SUPPORT, corrects_errors),
    FACT(CL_DEVICE_HOST_UNIFIED_MEMORY, shares_host_memory),
    FIXED(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, size_t, 16 << 20, VARIABLES),
    FIXED(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, size_t, 16 << 20, VARIABLES),
    FACT(CL_DEVICE_SVM_CAPABILITIES, svm),
    FIXED(CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, cl_uint, 0),
    FIXED(CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, cl_uint, 0),
    FIXED(CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, cl_uint, 0),

    FIXED(CL_DEVICE_IMAGE_SUPPORT, cl_bool, CL_TRUE, IMAGES),
    FIXED(CL_DEVICE_MAX_READ_IMAGE_ARGS, cl_uint, 128, IMAGES),
    FIXED(CL_DEVICE_MAX_WRITE_IMAGE_ARGS, cl_uint, 128, IMAGES),
    FIXED(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, cl_uint, 128, .feature = "__opencl_c_read_write_images"),
    FIXED(CL_DEVICE_MAX_SAMPLERS, cl_uint, 128, IMAGES),
    FACT(CL_DEVICE_IMAGE2D_MAX_WIDTH, max_image2d_size, IMAGES),
    FACT(CL_DEVICE_IMAGE2D_MAX_HEIGHT, max_image2d_size, IMAGES),
    FACT(CL_DEVICE_IMAGE3D_MAX_WIDTH, max_image3d_size, IMAGES),
    FACT(CL_DEVICE_IMAGE3D_MAX_HEIGHT, max_image3d_size, IMAGES),
    FACT(CL_DEVICE_IMAGE3D_MAX_DEPTH, max_image3d_size, IMAGES),
    FACT(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, max_image_buffer_size, IMAGES),
    FACT(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, max_image_array_size, IMAGES),
    FACT(CL_DEVICE_IMAGE_PITCH_ALIGNMENT, image_pitch_alignment, .feature = "cl_khr_image2d_from_buffer"),
    FACT(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, image_base_alignment, .feature = "cl_khr_image2d_from_buffer"),

    FIXED(CL_DEVICE_PIPE_SUPPORT, cl_bool, CL_TRUE, PIPES),
    FIXED(CL_DEVICE_MAX_PIPE_ARGS, cl_uint, 128, PIPES),
    FIXED(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, cl_uint, 128, PIPES),
    FIXED(CL_DEVICE_PIPE_MAX_PACKET_SIZE, cl_uint, LW_PIPE_MAX_PACKET_SIZE, PIPES),

    FIXED(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, cl_command_queue_properties, LW_QUEUE_FLAGS),
    FACT(CL_DEVICE_PROFILING_TIMER_RESOLUTION, timer_resolution),
    FIXED(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, cl_bool, CL_TRUE),
    FIXED(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, cl_device_device_enqueue_capabilities, 0),
    FIXED(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, cl_command_queue_properties, 0),
    FIXED(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, cl_uint, 0),
    FIXED(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, cl_uint, 0),
    FIXED(CL_DEVICE_MAX_ON_DEVICE_QUEUES, cl_uint, 0),
    FIXED(CL_DEVICE_MAX_ON_DEVICE_EVENTS, cl_uint, 0),
    FIXED(CL_DEVICE_PARTITION_AFFINITY_DOMAIN, cl_device_affinity_domain, 0),
};

static cl_int answer_row(const lw_query *query, cl_device_id device, const row *found) {
    static const cl_ulong zero;
    if (found->feature && !lw_device_has(device, found->feature))
        return lw_answer_bytes(query, &zero, found->size);
    return lw_answer_bytes(query, found->value ? found->value : (char *)&device->facts + found->offset, found->size);
}

static cl_int answer_native_width(const lw_query *query, cl_device_id device, cl_uint size, const char *feature) {
    cl_uint width = LW_MAX(device->facts.vector_bytes / size, 1);
    return lw_answer(query, cl_uint, !feature || lw_device_has(device, feature) ? LW_MIN(width, 16) : 0);
}

/* Each capability beyond the least that OpenCL allows goes with a feature of the language. */
static cl_int answer_atomics(const lw_query *query, cl_device_id device, cl_device_atomic_capabilities least) {
    static const struct {
        const char *feature;
        cl_device_atomic_capabilities bit;
    } options[] = {
        {"__opencl_c_atomic_order_acq_rel", CL_DEVICE_ATOMIC_ORDER_ACQ_REL},
        {"__opencl_c_atomic_order_seq_cst", CL_DEVICE_ATOMIC_ORDER_SEQ_CST},
        {"__opencl_c_atomic_scope_device", CL_DEVICE_ATOMIC_SCOPE_DEVICE},
        {"__opencl_c_atomic_scope_all_devices", CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES},
    };
    cl_device_atomic_capabilities bits = least | CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP;
    for (size_t i = 0; i < LW_COUNT(options); i++)
        if (lw_device_has(device, options[i].feature))
            bits |= options[i].bit;
    return lw_answer(query, cl_device_atomic_capabilities, bits);
}

static cl_int answer_partition(const lw_query *query, cl_device_id device) {
    static const cl_device_partition_property ways[] = {CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS};
    bool can_partition = device->facts.can_partition && device->facts.compute_units > 1;
    if (query->name == CL_DEVICE_PARTITION_MAX_SUB_DEVICES)
        return lw_answer(query, cl_uint, can_partition ? device->facts.compute_units : 0);
    if (query->name == CL_DEVICE_PARTITION_PROPERTIES && can_partition)
        return lw_answer_bytes(query, ways, sizeof ways);
    if (query->name == CL_DEVICE_PARTITION_TYPE && device->parent)
        return lw_answer_bytes(query, device->partition, device->partition_size);
    return lw_answer(query, cl_device_partition_property, 0);
}

static cl_int answer_languages(const lw_query *query, cl_device_id device) {
    static const cl_name_version c_versions[] = {
        {CL_MAKE_VERSION(1, 0, 0), "OpenCL C"}, {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"},
        {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"}, {CL_MAKE_VERSION(3, 0, 0), "OpenCL C"},
        {CL_MAKE_VERSION(3, 1, 0), "OpenCL C"},
    };
    static const cl_name_version il_versions[] = {
        {CL_MAKE_VERSION(1, 0, 0), "SPIR-V"}, {CL_MAKE_VERSION(1, 1, 0), "SPIR-V"},
        {CL_MAKE_VERSION(1, 2, 0), "SPIR-V"}, {CL_MAKE_VERSION(1, 3, 0), "SPIR-V"},
        {CL_MAKE_VERSION(1, 4, 0), "SPIR-V"},
    };
    bool takes_il = lw_device_has(device, "cl_khr_il_program");
    if (query->name == CL_DEVICE_IL_VERSION)
        return lw_answer_string(query, takes_il ? "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4" : "");
    if (query->name == CL_DEVICE_ILS_WITH_VERSION)
        return lw_answer_bytes(query, il_versions, takes_il ? sizeof il_versions : 0);
    size_t count = LW_COUNT(c_versions);
    while (c_versions[count - 1].version > lw_numeric_version(device->target))
        count--;
    return lw_answer_bytes(query, c_versions, count * sizeof *c_versions);
}

static cl_int answer_computed(const lw_query *query, cl_device_id device) {
    const lw_device_facts *facts = &device->facts;
    switch (query->name) {
    case CL_DEVICE_NAME:
        return lw_answer_string(query, facts->name);
    case CL_DEVICE_VENDOR:
        return lw_answer_string(query, facts->vendor);
    case CL_DEVICE_VERSION:
        return lw_answer_version(query, lw_numeric_version(device->target), "Lanework");
    case CL_DEVICE_NUMERIC_VERSION:
        return lw_answer(query, cl_version, lw_numeric_version(device->target));
    case CL_DRIVER_UUID_KHR: {
        lw_hash identity = lw_hash_of("Lanework " LW_VERSION, sizeof "Lanework " LW_VERSION);
        return lw_answer_bytes(query, &identity, sizeof identity);
    }
    case CL_DEVICE_AVAILABLE:
        return lw_answer(query, cl_bool, !device->is_lost);
    case CL_DEVICE_PLATFORM:
        return lw_answer(query, cl_platform_id, lw_platform());
    case CL_DEVICE_PARENT_DEVICE:
        return lw_answer(query, cl_device_id, device->parent);
    case CL_DEVICE_REFERENCE_COUNT:
        return lw_answer(query, cl_uint, lw_reference_count(device));
    case CL_DEVICE_EXTENSIONS:
        return lw_answer_extension_names(query, 1 << device->target);
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
    case CL_DEVICE_OPENCL_C_FEATURES:
        return lw_answer_features(query, 1 << device->target, query->name == CL_DEVICE_EXTENSIONS_WITH_VERSION);
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
    case CL_DEVICE_IL_VERSION:
    case CL_DEVICE_ILS_WITH_VERSION:
        return answer_languages(query, device);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
        return answer_native_width(query, device, 1, NULL);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
        return answer_native_width(query, device, 2, NULL);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
        return answer_native_width(query, device, 4, NULL);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
        return answer_native_width(query, device, 8, NULL);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
        return answer_native_width(query, device, 8, "cl_khr_fp64");
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
        return answer_native_width(query, device, 2, "cl_khr_fp16");
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
        return answer_atomics(query, device, 0);
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
        return answer_atomics(query, device, CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:
        return lw_answer(
            query, cl_uint,
            lw_device_has(device, "__opencl_c_subgroups") ? facts->max_group_size / facts->sub_group_sizes[0] : 0);
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
    case CL_DEVICE_PARTITION_PROPERTIES:
    case CL_DEVICE_PARTITION_TYPE:
        return answer_partition(query, device);
    default:
        return lw_answer_device_extension(query, device);
    }
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size, void *param_value,
                       size_t *param_value_size_ret) {
    if (!lw_is(device, LW_DEVICE))
        return lw_bad_handle(device, CL_INVALID_DEVICE);
    const lw_query *query = &(lw_query){NULL, param_name, param_value_size, param_value, param_value_size_ret};
    for (size_t i = 0; i < LW_COUNT(rows); i++)
        if (rows[i].name == param_name)
            return answer_row(query, device, &rows[i]);
    return answer_computed(query, device);
}
