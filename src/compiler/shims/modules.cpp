/* Taking modules apart and putting them together. */
#include "shims.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

using namespace llvm;

void lw_move_global(LLVMValueRef global, LLVMModuleRef module) {
    unwrap<GlobalValue>(global)->removeFromParent();
    if (auto *function = dyn_cast<Function>(unwrap(global)))
        unwrap(module)->getFunctionList().push_back(function);
    else
        unwrap(module)->insertGlobalVariable(unwrap<GlobalVariable>(global));
}

void lw_drop_definition(LLVMValueRef global) {
    if (auto *function = dyn_cast<Function>(unwrap(global)))
        function->deleteBody();
    else
        unwrap<GlobalVariable>(global)->setInitializer(nullptr);
    unwrap<GlobalValue>(global)->setLinkage(GlobalValue::ExternalLinkage);
}

bool lw_has_full_debugging_information(LLVMModuleRef module) {
    return any_of(unwrap(module)->debug_compile_units(),
                  [](const DICompileUnit *unit) { return unit->getEmissionKind() == DICompileUnit::FullDebug; });
}

bool lw_link_modules(LLVMModuleRef module, LLVMModuleRef *others, size_t count) {
    Linker linker(*unwrap(module));
    for (LLVMModuleRef other : ArrayRef(others, count))
        if (linker.linkInModule(std::unique_ptr<Module>(unwrap(other))))
            return false;
    return true;
}
