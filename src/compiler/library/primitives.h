/* What each target supplies to the built-in library. After linking, a kernel calls only these, LLVM's intrinsics and
 * the library's `noinline` functions. Every `dimension` is a constant from 0 to 2. */
#pragma once

#define LW_QUERY __attribute__((const))

LW_QUERY uint __lw_work_dim(void);
LW_QUERY size_t __lw_global_id(uint dimension);
LW_QUERY size_t __lw_global_size(uint dimension);
LW_QUERY size_t __lw_global_offset(uint dimension);
LW_QUERY size_t __lw_local_id(uint dimension);
LW_QUERY size_t __lw_local_size(uint dimension);
LW_QUERY size_t __lw_enqueued_local_size(uint dimension);
LW_QUERY size_t __lw_group_id(uint dimension);
LW_QUERY size_t __lw_group_count(uint dimension);

/* Waits for the whole group, and orders local and global memory within it. */
void __lw_barrier(void);

/* A sub-group is this many work-items with consecutive linear local ids: a constant power of two, at most 64. */
LW_QUERY uint __lw_sub_group_width(void);
/* These three involve the sub-group's active work-items. An inactive or absent lane gives an unspecified value. */
uint __lw_sub_group_shuffle(uint value, uint lane);
ulong __lw_sub_group_ballot(uint predicate);
void __lw_sub_group_barrier(void);

/* Where a generic pointer points; neither means global. */
LW_QUERY int __lw_is_local(const generic void *pointer);
LW_QUERY int __lw_is_private(const generic void *pointer);

/* The first 32 bits of an image's description: a constant where the launch's formats are compiled in. */
LW_QUERY uint __lw_image_format(const global void *image);

/* Only for a target that has textures: reads of a plane, which ignore `layer`, and of a layer. The format and the
 * number are those of abi/image_layout.h. */
#define LW_DECLARE_TEXTURE_READ(type, name)                                                        \
    LW_QUERY type name##_2d(ulong texture, float x, float y, int layer, uint format, uint number); \
    LW_QUERY type name##_a2d(ulong texture, float x, float y, int layer, uint format, uint number);
/* Filters linearly, and gives the channels as they are stored. */
LW_DECLARE_TEXTURE_READ(float4, __lw_filter_texture)
/* One channel of each of the four texels that such a filter would blend. */
LW_DECLARE_TEXTURE_READ(float4, __lw_gather_first)
LW_DECLARE_TEXTURE_READ(float4, __lw_gather_second)
LW_DECLARE_TEXTURE_READ(uint4, __lw_gather_words)
/* Likewise, as one instruction: `base` with its lowest byte replaced by that byte of the word. */
LW_QUERY uint __lw_insert_byte(uint base, uint word, uint byte);

/* A constant: whether the target has the primitives below, which all 32 lanes of a warp call together. */
LW_QUERY int __lw_has_tensor_cores(void);
/* Whether they are all here. Any may ask. */
int __lw_warp_is_whole(void);
/* A *tile* has 8 rows of 4 words, and a lane holds one word of it: lane 4 * row + word. Each lane gives a row, so eight
 * lanes make a tile, and gets its word of all four. A transposed tile is taken as 8 x 8 elements of 16 bits. */
LW_QUERY uint4 __lw_warp_tiles(uint4 row);
LW_QUERY uint4 __lw_warp_transposed_tiles(uint4 row);
/* Transposes two tiles that stand side by side, as 8 x 8 words. */
LW_QUERY uint2 __lw_warp_transposed_words(uint2 tiles);
#define LW_DECLARE_TILED_SUMS(type)                                                                \
    /* Likewise, for the even elements and for the odd ones. */                                    \
    LW_QUERY __attribute__((overloadable)) type##8 __lw_warp_sums_to_tiles(type##8 sums) __asm(    \
        "__lw_warp_sums_to_tiles." #type);                                                         \
    LW_QUERY __attribute__((overloadable)) type##8 __lw_warp_sums_from_tiles(type##8 tiles) __asm( \
        "__lw_warp_sums_from_tiles." #type);                                                       \
    /* PTX's mma, of 16 x k by k x 8. The formats are constants from matrix_formats.h. */          \
    LW_QUERY __attribute__((overloadable)) type##4 __lw_warp_multiply(                             \
        uint4 left, uint2 right, type##4 sums, uint left_format,                                   \
        uint right_format) __asm("__lw_warp_multiply." #type);
LW_DECLARE_TILED_SUMS(float)
LW_DECLARE_TILED_SUMS(int)

LW_QUERY global void *__lw_printf_buffer(void);

/* A constant: whether a fused multiply-add is one instruction. */
LW_QUERY int __lw_has_fma(void);
/* One instruction, good to at least __lw_estimate_bits() bits (a constant, 11 or more). Zero and infinity give the
 * exact answer; a denormal may count as zero, unless the estimate has 14 bits or more. */
LW_QUERY float __lw_rsqrt_estimate(float x);
LW_QUERY int __lw_estimate_bits(void);

/* A constant: whether the target has the primitives below, each as one instruction. Its estimates then have 14 bits. */
LW_QUERY int __lw_has_exponent_instructions(void);
#define LW_DECLARE_EXPONENT_INSTRUCTIONS(real)                                                           \
    /* x * 2^n for a whole n, rounded once. An infinite n gives zero or infinity even where x is NaN. */ \
    LW_QUERY __attribute__((overloadable)) real __lw_scale(real x, real n) __asm("__lw_scale." #real);   \
    /* logb(x). */                                                                                       \
    LW_QUERY __attribute__((overloadable)) real __lw_exponent(real x) __asm("__lw_exponent." #real);     \
    /* x / 2^logb(x); but one for zero and for infinity, and NaN below zero. */                          \
    LW_QUERY __attribute__((overloadable)) real __lw_mantissa(real x) __asm("__lw_mantissa." #real);
LW_DECLARE_EXPONENT_INSTRUCTIONS(float)
LW_DECLARE_EXPONENT_INSTRUCTIONS(double)
LW_QUERY double __lw_double_rsqrt_estimate(double x) __asm("__lw_rsqrt_estimate.double");
