/* Kernel launches on a card. */
#pragma once

#include "driver/cuda/card.h"
#include "driver/runtime/work.h"

/* See lw_device_operations. */
lw_kernel_limits lw_cuda_kernel_limits(cl_device_id device, cl_kernel kernel);
void lw_cuda_choose_group_size(cl_device_id device, cl_kernel kernel, lw_range *range);
cl_int lw_cuda_prepare_launch(cl_device_id device, cl_kernel kernel, lw_work *work);

/* Describes each of a prepared launch's grids to `take`, until that fails. */
typedef lw_cu_result lw_grid_taker(void *state, const lw_cu_grid *grid);
lw_cu_result lw_cuda_cut_into_grids(const lw_work *work, lw_cu_address printf_buffer, lw_grid_taker *take, void *state);
bool lw_cuda_is_one_grid(const lw_range *range);
/* Such a launch may have to copy first, so it is more than its grids. */
bool lw_cuda_reads_textures(const lw_work *work);

/* Puts a prepared launch on a stream of the entered card. */
lw_cu_result lw_cuda_launch_grids(const lw_work *work, lw_cu_address printf_buffer, lw_cu_stream stream);
