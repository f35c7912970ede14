/* Rewrites of SPIR-V that go before the validator, and so trust nothing in the module. */
#include "abi/spirv.h"
#include "compiler/spirv/spirv.h"

extern inline void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

enum { WORD = sizeof(uint32_t) };

void lw_add_spirv(lw_text *out, SpvOp opcode, const uint32_t *operands, size_t count) {
    lw_write_u32(out, (count + 1) << SpvWordCountShift | opcode);
    lw_text_append(out, operands, count * WORD);
}

lw_text lw_spell_out_zeros(lw_bytes module) {
    lw_text out = {0};
    lw_map scalar_bits = {0};
    lw_spirv_cursor at = lw_spirv_start(module);
    lw_text_append(&out, module.data, at.rest.data - module.data);
    while (lw_spirv_next(&at)) {
        uint32_t type = lw_spirv_word(&at, 1), second = lw_spirv_word(&at, 2);
        if (at.opcode == SpvOpTypeBool || at.opcode == SpvOpTypeInt || at.opcode == SpvOpTypeFloat)
            lw_put(&scalar_bits, lw_id_key(type), (void *)(uintptr_t)LW_MAX(second, 1));
        uintptr_t bits = at.opcode == SpvOpConstantNull ? (uintptr_t)lw_get(&scalar_bits, lw_id_key(type)) : 0;
        if (bits == 1)
            lw_add_spirv(&out, SpvOpConstantFalse, LW_WORDS(type, second));
        else if (bits && bits <= 64)
            lw_add_spirv(&out, SpvOpConstant, (uint32_t[]){type, second, 0, 0}, 2 + LW_DIVIDE_UP(bits, 32));
        else
            lw_text_append(&out, at.words, (size_t)at.word_count * WORD);
    }
    lw_text_append(&out, at.rest.data, at.rest.size);
    return out;
}

lw_text lw_drop_internal_linkage(lw_bytes module) {
    enum { INTERNAL = SpvLinkageTypeMax - 1 };
    lw_text out = {0};
    lw_spirv_cursor at = lw_spirv_start(module);
    lw_text_append(&out, module.data, at.rest.data - module.data);
    while (lw_spirv_next(&at))
        if (at.opcode != SpvOpDecorate || lw_spirv_word(&at, 2) != SpvDecorationLinkageAttributes ||
            lw_spirv_word(&at, at.word_count - 1) != INTERNAL)
            lw_text_append(&out, at.words, (size_t)at.word_count * WORD);
    lw_text_append(&out, at.rest.data, at.rest.size);
    return out;
}
