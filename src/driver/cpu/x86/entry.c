/* Calling a kernel on x86-64: the floating-point mode is MXCSR, and the arguments go as System V has them. */
#include "base/os/assembly.h"
#include "driver/cpu/machine_code.h"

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
LW_ASSEMBLE_FUNCTION("lw_call_on_stack", "    .cfi_startproc\n"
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
                                         "    .cfi_endproc");

void lw_call_entry(const lw_entry_call *call) {
    unsigned host_mode = _mm_getcsr();
    unsigned mode = call->flushes_denormals ? OPENCL_MODE | FLUSH_DENORMALS : OPENCL_MODE;
    if ((host_mode & ~EXCEPTION_FLAGS) != mode)
        _mm_setcsr(mode);
    if (call->stack_top)
        lw_call_on_stack(call->arguments, call->launch, call->box, call->scratch, call->entry, call->stack_top);
    else
        call->entry(call->arguments, call->launch, call->box, call->scratch);
    if (_mm_getcsr() != host_mode)
        _mm_setcsr(host_mode);
}
