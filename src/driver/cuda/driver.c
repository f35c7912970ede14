/* Opens libcuda. It is never closed again, since it may have started threads. */
#include "driver/cuda/driver.h"

#include "base/os/lasting_library.h"
#include "base/os/library.h"
#include "base/os/process.h"
#include "driver/runtime/error.h"

lw_cu_functions lw_cu;
bool lw_cu_is_forked;

static const struct {
    const char *symbol;
    void **slot;
} imports[] = {
#define X(name, suffix, parameters) {"cu" #name #suffix, (void **)&lw_cu.name},
#include "driver/cuda/driver.def"
#undef X
};

static void note_fork(void) {
    lw_cu_is_forked = true;
}

bool lw_cu_open(void) {
    void *library = lw_open_lasting_library("libcuda.so.1", 0);
    if (!library) {
        lw_log_info("no GPU: %s", lw_library_failure());
        return false;
    }
    for (size_t i = 0; i < LW_COUNT(imports); i++) {
        *imports[i].slot = lw_find_export(library, imports[i].symbol);
        if (!*imports[i].slot) {
            lw_log_info("no GPU: NVIDIA's driver is older than CUDA 11.8, since it lacks %s", imports[i].symbol);
            return false;
        }
    }
    lw_watch_forks(NULL, NULL, note_fork);
    lw_cu_result result = lw_cu.Init(0);
    if (result)
        lw_log_info("no GPU: NVIDIA's driver does not start: %s", lw_cu_reason(result));
    else /* CUDA would load its assembler by itself, and a kernel may need that at exit */
        lw_open_lasting_library("libnvidia-ptxjitcompiler.so.1", LW_LIBRARY_LAZY);
    return !result;
}

const char *lw_cu_reason(lw_cu_result result) {
    if (result == LW_CU_FORKED)
        return "a child of fork cannot use a GPU that its parent has listed";
    const char *text = NULL;
    return lw_cu.GetErrorString(result, &text) || !text ? "an unknown error" : text;
}

bool lw_cu_is_fatal(lw_cu_result result) {
    enum {
        BAD_MEMORY = 214,
        BAD_LINK = 220,
        CONTAINED_FAULT = 226,
        TIMEOUT = 702,
        DESTROYED_CONTEXT = 709,
        ASSERTION = 710,
        FIRST_KERNEL_FAULT = 714,
        LAST_KERNEL_FAULT = 719,
        LEAKED_TENSOR_MEMORY = 721,
        ENDED_BY_SERVER = 810, /* of CUDA's multi-process service */
        OTHER_DEVICE_FAULT = 911,
    };
    static const lw_cu_result others[] = {
        BAD_MEMORY,        BAD_LINK,  CONTAINED_FAULT,      LW_CU_ILLEGAL_ADDRESS, TIMEOUT,
        DESTROYED_CONTEXT, ASSERTION, LEAKED_TENSOR_MEMORY, ENDED_BY_SERVER,       OTHER_DEVICE_FAULT,
    };
    for (size_t i = 0; i < LW_COUNT(others); i++)
        if (result == others[i])
            return true;
    return result >= FIRST_KERNEL_FAULT && result <= LAST_KERNEL_FAULT;
}
