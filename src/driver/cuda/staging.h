/* Copies between a card and the host's pageable memory, by way of pinned chunks. CUDA does the same with one thread,
 * whose memcpy is far slower than the bus. Any thread may call, with the card entered. A box is given by addresses. */
#pragma once

#include "driver/cuda/card.h"
#include "driver/runtime/work.h"

typedef enum { LW_UPLOAD, LW_DOWNLOAD } lw_copy_direction;

/* A smaller one is never worth staging. */
bool lw_cuda_is_large_copy(const lw_transfer *copy);
/* Returns once the bytes have arrived. What is not worth staging is left to CUDA, unless the host's side is a mirror,
 * which CUDA cannot name. */
lw_cu_result lw_cuda_stage(lw_card *card, const lw_transfer *copy, lw_copy_direction direction, bool has_mirror);
