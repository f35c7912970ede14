/* Turns the primitives for matrices, which library/primitives.h describes, into instructions. */
#include "compiler/analysis/instructions.h"
#include "compiler/ir/rewrite.h"
#include "compiler/library/matrix_formats.h"
#include "compiler/ptx/members.h"
#include "compiler/ptx/passes.h"

#include <string.h>

enum { TILES = 4, TILE_ROWS = 8, ROW_BYTES = 16 };

static LLVMValueRef word_from(LLVMBuilderRef builder, LLVMValueRef word, LLVMValueRef lane) {
    return lw_nvvm(builder, "shfl.sync.idx.i32", lw_int32(LW_WHOLE_WARP), word, lane, lw_int32(LW_CUDA_WARP_SIZE - 1));
}

/* words[i] = words[i ^ mask], for a mask that differs between lanes. */
static void swap_words(LLVMBuilderRef builder, LLVMValueRef words[TILES], LLVMValueRef mask) {
    for (unsigned bit = 1; bit < TILES; bit *= 2) {
        LLVMValueRef swaps = LLVMBuildIsNotNull(builder, LLVMBuildAnd(builder, mask, lw_int32(bit), ""), "");
        LLVMValueRef before[TILES];
        memcpy(before, words, sizeof before);
        for (unsigned i = 0; i < TILES; i++)
            words[i] = LLVMBuildSelect(builder, swaps, before[i ^ bit], before[i], "");
    }
}

/* A lane has a place among the rows, 8 * tile + row, and one among the tiles, 4 * row + word. In shuffle i, the words
 * move for which tile ^ word is i, so that each lane gives one and takes one. */
static void exchange_words(LLVMBuilderRef builder, LLVMValueRef words[TILES], bool makes_tiles) {
    LLVMValueRef lane = lw_lane_in_warp(builder);
    LLVMValueRef tile = LLVMBuildUDiv(builder, lane, lw_int32(TILE_ROWS), "");
    LLVMValueRef word = LLVMBuildURem(builder, lane, lw_int32(TILES), "");
    LLVMValueRef row = makes_tiles ? LLVMBuildUDiv(builder, lane, lw_int32(TILES), "")
                                   : LLVMBuildURem(builder, lane, lw_int32(TILE_ROWS), "");
    LLVMValueRef giving = makes_tiles ? tile : word, taking = makes_tiles ? word : tile;
    LLVMValueRef start = LLVMBuildMul(builder, row, lw_int32(makes_tiles ? 1 : TILES), "");
    swap_words(builder, words, giving);
    for (unsigned i = 0; i < TILES; i++) {
        LLVMValueRef partner = LLVMBuildXor(builder, taking, lw_int32(i), "");
        LLVMValueRef distance = LLVMBuildMul(builder, partner, lw_int32(makes_tiles ? TILE_ROWS : 1), "");
        words[i] = word_from(builder, words[i], LLVMBuildAdd(builder, start, distance, ""));
    }
    swap_words(builder, words, taking);
}

/* The even rows make four tiles, and so do the odd ones. */
static LLVMValueRef exchange_sums(LLVMBuilderRef builder, LLVMValueRef sums, bool makes_tiles) {
    LLVMValueRef bits = LLVMBuildBitCast(builder, sums, LLVMVectorType(lw_int_type(32), 2 * TILES), "");
    for (unsigned parity = 0; parity < 2; parity++) {
        LLVMValueRef words[TILES];
        for (unsigned i = 0; i < TILES; i++)
            words[i] = lw_element_of(builder, bits, 2 * i + parity);
        exchange_words(builder, words, makes_tiles);
        for (unsigned i = 0; i < TILES; i++)
            bits = lw_with_element(builder, bits, 2 * i + parity, words[i]);
    }
    return LLVMBuildBitCast(builder, bits, LLVMTypeOf(sums), "");
}

