/* The loader of kernels' objects. Nothing that it loads is run.
 * sources: driver/cpu/elf.c driver/cpu/pages.c driver/cpu/x86/relocations.c driver/runtime/lock.c */
#include "driver/cpu/elf.h"
#include "abi/cpu.h"
#include "fuzz.h"

uintptr_t lw_elf_import(const char *name) {
    return lw_starts_with(name, "mem") ? (uintptr_t)abort : 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    lw_elf loaded = {0};
    lw_text log = {0};
    if (lw_elf_load((lw_bytes){(const char *)data, size}, NULL, &loaded, &log)) {
        size_t length = 0;
        const char *symbol = lw_elf_symbol(&loaded, LW_CPU_ENTRY_SYMBOL, &length);
        bool is_within = false;
        for (lw_segment kind = 0; symbol && kind < LW_SEGMENT_COUNT; kind++) {
            const char *start = loaded.pages.starts[kind];
            is_within |= symbol >= start && symbol + length <= start + loaded.pages.sizes[kind];
        }
        require(!symbol || is_within);
        lw_elf_stack_size(&loaded);
    } else {
        require(log.size > 0);
    }
    lw_elf_unload(&loaded);
    lw_text_free(&log);
    return 0;
}
