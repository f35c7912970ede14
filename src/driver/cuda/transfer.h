/* Copies and fills. The card is entered, and the objects are reserved on it. */
#pragma once

#include "driver/cuda/card.h"
#include "driver/runtime/work.h"

/* CUDA would keep the calling thread until the stream had come to this transfer and done it. */
bool lw_cuda_transfer_blocks(const lw_work *work);
lw_cu_result lw_cuda_transfer(const lw_card *card, const lw_work *work, lw_cu_stream stream);

/* The same box, with addresses in place of its objects. */
lw_transfer lw_cuda_addresses_of(const lw_card *card, const lw_transfer *transfer);
/* For a box that is given by addresses. Returns once the bytes have arrived. */
lw_cu_result lw_cuda_copy_now(lw_card *card, const lw_transfer *copy);
