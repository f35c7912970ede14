/* C++'s constructors of program-scope variables become one hidden kernel, which the device runs before any other. */
#include "compiler/ir/ir.h"
#include "compiler/ir/reply.h"
#include "compiler/program/program.h"

static LLVMValueRef add_kernel(LLVMModuleRef module) {
    LLVMValueRef kernel =
        LLVMAddFunction(module, LW_CONSTRUCTOR_KERNEL, LLVMFunctionType(lw_void_type(), NULL, 0, false));
    LLVMSetFunctionCallConv(kernel, LLVMSPIRKERNELCallConv);
    return kernel;
}

LLVMValueRef lw_gather_constructors(LLVMModuleRef module) {
    LLVMValueRef table = LLVMGetNamedGlobal(module, "llvm.global_ctors");
    if (!table || !LLVMGetInitializer(table))
        return NULL;
    LLVMValueRef kernel = add_kernel(module), entries = LLVMGetInitializer(table);
    LLVMBuilderRef builder = lw_builder_at_end(lw_new_block(kernel, ""));
    for (int i = 0; i < LLVMGetNumOperands(entries); i++) {
        LLVMValueRef constructor = LLVMIsAFunction(LLVMGetAggregateElement(LLVMGetOperand(entries, i), 1));
        if (!constructor || LLVMCountParams(constructor))
            lw_fatal("a constructor of program-scope variables is no function without arguments");
        LLVMSetFunctionCallConv(constructor, LLVMSPIRFUNCCallConv);
        lw_call(builder, constructor, NULL, 0);
    }
    LLVMBuildRetVoid(builder);
    LLVMDeleteGlobal(table);
    return kernel;
}
