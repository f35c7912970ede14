/* float2 frexp(float2 x, global int2 *e)  =>  int t; r.x = frexp(x.x, &t); s.x = t; ...; *e = s; return r; */
#include "compiler/builtins/elementwise.h"

#include "compiler/builtins/signature.h"
#include "compiler/ir/rewrite.h"

void lw_define_elementwise(LLVMValueRef function, LLVMValueRef scalar, LLVMTypeRef stored_type) {
    LLVMBuilderRef builder = lw_builder_at_end(lw_new_block(function, ""));
    LLVMValueRef result = LLVMGetPoison(LLVMGetReturnType(LLVMGlobalGetValueType(function)));
    LLVMValueRef stored = stored_type ? LLVMGetPoison(stored_type) : NULL, destination = NULL;
    LLVMValueRef slot = stored_type ? LLVMBuildAlloca(builder, lw_element_type(stored_type), "") : NULL;
    unsigned count = LLVMCountParams(function);

    for (unsigned index = 0; index < lw_element_count(LLVMTypeOf(result)); index++) {
        LLVMValueRef arguments[LW_MAX_PARAMETERS];
        for (unsigned i = 0; i < count; i++) {
            LLVMValueRef parameter = LLVMGetParam(function, i);
            bool is_pointer = lw_is_kind(LLVMTypeOf(parameter), LLVMPointerTypeKind);
            arguments[i] = is_pointer ? slot : lw_element_of(builder, parameter, index);
            destination = is_pointer ? parameter : destination;
        }
        result = lw_with_element(builder, result, index, lw_call(builder, scalar, arguments, count));
        if (stored)
            stored = lw_with_element(builder, stored, index,
                                     LLVMBuildLoad2(builder, lw_element_type(stored_type), slot, ""));
    }
    if (stored)
        LLVMBuildStore(builder, stored, destination);
    LLVMBuildRet(builder, result);
    LLVMDisposeBuilder(builder);
    LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
}
