/* The tensor cores need all 32 lanes of a warp, and want sums in tiles, which library/primitives.h describes. Where a
 * warp is sure to be together, nothing checks that, and sums stay in tiles from one product to the next. */
#include "compiler/analysis/instructions.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ptx/members.h"
#include "compiler/ptx/passes.h"

/* Where the control flow does not show that the warp is together, the warp looks for itself. */
void lw_find_whole_warps(lw_unit *unit) {
    lw_list questions = lw_calls_of(unit, "__lw_warp_is_whole");
    if (!questions.count)
        return;
    lw_map whole = lw_blocks_of_whole_warps(unit);
    lw_each (LLVMValueRef, question, &questions) {
        LLVMValueRef answer = lw_int32(true);
        if (!lw_get(&whole, LLVMGetInstructionParent(question))) {
            LLVMBuilderRef builder = lw_builder_before(question);
            LLVMValueRef active = lw_call_intrinsic(builder, "llvm.nvvm.activemask", NULL, 0, NULL, 0);
            LLVMValueRef is_whole = LLVMBuildICmp(builder, LLVMIntEQ, active, lw_int32(LW_WHOLE_WARP), "");
            answer = LLVMBuildZExt(builder, is_whole, lw_int_type(32), "");
        }
        lw_replace(question, answer);
    }
    lw_run_llvm_on(unit, unit->root, "instsimplify,simplifycfg");
}

static LLVMValueRef convert_sums(LLVMBuilderRef builder, const char *conversion, LLVMValueRef sums) {
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    LLVMTypeRef type = LLVMTypeOf(sums);
    const char *name = lw_format("%s.%s", conversion, lw_is_real(type) ? "float" : "int");
    return lw_call(builder, lw_declare(module, name, LLVMFunctionType(type, &type, 1, false)), &sums, 1);
}

static bool is_tiled(LLVMValueRef sums) {
    return lw_calls(sums, LW_SUMS_FROM_TILES);
}

static bool can_stay_tiled(LLVMValueRef phi, const lw_map *whole) {
    bool has_tiles = false;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        if (!lw_get(whole, LLVMGetIncomingBlock(phi, i)))
            return false;
        has_tiles |= is_tiled(LLVMGetIncomingValue(phi, i));
    }
    return has_tiles && lw_get(whole, LLVMGetInstructionParent(phi));
}

/* phi(x, y)  =>  from_tiles(phi(to_tiles(x), to_tiles(y))) */
static void tile_phi(LLVMValueRef phi) {
    LLVMValueRef tiled = LLVMBuildPhi(lw_builder_before(phi), LLVMTypeOf(phi), "");
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        LLVMBuilderRef builder = lw_builder_before(LLVMGetBasicBlockTerminator(from));
        LLVMValueRef tiles = convert_sums(builder, LW_SUMS_TO_TILES, LLVMGetIncomingValue(phi, i));
        LLVMAddIncoming(tiled, &tiles, &from, 1);
    }
    LLVMBuilderRef builder = lw_builder_before(lw_first_after_phis(LLVMGetInstructionParent(phi)));
    lw_replace(phi, convert_sums(builder, LW_SUMS_FROM_TILES, tiled));
}

static bool tile_phis(LLVMValueRef entry, const lw_map *whole) {
    bool changed = false;
    lw_each_in_function (phi, entry) {
        if (lw_opcode(phi) == LLVMPHI && can_stay_tiled(phi, whole)) {
            tile_phi(phi);
            changed = true;
        }
    }
    return changed;
}

void lw_keep_sums_in_tiles(lw_unit *unit) {
    if (!lw_uses_primitive(unit, LW_SUMS_FROM_TILES))
        return;
    lw_map whole = lw_blocks_of_whole_warps(unit);
    while (tile_phis(unit->root, &whole))
        continue;
    lw_each_in_function (call, unit->root) {
        LLVMValueRef sums = lw_calls(call, LW_SUMS_TO_TILES) ? LLVMGetOperand(call, 0) : NULL;
        if (sums && is_tiled(sums))
            lw_replace(call, LLVMGetOperand(sums, 0));
        else if (sums && LLVMIsNull(sums))
            lw_replace(call, sums);
    }
    /* Products that share an operand share its tiles. LLVM does not look for that after it has unrolled. */
    lw_run_llvm_on(unit, unit->root, "adce,simplifycfg,early-cse");
}
