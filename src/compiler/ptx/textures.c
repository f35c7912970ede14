/* The primitives that read textures. They become assembly, since LLVM has no gather from a layer, and only once LLVM
 * has merged and dropped what it can. */
#include "compiler/ir/rewrite.h"
#include "compiler/ptx/passes.h"

#include <string.h>

enum { CHANNELS = 4 };
enum { TEXTURE, X, Y, LAYER, FORMAT, NUMBER };

static const struct {
    const char *primitive, *instruction;
} reads[] = {
    {"__lw_filter_texture", "tex"},
    {"__lw_gather_first", "tld4.r"},
    {"__lw_gather_second", "tld4.g"},
    {"__lw_gather_words", "tld4.r"},
};

static long long constant_or_any(LLVMValueRef call, unsigned index) {
    LLVMValueRef operand = LLVMGetOperand(call, index);
    return LLVMIsAConstantInt(operand) ? (long long)LLVMConstIntGetZExtValue(operand) : -1;
}

static void lower_read(LLVMValueRef call, const char *instruction, bool has_layers) {
    LLVMTypeRef channel = lw_element_type(LLVMTypeOf(call));
    bool gives_floats = lw_is_kind(channel, LLVMFloatTypeKind);
    char *text =
        lw_format("%s.%s.v4.%s.f32 {$0, $1, $2, $3}, [$4, {%s}]; " LW_CUDA_TEXTURE_MARK "%lld %lld", instruction,
                  has_layers ? "a2d" : "2d", gives_floats ? "f32" : "u32", has_layers ? "$7, $5, $6, $6" : "$5, $6",
                  constant_or_any(call, FORMAT), constant_or_any(call, NUMBER));
    char *registers = lw_format("%s,l,f,f,r", gives_floats ? "=f,=f,=f,=f" : "=r,=r,=r,=r");

    LLVMValueRef arguments[LAYER + 1];
    unsigned count = LW_COUNT(arguments);
    for (unsigned i = TEXTURE; i <= LAYER; i++)
        arguments[i] = LLVMGetOperand(call, i);
    LLVMTypeRef results = LLVMStructTypeInContext(lw_context(), LW_TYPES(channel, channel, channel, channel), false);
    LLVMTypeRef type = LLVMFunctionType(results, lw_parameter_types(LLVMGetCalledValue(call), 0), count, false);
    LLVMValueRef assembly = LLVMGetInlineAsm(type, text, strlen(text), registers, strlen(registers), false, false,
                                             LLVMInlineAsmDialectATT, false);

    LLVMBuilderRef builder = lw_builder_before(call);
    LLVMValueRef read = LLVMBuildCall2(builder, type, assembly, arguments, count, "");
    LLVMValueRef channels = LLVMGetPoison(LLVMTypeOf(call));
    for (unsigned i = 0; i < CHANNELS; i++)
        channels = lw_with_element(builder, channels, i, LLVMBuildExtractValue(builder, read, i, ""));
    lw_replace(call, channels);
}

/* Each hexadecimal digit of the selector picks a byte; 4 to 7 are those of the second operand. */
static void lower_byte_insertion(LLVMValueRef call) {
    enum { UPPER_BYTES_OF_BASE = 0x7650 };
    LLVMBuilderRef builder = lw_builder_before(call);
    LLVMValueRef selector = LLVMBuildOr(builder, LLVMGetOperand(call, 2), lw_int32(UPPER_BYTES_OF_BASE), "");
    lw_replace(call, lw_nvvm(builder, "prmt", LLVMGetOperand(call, 1), LLVMGetOperand(call, 0), selector));
}

void lw_lower_texture_reads(lw_unit *unit) {
    lw_list insertions = lw_calls_of(unit, "__lw_insert_byte");
    lw_each (LLVMValueRef, call, &insertions)
        lower_byte_insertion(call);
    for (size_t i = 0; i < LW_COUNT(reads); i++) {
        for (int has_layers = 0; has_layers < 2; has_layers++) {
            lw_list calls = lw_calls_of(unit, lw_format("%s_%s", reads[i].primitive, has_layers ? "a2d" : "2d"));
            lw_each (LLVMValueRef, call, &calls)
                lower_read(call, reads[i].instruction, has_layers);
        }
    }
}
