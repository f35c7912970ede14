/* The machine's GPUs, and what is known about the common drivers. This knowledge only ever explains a failure that a
 * trial has shown, or finds a driver on disk. */
#pragma once

#include "tools/doctor/linux/packages.h"

typedef enum { LW_NVIDIA = 1, LW_AMD = 2, LW_INTEL = 4 } lw_maker;

typedef struct {
    lw_maker maker;
    unsigned vendor; /* on the PCI bus, and as CL_DEVICE_VENDOR_ID */
    const char *name;
    lw_package package;
    const char *module; /* of the kernel */
} lw_gpu_maker;

typedef struct {
    const lw_gpu_maker *maker;
    const char *description;
    const char *folder;        /* in /sys; NULL under WSL2 and on a Jetson, where NVIDIA has no OpenCL */
    const char *kernel_driver; /* "" when none is bound */
} lw_gpu;

typedef struct {
    const char *library;                     /* how its file's name starts */
    const char *stem;                        /* of its usual .icd file */
    unsigned makers;                         /* whose GPUs it drives */
    const char *selectors;                   /* variables that can hide its devices, parted by spaces */
    const char *compilers;                   /* libraries that it opens to build, likewise */
    const char *cache_variable, *cache_name; /* of a cache from which it runs code, under ~/.cache */
} lw_family;

/* Ends with a row of zeros, which lw_family_of gives for a driver that it does not know. */
extern const lw_family lw_families[];
const lw_family *lw_family_of(const char *library);

lw_pool_list lw_find_gpus(void);
/* The first GPU of one of these makers, or NULL. */
const lw_gpu *lw_find_gpu_of(unsigned wanted_makers);
bool lw_is_in_container(void);
/* How to get a driver for this GPU. */
void lw_advise_gpu_driver(lw_finding *finding, const lw_gpu *gpu, const char *architecture);
