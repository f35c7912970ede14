/* Where the translator calls built-in functions otherwise than Clang does. */
#include "compiler/builtins/signature.h"
#include "compiler/ir/rewrite.h"
#include "compiler/spirv/spirv.h"

#include <string.h>

/* The translator's samplers are pointers, and ours are their bits. */
static void pass_samplers_as_bits(LLVMValueRef function) {
    lw_signature signature = lw_demangle(lw_name(function));
    LLVMTypeRef old_type = LLVMGlobalGetValueType(function), types[LW_MAX_PARAMETERS];
    if (signature.count != LLVMCountParamTypes(old_type))
        return;
    LLVMGetParamTypes(old_type, types);
    for (unsigned i = 0; i < signature.count; i++)
        if (strcmp(signature.parameters[i].opaque_name, "ocl_sampler") == 0)
            types[i] = lw_int_type(64);
    LLVMTypeRef type = LLVMFunctionType(LLVMGetReturnType(old_type), types, signature.count, false);
    if (type == old_type)
        return;

    const char *name = lw_format("%s", lw_name(function));
    LLVMSetValueName2(function, "", 0);
    LLVMValueRef replacement = LLVMAddFunction(LLVMGetGlobalParent(function), name, type);
    LLVMSetFunctionCallConv(replacement, LLVMGetFunctionCallConv(function));
    lw_list calls = lw_users(function);
    lw_each (LLVMValueRef, call, &calls) {
        LLVMBuilderRef builder = lw_builder_before(call);
        LLVMValueRef arguments[LW_MAX_PARAMETERS];
        for (unsigned i = 0; i < signature.count; i++)
            arguments[i] = LLVMBuildPointerCast(builder, LLVMGetOperand(call, i), types[i], "");
        lw_replace(call, lw_call(builder, replacement, arguments, signature.count));
    }
    LLVMDeleteFunction(function);
}

static LLVMValueRef widen_factors(LLVMBuilderRef builder, LLVMValueRef value, LLVMTypeRef result, bool is_signed) {
    if (!lw_is_vector(LLVMTypeOf(value)))
        value = LLVMBuildBitCast(builder, value, LLVMVectorType(lw_int_type(8), 4), "");
    return LLVMBuildIntCast2(builder, value, LLVMVectorType(result, lw_element_count(LLVMTypeOf(value))), is_signed,
                             "");
}

/* OpSDot, OpUDot, OpSUDot and their AccSat forms, which the translator leaves as calls. `name` starts at the signs. */
static void expand_dot_product(LLVMValueRef call, const char *name) {
    LLVMBuilderRef builder = lw_builder_before(call);
    LLVMTypeRef type = LLVMTypeOf(call);
    LLVMValueRef first = widen_factors(builder, LLVMGetOperand(call, 0), type, name[0] == 'S');
    LLVMValueRef second = widen_factors(builder, LLVMGetOperand(call, 1), type, lw_starts_with(name, "SDot"));
    LLVMValueRef products = LLVMBuildMul(builder, first, second, ""), sum = lw_integer(type, 0);
    for (unsigned i = 0; i < lw_element_count(LLVMTypeOf(products)); i++)
        sum = LLVMBuildAdd(builder, sum, LLVMBuildExtractElement(builder, products, lw_int32(i), ""), "");
    if (strstr(name, "AccSat"))
        sum = lw_call_intrinsic(builder, name[0] == 'S' ? "llvm.sadd.sat" : "llvm.uadd.sat", LW_TYPES(type),
                                LW_VALUES(sum, LLVMGetOperand(call, 2)));
    lw_replace(call, sum);
}

/* The translator leaves the pointer's own type in the name. */
static void ask_fence_of_any_pointer(LLVMValueRef function) {
    LLVMValueRef general =
        lw_declare(LLVMGetGlobalParent(function), "_Z9get_fencePU3AS4Kv", LLVMGlobalGetValueType(function));
    LLVMSetFunctionCallConv(general, LLVMGetFunctionCallConv(function));
    if (general != function)
        LLVMReplaceAllUsesWith(function, general);
}

/* The translator removes a sampled image only along with an instruction that samples it. */
static void erase_unused_calls(LLVMValueRef function) {
    lw_list calls = lw_users(function);
    lw_each (LLVMValueRef, call, &calls)
        if (!LLVMGetFirstUse(call))
            LLVMInstructionEraseFromParent(call);
}

/* For `frem` the CPU would call C's library, and the GPU would divide and round. */
static void call_fmod(LLVMValueRef remainder) {
    LLVMBuilderRef builder = lw_builder_before(remainder);
    LLVMModuleRef module = LLVMGetGlobalParent(lw_function_of(remainder));
    LLVMTypeRef type = LLVMTypeOf(remainder), real = lw_element_type(type);
    const char *code = lw_is_kind(real, LLVMFloatTypeKind) ? "f" : "d";
    if (lw_is_kind(real, LLVMHalfTypeKind))
        code = "Dh";
    const char *name = lw_format("%s%s%s", lw_mangled_prefix("fmod"), code, code);
    LLVMValueRef fmod = lw_declare(module, name, LLVMFunctionType(real, LW_TYPES(real, real), false));
    LLVMSetFunctionCallConv(fmod, LLVMSPIRFUNCCallConv);
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned i = 0; i < lw_element_count(type); i++) {
        LLVMValueRef x = lw_element_of(builder, LLVMGetOperand(remainder, 0), i);
        LLVMValueRef y = lw_element_of(builder, LLVMGetOperand(remainder, 1), i);
        result = lw_with_element(builder, result, i, lw_call(builder, fmod, LW_VALUES(x, y)));
    }
    lw_replace(remainder, result);
}

static void adapt(LLVMValueRef function) {
    static const char prefix[] = "__spirv_";
    const char *name = lw_demangle(lw_name(function)).name;
    const char *operation = lw_starts_with(name, prefix) ? name + strlen(prefix) : "";
    if (lw_starts_with(operation + strspn(operation, "SU"), "Dot") && operation[0] != 'D') {
        lw_list calls = lw_users(function);
        lw_each (LLVMValueRef, call, &calls)
            expand_dot_product(call, operation);
    } else if (lw_starts_with(lw_name(function), lw_mangled_prefix("get_fence"))) {
        ask_fence_of_any_pointer(function);
    } else if (lw_starts_with(lw_name(function), lw_mangled_prefix("SampledImage"))) {
        erase_unused_calls(function);
    } else if (strstr(lw_name(function), "ocl_sampler")) {
        pass_samplers_as_bits(function);
    }
}

void lw_adapt_spirv_builtins(LLVMModuleRef module) {
    lw_each_function (function, module)
        if (LLVMIsDeclaration(function))
            adapt(function);
    lw_each_function (function, module)
        lw_each_in_function (instruction, function)
            if (lw_opcode(instruction) == LLVMFRem)
                call_fmod(instruction);
}
