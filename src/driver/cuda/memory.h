/* A card's memory, and the host's memory that cards can reach. Any thread may call. */
#pragma once

#include "driver/cuda/card.h"

/* Their codes are lw_cu_result. */
extern const lw_store_operations lw_cuda_store_operations;

/* See lw_device_operations. */
void *lw_cuda_allocate_shared(cl_device_id device, size_t size);
void lw_cuda_free_shared(cl_device_id device, void *pointer);
