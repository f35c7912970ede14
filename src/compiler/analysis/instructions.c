/* Classifies instructions, and lists the intrinsics that have vector forms. */
#include "compiler/analysis/instructions.h"

#include "base/text.h"
#include "compiler/analysis/address.h"
#include "compiler/ir/rewrite.h"

#include <string.h>

/* clang-format off */
#define PLAIN(name) {"llvm." name, 0, {1}}
static const lw_intrinsic intrinsics[] = {
    PLAIN("fmuladd"), PLAIN("fma"), PLAIN("fabs"), PLAIN("sqrt"), PLAIN("copysign"), PLAIN("canonicalize"),
    PLAIN("minnum"), PLAIN("maxnum"), PLAIN("minimum"), PLAIN("maximum"), PLAIN("minimumnum"), PLAIN("maximumnum"),
    PLAIN("floor"), PLAIN("ceil"), PLAIN("trunc"), PLAIN("rint"), PLAIN("nearbyint"), PLAIN("round"),
    PLAIN("roundeven"), PLAIN("arithmetic.fence"),
    PLAIN("smin"), PLAIN("smax"), PLAIN("umin"), PLAIN("umax"), PLAIN("fshl"), PLAIN("fshr"),
    PLAIN("ctpop"), PLAIN("bswap"), PLAIN("bitreverse"),
    PLAIN("sadd.sat"), PLAIN("uadd.sat"), PLAIN("ssub.sat"), PLAIN("usub.sat"),
    PLAIN("sadd.with.overflow"), PLAIN("uadd.with.overflow"), PLAIN("ssub.with.overflow"),
    PLAIN("usub.with.overflow"), PLAIN("smul.with.overflow"), PLAIN("umul.with.overflow"),
    {"llvm.abs", 2, {1}}, {"llvm.ctlz", 2, {1}}, {"llvm.cttz", 2, {1}}, {"llvm.is.fpclass", 2, {1}},
    {"llvm.ldexp", 0, {1, 2}}, {"llvm.ptrmask", 0, {1, 2}},
    {"llvm.fptosi.sat", 0, {LW_RESULT_TYPE, 1}}, {"llvm.fptoui.sat", 0, {LW_RESULT_TYPE, 1}},
    {"llvm.lrint", 0, {LW_RESULT_TYPE, 1}}, {"llvm.llrint", 0, {LW_RESULT_TYPE, 1}},
    {"llvm.scmp", 0, {LW_RESULT_TYPE, 1}}, {"llvm.ucmp", 0, {LW_RESULT_TYPE, 1}},
    {"__lw_rsqrt_estimate", 0, {1}}, {"__lw_scale", 0, {1}}, {"__lw_exponent", 0, {1}}, {"__lw_mantissa", 0, {1}},
    {LW_SUM_OF_DISTANCES, 0, {1}}, {LW_DOT_OF_SHORTS, 0, {1}}, {LW_HIGH_BYTES, 0, {1}},
};
/* clang-format on */

static const struct {
    const char *name;
    lw_role role;
} special_calls[] = {
    {"__lw_barrier", LW_BARRIER},
    {"__lw_sub_group_barrier", LW_ONCE},
    {LW_IN_STEP, LW_ONCE},
    {"__lw_sub_group_shuffle", LW_SHUFFLE},
    {"__lw_sub_group_ballot", LW_BALLOT},
    {"__lw_sub_group_reduce", LW_BALLOT},
    {"__lw_frame_size", LW_PURE},
    {"llvm.assume", LW_HINT},
    {"llvm.lifetime", LW_HINT},
    {"llvm.prefetch", LW_HINT},
    {"llvm.experimental.noalias.scope.decl", LW_HINT},
};

static bool is_named(const char *callee, const char *name) {
    size_t length = strlen(name);
    return strncmp(callee, name, length) == 0 && (callee[length] == '\0' || callee[length] == '.');
}

bool lw_calls(LLVMValueRef value, const char *name) {
    return is_named(lw_callee_name(value), name);
}

bool lw_is_min_or_max(LLVMValueRef value) {
    return lw_calls(value, "llvm.smin") || lw_calls(value, "llvm.smax") || lw_calls(value, "llvm.umin") ||
           lw_calls(value, "llvm.umax");
}

static bool is_sign_of(LLVMValueRef sign, LLVMValueRef value) {
    int64_t count;
    return lw_opcode(sign) == LLVMAShr && LLVMGetOperand(sign, 0) == value &&
           lw_is_constant(LLVMGetOperand(sign, 1), &count) && count + 1 == LLVMGetIntTypeWidth(LLVMTypeOf(value));
}

LLVMValueRef lw_folded_at_zero(LLVMValueRef value) {
    if (lw_calls(value, "llvm.abs"))
        return LLVMGetOperand(value, 0);
    for (unsigned i = 0; lw_opcode(value) == LLVMXor && i < 2; i++)
        if (is_sign_of(LLVMGetOperand(value, !i), LLVMGetOperand(value, i)))
            return LLVMGetOperand(value, i);
    return NULL;
}

const lw_intrinsic *lw_find_intrinsic(LLVMValueRef call) {
    const char *callee = lw_callee_name(call);
    for (size_t i = 0; i < LW_COUNT(intrinsics); i++)
        if (is_named(callee, intrinsics[i].name))
            return &intrinsics[i];
    return NULL;
}

static lw_role role_of_call(LLVMValueRef call) {
    if (lw_find_intrinsic(call))
        return LW_PURE;
    for (size_t i = 0; i < LW_COUNT(special_calls); i++)
        if (lw_calls(call, special_calls[i].name))
            return special_calls[i].role;
    return LW_SERIAL;
}

