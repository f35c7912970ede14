/* Carrying out a work on a card. Most go onto a stream. The rest need a host thread for as long as they last. */
#pragma once

#include "driver/cuda/burst.h"

/* See lw_device_operations. */
cl_int lw_cuda_admit(cl_command_queue queue, const lw_work *work);

/* These need the card entered, and no lock held. */
bool lw_cuda_needs_host(const lw_work *work);
/* The other two need the work claimed. This is for a work that does not need the host. With `late_refusal` it goes to
 * lw_burst_launch, and else straight to the stream. */
lw_cu_result lw_cuda_issue(lw_card *card, const lw_work *work, lw_burst *burst, lw_cu_result *late_refusal);
/* For any work whose turn has come. Returns once it is done. */
lw_cu_result lw_cuda_perform(lw_card *card, const lw_work *work);
