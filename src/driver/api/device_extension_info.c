/* The device queries that extensions add. A device without the extension does not know them. */
#include "driver/api/platform.h"

#include "base/macros.h"
#include "driver/runtime/queue.h"

#include <stdio.h>

#define USM "cl_intel_unified_shared_memory"
#define BITS(bits) .size = sizeof(cl_bitfield), .value = (bits)

enum {
    NVIDIA_QUERIES = 11,
    ACCESS_IN_TURN = CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL,
    EVERY_ACCESS = ACCESS_IN_TURN | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL |
                   CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL,
};

static cl_int answer_memory_access(const lw_query *query, cl_device_id device) {
    if (device->facts.svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM)
        return lw_answer(query, cl_bitfield, EVERY_ACCESS);
    bool is_system = query->name == CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL;
    return lw_answer(query, cl_bitfield, is_system ? 0 : ACCESS_IN_TURN);
}

static cl_int answer_sub_group_sizes(const lw_query *query, cl_device_id device) {
    size_t count = 0;
    while (device->facts.sub_group_sizes[count])
        count++;
    return lw_answer_bytes(query, device->facts.sub_group_sizes, count * sizeof(size_t));
}

/* Each bit goes with a feature of the language, but for loads and stores of float and double, which are always there.
 */
static cl_int answer_float_atomics(const lw_query *query, cl_device_id device) {
    static const char *const operations[] = {"load_store", "add", "min_max"}, *const spaces[] = {"global", "local"};
    static const int type_bits[] = {32, 64, 16};
    enum { LOCAL_SHIFT = 16 };
    int bits = type_bits[query->name - CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT];
    cl_bitfield capabilities = bits == 16 ? 0 : 1 | 1 << LOCAL_SHIFT;
    for (size_t space = 0; space < LW_COUNT(spaces); space++) {
        for (size_t operation = 0; operation < LW_COUNT(operations); operation++) {
            char feature[64];
            snprintf(feature, sizeof feature, "__opencl_c_ext_fp%d_%s_atomic_%s", bits, spaces[space],
                     operations[operation]);
            capabilities |= (cl_bitfield)lw_device_has(device, feature) << (space * LOCAL_SHIFT + operation);
        }
    }
    return lw_answer(query, cl_bitfield, capabilities);
}

/* No device promises an instruction of its own for them. */
static cl_int answer_dot_product_speed(const lw_query *query, cl_device_id device) {
    (void)device;
    return lw_answer_bytes(query, &(cl_device_integer_dot_product_acceleration_properties_khr){0},
                           sizeof(cl_device_integer_dot_product_acceleration_properties_khr));
}

/* NVIDIA's driver answers four more queries than its extension names, and programs rely on them. */
static cl_int answer_nvidia(const lw_query *query, cl_device_id device) {
    const lw_nvidia_facts *facts = &device->facts.nvidia;
    const cl_uint answers[NVIDIA_QUERIES] = {
        facts->major,           facts->minor,        facts->registers_per_block, facts->warp_size,
        facts->overlaps_copies, facts->has_watchdog, facts->is_integrated,       facts->copy_engines,
        facts->pci_bus,         facts->pci_slot,     facts->pci_domain,
    };
    return lw_answer(query, cl_uint, answers[query->name - CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV]);
}

static const struct {
    cl_device_info name;
    const char *extension;
    size_t size;
    cl_ulong value;
    cl_int (*answer)(const lw_query *query, cl_device_id device); /* where the answer is no constant */
} rows[] = {
    {CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT, "cl_ext_cxx_for_opencl", sizeof(cl_version),
     .value = CL_MAKE_VERSION(1, 0, 0)},
    {CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR, "cl_khr_spirv_queries", .answer = lw_answer_spirv_instruction_sets},
    {CL_DEVICE_SPIRV_EXTENSIONS_KHR, "cl_khr_spirv_queries", .answer = lw_answer_spirv_extensions},
    {CL_DEVICE_SPIRV_CAPABILITIES_KHR, "cl_khr_spirv_queries", .answer = lw_answer_spirv_capabilities},
    {CL_DEVICE_SUB_GROUP_SIZES_INTEL, "cl_intel_required_subgroup_size", .answer = answer_sub_group_sizes},
    {CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT, "cl_ext_float_atomics", .answer = answer_float_atomics},
    {CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, "cl_ext_float_atomics", .answer = answer_float_atomics},
    {CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT, "cl_ext_float_atomics", .answer = answer_float_atomics},
    {CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR, "cl_khr_integer_dot_product",
     BITS(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR)},
    {CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR, "cl_khr_integer_dot_product",
     .answer = answer_dot_product_speed},
    {CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR, "cl_khr_integer_dot_product",
     .answer = answer_dot_product_speed},
    {CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR, "cl_khr_kernel_clock",
     BITS(CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR | CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR |
          CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR)},
    {CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, USM, .answer = answer_memory_access},
    {CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL, USM, .answer = answer_memory_access},
    {CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, USM, .answer = answer_memory_access},
    {CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, USM, .answer = answer_memory_access},
    {CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL, USM, .answer = answer_memory_access},
    {CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR, "cl_khr_command_buffer",
     BITS(CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR)},
    {CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR, "cl_khr_command_buffer", BITS(LW_QUEUE_FLAGS)},
    {CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR, "cl_khr_command_buffer", BITS(0)},
};

cl_int lw_answer_device_extension(const lw_query *query, cl_device_id device) {
    if (query->name - CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV < NVIDIA_QUERIES &&
        lw_device_has(device, "cl_nv_device_attribute_query"))
        return answer_nvidia(query, device);
    for (size_t i = 0; i < LW_COUNT(rows); i++) {
        if (rows[i].name != query->name || !lw_device_has(device, rows[i].extension))
            continue;
        return rows[i].answer ? rows[i].answer(query, device) : lw_answer_bytes(query, &rows[i].value, rows[i].size);
    }
    return lw_unknown_query(query);
}
