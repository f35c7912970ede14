/* How the CPU device calls compiled kernels.
 *
 * A build yields portable IR only. Machine code is made at a kernel's first launch, for one *variant*: the facts
 * about that launch which make better code. The result is an ELF relocatable object that defines
 * LW_CPU_ENTRY_SYMBOL and LW_CPU_LAYOUT_SYMBOL, and may refer to a few libc and libm functions and to the
 * program-scope variables. LLVM's section .stack_sizes tells how much stack it needs. None of this is a stored format:
 * objects live in the cache alone. */
#pragma once

#include "abi/known_argument.h"
#include "base/processor.h"

#include <stdint.h>

#define LW_CPU_ENTRY_SYMBOL "lw.entry"
#define LW_CPU_LAYOUT_SYMBOL "lw.layout"

enum {
    LW_CPU_MAX_GROUP_SIZE = 4096,
    LW_CPU_GROUP_SIZE_MULTIPLE = 16, /* the preferred one; so many run in step where they talk through local memory */
    LW_CPU_WIDEST_SUB_GROUP = 64,
    LW_CPU_SCRATCH_ALIGNMENT = 128,
    LW_CPU_SCRATCH_SLACK = 1024, /* bytes past the end of scratch memory, which code may read and write back */
};

/* Offsets into an object below this size fit 32 bits, with room for the offsets of inactive lanes. */
#define LW_CPU_SMALL_OBJECT_LIMIT (UINT64_C(0x7f000000))

/* An index into lw_instruction_sets. */
typedef uint32_t lw_cpu_isa;

typedef enum {
    LW_CPU_ZERO_OFFSET = 1 << 0,      /* the global offset is zero */
    LW_CPU_SMALL_RANGE = 1 << 1,      /* offset + global size is below LW_CPU_SMALL_OBJECT_LIMIT in each dimension */
    LW_CPU_SMALL_OBJECTS = 1 << 2,    /* every object that the kernel can reach is below LW_CPU_SMALL_OBJECT_LIMIT */
    LW_CPU_DISTINCT_BUFFERS = 1 << 3, /* no two pointer arguments reach the same bytes, unless both point to const */
    LW_CPU_CHECKED = 1 << 4,          /* the code is to be checked, as abi/check.h describes */

    /* Hints, on which no result depends. */
    LW_CPU_OUTGROWS_CACHE = 1 << 5, /* the launch moves more memory than the last cache can keep */
    LW_CPU_FEW_ITEMS = 1 << 6,      /* several vectors at once would leave cores idle */
    LW_CPU_VERY_FEW_ITEMS = 1 << 7, /* so would one */
} lw_cpu_fact;

/* Compared and hashed as bytes, so it has no padding and what is unused is zero. */
typedef struct {
    lw_cpu_isa isa;
    uint32_t width; /* 0 lets the compiler choose; otherwise the number of work-items that run in step */
    uint32_t facts; /* lw_cpu_fact */
    uint32_t work_dim;
    /* For a kernel that observes its group: the size of every group, or zeros for code that serves any size,
     * the edges of a non-uniform range included. For any other kernel: lw_cpu_extent_class of the global size. */
    uint32_t size[3];
    uint32_t known_count;
    lw_known_argument known[LW_MAX_KNOWN_ARGUMENTS];
} lw_cpu_variant;

/* Only a hint, by which lanes avoid a narrow dimension. It is coarse so that a kernel has few variants. */
static inline uint32_t lw_cpu_extent_class(uint64_t extent) {
    return extent >= 64 ? 64 : extent >= 8 ? 8 : 1;
}

/* `required` is the kernel's required size, or 0. The driver reports this before there is any code. */
static inline uint32_t lw_cpu_sub_group_size(lw_cpu_isa isa, uint32_t required) {
    uint32_t lanes = lw_instruction_sets[isa].vector_bytes / sizeof(float);
    return required ? required : lanes;
}

/* Dimensions beyond work_dim have size 1 and offset 0. */
typedef struct {
    uint64_t global_offset[3];
    uint64_t global_size[3];
    uint64_t local_size[3]; /* as enqueued; the code works out the size of an edge group */
    uint64_t group_count[3];
    void *printf_buffer;
    uint64_t scratch_size; /* all of it, with the `local` arguments */
} lw_cpu_launch;

/* The part of the range that one call runs, never empty and without the global offset. It counts groups for a
 * kernel that observes its group, and work-items for any other. */
typedef struct {
    uint64_t begin[3], end[3];
} lw_cpu_box;

typedef struct {
    /* The code's own part of the scratch memory: local variables, private arrays, values that cross barriers. */
    uint64_t scratch_size;
    /* Each box must begin at a multiple of this, which is a power of two. */
    uint64_t step[3];
} lw_cpu_layout;

/* `arguments` holds each argument at the offset that the kernel's description gives, and is aligned for all of them.
 * A buffer, image or pipe is a pointer; a sampler is its bits in 64; a `local` pointer is a 64-bit offset into
 * `scratch`, a multiple of LW_CPU_SCRATCH_ALIGNMENT at or past scratch_size. `scratch` belongs to the calling thread
 * and needs no initial contents. */
typedef void lw_cpu_entry(const void *arguments, const lw_cpu_launch *launch, const lw_cpu_box *box, void *scratch);
