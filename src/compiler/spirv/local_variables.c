/* In SPIR-V a variable in local memory may have an initializer, which no device knows of. So in each kernel that can
 * reach the variable, the group's first work-item sets it, and the others wait. */
#include "compiler/ir/rewrite.h"
#include "compiler/ir/unit.h"
#include "compiler/spirv/spirv.h"

enum { LOCAL_FENCE = 1 };

static void find_kernels(LLVMValueRef used, lw_map *seen, lw_list *kernels) {
    if (lw_get(seen, used))
        return;
    lw_put(seen, used, used);
    if (LLVMIsAFunction(used) && LLVMGetFunctionCallConv(used) == LLVMSPIRKERNELCallConv)
        lw_push(kernels, used);
    lw_each_use (use, used) {
        LLVMValueRef user = LLVMGetUser(use);
        find_kernels(LLVMIsAInstruction(user) ? lw_function_of(user) : user, seen, kernels);
    }
}

static LLVMValueRef builtin(LLVMModuleRef module, const char *name, LLVMTypeRef type) {
    LLVMValueRef function = lw_declare(module, name, type);
    LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
    return function;
}

static void initialize_in(LLVMValueRef kernel, LLVMValueRef variable, LLVMValueRef contents) {
    LLVMModuleRef module = LLVMGetGlobalParent(kernel);
    LLVMValueRef position =
        builtin(module, "_Z19get_local_linear_idv", LLVMFunctionType(lw_int_type(64), NULL, 0, false));
    LLVMValueRef barrier =
        builtin(module, "_Z7barrierj", LLVMFunctionType(lw_void_type(), LW_TYPES(lw_int_type(32)), false));
    LLVMBuilderRef builder = lw_builder_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(kernel)));
    LLVMValueRef is_first = LLVMBuildIsNull(builder, lw_call(builder, position, NULL, 0), "");
    LLVMValueRef size = lw_int64((int64_t)lw_size_of(module, LLVMGlobalGetValueType(variable)));
    LLVMBuildMemCpy(builder, variable, 1, contents, 1, LLVMBuildSelect(builder, is_first, size, lw_int64(0), ""));
    lw_call(builder, barrier, LW_VALUES(lw_int32(LOCAL_FENCE)));
}

void lw_initialize_local_variables(LLVMModuleRef module) {
    lw_each_global (variable, module) {
        LLVMValueRef value = LLVMGetInitializer(variable);
        if (!lw_points_to(variable, LW_LOCAL) || !value || LLVMIsUndef(value))
            continue;
        LLVMValueRef contents = LLVMAddGlobalInAddressSpace(module, LLVMTypeOf(value), "initializer", LW_CONSTANT);
        LLVMSetInitializer(contents, value);
        LLVMSetGlobalConstant(contents, true);
        LLVMSetLinkage(contents, LLVMPrivateLinkage);
        LLVMSetInitializer(variable, LLVMGetUndef(LLVMTypeOf(value)));
        lw_list kernels = {0};
        find_kernels(variable, &(lw_map){0}, &kernels);
        lw_each (LLVMValueRef, kernel, &kernels)
            initialize_in(kernel, variable, contents);
    }
}
