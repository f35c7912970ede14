/* Keeps from LLVM 22's code generator, and from NVIDIA's assembler (CUDA 13.0), what each is known to get wrong.
 * Simplifying the code afterwards would undo this. tests/compiler/gpu_faults.cl has a kernel of each kind. */
#include "compiler/analysis/address.h"
#include "compiler/analysis/cfg.h"
#include "compiler/ir/rewrite.h"
#include "compiler/targets/ptx.h"

/* After a loop with two ways in, the assembler may not bring the warp together again, and yet keep an outer loop's
 * counter in one register for all of it. */
static void make_reducible(lw_unit *unit, LLVMValueRef function) {
    if (!lw_is_reducible(function))
        lw_run_llvm_on(unit, function, "lower-switch,unreachableblockelim,fix-irreducible,loop-simplify");
}

/* The assembler takes a register that only some paths load for a copy of that memory on all paths. */
static void define_on_all_paths(LLVMValueRef phi) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (LLVMIsUndef(LLVMGetIncomingValue(phi, i)))
            LLVMSetOperand(phi, i, LLVMConstNull(LLVMTypeOf(phi)));
}

/* LLVM moves the constant out of `p[(char)(i + 100)]` as if the sum could not wrap, but stops at a freeze. */
static void hide_narrow_sum(LLVMValueRef extension) {
    LLVMValueRef source = LLVMGetOperand(extension, 0);
    LLVMOpcode opcode = lw_opcode(source);
    bool is_narrow = LLVMTypeOf(source) == lw_int_type(8) || LLVMTypeOf(source) == lw_int_type(16);
    if (is_narrow && (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMXor || opcode == LLVMTrunc))
        LLVMSetOperand(extension, 0, LLVMBuildFreeze(lw_builder_before(extension), source, ""));
}

/* LLVM merges the loads of `((int *)p)[i]` and `((char *)p)[i]`, unless their steps differ in the number of indexes.
 * So each size of element that an object is reached by gets its own number of leading zeros. */
static void tell_sizes_apart(lw_map *sizes_by_object, LLVMValueRef step) {
    if (LLVMGetNumOperands(step) != 2 || LLVMIsAConstant(LLVMGetOperand(step, 1)))
        return;
    LLVMValueRef object = lw_object_of(step);
    const void *key = object ? object : lw_function_of(step);
    if (!lw_get(sizes_by_object, key))
        lw_put(sizes_by_object, key, lw_new(lw_list, 1));
    lw_list *sizes = lw_get(sizes_by_object, key);
    LLVMTypeRef type = LLVMGetGEPSourceElementType(step);
    void *size = (void *)(uintptr_t)lw_size_of(LLVMGetGlobalParent(lw_function_of(step)), type);
    if (!lw_contains(sizes, size))
        lw_push(sizes, size);

    lw_list indexes = {0};
    while (sizes->items[indexes.count] != size) {
        type = LLVMArrayType2(type, 1);
        lw_push(&indexes, lw_int64(0));
    }
    lw_push(&indexes, LLVMGetOperand(step, 1));
    if (indexes.count > 1)
        lw_replace(step, LLVMBuildGEPWithNoWrapFlags(lw_builder_before(step), type, LLVMGetOperand(step, 0),
                                                     (LLVMValueRef *)indexes.items, indexes.count, "",
                                                     LLVMGEPGetNoWrapFlags(step)));
}

void lw_avoid_ptx_faults(lw_unit *unit) {
    lw_map sizes_by_object = {0};
    make_reducible(unit, unit->work->function);
    lw_each_in_function (instruction, unit->work->function) {
        LLVMOpcode opcode = lw_opcode(instruction);
        if (opcode == LLVMPHI)
            define_on_all_paths(instruction);
        else if (opcode == LLVMSExt || opcode == LLVMZExt)
            hide_narrow_sum(instruction);
        else if (opcode == LLVMGetElementPtr)
            tell_sizes_apart(&sizes_by_object, instruction);
    }
}
