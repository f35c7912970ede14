/* Replaces the opaque types that Clang gives images, pipes, samplers and events, which no back end accepts.
 *
 *     %s = call target("spirv.Sampler") @__translate_sampler_initializer(i32 20)
 *     call @read_imagef(target("spirv.Image", ...) %image, target("spirv.Sampler") %s, ...)
 * becomes
 *     call @read_imagef(ptr addrspace(1) %image, i64 20, ...)
 */
#include "compiler/front/front.h"
#include "compiler/ir/retype.h"
#include "compiler/ir/unit.h"

#include <string.h>

static LLVMTypeRef lowered(LLVMTypeRef type) {
    if (!lw_is_kind(type, LLVMTargetExtTypeKind))
        return type;
    const char *name = LLVMGetTargetExtTypeName(type);
    if (strcmp(name, "spirv.Sampler") == 0)
        return lw_int_type(64);
    bool is_memory = strcmp(name, "spirv.Image") == 0 || strcmp(name, "spirv.Pipe") == 0;
    return lw_pointer_type(is_memory ? LW_GLOBAL : LW_PRIVATE);
}

static void fold_sampler_initializers(LLVMModuleRef module) {
    LLVMValueRef function = LLVMGetNamedFunction(module, "__translate_sampler_initializer");
    if (!function)
        return;
    lw_list calls = lw_users(function);
    lw_each (LLVMValueRef, call, &calls) {
        LLVMBuilderRef builder = lw_builder_before(call);
        LLVMValueRef bits = LLVMBuildZExt(builder, LLVMGetOperand(call, 0), lw_int_type(64), "");
        bool is_pointer = lw_is_kind(LLVMTypeOf(call), LLVMPointerTypeKind); /* from SPIR-V */
        lw_replace(call, is_pointer ? LLVMBuildIntToPtr(builder, bits, LLVMTypeOf(call), "") : bits);
    }
    LLVMDeleteFunction(function);
}

void lw_lower_opaque_types(LLVMModuleRef module) {
    lw_replace_types(module, lowered);
    fold_sampler_initializers(module);
}
