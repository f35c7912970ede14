/* SPIR-V's header, its stream of instructions, and its specialization constants. */
#include "abi/spirv.h"

#include "base/file.h"
#include "base/os/mutex.h"
#include "base/os/path.h"
#include "base/settings.h"

#include <stdio.h>
#include <string.h>

enum { MAGIC = 0x07230203, WORD = 4, HEADER_SIZE = 5 * WORD, DECORATION_SPEC_ID = 1 };
enum { OP_TYPE_INT = 21, OP_TYPE_FLOAT = 22, OP_SPEC_TRUE = 48, OP_SPEC_FALSE = 49, OP_SPEC = 50, OP_DECORATE = 71 };

static char own_translator[LW_PATH_SIZE];

static void find_own_translator(void) {
    lw_text path = {0};
    if (lw_own_path("lib/lanework/lanework-spirv", &path))
        snprintf(own_translator, sizeof own_translator, "%s", path.data);
    lw_text_free(&path);
}

const char *lw_spirv_translator(void) {
    static lw_once once;
    lw_run_once(&once, find_own_translator);
    const char *chosen = lw_setting_text(LW_SETTING_SPIRV_TRANSLATOR);
    const char *path = chosen ? chosen : own_translator;
    return lw_may_access(path, LW_MAY_RUN) ? path : NULL;
}

static uint32_t load(const char *bytes) {
    uint32_t word;
    memcpy(&word, bytes, WORD);
    return word;
}

bool lw_is_spirv(lw_bytes bytes) {
    return bytes.size >= HEADER_SIZE && (load(bytes.data) == MAGIC || load(bytes.data) == __builtin_bswap32(MAGIC));
}

void lw_spirv_to_native(char *module, size_t size) {
    if (size < WORD || load(module) == MAGIC)
        return;
    for (size_t at = 0; at + WORD <= size; at += WORD)
        memcpy(module + at, &(uint32_t){__builtin_bswap32(load(module + at))}, WORD);
}

lw_spirv_cursor lw_spirv_start(lw_bytes module) {
    size_t skipped = LW_MIN(module.size, HEADER_SIZE);
    return (lw_spirv_cursor){.rest = {module.data + skipped, module.size - skipped}};
}

bool lw_spirv_next(lw_spirv_cursor *cursor) {
    uint32_t first = cursor->rest.size >= WORD ? load(cursor->rest.data) : 0;
    size_t size = (size_t)(first >> 16) * WORD;
    if (size == 0 || size > cursor->rest.size)
        return false;
    *cursor = (lw_spirv_cursor){
        .rest = {cursor->rest.data + size, cursor->rest.size - size},
        .words = cursor->rest.data,
        .opcode = first & 0xffff,
        .word_count = first >> 16,
    };
    return true;
}

uint32_t lw_spirv_word(const lw_spirv_cursor *cursor, uint32_t index) {
    return index < cursor->word_count ? load(cursor->words + (size_t)index * WORD) : 0;
}

/* Goes on to the next constant that is decorated with the id: several may share one. */
static bool next_constant(lw_bytes module, uint32_t id, lw_spirv_cursor *decoration, lw_spirv_cursor *constant) {
    while (lw_spirv_next(decoration)) {
        if (decoration->opcode != OP_DECORATE || lw_spirv_word(decoration, 2) != DECORATION_SPEC_ID ||
            lw_spirv_word(decoration, 3) != id)
            continue;
        for (*constant = lw_spirv_start(module); lw_spirv_next(constant);)
            if (constant->opcode >= OP_SPEC_TRUE && constant->opcode <= OP_SPEC &&
                lw_spirv_word(constant, 2) == lw_spirv_word(decoration, 1))
                return true;
    }
    return false;
}

static size_t size_of(lw_bytes module, const lw_spirv_cursor *constant) {
    if (constant->opcode != OP_SPEC)
        return 1;
    for (lw_spirv_cursor type = lw_spirv_start(module); lw_spirv_next(&type);) {
        if ((type.opcode != OP_TYPE_INT && type.opcode != OP_TYPE_FLOAT) ||
            lw_spirv_word(&type, 1) != lw_spirv_word(constant, 1))
            continue;
        size_t size = lw_spirv_word(&type, 2) / 8;
        return 3 + LW_DIVIDE_UP(size, WORD) == constant->word_count ? size : 0;
    }
    return 0;
}

size_t lw_spirv_constant_size(lw_bytes module, uint32_t id) {
    lw_spirv_cursor decoration = lw_spirv_start(module), constant;
    return next_constant(module, id, &decoration, &constant) ? size_of(module, &constant) : 0;
}

void lw_spirv_specialize(char *module, size_t size, uint32_t id, const void *value) {
    lw_bytes bytes = {module, size};
    size_t value_size = lw_spirv_constant_size(bytes, id);
    lw_spirv_cursor decoration = lw_spirv_start(bytes), constant;
    while (value_size && next_constant(bytes, id, &decoration, &constant)) {
        char *words = module + (constant.words - module);
        if (size_of(bytes, &constant) != value_size)
            continue;
        if (constant.opcode == OP_SPEC)
            memcpy(words + 3 * WORD, value, value_size);
        else
            words[0] = *(const char *)value ? OP_SPEC_TRUE : OP_SPEC_FALSE;
    }
}
