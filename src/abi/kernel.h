/* What the compiler tells the driver about a kernel. The values of these enums are stored in program binaries. */
#pragma once

#include <stdint.h>

typedef enum {
    LW_ARGUMENT_VALUE,
    LW_ARGUMENT_BUFFER, /* a global or constant pointer */
    LW_ARGUMENT_LOCAL,
    LW_ARGUMENT_IMAGE,
    LW_ARGUMENT_SAMPLER,
    LW_ARGUMENT_PIPE,
} lw_argument_kind;

typedef enum {
    LW_ARGUMENT_INTEGER = 1 << 0,   /* a value that is a scalar integer */
    LW_ARGUMENT_ONLY_READ = 1 << 1, /* a buffer that the kernel is known not to write */
} lw_argument_flag;

typedef struct {
    uint32_t kind;         /* lw_argument_kind */
    uint32_t flags;        /* lw_argument_flag */
    uint32_t offset, size; /* in the block of arguments; all but values take 8 bytes */
    uint32_t image_type;   /* CL_MEM_OBJECT_IMAGE*, or 0 */
    /* As clGetKernelArgInfo gives them. */
    uint32_t address_qualifier, access_qualifier, type_qualifier;
    const char *name, *type_name;
} lw_argument_info;

typedef enum {
    /* Something reachable uses local ids or sizes, group ids or counts, barriers, collectives or local memory. */
    LW_KERNEL_OBSERVES_GROUP = 1 << 0,
    LW_KERNEL_USES_PRINTF = 1 << 1,
    LW_KERNEL_USES_SUB_GROUPS = 1 << 2,
    LW_KERNEL_UNIFORM_GROUPS = 1 << 3, /* the group's size must divide the global size */
    LW_KERNEL_USES_VARIABLES = 1 << 4, /* reaches a mutable program-scope variable */
    /* Loads a global pointer from memory or makes one from an integer, so may reach more than its arguments. */
    LW_KERNEL_INDIRECT_ACCESS = 1 << 5,
    LW_KERNEL_MAY_FILTER = 1 << 6, /* reads floats from an image at coordinates that are floats */
} lw_kernel_flag;

typedef struct {
    const char *name;
    const char *attributes;            /* CL_KERNEL_ATTRIBUTES */
    uint32_t flags;                    /* lw_kernel_flag */
    uint32_t required_group_size[3];   /* or zeros */
    uint32_t required_sub_group_size;  /* or 0 */
    uint32_t required_sub_group_count; /* in a work-group, or 0 */
    uint64_t local_size;               /* bytes of `local` variables, without the arguments' */
    uint64_t private_size;             /* bytes of private variables per work-item, before optimization */
    uint32_t arguments_size;           /* bytes in the block of arguments */
    uint32_t argument_count;
    lw_argument_info *arguments;
    uint32_t piece_count; /* of the pieces of its program's IR that it needs; 0 stands for all */
    uint32_t *pieces;     /* their numbers, rising */
} lw_kernel_info;

/* A block of arguments that is aligned to this suits any kernel. */
enum { LW_ARGUMENTS_ALIGNMENT = 128 };
