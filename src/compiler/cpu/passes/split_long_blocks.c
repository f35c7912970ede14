/* Parts of LLVM's code generator take time quadratic in a block's length, which heavily unrolled kernels feel. */
#include "compiler/cpu/passes/passes.h"
#include "compiler/ir/rewrite.h"

enum { LONGEST_BLOCK = 2000, LONGEST_QUICK_BLOCK = 300 };

void lw_split_long_blocks(lw_unit *unit) {
    lw_each_function (function, unit->module) {
        lw_list points = {0};
        lw_each_block (block, function) {
            unsigned length = 0;
            lw_each_instruction (instruction, block) {
                if (lw_opcode(instruction) == LLVMPHI || lw_opcode(instruction) == LLVMAlloca)
                    continue;
                if (++length % (unit->is_quick ? LONGEST_QUICK_BLOCK : LONGEST_BLOCK) == 0)
                    lw_push(&points, instruction);
            }
        }
        lw_each (LLVMValueRef, point, &points)
            lw_split_block_before(point);
        /* This pass compares each of a function's constants with all the others. */
        if (points.count > 1)
            lw_set_llvm_options((const char *[]){"-disable-machine-cse", NULL});
        /* A block whose address has been taken is not merged back. */
        lw_each (LLVMValueRef, point, &points)
            LLVMBlockAddress(function, LLVMGetInstructionParent(point));
    }
}
