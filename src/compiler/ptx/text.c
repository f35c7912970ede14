/* Keeps from NVIDIA's assembler (CUDA 13.0) the instructions that it gets wrong and that LLVM makes only as it selects
 * them. So this works on the text. tests/compiler/gpu_faults.cl has a kernel of each kind. */
#include "compiler/ptx/text.h"

#include "compiler/ir/memory.h"
#include "compiler/ir/reply.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_numbered(const char *name, const char *prefix) {
    return lw_starts_with(name, prefix) && isdigit(name[strlen(prefix)]);
}

/* By LLVM's names for them; 0 for any other, such as one that inline assembly declares. */
static unsigned register_bits(const char *name) {
    if (is_numbered(name, "%rs"))
        return 16;
    if (is_numbered(name, "%r"))
        return 32;
    if (is_numbered(name, "%rd"))
        return 64;
    return 0;
}

/* A store that is narrower than its register should take the low bits. Where a floating-point instruction wrote the
 * register, the assembler converts the number instead, unless a move comes between, which costs no instruction:
 *
 *     add.rn.f64 %rd4, %rd3, %rd2;          add.rn.f64 %rd4, %rd3, %rd2;
 *                                     =>    mov.b64 %rd4, %rd4;
 *     st.global.b32 [%rd1], %rd4;           st.global.b32 [%rd1], %rd4;
 */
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

static const char *next_line(const char *line) {
    const char *end = strchrnul(line, '\n');
    return end + (*end == '\n');
}

static const void *register_key(const char *name) {
    return (const void *)(strtoul(name + strlen("%r"), NULL, 10) | 1UL << 32);
}

/* The 32-bit registers that may become the low half of a 64-bit one, at once or by way of a copy. */
static lw_map find_low_halves(const char *text) {
    lw_map found = {0};
    for (const char *line = text; *line; line = next_line(line)) {
        if (!lw_starts_with(line, "\tcvt.u64.") && !lw_starts_with(line, "\tcvt.s64.") &&
            !lw_starts_with(line, "\tmov.b"))
            continue;
        for (const char *at = line + strcspn(line, ",\n"); *(at += strcspn(at, "%;\n")) == '%'; at++)
            if (register_bits(at) == 32)
                lw_put(&found, register_key(at), (void *)at);
    }
    return found;
}

/* The assembler merges the high half of a product into a 64-bit subtraction from it, and then borrows although the
 * low word that it subtracts is 0. It leaves a whole product alone. Returns the rest of the line.
 *
 *     mul.hi.u32 %r3, %r1, %r2;    =>    mul.wide.u32 %whole, %r1, %r2;
 *                                        mov.b64 {_, %r3}, %whole;
 */
static const char *widen_product(lw_text *out, const char *line, const lw_map *low_halves) {
    const char *type = line + strlen("\tmul.hi."), *gap = type + strcspn(type, " \t\n");
    const char *result = gap + strspn(gap, " \t");
    const char *factors = result + strcspn(result, ",\n"), *end = factors + strcspn(factors, ";\n");
    if (*end != ';' || register_bits(result) != 32 || !lw_get(low_halves, register_key(result)))
        return line;
    lw_text_format(out, "\t{ .reg .b64 %%whole; mul.wide.%.*s%%whole%.*s; mov.b64 {_, %.*s}, %%whole; }",
                   (int)(result - type), type, (int)(end - factors), factors, (int)(factors - result), result);
    return end + 1;
}

lw_bytes lw_guard_ptx_text(lw_bytes ptx) {
    const char *text = lw_format("%.*s", (int)ptx.size, ptx.data);
    lw_map low_halves = find_low_halves(text);
    lw_text out = {0};
    for (const char *line = text; *line; line = next_line(line)) {
        const char *rest = lw_starts_with(line, "\tmul.hi.") ? widen_product(&out, line, &low_halves) : line;
        if (lw_starts_with(line, "\tst."))
            add_moves(&out, line + 1);
        lw_text_append(&out, rest, next_line(line) - rest);
    }
    return lw_whole_text(out);
}

/* Whether the line has the characters, in this order. */
static bool has_in_order(const char *line, const char *characters) {
    for (; *characters; characters++) {
        line += strcspn(line, (char[]){*characters, '\n', '\0'});
        if (*line != *characters)
            return false;
    }
    return true;
}

/* By these names, register_bits knows a register's size. */
static bool declares_known_registers(const char *declaration) {
    static const char *const known[] = {".reg .pred \t%p<", ".reg .b16 \t%rs<",  ".reg .b32 \t%r<",
                                        ".reg .b64 \t%rd<", ".reg .b128 \t%rq<", ".reg .b64 \t%SP"};
    for (size_t i = 0; i < LW_COUNT(known); i++)
        if (lw_starts_with(declaration, known[i]))
            return true;
    return false;
}

static bool is_as_expected(const char *line) {
    /* What each instruction that we read has on its one line. */
    static const struct {
        const char *opcode, *punctuation;
    } forms[] = {{"st.", "[],;"}, {"mul.hi.", "%,,;"}, {"cvt.u64.", "%,;"}, {"cvt.s64.", "%,;"}, {"mov.b", ",;"}};
    const char *opcode = line + strspn(line, " \t");
    if (lw_starts_with(opcode, ".reg"))
        return declares_known_registers(opcode);
    if (*opcode == '@') {
        const char *past_predicate = opcode + strcspn(opcode, " \t\n");
        opcode = past_predicate + strspn(past_predicate, " \t");
    }
    for (size_t i = 0; i < LW_COUNT(forms); i++)
        if (lw_starts_with(opcode, forms[i].opcode))
            return *line == '\t' && opcode == line + 1 && has_in_order(opcode, forms[i].punctuation);
    return true;
}

const char *lw_find_unexpected_ptx(const char *text) {
    bool is_programs_own = false;
    for (const char *line = text; *line; line = next_line(line)) {
        if (lw_starts_with(line, "\t// begin inline asm") || lw_starts_with(line, "\t// end inline asm"))
            is_programs_own = lw_starts_with(line, "\t// begin");
        else if (!is_programs_own && !is_as_expected(line))
            return line;
    }
    return NULL;
}
