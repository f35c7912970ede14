/* What the vectorizer needs and LLVM's portable IR cannot say, or would say slowly. */
#include "compiler/cpu/state/processor.h"
#include "compiler/ir/rewrite.h"

LLVMValueRef lw_build_lane_permute(const lw_isa *isa, LLVMBuilderRef builder, LLVMValueRef vector, LLVMValueRef lanes) {
    unsigned width = lw_element_count(LLVMTypeOf(vector));
    if (width == 16 && isa->vector_bytes == 64)
        return lw_call_intrinsic(builder, "llvm.x86.avx512.permvar.si.512", NULL, 0, LW_VALUES(vector, lanes));
    if (width == 8 && isa->vector_bytes >= 32)
        return lw_call_intrinsic(builder, "llvm.x86.avx2.permd", NULL, 0, LW_VALUES(vector, lanes));
    return NULL;
}

static LLVMValueRef repeat(LLVMBuilderRef builder, LLVMValueRef vector, unsigned length) {
    int *picks = lw_new(int, length);
    for (unsigned i = 0; i < length; i++)
        picks[i] = (int)(i % lw_element_count(LLVMTypeOf(vector)));
    return lw_shuffle(builder, vector, NULL, picks, length);
}

LLVMValueRef lw_build_byte_permute(LLVMBuilderRef builder, LLVMValueRef table, LLVMValueRef lanes) {
    unsigned width = lw_element_count(LLVMTypeOf(lanes)), length = LW_MAX(width, 16);
    LLVMValueRef in_range = LLVMBuildAnd(builder, lanes, lw_integer(LLVMTypeOf(lanes), 15), "");
    LLVMValueRef tables = repeat(builder, table, length), picks = repeat(builder, in_range, length);
    const char *name = length == 16 ? "llvm.x86.ssse3.pshuf.b.128" : "llvm.x86.avx2.pshuf.b";
    return repeat(builder, lw_call_intrinsic(builder, name, NULL, 0, LW_VALUES(tables, picks)), width);
}

/* x86 multiplies only the even lanes into 64 bits, so the odd ones take their place for a second product. */
LLVMValueRef lw_build_high_products(LLVMBuilderRef builder, LLVMValueRef vector, LLVMValueRef factor) {
    LLVMTypeRef lanes = LLVMTypeOf(vector);
    unsigned width = lw_element_count(lanes);
    LLVMTypeRef pairs = LLVMVectorType(lw_int_type(64), width / 2);
    LLVMValueRef low_halves = lw_integer(pairs, UINT32_MAX);
    LLVMValueRef both = LLVMBuildBitCast(builder, LLVMBuildFreeze(builder, vector, ""), pairs, "");
    LLVMValueRef factors = LLVMBuildBitCast(builder, lw_splat(builder, factor, width), pairs, "");
    factors = LLVMBuildAnd(builder, factors, low_halves, "");
    LLVMValueRef even_lanes = LLVMBuildAnd(builder, both, low_halves, "");
    LLVMValueRef even = LLVMBuildMul(builder, even_lanes, factors, "");
    LLVMValueRef odd_lanes = LLVMBuildLShr(builder, both, lw_integer(pairs, 32), "");
    LLVMValueRef odd = LLVMBuildMul(builder, odd_lanes, factors, "");

    int *picks = lw_new(int, width);
    for (unsigned lane = 0; lane < width; lane++) {
        unsigned high_half = lane | 1, start_of_source = lane % 2 ? width : 0;
        picks[lane] = start_of_source + high_half;
    }
    odd = LLVMBuildBitCast(builder, odd, lanes, "");
    even = LLVMBuildBitCast(builder, even, lanes, "");
    return lw_shuffle(builder, even, odd, picks, width);
}

void lw_build_streaming_fence(LLVMBuilderRef builder) {
    lw_call_intrinsic(builder, "llvm.x86.sse.sfence", NULL, 0, NULL, 0);
}
