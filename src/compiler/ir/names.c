/* What the things in portable IR are, and what their authors call them. */
#include "compiler/ir/ir.h"
#include "compiler/ir/portable.h"

#include <stdlib.h>
#include <string.h>

static const char body_prefix[] = "__clang_ocl_kern_imp_";

bool lw_is_kernel(LLVMValueRef function) {
    return LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv && !LLVMIsDeclaration(function);
}

bool lw_is_kernel_body(LLVMValueRef function) {
    return strstr(lw_name(function), body_prefix);
}

bool lw_is_from_program(LLVMValueRef function) {
    return LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, LW_FROM_PROGRAM,
                                         strlen(LW_FROM_PROGRAM));
}

bool lw_is_program_variable(LLVMValueRef global) {
    return LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == LW_GLOBAL && !LLVMIsGlobalConstant(global) &&
           !lw_starts_with(lw_name(global), "llvm.");
}

const char *lw_source_name(LLVMValueRef value) {
    const char *name = lw_name(value);
    if (lw_starts_with(name, body_prefix))
        return name + strlen(body_prefix);
    if (!lw_starts_with(name, "_Z"))
        return name;
    char *start;
    unsigned long length = strtoul(name + (name[2] == 'L' ? 3 : 2), &start, 10);
    return length && length <= strlen(start) ? lw_format("%.*s", (int)length, start) : name;
}
