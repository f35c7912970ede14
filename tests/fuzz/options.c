/* Build options, mangled names, and our own scans of source text and of PTX, where a kernel's inline assembly ends
 * up. The compiler leaves by exiting, so this file stands in for that.
 * sources: compiler/front/options.c compiler/front/encoding.c compiler/front/marks.c compiler/front/inline_ptx.c
 * sources: compiler/builtins/signature.c compiler/ptx/text.c base/text_file.c tools/bench/find_function.c */
#include "compiler/builtins/signature.h"
#include "compiler/front/front.h"
#include "compiler/ir/reply.h"
#include "compiler/ptx/text.h"
#include "compiler_memory.h"
#include "tools/bench/internal.h"

#include <setjmp.h>

static jmp_buf refusal;

void lw_error(LLVMValueRef place, const char *format, ...) {
    require(!place && format);
}

void lw_send_failure(lw_reply_status status) {
    require(status == LW_REPLY_BAD_OPTIONS);
    longjmp(refusal, 1);
}

void lw_fatal(const char *format, ...) {
    require(format);
    longjmp(refusal, 1);
}

static void scan_source(lw_bytes source) {
    lw_bytes clean = lw_clean_source("source", source);
    require(clean.data[clean.size] == '\0');
    require(lw_allow_ptx_registers(clean).size >= clean.size);
    lw_find_unexpected_ptx(clean.data);
    require(lw_guard_ptx_text(clean).size >= strlen(clean.data));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!setjmp(refusal))
        scan_source((lw_bytes){(const char *)data, size});
    const char *string = keep(string_of(data, size));
    require(lw_demangle(string).count <= LW_MAX_PARAMETERS);
    lw_text name = {0};
    for (const char *rest = string; lw_next_function(&rest, &name);)
        require(name.size > 0);
    lw_text_free(&name);
    if (!setjmp(refusal)) {
        lw_options options = lw_parse_build_options(string, LW_REQUEST_BUILD);
        require(!options.create_library);
        lw_each (const char *, word, &options.clang)
            require(strlen(word) <= size);
    }
    free_blocks();
    return 0;
}
