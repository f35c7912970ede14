/* An option of the code generator that the C interface lacks. */
#include "shims.h"

#include <llvm/Target/TargetMachine.h>

void lw_emit_stack_sizes(LLVMTargetMachineRef machine) {
    reinterpret_cast<llvm::TargetMachine *>(machine)->Options.EmitStackSizeSection = true;
}
