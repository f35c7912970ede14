/* Splits a variable that starts differently in each work-item but advances alike into its start and a uniform part:
 *
 *     for (p = a + id; ...; p += n)   =>   for (k = 0; ...; k += n) { p = a + id + k; ... }
 *
 * A pointer then keeps its root, and with it 32-bit offsets; and an index keeps its strides across a barrier.
 * A loop that runs to `start + n` becomes uniform. */
#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/ir/rewrite.h"

/* The operand that a step adds something uniform to, or NULL. */
static LLVMValueRef stepped_from(const lw_divergence *analysis, LLVMValueRef step) {
    LLVMOpcode opcode = lw_opcode(step);
    if (opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMGetElementPtr)
        return NULL;
    unsigned from = opcode == LLVMAdd && lw_is_uniform(analysis, LLVMGetOperand(step, 0));
    for (unsigned i = 0; i < lw_operand_count(step); i++)
        if (i != from && !lw_is_uniform(analysis, LLVMGetOperand(step, i)))
            return NULL;
    return LLVMGetOperand(step, from);
}

static LLVMValueRef repeat_step(LLVMValueRef step, LLVMValueRef from, LLVMValueRef sum) {
    LLVMBuilderRef builder = lw_builder_before(step);
    if (lw_opcode(step) != LLVMGetElementPtr) {
        LLVMValueRef amount = LLVMGetOperand(step, LLVMGetOperand(step, 0) == from);
        amount = LLVMBuildSExtOrBitCast(builder, amount, LLVMTypeOf(sum), "");
        return LLVMBuildBinOp(builder, lw_opcode(step), sum, amount, "");
    }
    lw_address address = lw_split_gep(step);
    for (const lw_term *term = address.terms; term < address.terms + address.count; term++) {
        LLVMValueRef index = LLVMBuildIntCast2(builder, term->value, lw_int_type(64), true, "");
        LLVMValueRef bytes = LLVMBuildMul(builder, index, lw_int64(term->scale), "");
        sum = LLVMBuildAdd(builder, sum, bytes, "");
    }
    return LLVMBuildAdd(builder, sum, lw_int64(address.constant), "");
}

/* How far `bound` lies from `start`, if that is the same for all work-items and cannot have wrapped; or NULL. */
static LLVMValueRef shared_distance(const lw_divergence *analysis, LLVMValueRef start, LLVMValueRef bound,
                                    bool is_signed) {
    LLVMOpcode opcode = lw_opcode(bound);
    if (opcode == LLVMGetElementPtr && stepped_from(analysis, bound) == start && LLVMIsInBounds(bound))
        return repeat_step(bound, start, lw_int64(0));
    if (opcode != LLVMAdd || !(is_signed && LLVMGetNSW(bound)))
        return NULL;
    LLVMValueRef distance = LLVMGetOperand(bound, LLVMGetOperand(bound, 0) == start);
    return stepped_from(analysis, bound) == start ? distance : NULL;
}

/* The exit test `next < start + n`, or NULL. */
static LLVMValueRef find_exit_test(const lw_divergence *analysis, LLVMValueRef start, LLVMValueRef next,
                                   LLVMValueRef *distance) {
    bool is_pointer = lw_opcode(next) == LLVMGetElementPtr;
    if (!is_pointer && !LLVMGetNSW(next))
        return NULL;
    LLVMIntPredicate less = is_pointer ? LLVMIntULT : LLVMIntSLT;
    lw_each_use (use, next) {
        LLVMValueRef test = LLVMGetUser(use);
        if (lw_opcode(test) != LLVMICmp || LLVMGetOperand(test, 0) != next || LLVMGetICmpPredicate(test) != less)
            continue;
        *distance = shared_distance(analysis, start, LLVMGetOperand(test, 1), !is_pointer);
        if (*distance)
            return test;
    }
    return NULL;
}

/* Whether the loop adds one, and goes round only if the test holds. */
static bool stops_at_bound(const lw_cfg *cfg, const lw_node *header, LLVMValueRef test) {
    const lw_node *latch = cfg->nodes[header->loop_end - 1], *before = latch->parent;
    LLVMValueRef next = LLVMGetOperand(test, 0);
    bool adds_one = lw_opcode(next) == LLVMAdd && LLVMGetOperand(next, 1) == lw_integer(LLVMTypeOf(next), 1);
    bool leaves_if_false = lw_condition_of(before->block) == test && !lw_in_loop(before->successors.items[1], header);
    return adds_one && leaves_if_false;
}

