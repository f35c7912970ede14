/* The translator knows a sampled image only as the direct result of OpSampledImage, and only for sampling. */
#include "compiler/spirv/rewriter.h"

bool lw_rewrite_images(lw_rewriter *state, lw_instruction *old) {
    const lw_instruction *sampled = lw_definition(state, old->words[LW_FIRST_OPERAND]);
    switch (old->opcode) {
    case SpvOpImage:
        lw_redefine(state, old, SpvOpCopyObject, sampled->words[3]);
        return true;
    case SpvOpCopyObject:
        if (sampled->opcode != SpvOpSampledImage)
            return false;
        lw_redefine(state, old, SpvOpSampledImage, sampled->words[3], sampled->words[4]);
        return true;
    case SpvOpImageQueryLevels: /* No device has mipmaps. */
        lw_redefine(state, old, SpvOpCopyObject, lw_constant(state, old->type, 1));
        return true;
    default:
        return false;
    }
}
