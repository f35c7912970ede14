/* Asks LLVM to unroll fully the loops that index a private array, well past its usual limit: with constant indexes
 * the array dissolves into registers. */
#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

#include <string.h>

/* A larger array would only be spilled. */
enum { LARGEST_ARRAY = 1024, DEEPEST_INDEX = 6 };

/* Adds the loops whose counters `index` is computed from; returns false if it depends on anything else that varies. */
static bool find_counters(const lw_cfg *cfg, LLVMValueRef index, unsigned depth, lw_list *loops) {
    lw_node *node = lw_defining_node(cfg, index);
    if (!node || depth > DEEPEST_INDEX)
        return LLVMIsAConstant(index) || node;
    if (lw_opcode(index) == LLVMPHI && lw_is_header(node)) {
        lw_push(loops, node);
        return true;
    }
    LLVMValueRef table = lw_opcode(index) == LLVMLoad ? lw_object_of(lw_address_of(index)) : NULL;
    if (lw_role_of(index) != LW_PURE && !(table && LLVMIsAGlobalVariable(table)))
        return lw_opcode(index) == LLVMAlloca;
    for (unsigned i = 0; i < lw_operand_count(index); i++)
        if (!find_counters(cfg, LLVMGetOperand(index, i), depth + 1, loops))
            return false;
    return true;
}

static bool has_own_wishes(LLVMValueRef properties) {
    unsigned count = properties ? LLVMGetMDNodeNumOperands(properties) : 0, length;
    for (unsigned i = 1; i < count; i++) {
        LLVMValueRef property = LLVMGetOperand(properties, i);
        LLVMValueRef key = LLVMGetMDNodeNumOperands(property) ? LLVMGetOperand(property, 0) : NULL;
        const char *name = key ? LLVMGetMDString(key, &length) : NULL;
        if (name && strncmp(name, "llvm.loop.unroll.", LW_MIN(length, 17)) == 0)
            return true;
    }
    return false;
}

static void ask_for_unrolling(const lw_node *header) {
    LLVMMetadataRef name = lw_metadata_string("llvm.loop.unroll.full");
    lw_each (lw_node *, latch, &header->predecessors) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(latch->block);
        if (!lw_is_back_edge(latch, header) || has_own_wishes(lw_get_metadata(branch, "llvm.loop")))
            continue;
        lw_set_loop_property(branch, &name, 1);
    }
}

static bool is_small_private_array(LLVMValueRef object) {
    return object && LLVMIsAAllocaInst(object) && lw_alloca_size(object) <= LARGEST_ARRAY;
}

static void mark_loops_in(LLVMValueRef function) {
    lw_cfg *cfg = lw_build_cfg(function);
    lw_each_in_function (instruction, function) {
        LLVMValueRef address = lw_address_of(instruction);
        lw_list loops = {0};
        if (address && is_small_private_array(lw_object_of(address)) && find_counters(cfg, address, 0, &loops))
            lw_each (lw_node *, header, &loops)
                ask_for_unrolling(header);
    }
}

/* Only the function that the kernel was inlined into is visible from outside. */
void lw_mark_unrolling(lw_unit *unit) {
    lw_each_function (function, unit->module)
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
            mark_loops_in(function);
}