static void split(lw_divergence *analysis, const lw_node *header, LLVMValueRef phi, bool is_wanted) {
    unsigned back = lw_in_loop(lw_node_of(analysis->cfg, LLVMGetIncomingBlock(phi, 1)), header);
    lw_list steps = {0};
    for (LLVMValueRef value = LLVMGetIncomingValue(phi, back); value != phi; value = stepped_from(analysis, value)) {
        if (!value || !lw_in_loop(lw_defining_node(analysis->cfg, value), header))
            return;
        lw_push(&steps, value);
    }
    LLVMValueRef start = LLVMGetIncomingValue(phi, !back), distance = NULL;
    LLVMValueRef test = steps.count == 1 ? find_exit_test(analysis, start, steps.items[0], &distance) : NULL;
    /* A variable that crosses zero can travel further than its own type counts. */
    unsigned width = lw_shape_width(LLVMTypeOf(phi));
    bool is_pointer = lw_is_kind(LLVMTypeOf(phi), LLVMPointerTypeKind);
    bool may_outrun = test && !is_pointer && !stops_at_bound(analysis->cfg, header, test);
    if (may_outrun && width >= 64)
        test = NULL;
    if (!is_wanted && !test)
        return;
    LLVMTypeRef type = lw_int_type(may_outrun ? LW_MAX(width, 64) : width);
    LLVMValueRef progress = LLVMBuildPhi(lw_builder_before(phi), type, ""), values[2], from = phi;
    values[!back] = LLVMConstNull(type);
    values[back] = progress;
    for (LLVMValueRef step; (step = lw_pop(&steps)); from = step)
        values[back] = repeat_step(step, from, values[back]);
    LLVMBasicBlockRef blocks[] = {LLVMGetIncomingBlock(phi, 0), LLVMGetIncomingBlock(phi, 1)};
    LLVMAddIncoming(progress, values, blocks, LW_COUNT(blocks));

    if (test) {
        LLVMBuilderRef builder = lw_builder_before(test);
        distance = LLVMBuildSExtOrBitCast(builder, distance, type, "");
        LLVMReplaceAllUsesWith(test, LLVMBuildICmp(builder, LLVMIntSLT, values[back], distance, ""));
    }

    LLVMBuilderRef builder = lw_builder_before(lw_first_after_phis(header->block));
    LLVMValueRef whole;
    if (is_pointer) {
        whole = lw_byte_offset(builder, start, progress);
    } else {
        LLVMValueRef narrowed = LLVMBuildTruncOrBitCast(builder, progress, LLVMTypeOf(phi), "");
        whole = LLVMBuildAdd(builder, start, narrowed, "");
    }
    if (test && !is_pointer) {
        LLVMSetNSW(whole, !may_outrun);
        LLVMSetNSW(values[back], true);
    }
    lw_put(&analysis->shapes, whole, lw_get(&analysis->shapes, phi));
    LLVMReplaceAllUsesWith(phi, whole);
}

void lw_split_inductions(lw_unit *unit) {
    lw_canonicalize(unit, unit->root);
    lw_divergence *analysis = lw_analyze_group(unit, unit->root);
    lw_each_node (header, analysis->cfg) {
        bool crosses_barriers = lw_is_header(header) && lw_loop_has_barrier(analysis->cfg, header);
        lw_each_instruction (phi, header->block) {
            if (!lw_is_header(header) || lw_opcode(phi) != LLVMPHI)
                break;
            LLVMTypeRef type = LLVMTypeOf(phi);
            bool is_pointer = lw_is_kind(type, LLVMPointerTypeKind);
            if (!lw_is_uniform(analysis, phi) && (is_pointer || lw_is_kind(type, LLVMIntegerTypeKind)))
                split(analysis, header, phi, is_pointer || crosses_barriers);
        }
    }
    lw_run_llvm_on(unit, unit->root, "adce");
}
