/* Keeps CUDA working until the process is gone. */
#pragma once

/* The exit handlers that this library, a handle from dlopen, registers from now on will not run. */
void lw_keep_alive_at_exit(void *library);
