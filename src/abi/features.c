/* The table of extensions and features. */
#include "abi/features.h"

#include "abi/spirv.h"
#include "base/macros.h"

#include <string.h>

#define VERSION(major, minor, patch) ((major) << 22 | (minor) << 12 | (patch))

enum { CPU = 1 << LW_TARGET_CPU, CUDA = 1 << LW_TARGET_CUDA, ALL = CPU | CUDA };
enum { V1 = VERSION(1, 0, 0), V3 = VERSION(3, 0, 0) };

const lw_feature lw_features[] = {
    {"cl_khr_icd", LW_API_EXTENSION, V1, ALL},
    {"cl_khr_command_buffer", LW_API_EXTENSION, VERSION(0, 9, 8), ALL},
    {"cl_khr_create_command_queue", LW_API_EXTENSION, V1, ALL},
    {"cl_khr_device_uuid", LW_API_EXTENSION, V1, ALL},
    {"cl_khr_extended_versioning", LW_API_EXTENSION, V1, ALL},
    {"cl_khr_suggested_local_work_size", LW_API_EXTENSION, V1, ALL},
    {"cl_intel_unified_shared_memory", LW_API_EXTENSION, V1, ALL},
    {"cl_nv_compiler_options", LW_API_EXTENSION, V1, CUDA},
    {"cl_nv_device_attribute_query", LW_API_EXTENSION, V1, CUDA},
    {"cl_ext_buffer_device_address", LW_API_EXTENSION, VERSION(1, 0, 2), ALL},
    {"cl_ext_cxx_for_opencl", LW_API_EXTENSION, V1, ALL},

    {"cl_khr_il_program", LW_SPIRV_EXTENSION, V1, ALL},
    {"cl_khr_expect_assume", LW_SPIRV_EXTENSION, V1, ALL},
    {"cl_khr_spirv_queries", LW_SPIRV_EXTENSION, V1, ALL},
    {"cl_khr_spirv_linkonce_odr", LW_SPIRV_EXTENSION, V1, ALL},
    {"cl_khr_spirv_no_integer_wrap_decoration", LW_SPIRV_EXTENSION, V1, ALL},

    {"cl_khr_byte_addressable_store", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_khr_fp64", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_khr_global_int32_base_atomics", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_khr_global_int32_extended_atomics", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_khr_local_int32_base_atomics", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_khr_local_int32_extended_atomics", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_khr_3d_image_writes", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_khr_depth_images", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_khr_extended_bit_ops", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_khr_fp16", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_khr_int64_base_atomics", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_khr_int64_extended_atomics", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_khr_integer_dot_product", LW_LANGUAGE_EXTENSION, VERSION(2, 0, 0), ALL},
    {"cl_khr_kernel_clock", LW_LANGUAGE_EXTENSION, V1, CPU},
    /* Not cl_khr_subgroups itself, which promises that sub-groups make progress while others wait. */
    {"cl_khr_subgroup_ballot", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_khr_subgroup_clustered_reduce", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_khr_subgroup_extended_types", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_khr_subgroup_non_uniform_arithmetic", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_khr_subgroup_non_uniform_vote", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_khr_subgroup_rotate", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_khr_subgroup_shuffle", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_khr_subgroup_shuffle_relative", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_khr_image2d_from_buffer", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_ext_float_atomics", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_intel_required_subgroup_size", LW_LANGUAGE_EXTENSION, V1, ALL},
    /* Not 1.1, which adds SPIR-V. */
    {"cl_intel_subgroup_matrix_multiply_accumulate", LW_LANGUAGE_EXTENSION, V1, ALL},
    {"cl_intel_subgroups", LW_LANGUAGE_EXTENSION, V1, CPU},

    {"__opencl_c_fp64", LW_LANGUAGE_FEATURE, V3, ALL},
    {"__opencl_c_int64", LW_LANGUAGE_FEATURE, V3, ALL},
    {"__opencl_c_program_scope_global_variables", LW_LANGUAGE_FEATURE, V3, ALL},
    {"__opencl_c_3d_image_writes", LW_LANGUAGE_FEATURE, V3, ALL},
    {"__opencl_c_atomic_order_acq_rel", LW_LANGUAGE_FEATURE, V3, ALL},
    {"__opencl_c_atomic_order_seq_cst", LW_LANGUAGE_FEATURE, V3, ALL},
    {"__opencl_c_atomic_scope_all_devices", LW_LANGUAGE_FEATURE, V3, CPU},
    {"__opencl_c_atomic_scope_device", LW_LANGUAGE_FEATURE, V3, ALL},
    {"__opencl_c_generic_address_space", LW_LANGUAGE_FEATURE, V3, ALL},
    {"__opencl_c_images", LW_LANGUAGE_FEATURE, V3, ALL},
    {"__opencl_c_integer_dot_product_input_4x8bit", LW_LANGUAGE_FEATURE, V3, ALL},
    {"__opencl_c_integer_dot_product_input_4x8bit_packed", LW_LANGUAGE_FEATURE, V3, ALL},
    {"__opencl_c_kernel_clock_scope_device", LW_LANGUAGE_FEATURE, V3, CPU},
    {"__opencl_c_kernel_clock_scope_sub_group", LW_LANGUAGE_FEATURE, V3, CPU},
    {"__opencl_c_kernel_clock_scope_work_group", LW_LANGUAGE_FEATURE, V3, CPU},
    {"__opencl_c_pipes", LW_LANGUAGE_FEATURE, V3, ALL},
    {"__opencl_c_read_write_images", LW_LANGUAGE_FEATURE, V3, ALL},
    {"__opencl_c_subgroups", LW_LANGUAGE_FEATURE, V3, ALL},
    {"__opencl_c_work_group_collective_functions", LW_LANGUAGE_FEATURE, V3, ALL},
    {"__opencl_c_ext_fp32_global_atomic_add", LW_LANGUAGE_FEATURE, V3, ALL},
    {"__opencl_c_ext_fp32_global_atomic_min_max", LW_LANGUAGE_FEATURE, V3, ALL},
    {"__opencl_c_ext_fp32_local_atomic_add", LW_LANGUAGE_FEATURE, V3, ALL},
    {"__opencl_c_ext_fp32_local_atomic_min_max", LW_LANGUAGE_FEATURE, V3, ALL},
    {"__opencl_c_ext_fp64_global_atomic_add", LW_LANGUAGE_FEATURE, V3, ALL},
    {"__opencl_c_ext_fp64_global_atomic_min_max", LW_LANGUAGE_FEATURE, V3, ALL},
    {"__opencl_c_ext_fp64_local_atomic_add", LW_LANGUAGE_FEATURE, V3, ALL},
    {"__opencl_c_ext_fp64_local_atomic_min_max", LW_LANGUAGE_FEATURE, V3, ALL},
};

const size_t lw_feature_count = LW_COUNT(lw_features);

bool lw_feature_is_on(const lw_feature *feature, lw_target target) {
    return feature->targets >> target & 1 && (feature->kind != LW_SPIRV_EXTENSION || lw_spirv_translator());
}

bool lw_has_feature(lw_target target, const char *name) {
    for (size_t i = 0; i < lw_feature_count; i++)
        if (strcmp(lw_features[i].name, name) == 0)
            return lw_feature_is_on(&lw_features[i], target);
    return false;
}

unsigned lw_opencl_version(lw_target target) {
    static const char *const mandatory[] = {
        "cl_khr_device_uuid",
        "cl_khr_extended_bit_ops",
        "cl_khr_il_program",
        "cl_khr_integer_dot_product",
        "cl_khr_spirv_queries",
        "cl_khr_subgroup_extended_types",
        "cl_khr_subgroup_rotate",
        "cl_khr_subgroup_shuffle",
        "cl_khr_subgroup_shuffle_relative",
        "cl_khr_suggested_local_work_size",
        "__opencl_c_subgroups",
    };
    for (size_t i = 0; i < LW_COUNT(mandatory); i++)
        if (!lw_has_feature(target, mandatory[i]))
            return 300;
    return 310;
}