/* Each square of 4 x 4 words is transposed, and the two beside the diagonal trade places. */
static LLVMValueRef transpose_words(LLVMBuilderRef builder, LLVMValueRef tiles) {
    enum { LOWER_HALF = LW_CUDA_WARP_SIZE / 2 };
    LLVMValueRef lane = lw_lane_in_warp(builder), side = lw_int32(TILES);
    LLVMValueRef half = LLVMBuildAnd(builder, lane, lw_int32(LOWER_HALF), "");
    LLVMValueRef row = LLVMBuildURem(builder, LLVMBuildUDiv(builder, lane, side, ""), side, "");
    LLVMValueRef column = LLVMBuildURem(builder, lane, side, "");
    LLVMValueRef in_square = LLVMBuildOr(builder, LLVMBuildMul(builder, column, side, ""), row, "");
    LLVMValueRef mirror = LLVMBuildOr(builder, half, in_square, "");
    LLVMValueRef far_mirror = LLVMBuildXor(builder, mirror, lw_int32(LOWER_HALF), "");

    LLVMValueRef is_lower = LLVMBuildIsNotNull(builder, half, "");
    LLVMValueRef left = lw_element_of(builder, tiles, 0), right = lw_element_of(builder, tiles, 1);
    LLVMValueRef on_diagonal = word_from(builder, LLVMBuildSelect(builder, is_lower, right, left, ""), mirror);
    LLVMValueRef beside = word_from(builder, LLVMBuildSelect(builder, is_lower, left, right, ""), far_mirror);
    tiles = lw_with_element(builder, tiles, 0, LLVMBuildSelect(builder, is_lower, beside, on_diagonal, ""));
    return lw_with_element(builder, tiles, 1, LLVMBuildSelect(builder, is_lower, on_diagonal, beside, ""));
}

