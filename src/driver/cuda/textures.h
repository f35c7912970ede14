/* An image as the texture units see it. They read a 2-D image where it lies. One with slices needs a *twin*: a copy in
 * CUDA's own layout, which is renewed before a launch if the image has been written since. Any thread may call. */
#pragma once

#include "driver/cuda/card.h"
#include "driver/runtime/memory.h"

/* For a reserved image: whether it has textures, or may get them. */
bool lw_cuda_suits_textures(lw_card *card, cl_mem image);
/* Gives the address of an lw_textured_image that has the `wanted` textures, a bit for each number, as far as they go
 * with its format. After a failure, which gives 0, the image no longer suits textures. */
lw_cu_address lw_cuda_obtain_textures(lw_card *card, cl_mem image, unsigned wanted);
/* See lw_store_operations. */
void lw_cuda_free_textures(cl_device_id device, void *state);

/* With the card entered, just before a claimed launch goes onto the stream. */
lw_cu_result lw_cuda_renew_twins(lw_card *card, const lw_work *work, lw_cu_stream stream);
