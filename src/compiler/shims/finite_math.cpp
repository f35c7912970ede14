/* The C API can set an instruction's fast-math flags, but not clear them. */
#include "shims.h"

#include <llvm/IR/FMF.h>
#include <llvm/IR/Instruction.h>

void lw_allow_nan_and_infinity(LLVMValueRef instruction) {
    auto *operation = llvm::unwrap<llvm::Instruction>(instruction);
    operation->setHasNoNaNs(false);
    operation->setHasNoInfs(false);
}

void lw_clear_fast_math(LLVMValueRef instruction) {
    llvm::unwrap<llvm::Instruction>(instruction)->copyFastMathFlags(llvm::FastMathFlags());
}
