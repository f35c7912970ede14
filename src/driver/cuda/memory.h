/* Memory objects on the cards. Any thread may call, with no lock held.
 *
 * An object gets room on a card when a command for that card first names it, and keeps it. Bytes move when a command
 * is about to run, and only those that it needs and that its device lacks. */
#pragma once

#include "driver/cuda/card.h"
#include "driver/runtime/memory.h"

/* These two report their own errors. The first pins what CL_MEM_ALLOC_HOST_PTR made; the second also finds room. */
cl_int lw_cuda_adopt(lw_card *card, cl_mem memory);
cl_int lw_cuda_reserve(lw_card *card, cl_mem memory);

/* Of a reserved object: where its bytes are, and what a kernel is given for it. */
lw_cu_address lw_cuda_address(const lw_card *card, cl_mem memory);
lw_cu_address lw_cuda_argument(const lw_card *card, cl_mem memory);

/* Readies the bytes for a use on the card, or with NULL on the host. Returns once they are there. */
lw_cu_result lw_cuda_claim(lw_card *card, const lw_use *use);

/* See lw_device_operations. */
cl_int lw_cuda_bring_home(cl_device_id device, const lw_use *use);
void lw_cuda_forget_memory(cl_device_id device, cl_mem memory);
void *lw_cuda_allocate_shared(cl_device_id device, size_t size);
void lw_cuda_free_shared(cl_device_id device, void *pointer);
