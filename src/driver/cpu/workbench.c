/* A thread takes the workbench that it had last if it can, since that is in its cache. But none is a thread's own:
 * where memory is short, whichever thread leads a launch must be able to have it. */
#include "driver/cpu/workbench.h"

#include "abi/cpu.h"
#include "base/macros.h"
#include "base/os/memory.h"
#include "base/os/mutex.h"
#include "base/os/thread.h"
#include "driver/cpu/stack.h"

#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_KEPT_SCRATCH = 8 << 20,
    STACK_STEP = 1 << 20, /* also the guard's size, and what is left for the functions that a kernel calls */
};

static lw_workbench *_Atomic workbenches; /* a list that only grows */
static lw_workbench bare;                 /* for all the kernels that need nothing */
static lw_thread_key latest;
static bool has_key;

static void make_key(void) {
    has_key = lw_make_thread_key(&latest, NULL);
}

static bool try_to_take(lw_workbench *workbench) {
    return !atomic_load_explicit(&workbench->is_taken, memory_order_relaxed) &&
           !atomic_exchange(&workbench->is_taken, true);
}

static void put_back(lw_workbench *workbench) {
    atomic_store_explicit(&workbench->is_taken, false, memory_order_release);
}

static lw_workbench *take_any(void) {
    for (lw_workbench *each = workbenches; each; each = each->next)
        if (try_to_take(each))
            return each;
    lw_workbench *made = lw_allocate_aligned(sizeof *made, _Alignof(lw_workbench));
    if (!made)
        return NULL;
    memset(made, 0, sizeof *made);
    atomic_init(&made->is_taken, true);
    while (!atomic_compare_exchange_weak(&workbenches, &made->next, made))
        continue;
    return made;
}

static lw_workbench *take_latest_or_any(void) {
    static lw_once once;
    lw_run_once(&once, make_key);
    lw_workbench *workbench = has_key ? lw_thread_value(latest) : NULL;
    if (workbench && try_to_take(workbench))
        return workbench;
    workbench = take_any();
    if (has_key)
        lw_set_thread_value(latest, workbench);
    return workbench;
}

static void free_scratch(lw_workbench *workbench) {
    lw_block_free(&workbench->scratch);
    workbench->scratch_size = 0;
}

static void free_stack(lw_workbench *workbench) {
    if (workbench->stack)
        lw_unmap_pages(workbench->stack, workbench->stack_size);
    workbench->stack = NULL;
    workbench->stack_size = 0;
}

static bool provide_scratch(lw_workbench *workbench, size_t size) {
    if (workbench->scratch_size >= size)
        return true;
    free_scratch(workbench);
    if (!lw_block_allocate(&workbench->scratch, size + LW_CPU_SCRATCH_SLACK, LW_CPU_SCRATCH_ALIGNMENT))
        return false;
    workbench->scratch_size = size;
    return true;
}

static bool provide_stack(lw_workbench *workbench, size_t needed) {
    size_t size = LW_ROUND_UP(needed, STACK_STEP) + (size_t)2 * STACK_STEP;
    if (needed <= LW_MOST_THREAD_STACK || workbench->stack_size >= size)
        return true;
    free_stack(workbench);
    char *stack = lw_map_pages(size, 0, LW_MAP_SPARSE | LW_MAP_STACK | LW_MAP_SMALL_PAGES);
    if (!stack)
        return false;
    workbench->stack = stack;
    workbench->stack_size = size;
    if (!lw_protect_pages(stack, STACK_STEP, LW_PAGES_CLOSED))
        free_stack(workbench);
    return workbench->stack;
}

static bool provide(lw_workbench *workbench, size_t scratch_size, size_t stack_size) {
    return provide_scratch(workbench, scratch_size) && provide_stack(workbench, stack_size);
}

static void strip_idle_workbenches(void) {
    for (lw_workbench *each = workbenches; each; each = each->next) {
        if (!try_to_take(each))
            continue;
        free_scratch(each);
        free_stack(each);
        put_back(each);
    }
    lw_block_release_spares();
}

lw_workbench *lw_workbench_take(size_t scratch_size, size_t stack_size) {
    if (!scratch_size && stack_size <= LW_MOST_THREAD_STACK)
        return &bare;
    lw_workbench *workbench = take_latest_or_any();
    if (!workbench || provide(workbench, scratch_size, stack_size))
        return workbench;
    strip_idle_workbenches();
    if (provide(workbench, scratch_size, stack_size))
        return workbench;
    lw_workbench_return(workbench);
    return NULL;
}

void lw_workbench_return(lw_workbench *workbench) {
    if (!workbench || workbench == &bare)
        return;
    if (workbench->scratch_size > LARGEST_KEPT_SCRATCH)
        free_scratch(workbench);
    put_back(workbench);
}
