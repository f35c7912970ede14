/* CUDA's own copy of a box of bytes. The card is entered. */
#pragma once

#include "driver/cuda/card.h"
#include "driver/runtime/work.h"

/* The places' offsets are addresses. */
lw_cu_result lw_cuda_copy_box(lw_place to, lw_place from, const size_t size[3], lw_cu_stream stream);
/* Likewise, but it returns once the bytes have arrived. */
lw_cu_result lw_cuda_copy_box_now(lw_card *card, const lw_transfer *copy);
