/* psadbw, pmaddwd and psraw. pmaddubsw is of no use, as it saturates. */
#include "compiler/cpu/x86/packed.h"

#include "compiler/ir/rewrite.h"

static LLVMValueRef as_elements(LLVMBuilderRef builder, LLVMValueRef words, unsigned bits) {
    unsigned count = lw_element_count(LLVMTypeOf(words)) * 32 / bits;
    return LLVMBuildBitCast(builder, words, LLVMVectorType(lw_int_type(bits), count), "");
}

static LLVMValueRef call(LLVMBuilderRef builder, const char *stem, unsigned bits, LLVMValueRef a, LLVMValueRef b) {
    unsigned lanes = lw_element_count(LLVMTypeOf(a));
    const char *name = lw_format(lanes == 4 ? "llvm.x86.sse2.%s" : "llvm.x86.avx2.%s", stem);
    if (lanes == 16)
        name = bits == 8 ? "llvm.x86.avx512.psad.bw.512" : "llvm.x86.avx512.pmaddw.d.512";
    /* An inactive lane may be poison, which must not reach the others. */
    LLVMValueRef left = as_elements(builder, LLVMBuildFreeze(builder, a, ""), bits);
    LLVMValueRef right = as_elements(builder, LLVMBuildFreeze(builder, b, ""), bits);
    return LLVMBuildBitCast(builder, lw_call_intrinsic(builder, name, NULL, 0, LW_VALUES(left, right)), LLVMTypeOf(a),
                            "");
}

/* `pattern` picks four of the two operands' eight words, in each block of four lanes. */
static LLVMValueRef shuffle_blocks(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b, const int pattern[4]) {
    int lanes = (int)lw_element_count(LLVMTypeOf(a)), *picks = lw_new(int, lanes);
    for (int lane = 0; lane < lanes; lane++)
        picks[lane] = pattern[lane % 4] / 4 * lanes + lane / 4 * 4 + pattern[lane % 4] % 4;
    return lw_shuffle(builder, a, b, picks, lanes);
}

/* The instruction adds up eight bytes, so a lane's two words are first brought side by side. */
LLVMValueRef lw_build_sum_of_distances(LLVMBuilderRef builder, LLVMValueRef *operands) {
    static const int interleave[2][4] = {{0, 4, 1, 5}, {2, 6, 3, 7}}, low_words[4] = {0, 2, 4, 6};
    LLVMValueRef sums[2];
    for (unsigned half = 0; half < 2; half++) {
        LLVMValueRef left = shuffle_blocks(builder, operands[0], operands[1], interleave[half]);
        LLVMValueRef right = shuffle_blocks(builder, operands[2], operands[3], interleave[half]);
        sums[half] = call(builder, "psad.bw", 8, left, right);
    }
    return shuffle_blocks(builder, sums[0], sums[1], low_words);
}

LLVMValueRef lw_build_dot_of_shorts(LLVMBuilderRef builder, LLVMValueRef *operands) {
    return call(builder, "pmadd.wd", 16, operands[0], operands[1]);
}

LLVMValueRef lw_build_high_bytes(LLVMBuilderRef builder, LLVMValueRef *operands) {
    LLVMValueRef shorts = as_elements(builder, operands[0], 16);
    LLVMValueRef shifted = LLVMBuildAShr(builder, shorts, lw_integer(LLVMTypeOf(shorts), 8), "");
    return LLVMBuildBitCast(builder, shifted, LLVMTypeOf(operands[0]), "");
}
