/* Keeps CUDA working through the program's exit handlers and destructors. */
#pragma once

/* The exit handlers that this library, a handle from dlopen, registers from now on run only as it is finalized. */
void lw_keep_alive_at_exit(void *library);
