/* Each round merges pairs of sources into one register that holds what the outputs want of them. If that does not
 * fit, each half of the outputs goes on alone. A transposition of n vectors so takes n log n shuffles. */
#include "compiler/cpu/vectorize/permute.h"

#include "compiler/ir/rewrite.h"

#include <string.h>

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

static unsigned length_in_block(const lw_shuffler *shuffler, LLVMValueRef vector) {
    return lw_element_count(LLVMTypeOf(vector)) / shuffler->blocks;
}

static LLVMValueRef shuffle_each_block(const lw_shuffler *shuffler, LLVMValueRef first, LLVMValueRef second,
                                       const int *picks, unsigned length) {
    int blocks = (int)shuffler->blocks, source_length = (int)length_in_block(shuffler, first);
    int *indexes = lw_new(int, (size_t)blocks *length);
    for (unsigned i = 0; i < blocks * length; i++) {
        int block = (int)(i / length), pick = picks[i % length];
        int source = pick / source_length, element = pick % source_length;
        indexes[i] = pick < 0 ? -1 : (source * blocks + block) * source_length + element;
    }
    return lw_shuffle(shuffler->builder, first, second, indexes, blocks * length);
}

static LLVMValueRef merge_pair(const lw_shuffler *shuffler, LLVMValueRef first, LLVMValueRef second, const int *places,
                               unsigned length) {
    int *indexes = lw_new(int, length);
    for (unsigned i = 0; i < length; i++)
        indexes[i] = -1;
    for (unsigned i = 0; i < 2 * length_in_block(shuffler, first); i++)
        if (places[i])
            indexes[places[i] - 1] = i;
    return shuffle_each_block(shuffler, first, second, indexes, length);
}

void lw_permute(const lw_shuffler *shuffler, LLVMValueRef *sources, unsigned source_count, lw_selection *outputs,
                unsigned output_count) {
    if (source_count <= 2) {
        LLVMValueRef second = source_count > 1 ? sources[1] : NULL;
        for (lw_selection *output = outputs; output < outputs + output_count; output++)
            output->result = shuffle_each_block(shuffler, sources[0], second, output->picks, output->length);
        return;
    }
    unsigned register_length = shuffler->register_length;
    unsigned pairs = LW_DIVIDE_UP(source_count, 2), pair_length = 2 * length_in_block(shuffler, sources[0]);
    int *places = lw_new(int, pairs *pair_length);
    unsigned most = number_wanted(places, pairs, pair_length, outputs, output_count), half = output_count / 2;
    if (most > register_length && half) {
        lw_permute(shuffler, sources, source_count, outputs, half);
        lw_permute(shuffler, sources, source_count, outputs + half, output_count - half);
        return;
    }

    unsigned length = LW_MIN(register_length, pair_length);
    while (length < most)
        length *= 2;
    LLVMValueRef *merged = lw_new(LLVMValueRef, pairs);
    for (unsigned pair = 0; pair < pairs; pair++) {
        LLVMValueRef second = 2 * pair + 1 < source_count ? sources[2 * pair + 1] : NULL;
        merged[pair] = merge_pair(shuffler, sources[2 * pair], second, places + pair * pair_length, length);
    }
    for (lw_selection *output = outputs; output < outputs + output_count; output++)
        for (unsigned i = 0; i < output->length; i++) {
            int pick = output->picks[i];
            if (pick < 0)
                continue;
            unsigned pair = pick / pair_length, place_in_pair = places[pick] - 1;
            output->picks[i] = pair * length + place_in_pair;
        }
    lw_permute(shuffler, merged, pairs, outputs, output_count);
}

/* One block of an output: what it picks within one block of the sources, and which block that is. */
typedef struct {
    unsigned pattern, source_block;
} block_origin;

/* Adds the block's pattern to the others, unless it is among them. Returns false if it draws on both blocks. */
static bool find_origin(const int *picks, int length, lw_selection *patterns, unsigned *count, block_origin *origin) {
    int *own = lw_new(int, length), source_block = -1;
    for (int i = 0; i < length; i++) {
        int block = picks[i] / length % 2, source = picks[i] / length / 2;
        if (picks[i] >= 0 && source_block >= 0 && block != source_block)
            return false;
        source_block = picks[i] < 0 ? source_block : block;
        own[i] = picks[i] < 0 ? -1 : source * length + picks[i] % length;
    }
    *origin = (block_origin){0, LW_MAX(source_block, 0)};
    while (origin->pattern < *count && memcmp(patterns[origin->pattern].picks, own, length * sizeof *own) != 0)
        origin->pattern++;
    if (origin->pattern == *count)
        patterns[(*count)++] = (lw_selection){own, length, NULL};
    return true;
}

bool lw_permute_by_blocks(LLVMBuilderRef builder, LLVMValueRef *sources, unsigned source_count, lw_selection *outputs,
                          unsigned output_count) {
    unsigned length = lw_element_count(LLVMTypeOf(sources[0])) / 2, blocks = outputs[0].length / length;
    if (outputs[0].length != length && outputs[0].length != 2 * length)
        return false;
    lw_selection *patterns = lw_new(lw_selection, (size_t)output_count * blocks);
    block_origin *origins = lw_new(block_origin, (size_t)output_count * blocks);
    unsigned pattern_count = 0;
    for (unsigned i = 0; i < output_count * blocks; i++)
        if (!find_origin(outputs[i / blocks].picks + i % blocks * length, length, patterns, &pattern_count,
                         &origins[i]))
            return false;
    lw_permute(&(lw_shuffler){builder, length, 2}, sources, source_count, patterns, pattern_count);
    for (unsigned at = 0; at < output_count; at++) {
        const block_origin *own = origins + (size_t)at * blocks;
        int *picks = outputs[at].picks;
        for (unsigned i = 0; i < blocks * length; i++)
            picks[i] = (int)((i / length * 2 + own[i / length].source_block) * length + i % length);
        LLVMValueRef first = patterns[own[0].pattern].result, second = patterns[own[blocks - 1].pattern].result;
        outputs[at].result = lw_shuffle(builder, first, second, picks, blocks * length);
    }
    return true;
}

LLVMValueRef lw_concatenate(LLVMBuilderRef builder, LLVMValueRef *pieces, unsigned count) {
    for (; count > 1; count /= 2) {
        unsigned length = 2 * lw_element_count(LLVMTypeOf(pieces[0]));
        int *picks = lw_new(int, length);
        for (unsigned i = 0; i < length; i++)
            picks[i] = (int)i;
        for (size_t pair = 0; pair < count / 2; pair++)
            pieces[pair] = lw_shuffle(builder, pieces[2 * pair], pieces[2 * pair + 1], picks, length);
    }
    return pieces[0];
}
