/* Each round merges pairs of sources into one register that holds what the outputs want of them. If that does not
 * fit, each half of the outputs goes on alone. A transposition of n vectors so takes n log n shuffles. */
#include "compiler/cpu/vectorize/permute.h"

#include "compiler/ir/rewrite.h"

/* Numbers the wanted elements within each pair, from 1, and returns how many the fullest pair has. */
static unsigned number_wanted(int *places, unsigned pairs, unsigned pair_length, const lw_selection *outputs,
                              unsigned count) {
    for (const lw_selection *output = outputs; output < outputs + count; output++)
        for (unsigned i = 0; i < output->length; i++)
            if (output->picks[i] >= 0)
                places[output->picks[i]] = 1;
    unsigned most = 0;
    for (unsigned pair = 0; pair < pairs; pair++) {
        unsigned wanted = 0;
        for (unsigned i = pair * pair_length; i < (pair + 1) * pair_length; i++)
            places[i] = places[i] ? ++wanted : 0;
        most = LW_MAX(most, wanted);
    }
    return most;
}

static LLVMValueRef merge_pair(LLVMBuilderRef builder, LLVMValueRef first, LLVMValueRef second, const int *places,
                               unsigned length) {
    int *indexes = lw_new(int, length);
    for (unsigned i = 0; i < length; i++)
        indexes[i] = -1;
    for (unsigned i = 0; i < 2 * lw_element_count(LLVMTypeOf(first)); i++)
        if (places[i])
            indexes[places[i] - 1] = i;
    return lw_shuffle(builder, first, second, indexes, length);
}

void lw_permute(LLVMBuilderRef builder, LLVMValueRef *sources, unsigned source_count, lw_selection *outputs,
                unsigned output_count, unsigned register_length) {
    if (source_count <= 2) {
        for (lw_selection *output = outputs; output < outputs + output_count; output++)
            output->result =
                lw_shuffle(builder, sources[0], source_count > 1 ? sources[1] : NULL, output->picks, output->length);
        return;
    }
    unsigned pairs = LW_DIVIDE_UP(source_count, 2), pair_length = 2 * lw_element_count(LLVMTypeOf(sources[0]));
    int *places = lw_new(int, pairs *pair_length);
    unsigned most = number_wanted(places, pairs, pair_length, outputs, output_count), half = output_count / 2;
    if (most > register_length && half) {
        lw_permute(builder, sources, source_count, outputs, half, register_length);
        lw_permute(builder, sources, source_count, outputs + half, output_count - half, register_length);
        return;
    }

    unsigned length = LW_MIN(register_length, pair_length);
    while (length < most)
        length *= 2;
    LLVMValueRef *merged = lw_new(LLVMValueRef, pairs);
    for (unsigned pair = 0; pair < pairs; pair++) {
        LLVMValueRef second = 2 * pair + 1 < source_count ? sources[2 * pair + 1] : NULL;
        merged[pair] = merge_pair(builder, sources[2 * pair], second, places + pair * pair_length, length);
    }
    for (lw_selection *output = outputs; output < outputs + output_count; output++)
        for (unsigned i = 0; i < output->length; i++) {
            int pick = output->picks[i];
            if (pick < 0)
                continue;
            unsigned pair = pick / pair_length, place_in_pair = places[pick] - 1;
            output->picks[i] = pair * length + place_in_pair;
        }
    lw_permute(builder, merged, pairs, outputs, output_count, register_length);
}
