/* What compiled kernels may call in this process: the checker, and what LLVM uses in place of an instruction. */
#include "driver/cpu/elf.h"

#include <string.h>

#define BOTH(apply, name) apply(name) apply(name##f)

/* clang-format off */
#define IMPORTS(apply) \
    apply(memcpy) apply(memmove) apply(memset) apply(memcmp) apply(bcmp) \
    BOTH(apply, floor) BOTH(apply, ceil) BOTH(apply, trunc) BOTH(apply, rint) BOTH(apply, nearbyint) \
    BOTH(apply, round) BOTH(apply, roundeven) BOTH(apply, fma) BOTH(apply, fmod) BOTH(apply, sqrt) \
    BOTH(apply, fmin) BOTH(apply, fmax) BOTH(apply, ldexp) BOTH(apply, frexp) \
    BOTH(apply, sin) BOTH(apply, cos) BOTH(apply, sincos) BOTH(apply, tan) BOTH(apply, pow) \
    BOTH(apply, exp) BOTH(apply, exp2) BOTH(apply, exp10) BOTH(apply, log) BOTH(apply, log2) BOTH(apply, log10) \
    apply(__extendhfsf2) apply(__extendhfdf2) apply(__truncsfhf2) apply(__truncdfhf2) \
    apply(__divti3) apply(__udivti3) apply(__modti3) apply(__umodti3) apply(__powisf2) apply(__powidf2) \
    apply(lw_check_access) apply(lw_check_copy) apply(lw_check_fill) apply(lw_check_assigned) \
    apply(lw_check_fences) apply(lw_check_arrival) apply(lw_check_departure)
/* clang-format on */

/* Only their addresses matter here, so they are declared under other names and all with one type. */
#define DECLARE(name) void lw_imported_##name(void) __asm__(#name);
IMPORTS(DECLARE)

#define ROW(name) {#name, lw_imported_##name},
static const struct {
    const char *name;
    void (*function)(void);
} imports[] = {IMPORTS(ROW)};

uintptr_t lw_elf_import(const char *name) {
    for (size_t i = 0; i < LW_COUNT(imports); i++)
        if (strcmp(imports[i].name, name) == 0)
            return (uintptr_t)imports[i].function;
    return 0;
}
