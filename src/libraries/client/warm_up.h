/* For a tool that times a few launches under LANEWORK_TUNING=eager, where some would wait for a compiler. */
#pragma once

#include "libraries/client/device.h"

/* Repeats `work` until Lanework's driver has stopped tuning it. Does nothing on any other platform. It takes the place
 * of the process's compile listener, and is for one thread at a time. */
void lw_warm_up(const lw_client_device *device, void (*work)(const void *), const void *argument);