lw_role lw_role_of(LLVMValueRef instruction) {
    switch (lw_opcode(instruction)) {
    case LLVMPHI:
        return LW_PHI;
    case LLVMLoad:
        return LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic ? LW_LOAD : LW_SERIAL;
    case LLVMStore:
        return LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic ? LW_STORE : LW_SERIAL;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        return LW_SERIAL;
    case LLVMFence:
        return LW_ONCE;
    case LLVMAlloca:
        return LW_ALLOCA;
    case LLVMCall:
        return role_of_call(instruction);
    default:
        return LLVMIsATerminatorInst(instruction) ? LW_TERMINATOR : LW_PURE;
    }
}

bool lw_has_effect(LLVMValueRef instruction) {
    lw_role role = lw_role_of(instruction);
    if (role == LW_SERIAL && lw_callee(instruction))
        return !lw_leaves_memory_alone(lw_callee(instruction));
    return role == LW_STORE || role == LW_SERIAL || role == LW_BARRIER;
}

bool lw_involves_sub_group(LLVMValueRef instruction) {
    return lw_starts_with(lw_callee_name(instruction), "__lw_sub_group_") || lw_callee_has(instruction, LW_EXCHANGES);
}

bool lw_exchanges_in_sub_groups(LLVMValueRef function) {
    lw_each_in_function (instruction, function)
        if (lw_involves_sub_group(instruction))
            return true;
    return false;
}

bool lw_loop_has_barrier(const lw_cfg *cfg, const lw_node *header) {
    for (unsigned i = header->index; i < header->loop_end; i++)
        lw_each_instruction (instruction, cfg->nodes[i]->block)
            if (lw_role_of(instruction) == LW_BARRIER)
                return true;
    return false;
}

bool lw_has_only_scalars(LLVMValueRef instruction) {
    LLVMOpcode opcode = lw_opcode(instruction);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    bool gives_pair = (opcode == LLVMAtomicCmpXchg || opcode == LLVMCall) && lw_is_kind(type, LLVMStructTypeKind);
    for (unsigned i = 0; opcode != LLVMExtractValue && i < lw_operand_count(instruction); i++)
        if (!lw_is_scalar(LLVMTypeOf(LLVMGetOperand(instruction, i))))
            return false;
    return gives_pair || lw_is_scalar(type);
}

bool lw_is_division(LLVMValueRef instruction) {
    LLVMOpcode opcode = lw_opcode(instruction);
    return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

unsigned lw_operand_count(LLVMValueRef instruction) {
    return lw_opcode(instruction) == LLVMCall ? LLVMGetNumArgOperands(instruction)
                                              : (unsigned)LLVMGetNumOperands(instruction);
}

LLVMTypeRef lw_accessed_type(LLVMValueRef instruction) {
    return LLVMTypeOf(lw_opcode(instruction) == LLVMStore ? LLVMGetOperand(instruction, 0) : instruction);
}

LLVMValueRef lw_condition_of(LLVMBasicBlockRef block) {
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    return lw_opcode(terminator) == LLVMBr && LLVMIsConditional(terminator) ? LLVMGetCondition(terminator) : NULL;
}

bool lw_may_signal(LLVMValueRef instruction) {
    if (!lw_address_of(instruction) || !(LLVMIsAtomic(instruction) || LLVMGetVolatile(instruction)))
        return false;
    LLVMValueRef object = lw_object_of(lw_address_of(instruction));
    return !object || !LLVMIsAAllocaInst(object);
}

bool lw_may_poll(LLVMValueRef instruction) {
    return (lw_may_signal(instruction) && LLVMGetFirstUse(instruction)) || lw_callee_has(instruction, LW_POLLS);
}

/* Whether the only way in is the side of a branch that __builtin_expect speaks against. */
static bool is_unexpected(LLVMBasicBlockRef block) {
    LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block));
    if (!use || LLVMGetNextUse(use) || lw_opcode(LLVMGetUser(use)) != LLVMBr)
        return false;
    LLVMValueRef branch = LLVMGetUser(use), fields[4];
    LLVMValueRef weights = lw_get_metadata(branch, "prof");
    unsigned count = weights ? LLVMGetMDNodeNumOperands(weights) : 0;
    if (count < 3 || count > LW_COUNT(fields) || LLVMGetNumSuccessors(branch) != 2)
        return false;
    LLVMGetMDNodeOperands(weights, fields);
    const LLVMValueRef *weight_of_side = &fields[count - 2];
    unsigned side = LLVMGetSuccessor(branch, 1) == block;
    uint64_t own = LLVMConstIntGetZExtValue(weight_of_side[side]);
    uint64_t other = LLVMConstIntGetZExtValue(weight_of_side[!side]);
    return 1000 * own < other;
}

bool lw_is_rare_block(LLVMBasicBlockRef block) {
    if (is_unexpected(block))
        return true;
    lw_each_instruction (instruction, block)
        if (lw_is_rare_call(instruction))
            return true;
    return false;
}

bool lw_is_counter(LLVMValueRef phi) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef next = LLVMGetIncomingValue(phi, i);
        if ((lw_opcode(next) == LLVMAdd || lw_opcode(next) == LLVMGetElementPtr) && LLVMGetOperand(next, 0) == phi)
            return true;
    }
    return false;
}

bool lw_may_hold(LLVMValueRef value, int64_t unwanted) {
    LLVMTypeRef type = LLVMTypeOf(value);
    for (unsigned i = 0; i < lw_element_count(type); i++) {
        int64_t element;
        bool is_vector = lw_is_vector(type);
        LLVMValueRef constant = is_vector && LLVMIsAConstant(value) ? LLVMGetAggregateElement(value, i) : value;
        if (!constant || !lw_is_constant(constant, &element) || element == unwanted)
            return true;
    }
    return false;
}
