/* What a device takes in SPIR-V, as cl_khr_spirv_queries asks it. Each row follows from a feature of the device. */
#include "driver/api/platform.h"

#include "base/macros.h"

#include <spirv/unified1/spirv.h>

#define ALWAYS "cl_khr_il_program"

static const struct {
    const char *name, *feature;
} extensions[] = {
    {"SPV_EXT_shader_atomic_float_add", "__opencl_c_ext_fp32_global_atomic_add"},
    {"SPV_EXT_shader_atomic_float_min_max", "__opencl_c_ext_fp32_global_atomic_min_max"},
    {"SPV_KHR_bit_instructions", "cl_khr_extended_bit_ops"},
    {"SPV_KHR_expect_assume", "cl_khr_expect_assume"},
    {"SPV_KHR_integer_dot_product", "cl_khr_integer_dot_product"},
    {"SPV_KHR_linkonce_odr", "cl_khr_spirv_linkonce_odr"},
    {"SPV_KHR_no_integer_wrap_decoration", "cl_khr_spirv_no_integer_wrap_decoration"},
    {"SPV_KHR_shader_clock", "cl_khr_kernel_clock"},
    {"SPV_KHR_subgroup_rotate", "cl_khr_subgroup_rotate"},
};

static const struct {
    SpvCapability capability;
    const char *feature;
} capabilities[] = {
    {SpvCapabilityAddresses, ALWAYS},
    {SpvCapabilityFloat16Buffer, ALWAYS},
    {SpvCapabilityInt8, ALWAYS},
    {SpvCapabilityInt16, ALWAYS},
    {SpvCapabilityInt64, ALWAYS},
    {SpvCapabilityKernel, ALWAYS},
    {SpvCapabilityLinkage, ALWAYS},
    {SpvCapabilityVector16, ALWAYS},
    {SpvCapabilityFloat16, "cl_khr_fp16"},
    {SpvCapabilityFloat64, "cl_khr_fp64"},
    {SpvCapabilityGenericPointer, "__opencl_c_generic_address_space"},
    {SpvCapabilityPipes, "__opencl_c_pipes"},
    {SpvCapabilityImageBasic, "__opencl_c_images"},
    {SpvCapabilityImage1D, "__opencl_c_images"},
    {SpvCapabilityImageBuffer, "__opencl_c_images"},
    {SpvCapabilityLiteralSampler, "__opencl_c_images"},
    {SpvCapabilitySampled1D, "__opencl_c_images"},
    {SpvCapabilitySampledBuffer, "__opencl_c_images"},
    {SpvCapabilityImageReadWrite, "__opencl_c_read_write_images"},
    {SpvCapabilityInt64Atomics, "cl_khr_int64_base_atomics"},
    {SpvCapabilityAtomicFloat32AddEXT, "__opencl_c_ext_fp32_global_atomic_add"},
    {SpvCapabilityAtomicFloat64AddEXT, "__opencl_c_ext_fp64_global_atomic_add"},
    {SpvCapabilityAtomicFloat32MinMaxEXT, "__opencl_c_ext_fp32_global_atomic_min_max"},
    {SpvCapabilityAtomicFloat64MinMaxEXT, "__opencl_c_ext_fp64_global_atomic_min_max"},
    {SpvCapabilityBitInstructions, "cl_khr_extended_bit_ops"},
    {SpvCapabilityDotProduct, "cl_khr_integer_dot_product"},
    {SpvCapabilityDotProductInput4x8Bit, "__opencl_c_integer_dot_product_input_4x8bit"},
    {SpvCapabilityDotProductInput4x8BitPacked, "__opencl_c_integer_dot_product_input_4x8bit_packed"},
    {SpvCapabilityExpectAssumeKHR, "cl_khr_expect_assume"},
    {SpvCapabilityShaderClockKHR, "cl_khr_kernel_clock"},
    {SpvCapabilityGroups, "__opencl_c_subgroups"},
    {SpvCapabilitySubgroupDispatch, "__opencl_c_subgroups"},
    {SpvCapabilityGroupNonUniform, "cl_khr_subgroup_non_uniform_vote"},
    {SpvCapabilityGroupNonUniformVote, "cl_khr_subgroup_non_uniform_vote"},
    {SpvCapabilityGroupNonUniformArithmetic, "cl_khr_subgroup_non_uniform_arithmetic"},
    {SpvCapabilityGroupNonUniformBallot, "cl_khr_subgroup_ballot"},
    {SpvCapabilityGroupNonUniformClustered, "cl_khr_subgroup_clustered_reduce"},
    {SpvCapabilityGroupNonUniformRotateKHR, "cl_khr_subgroup_rotate"},
    {SpvCapabilityGroupNonUniformShuffle, "cl_khr_subgroup_shuffle"},
    {SpvCapabilityGroupNonUniformShuffleRelative, "cl_khr_subgroup_shuffle_relative"},
};

cl_int lw_answer_spirv_instruction_sets(const lw_query *query, cl_device_id device) {
    (void)device;
    return lw_answer(query, const char *, "OpenCL.std");
}

cl_int lw_answer_spirv_extensions(const lw_query *query, cl_device_id device) {
    const char *names[LW_COUNT(extensions)];
    size_t count = 0;
    for (size_t i = 0; i < LW_COUNT(extensions); i++)
        if (lw_device_has(device, extensions[i].feature))
            names[count++] = extensions[i].name;
    return lw_answer_bytes(query, names, count * sizeof *names);
}

cl_int lw_answer_spirv_capabilities(const lw_query *query, cl_device_id device) {
    cl_uint found[LW_COUNT(capabilities)];
    size_t count = 0;
    for (size_t i = 0; i < LW_COUNT(capabilities); i++)
        if (lw_device_has(device, capabilities[i].feature))
            found[count++] = capabilities[i].capability;
    return lw_answer_bytes(query, found, count * sizeof *found);
}
