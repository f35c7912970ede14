/* The machine code of a module's kernels, one piece for each variant. Any thread may call. */
#pragma once

#include "abi/cpu.h"
#include "driver/runtime/launch_facts.h"
#include "driver/runtime/variants.h"

/* Lives as long as its module. */
typedef struct {
    lw_cpu_entry *entry;
    lw_cpu_layout layout;
    size_t stack_size; /* that a call takes at most */
    bool flushes_denormals;
    _Atomic uint64_t picoseconds_per_item; /* as the scheduler has measured it; 0 before the first launch */
} lw_cpu_code;

/* Its code is lw_cpu_code, and a key's facts are those of lw_cpu_fact that are no hints. */
extern const lw_code_maker lw_cpu_code_maker;

/* Of a key's hints. The first has the rest of lw_cpu_fact. Then, for a kernel that does not observe its group, come the
 * classes of the range's extents. */
enum { LW_CPU_HINT_FACTS, LW_CPU_HINT_EXTENTS };

/* What one thread would take for that range; 0 if the code has never run. */
static inline uint64_t lw_expected_nanoseconds(const lw_cpu_code *code, const lw_range *range) {
    uint64_t pace = atomic_load_explicit(&code->picoseconds_per_item, memory_order_relaxed), picoseconds;
    if (__builtin_mul_overflow(pace, lw_range_items(range), &picoseconds))
        picoseconds = UINT64_MAX;
    return pace ? picoseconds / 1000 + 1 : 0;
}

/* The scratch memory that code may take for itself in each thread. */
uint64_t lw_cpu_most_scratch(cl_device_id device);
