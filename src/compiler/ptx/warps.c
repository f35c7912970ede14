/* Barriers, and sub-groups as warps or as aligned parts of one. */
#include "compiler/analysis/instructions.h"
#include "compiler/builtins/signature.h"
#include "compiler/ptx/members.h"
#include "compiler/ptx/passes.h"

#include <string.h>

/* A primitive of this target alone. The operation follows. */
#define REDUCE "__lw_sub_group_reduce."

/* NULL unless the function reduces 32-bit integers in a way that one instruction can. */
static const char *reduction_of(LLVMValueRef function) {
    static const struct {
        const char *name, *for_signed, *for_unsigned;
    } operations[] = {{"add", "add", "add"}, {"min", "min", "umin"}, {"max", "max", "umax"},
                      {"and", "and", "and"}, {"or", "or", "or"},     {"xor", "xor", "xor"}};
    lw_signature signature = lw_demangle(lw_name(function));
    const lw_parameter *x = &signature.parameters[0];
    if (signature.count != 1 || x->bits != 32 || (x->kind != LW_SIGNED && x->kind != LW_UNSIGNED))
        return NULL;
    for (size_t i = 0; i < LW_COUNT(operations); i++) {
        const char *uniform = lw_format("sub_group_reduce_%s", operations[i].name);
        const char *non_uniform = lw_format("sub_group_non_uniform_reduce_%s", operations[i].name);
        if (strcmp(signature.name, uniform) == 0 || strcmp(signature.name, non_uniform) == 0)
            return lw_format(REDUCE "%s", x->kind == LW_SIGNED ? operations[i].for_signed : operations[i].for_unsigned);
    }
    return NULL;
}

void lw_use_warp_reductions(lw_unit *unit) {
    enum { FIRST_SM = 80 };
    lw_each_function (function, unit->module) {
        const char *name = LLVMIsDeclaration(function) ? reduction_of(function) : NULL;
        if (!name || lw_ptx(unit)->variant.sm < FIRST_SM)
            continue;
        LLVMValueRef primitive = lw_declare(unit->module, name, LLVMGlobalGetValueType(function));
        lw_add_attribute(primitive, LLVMAttributeFunctionIndex, "convergent");
        lw_list calls = lw_users(function);
        lw_each (LLVMValueRef, call, &calls)
            lw_replace(call, lw_call(lw_builder_before(call), primitive, LW_VALUES(LLVMGetOperand(call, 0))));
    }
}

static LLVMValueRef lower_exchange(const lw_unit *unit, const lw_exchange *exchange) {
    LLVMValueRef call = exchange->call;
    if (!exchange->members)
        return LLVMConstNull(LLVMTypeOf(call));
    LLVMBuilderRef builder = lw_builder_before(call);
    LLVMValueRef members = LLVMBuildLoad2(builder, lw_int_type(32), exchange->members, "");
    if (lw_calls(call, "__lw_sub_group_barrier"))
        return lw_nvvm(builder, "bar.warp.sync", members);

    LLVMValueRef value = LLVMGetOperand(call, 0);
    if (lw_starts_with(lw_callee_name(call), REDUCE)) {
        const char *intrinsic = lw_format("llvm.nvvm.redux.sync.%s", lw_callee_name(call) + strlen(REDUCE));
        lw_store_before_meeting(unit, builder, members);
        return lw_call_intrinsic(builder, intrinsic, NULL, 0, LW_VALUES(value, members));
    }
    LLVMValueRef first_lane = lw_first_lane(unit, builder);
    if (lw_role_of(call) == LW_BALLOT) {
        LLVMValueRef vote = LLVMBuildIsNotNull(builder, value, "");
        LLVMValueRef in_warp = lw_warp_ballot(unit, builder, members, vote);
        LLVMValueRef in_sub_group = LLVMBuildLShr(builder, in_warp, first_lane, "");
        return LLVMBuildZExt(builder, in_sub_group, LLVMTypeOf(call), "");
    }
    LLVMValueRef source = LLVMBuildOr(builder, first_lane, LLVMGetOperand(call, 1), "");
    lw_store_before_meeting(unit, builder, members);
    return lw_nvvm(builder, "shfl.sync.idx.i32", members, value, source, lw_int32(LW_CUDA_WARP_SIZE - 1));
}

void lw_lower_warp_primitives(lw_unit *unit) {
    if (lw_exchanges_in_sub_groups(unit->root)) {
        lw_list exchanges = lw_find_members(unit);
        lw_each (const lw_exchange *, exchange, &exchanges)
            lw_replace(exchange->call, lower_exchange(unit, exchange));
        lw_run_llvm_on(unit, unit->root, "mem2reg");
    }
    lw_list barriers = lw_calls_of(unit, "__lw_barrier");
    lw_each (LLVMValueRef, barrier, &barriers)
        lw_replace(barrier, lw_nvvm(lw_builder_before(barrier), "barrier.cta.sync.aligned.all", lw_int32(0)));
}
