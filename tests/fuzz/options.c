/* Build options, mangled names, and our own scans of source text. The compiler frees nothing and leaves by exiting, so
 * this file stands in for its memory and its exit.
 * sources: compiler/front/options.c compiler/front/encoding.c compiler/front/inline_ptx.c
 * sources: compiler/builtins/signature.c base/text_file.c bench/find_function.c */
#include "bench/internal.h"
#include "compiler/builtins/signature.h"
#include "compiler/front/front.h"
#include "compiler/reply.h"
#include "fuzz.h"

#include <setjmp.h>

enum { MAX_BLOCKS = 1 << 16 };

static void *blocks[MAX_BLOCKS];
static size_t block_count;
static jmp_buf refusal;

static void *keep(void *block) {
    require(block && block_count < MAX_BLOCKS);
    return blocks[block_count++] = block;
}

void *lw_allocate(size_t count, size_t size) {
    return keep(calloc(count, size));
}

char *lw_format(const char *format, ...) {
    lw_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    lw_text_vformat(&text, format, arguments);
    va_end(arguments);
    return keep(text.data);
}

lw_bytes lw_whole_text(lw_text text) {
    return (lw_bytes){text.data ? keep(text.data) : "", text.size};
}

void lw_push(lw_list *list, void *item) {
    if (!list->items)
        list->items = keep(malloc(MAX_BLOCKS * sizeof item));
    require(list->count < MAX_BLOCKS);
    list->items[list->count++] = item;
}

void lw_error(LLVMValueRef place, const char *format, ...) {
    require(!place && format);
}

void lw_send_failure(lw_reply_status status) {
    require(status == LW_REPLY_BAD_OPTIONS);
    longjmp(refusal, 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    lw_bytes clean = lw_clean_source((lw_bytes){(const char *)data, size});
    require(clean.data[clean.size] == '\0');
    require(lw_allow_ptx_registers(clean).size >= clean.size);
    const char *string = keep(string_of(data, size));
    require(lw_demangle(string).count <= LW_MAX_PARAMETERS);
    char name[16];
    require(lw_find_function(string, NULL, name, sizeof name) == (*name != '\0'));
    if (!setjmp(refusal)) {
        lw_options options = lw_parse_build_options(clean.data, LW_REQUEST_BUILD);
        require(!options.create_library);
        lw_each (const char *, word, &options.clang)
            require(strlen(word) <= clean.size);
    }
    while (block_count)
        free(blocks[--block_count]);
    return 0;
}