/* For an instruction that the whole warp runs as one. */
static LLVMValueRef call_assembly(LLVMBuilderRef builder, const char *text, const char *registers, LLVMTypeRef result,
                                  LLVMValueRef *arguments, unsigned count) {
    LLVMTypeRef *parameters = lw_new(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        parameters[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = LLVMFunctionType(result, parameters, count, false);
    LLVMValueRef assembly = LLVMGetInlineAsm(type, text, strlen(text), registers, strlen(registers), true, false,
                                             LLVMInlineAsmDialectATT, false);
    LLVMValueRef call = LLVMBuildCall2(builder, type, assembly, arguments, count, "");
    LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, lw_attribute("convergent", 0));
    return call;
}

static LLVMValueRef vector_of_fields(LLVMBuilderRef builder, LLVMValueRef fields, LLVMTypeRef type) {
    LLVMValueRef vector = LLVMGetPoison(type);
    for (unsigned i = 0; i < lw_element_count(type); i++)
        vector = lw_with_element(builder, vector, i, LLVMBuildExtractValue(builder, fields, i, ""));
    return vector;
}

/* Whether it takes neighbouring elements of its first operand, in their order. */
static bool is_slice(LLVMValueRef value) {
    if (lw_opcode(value) != LLVMShuffleVector)
        return false;
    int first = LLVMGetMaskValue(value, 0), count = (int)LLVMGetNumMaskElements(value);
    for (int i = 0; i < count; i++)
        if (LLVMGetMaskValue(value, i) != first + i)
            return false;
    return first >= 0 && first + count <= (int)lw_element_count(LLVMTypeOf(LLVMGetOperand(value, 0)));
}

/* NULL unless the call's rows come straight from shared memory, where one instruction can load them as tiles. */
static LLVMValueRef load_as_tiles(const lw_unit *unit, LLVMValueRef call, bool transposes) {
    LLVMValueRef load = LLVMGetOperand(call, 0);
    uint64_t offset = 0;
    for (; lw_opcode(load) == LLVMBitCast || is_slice(load); load = LLVMGetOperand(load, 0))
        if (is_slice(load))
            offset += LLVMGetMaskValue(load, 0) * lw_size_of(unit->module, lw_element_type(LLVMTypeOf(load)));
    bool is_plain_load = lw_opcode(load) == LLVMLoad && !LLVMGetVolatile(load) && !LLVMIsAtomic(load);
    if (!is_plain_load || !lw_points_to(lw_address_of(load), LW_LOCAL))
        return NULL;
    bool is_aligned = LLVMGetAlignment(load) >= ROW_BYTES && offset % ROW_BYTES == 0;
    if (!is_aligned || LLVMGetInstructionParent(load) != LLVMGetInstructionParent(call))
        return NULL;
    LLVMBuilderRef builder = lw_builder_before(load);
    LLVMValueRef address = lw_byte_offset(builder, lw_address_of(load), lw_int64((int64_t)offset));
    const char *intrinsic = lw_format("llvm.nvvm.ldmatrix.sync.aligned.m8n8.x4%s.b16", transposes ? ".trans" : "");
    LLVMValueRef tiles = lw_call_intrinsic(builder, intrinsic, LW_TYPES(LLVMTypeOf(address)), &address, 1);
    return vector_of_fields(builder, tiles, LLVMTypeOf(call));
}

static LLVMValueRef make_tiles(const lw_unit *unit, LLVMValueRef call, bool transposes) {
    LLVMValueRef tiles = load_as_tiles(unit, call, transposes);
    if (tiles)
        return tiles;
    LLVMBuilderRef builder = lw_builder_before(call);
    LLVMValueRef words[TILES];
    for (unsigned i = 0; i < TILES; i++)
        words[i] = lw_element_of(builder, LLVMGetOperand(call, 0), i);
    exchange_words(builder, words, true);
    tiles = LLVMGetPoison(LLVMTypeOf(call));
    for (unsigned i = 0; i < TILES; i++) {
        static const char transposition[] = "movmatrix.sync.aligned.m8n8.trans.b16 $0, $1;";
        if (transposes)
            words[i] = call_assembly(builder, transposition, "=r,r", lw_int_type(32), &words[i], 1);
        tiles = lw_with_element(builder, tiles, i, words[i]);
    }
    return tiles;
}

static LLVMValueRef multiply(LLVMValueRef call) {
    enum { LEFT, RIGHT, SUMS, LEFT_FORMAT, RIGHT_FORMAT, REGISTERS = 10 };
    static const struct {
        const char *type, *sum_type;
        unsigned k;
    } formats[] = {
        [LW_MATRIX_F16] = {"f16", "f32", 16}, [LW_MATRIX_BF16] = {"bf16", "f32", 16},
        [LW_MATRIX_I8] = {"s8", "s32", 32},   [LW_MATRIX_U8] = {"u8", "s32", 32},
        [LW_MATRIX_I4] = {"s4", "s32", 64},   [LW_MATRIX_U4] = {"u4", "s32", 64},
    };
    lw_matrix_format left = LLVMConstIntGetZExtValue(LLVMGetOperand(call, LEFT_FORMAT));
    lw_matrix_format right = LLVMConstIntGetZExtValue(LLVMGetOperand(call, RIGHT_FORMAT));
    const char *text = lw_format("mma.sync.aligned.m16n8k%u.row.col.%s.%s.%s.%s "
                                 "{$0, $1, $2, $3}, {$4, $5, $6, $7}, {$8, $9}, {$10, $11, $12, $13};",
                                 formats[left].k, formats[left].sum_type, formats[left].type, formats[right].type,
                                 formats[left].sum_type);
    LLVMTypeRef sum = lw_element_type(LLVMTypeOf(call));
    const char *registers = lw_is_real(sum) ? "=f,=f,=f,=f,r,r,r,r,r,r,f,f,f,f" : "=r,=r,=r,=r,r,r,r,r,r,r,r,r,r,r";

    LLVMBuilderRef builder = lw_builder_before(call);
    LLVMValueRef arguments[REGISTERS];
    unsigned count = 0;
    for (unsigned operand = LEFT; operand <= SUMS; operand++)
        for (unsigned i = 0; i < lw_element_count(LLVMTypeOf(LLVMGetOperand(call, operand))); i++)
            arguments[count++] = lw_element_of(builder, LLVMGetOperand(call, operand), i);
    LLVMTypeRef sums = LLVMStructTypeInContext(lw_context(), LW_TYPES(sum, sum, sum, sum), false);
    return vector_of_fields(builder, call_assembly(builder, text, registers, sums, arguments, count), LLVMTypeOf(call));
}

static LLVMValueRef lower(const lw_unit *unit, LLVMValueRef call) {
    if (lw_calls(call, "__lw_warp_multiply"))
        return multiply(call);
    if (lw_calls(call, LW_SUMS_TO_TILES) || lw_calls(call, LW_SUMS_FROM_TILES))
        return exchange_sums(lw_builder_before(call), LLVMGetOperand(call, 0), lw_calls(call, LW_SUMS_TO_TILES));
    if (lw_calls(call, "__lw_warp_transposed_words"))
        return transpose_words(lw_builder_before(call), LLVMGetOperand(call, 0));
    return make_tiles(unit, call, lw_calls(call, "__lw_warp_transposed_tiles"));
}

void lw_lower_matrix_primitives(lw_unit *unit) {
    if (!lw_uses_primitive(unit, LW_WARP_PRIMITIVE))
        return;
    lw_each_in_function (call, unit->root)
        if (lw_starts_with(lw_callee_name(call), LW_WARP_PRIMITIVE))
            lw_replace(call, lower(unit, call));
}
