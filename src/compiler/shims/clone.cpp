/* Copying and inlining one function, which LLVM's C API cannot do. */
#include "shims.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/Transforms/Utils/Cloning.h>

LLVMValueRef lw_clone_function(LLVMValueRef function) {
    llvm::ValueToValueMapTy copies;
    return llvm::wrap(llvm::CloneFunction(llvm::unwrap<llvm::Function>(function), copies));
}

void lw_inline_call(LLVMValueRef call) {
    llvm::InlineFunctionInfo info;
    llvm::InlineFunction(*llvm::unwrap<llvm::CallBase>(call), info);
}
