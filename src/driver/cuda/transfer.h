/* Copies and fills. The card is entered, and the objects are reserved on it. */
#pragma once

#include "driver/cuda/staging.h"

/* CUDA would keep the calling thread until the stream had come to this transfer and done it. */
bool lw_cuda_transfer_blocks(const lw_work *work);
lw_cu_result lw_cuda_transfer(const lw_card *card, const lw_work *work, lw_cu_stream stream);

/* These two return once the bytes have arrived. The second is between the store and a pointer of the host's. */
lw_cu_result lw_cuda_copy_now(lw_card *card, const lw_transfer *copy);
lw_cu_result lw_cuda_move_now(lw_card *card, lw_cu_address to, lw_cu_address from, size_t size,
                              lw_copy_direction direction);
