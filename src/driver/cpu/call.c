/* A kernel's stack, floating-point mode and printf buffer. */
#include "driver/cpu/call.h"

#include "base/os/memory.h"
#include "driver/cpu/stack.h"
#include "driver/runtime/output.h"

#include <xmmintrin.h>

enum {
    /* Round to nearest, keep denormals, mask every exception. */
    OPENCL_MODE = 0x1f80,
    FLUSH_DENORMALS = 0x8040, /* in results and in operands */
    EXCEPTION_FLAGS = 0x3f,
};

/* Calls entry(arguments, launch, box, scratch) with the stack pointer at `top`. A debugger can unwind through it. */
void lw_call_on_stack(const void *arguments, const lw_cpu_launch *launch, const lw_cpu_box *box, void *scratch,
                      lw_cpu_entry *entry, char *top) __attribute__((visibility("hidden")));
__asm__(".pushsection .text\n"
        ".globl lw_call_on_stack\n"
        ".hidden lw_call_on_stack\n"
        ".type lw_call_on_stack, @function\n"
        "lw_call_on_stack:\n"
        "    .cfi_startproc\n"
        "    push %rbp\n"
        "    .cfi_def_cfa_offset 16\n"
        "    .cfi_offset %rbp, -16\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        "    mov %r9, %rsp\n"
        "    call *%r8\n"
        "    leave\n"
        "    .cfi_def_cfa %rsp, 8\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".size lw_call_on_stack, . - lw_call_on_stack\n"
        ".popsection");

void lw_call_kernel(lw_workbench *workbench, const lw_cpu_code *code, const void *arguments,
                    const lw_cpu_launch *launch, const lw_cpu_box *box) {
    unsigned host_mode = _mm_getcsr(), mode = OPENCL_MODE | (code->flushes_denormals ? FLUSH_DENORMALS : 0);
    if ((host_mode & ~EXCEPTION_FLAGS) != mode)
        _mm_setcsr(mode);
    char *scratch = workbench->scratch.data;
    if (code->stack_size > LW_MOST_THREAD_STACK)
        lw_call_on_stack(arguments, launch, box, scratch, code->entry, workbench->stack + workbench->stack_size);
    else
        code->entry(arguments, launch, box, scratch);
    if (_mm_getcsr() != host_mode)
        _mm_setcsr(host_mode);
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
