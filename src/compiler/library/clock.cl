/* cl_khr_kernel_clock. One counter of cycles serves every scope. */

#define CLOCKS(scope)                                \
    LW_BUILTIN ulong clock_read_##scope(void) {      \
        return __builtin_readcyclecounter();         \
    }                                                \
    LW_BUILTIN uint2 clock_read_hilo_##scope(void) { \
        return as_uint2(clock_read_##scope());       \
    }

CLOCKS(device)
CLOCKS(work_group)
CLOCKS(sub_group)
