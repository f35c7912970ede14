/* A large kernel spills a lot, and the application's thread may have a tiny stack, so kernels get one of ours. */
#include "devices/cpu/call.h"

#include "runtime/block.h"
#include "runtime/output.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <xmmintrin.h>

enum {
    STACK_SIZE = 64 << 20, /* of address space: only what a kernel touches takes memory */
    GUARD_SIZE = 1 << 20,
    LARGEST_KEPT_SCRATCH = 64 << 20,
    /* Round to nearest, keep denormals, mask every exception. */
    OPENCL_MODE = 0x1f80,
    FLUSH_DENORMALS = 0x8040, /* in results and in operands */
    EXCEPTION_FLAGS = 0x3f,
};

struct lw_workbench {
    char *stack;
    lw_block scratch;
    size_t scratch_size;
};

static pthread_key_t key;
static bool has_key;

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

static void free_workbench(void *pointer) {
    lw_workbench *workbench = pointer;
    if (workbench->stack != MAP_FAILED)
        munmap(workbench->stack, STACK_SIZE);
    lw_block_free(&workbench->scratch);
    free(workbench);
}

static void make_key(void) {
    has_key = !pthread_key_create(&key, free_workbench);
}

static lw_workbench *new_workbench(void) {
    lw_workbench *workbench = calloc(1, sizeof *workbench);
    if (!workbench)
        return NULL;
    workbench->stack =
        mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (workbench->stack == MAP_FAILED || mprotect(workbench->stack, GUARD_SIZE, PROT_NONE) ||
        pthread_setspecific(key, workbench)) {
        free_workbench(workbench);
        return NULL;
    }
    madvise(workbench->stack, STACK_SIZE, MADV_NOHUGEPAGE);
    return workbench;
}

lw_workbench *lw_own_workbench(size_t scratch_size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    if (!has_key)
        return NULL;
    lw_workbench *workbench = pthread_getspecific(key);
    if (!workbench && !(workbench = new_workbench()))
        return NULL;
    size_t size = workbench->scratch_size;
    if (size >= scratch_size && (size <= LARGEST_KEPT_SCRATCH || size / 2 < scratch_size))
        return workbench;
    lw_block_free(&workbench->scratch);
    bool allocated =
        lw_block_allocate(&workbench->scratch, scratch_size + LW_CPU_SCRATCH_SLACK, LW_CPU_SCRATCH_ALIGNMENT);
    workbench->scratch_size = allocated ? scratch_size : 0;
    return allocated ? workbench : NULL;
}

char *lw_scratch_of(const lw_workbench *workbench) {
    return workbench->scratch.data;
}

void lw_call_kernel(lw_workbench *workbench, const lw_cpu_code *code, const void *arguments,
                    const lw_cpu_launch *launch, const lw_cpu_box *box) {
    unsigned host_mode = _mm_getcsr(), mode = OPENCL_MODE | (code->flushes_denormals ? FLUSH_DENORMALS : 0);
    if ((host_mode & ~EXCEPTION_FLAGS) != mode)
        _mm_setcsr(mode);
    lw_call_on_stack(arguments, launch, box, workbench->scratch.data, code->entry, workbench->stack + STACK_SIZE);
    if (_mm_getcsr() != host_mode)
        _mm_setcsr(host_mode);
}

bool lw_open_printf(lw_cpu_launch *launch) {
    void *buffer = mmap(NULL, LW_CPU_PRINTF_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer == MAP_FAILED)
        return false;
    lw_printf_begin(buffer, LW_CPU_PRINTF_SIZE);
    launch->printf_buffer = buffer;
    return true;
}

void lw_close_printf(const lw_cpu_launch *launch, cl_command_queue queue, const char *kernel) {
    lw_print_output(queue, kernel, launch->printf_buffer, LW_CPU_PRINTF_SIZE);
    munmap(launch->printf_buffer, LW_CPU_PRINTF_SIZE);
}
