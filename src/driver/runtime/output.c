/* A launch's output goes out in one piece, so that other launches do not cut into it. */
#include "driver/runtime/output.h"

#include "driver/runtime/error.h"

#include <stdio.h>

void lw_print_output(cl_command_queue queue, const char *kernel, const lw_printf_buffer *buffer, size_t size) {
    lw_text output = {0};
    if (!lw_printf_finish(buffer, size, &output))
        lw_fail_late(queue, CL_OUT_OF_RESOURCES, "kernel '%s' printed more than the buffer of %zu bytes holds", kernel,
                     size);
    fwrite(lw_text_string(&output), 1, output.size, stdout);
    fflush(stdout);
    lw_text_free(&output);
}
