/* A device that runs captures, with the programs that it has built for them. One thread at a time may use it. */
#pragma once

#include "base/map.h"
#include "libraries/client/device.h"
#include "tools/trace/capture/capture.h"

typedef struct {
    lw_client_device device;
    cl_context context;
    cl_command_queue queue;
    lw_map programs;
} lw_player;

bool lw_player_open(lw_player *player, const lw_client_device *device, lw_text *why);
void lw_player_close(lw_player *player);

/* The capture's program, with `addition` after the source of the kernel's unit. The player keeps it. NULL on failure,
 * with the build's log in `why`. */
cl_program lw_player_build(lw_player *player, const lw_capture *capture, const char *addition, lw_text *why);

/* The unit that defines the kernel, as far as its text tells. */
lw_saved_unit *lw_kernel_unit(const lw_capture *capture);
