/* How the CUDA device calls compiled kernels.
 *
 * As on the CPU, code is made at a kernel's first launch, for one variant. It is the text of a PTX module with one
 * entry, whose parameters are an lw_cuda_launch and then the kernel's arguments, each as it lies in the block of
 * arguments: cuLaunchKernel gets {&launch, block + offset of argument 0, ...}.
 *
 * A buffer is a device address; an image or a pipe is the device address of its description; a sampler is its bits in
 * 64. A `local` pointer is a 64-bit offset into dynamic shared memory, a multiple of LW_CUDA_LOCAL_ALIGNMENT at or past
 * the reply's `local_size`. That size is 0 unless the kernel's own variables are too large to be static.
 * Each texel of an image is aligned to its size. A sub-group is a warp, or an aligned part of one.
 *
 * Program-scope variables lie in a module of their own, with a table of their addresses. That module, and each that
 * uses them, has a second entry, which takes the table's address and must run once, as one thread, before any other.
 * None of this is a stored format. */
#pragma once

#include "abi/known_argument.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { LW_CUDA_WARP_SIZE = 32, LW_CUDA_MAX_GROUP_SIZE = 1024, LW_CUDA_LOCAL_ALIGNMENT = 128, LW_CUDA_OLDEST_SM = 50 };

#define LW_CUDA_VARIABLE_TABLE "lw_variables"
#define LW_CUDA_LINK_ENTRY "lw_link"
/* This comment follows each read of a texture, with the image's format and the texture's number; each is -1 where it is
 * not constant. An image whose format has LW_IMAGE_HAS_TEXTURES must then be an lw_textured_image with that texture. */
#define LW_CUDA_TEXTURE_MARK "// lw_texture "

/* From this compute capability on, code begins by waiting for the grid before it, so its launch need not wait. */
enum { LW_CUDA_FIRST_EARLY_SM = 90 };

/* `required` is the kernel's required size, or 0. */
static inline uint32_t lw_cuda_sub_group_size(uint32_t required) {
    return required ? required : LW_CUDA_WARP_SIZE;
}

typedef enum {
    /* One grid of equal groups covers the range, which has no offset and is below 2^31 in each dimension.
     * The code then reads nothing of the launch but its printf buffer. */
    LW_CUDA_PLAIN_RANGE = 1 << 0,
    LW_CUDA_DISTINCT_BUFFERS = 1 << 1, /* as LW_CPU_DISTINCT_BUFFERS */
} lw_cuda_fact;

/* Compared and hashed as bytes, so it has no padding and what is unused is zero. */
typedef struct {
    uint32_t sm;    /* the compute capability, as 90 for 9.0 */
    uint32_t facts; /* lw_cuda_fact */
    uint32_t work_dim;
    /* The block's size, or zeros for any. Code for a given size always has few enough registers to launch. */
    uint32_t size[3];
    uint64_t known_count;
    lw_known_argument known[LW_MAX_KNOWN_ARGUMENTS];
} lw_cuda_variant;

/* A range may take several grids: where it passes CUDA's limits, and for the smaller groups at its edges.
 * Dimensions beyond work_dim have size 1 and offset 0. */
typedef struct {
    uint64_t global_offset[3];
    uint64_t global_size[3];
    uint64_t local_size[3]; /* as enqueued; the block has the true size of this grid's groups */
    uint64_t group_count[3];
    uint64_t first_group[3]; /* of this grid */
    uint64_t printf_buffer;
} lw_cuda_launch;

typedef struct {
    char text[256];
} lw_cuda_name;

/* NVIDIA's assembler reserves some plain names, and documents few of them. So the entry is named as a C++ function
 * would be, which profilers show as the kernel's own name. That ends at the first letter that PTX cannot spell. */
static inline lw_cuda_name lw_cuda_entry_name(const char *kernel) {
    lw_cuda_name name;
    size_t plain = strspn(kernel, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    int length = plain < sizeof name.text - 16 ? (int)plain : (int)sizeof name.text - 16;
    snprintf(name.text, sizeof name.text, "_Z%d%.*sv", length, length, kernel);
    return name;
}
