/* A kernel's stack and printf buffer. */
#include "driver/cpu/call.h"

#include "base/os/memory.h"
#include "driver/cpu/machine_code.h"
#include "driver/cpu/stack.h"
#include "driver/runtime/output.h"

void lw_call_kernel(lw_workbench *workbench, const lw_cpu_code *code, const void *arguments,
                    const lw_cpu_launch *launch, const lw_cpu_box *box) {
    lw_entry_call call = {code->entry, arguments, launch, box, workbench->scratch.data, NULL, code->flushes_denormals};
    if (code->stack_size > LW_MOST_THREAD_STACK)
        call.stack_top = workbench->stack + workbench->stack_size;
    lw_call_entry(&call);
}

bool lw_open_printf(lw_cpu_launch *launch) {
    void *buffer = lw_map_pages(LW_CPU_PRINTF_SIZE, 0, 0);
    if (!buffer)
        return false;
    lw_printf_begin(buffer, LW_CPU_PRINTF_SIZE);
    launch->printf_buffer = buffer;
    return true;
}

void lw_close_printf(const lw_cpu_launch *launch, cl_command_queue queue, const char *kernel) {
    lw_print_output(queue, kernel, launch->printf_buffer, LW_CPU_PRINTF_SIZE);
    lw_unmap_pages(launch->printf_buffer, LW_CPU_PRINTF_SIZE);
}
