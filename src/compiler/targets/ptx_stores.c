/* A store that is narrower than its register should take the low bits. Where a floating-point instruction wrote the
 * register, NVIDIA's assembler (CUDA 13.0) converts the number instead, unless a move comes between:
 *
 *     add.rn.f64 %rd4, %rd3, %rd2;          add.rn.f64 %rd4, %rd3, %rd2;
 *                                     =>    mov.b64 %rd4, %rd4;
 *     st.global.b32 [%rd1], %rd4;           st.global.b32 [%rd1], %rd4;
 *
 * LLVM makes such stores only as it selects instructions, so this works on the text. The move costs no instruction. */
#include "compiler/reply.h"
#include "compiler/targets/ptx.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* By LLVM's names for them; 0 for any other. */
static unsigned register_bits(const char *name) {
    if (name[1] != 'r')
        return 0;
    return isdigit(name[2]) ? 32 : name[2] == 's' ? 16 : name[2] == 'd' ? 64 : 0;
}

static void add_moves(lw_text *out, const char *store) {
    const char *bits = store + strcspn(store, " \t\n");
    while (isdigit(bits[-1]))
        bits--;
    for (const char *at = store + strcspn(store, "]\n"); *(at += strcspn(at, "%;\n")) == '%'; at++) {
        int length = (int)strcspn(at, ",};\n");
        if (register_bits(at) > strtoul(bits, NULL, 10))
            lw_text_format(out, "\tmov.b%u \t%.*s, %.*s;\n", register_bits(at), length, at, length, at);
    }
}

lw_bytes lw_guard_narrow_stores(lw_bytes ptx) {
    lw_text out = {0};
    for (const char *line = lw_format("%.*s", (int)ptx.size, ptx.data), *end; *line; line = end) {
        end = strchrnul(line, '\n');
        end += *end == '\n';
        if (lw_starts_with(line, "\tst."))
            add_moves(&out, line + 1);
        lw_text_append(&out, line, end - line);
    }
    return lw_whole_text(out);
}
