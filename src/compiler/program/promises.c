/* Drops the promises that real programs break, and that the vendors' compilers do not hold them to:
 *
 * - that memory is read only as the type that it was written as. Stored binaries and SPIR-V may still say so.
 * - that no value is NaN or infinite under -cl-finite-math-only. To LLVM a stray 0/0 would be poison, which no later
 *   fmax or isnan could get rid of.
 *
 *     %q = fdiv fast float %x, %y    =>    %q = fdiv reassoc nsz arcp contract afn float %x, %y
 */
#include "compiler/ir/rewrite.h"
#include "compiler/program/program.h"
#include "compiler/shims/shims.h"

#include <string.h>

#define EXCLUDED_VALUES "nofpclass"

static void drop_from_signature(LLVMValueRef function) {
    static const char *const names[] = {"no-nans-fp-math", "no-infs-fp-math"};
    for (size_t i = 0; i < LW_COUNT(names); i++)
        LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, names[i], strlen(names[i]));
    for (unsigned i = LLVMAttributeReturnIndex; i <= LLVMCountParams(function); i++)
        lw_remove_attribute(function, i, EXCLUDED_VALUES);
}

static void drop_from_call(LLVMValueRef call) {
    unsigned kind = LLVMGetEnumAttributeKindForName(EXCLUDED_VALUES, strlen(EXCLUDED_VALUES));
    for (unsigned i = LLVMAttributeReturnIndex; i <= LLVMGetNumArgOperands(call); i++)
        LLVMRemoveCallSiteEnumAttribute(call, i, kind);
}

static void drop_from_instruction(LLVMValueRef instruction) {
    lw_set_metadata(instruction, "tbaa", NULL);
    lw_set_metadata(instruction, "tbaa.struct", NULL);
    if (LLVMCanValueUseFastMathFlags(instruction))
        lw_allow_nan_and_infinity(instruction);
    if (lw_opcode(instruction) == LLVMCall)
        drop_from_call(instruction);
}

void lw_drop_broken_promises(LLVMModuleRef module) {
    lw_each_function (function, module) {
        drop_from_signature(function);
        lw_each_in_function (instruction, function)
            drop_from_instruction(instruction);
    }
}
