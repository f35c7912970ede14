/* Follows Clang's own header in every program: what Clang does not declare, or not as it should. */

/* Clang's has the same bits, but is no constant expression. */
#undef NAN
#define NAN __builtin_bit_cast(float, INT_MAX)

/* For a source whose plain pointers were made generic. C++ has these already. */
#if defined(__LW_GENERIC_POINTERS) && !defined(__cplusplus)

/* clang-format off */
#define __LW_ATOMICS(prefix, type)                                                                    \
    __attribute__((overloadable)) type prefix##_inc(volatile type *), prefix##_dec(volatile type *),  \
        prefix##_add(volatile type *, type), prefix##_sub(volatile type *, type),                     \
        prefix##_min(volatile type *, type), prefix##_max(volatile type *, type),                     \
        prefix##_and(volatile type *, type), prefix##_or(volatile type *, type),                      \
        prefix##_xor(volatile type *, type), prefix##_xchg(volatile type *, type),                    \
        prefix##_cmpxchg(volatile type *, type, type);

__LW_ATOMICS(atomic, int) __LW_ATOMICS(atomic, uint)
__LW_ATOMICS(atom, int) __LW_ATOMICS(atom, uint) __LW_ATOMICS(atom, long) __LW_ATOMICS(atom, ulong)
__attribute__((overloadable)) float atomic_xchg(volatile float *, float);
/* clang-format on */

#undef __LW_ATOMICS
#endif

#if defined(cl_intel_subgroups) && !defined(__LW_WITHOUT_INTELS)

/* clang-format off */
#define __LW_SHUFFLES(type)                                                                                          \
    __attribute__((overloadable)) type intel_sub_group_shuffle(type, uint), intel_sub_group_shuffle_xor(type, uint), \
        intel_sub_group_shuffle_down(type, type, uint), intel_sub_group_shuffle_up(type, type, uint);
#define __LW_VECTOR_SHUFFLES(type)                                    \
    __LW_SHUFFLES(type) __LW_SHUFFLES(type##2) __LW_SHUFFLES(type##3) \
    __LW_SHUFFLES(type##4) __LW_SHUFFLES(type##8) __LW_SHUFFLES(type##16)
#define __LW_READS(...)                                                            \
    __attribute__((overloadable)) uint intel_sub_group_block_read(__VA_ARGS__);    \
    __attribute__((overloadable)) uint2 intel_sub_group_block_read2(__VA_ARGS__);  \
    __attribute__((overloadable)) uint4 intel_sub_group_block_read4(__VA_ARGS__);  \
    __attribute__((overloadable)) uint8 intel_sub_group_block_read8(__VA_ARGS__);
#define __LW_WRITES(...)                                                                                   \
    __attribute__((overloadable)) void intel_sub_group_block_write(__VA_ARGS__, uint),                     \
        intel_sub_group_block_write2(__VA_ARGS__, uint2), intel_sub_group_block_write4(__VA_ARGS__, uint4), \
        intel_sub_group_block_write8(__VA_ARGS__, uint8);

__LW_VECTOR_SHUFFLES(float) __LW_VECTOR_SHUFFLES(int) __LW_VECTOR_SHUFFLES(uint)
__LW_SHUFFLES(long) __LW_SHUFFLES(ulong) __LW_SHUFFLES(double)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__LW_SHUFFLES(half)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable

__LW_READS(const global uint *) __LW_WRITES(global uint *)
__LW_READS(read_only image2d_t, int2) __LW_WRITES(write_only image2d_t, int2)
#ifdef __opencl_c_read_write_images
__LW_READS(read_write image2d_t, int2) __LW_WRITES(read_write image2d_t, int2)
#endif
/* clang-format on */

#undef __LW_SHUFFLES
#undef __LW_VECTOR_SHUFFLES
#undef __LW_READS
#undef __LW_WRITES
#endif

/* This makes Clang declare the basic sub-group functions. Kernels that multiply matrices expect them in every version
 * of the language, since Intel's devices have them there. */
#ifdef cl_intel_subgroup_matrix_multiply_accumulate
#define __opencl_subgroup_builtins 1
#endif

#if defined(cl_intel_subgroup_matrix_multiply_accumulate) && !defined(__LW_WITHOUT_INTELS)

/* clang-format off */
#define __LW_PRODUCT(name, a, b, sum) __attribute__((overloadable)) sum intel_sub_group_##name(a, b, sum);
#define __LW_PRODUCTS(name, a, b, sum)                                  \
    __LW_PRODUCT(name, a, b, sum) __LW_PRODUCT(name, a##2, b, sum##2)   \
    __LW_PRODUCT(name, a##4, b, sum##4) __LW_PRODUCT(name, a##8, b, sum##8)
#define __LW_BOTH_WIDTHS(name, sign, b, sum) \
    __LW_PRODUCTS(name, sign##int, b, sum) __LW_PRODUCTS(name, sign##short, b, sum)

__LW_BOTH_WIDTHS(i8_i8_matrix_mad_k32, , int8, int) __LW_BOTH_WIDTHS(i8_u8_matrix_mad_k32, , uint8, int)
__LW_BOTH_WIDTHS(u8_i8_matrix_mad_k32, u, int8, int) __LW_BOTH_WIDTHS(u8_u8_matrix_mad_k32, u, uint8, int)
__LW_BOTH_WIDTHS(i4_i4_matrix_mad_k64, , int8, int) __LW_BOTH_WIDTHS(i4_u4_matrix_mad_k64, , uint8, int)
__LW_BOTH_WIDTHS(u4_i4_matrix_mad_k64, u, int8, int) __LW_BOTH_WIDTHS(u4_u4_matrix_mad_k64, u, uint8, int)
__LW_BOTH_WIDTHS(f16_f16_matrix_mad_k16, , int8, float) __LW_BOTH_WIDTHS(bf16_bf16_matrix_mad_k16, , int8, float)
__LW_PRODUCTS(bf16_bf16_matrix_mad_k16, short, int8, short)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__LW_PRODUCTS(f16_f16_matrix_mad_k16, short, int8, half)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
/* clang-format on */

#undef __LW_PRODUCT
#undef __LW_PRODUCTS
#undef __LW_BOTH_WIDTHS
#endif
