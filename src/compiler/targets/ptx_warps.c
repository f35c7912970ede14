/* Barriers, and sub-groups as warps.
 *
 * A warp's shuffles and votes name the lanes that take part. Most sub-group functions need every lane, and so name
 * all. A kernel that has one which may be called by only some names the active lanes instead. Those may have drifted
 * apart, so it gathers the warp before each function that needs all. */
#include "compiler/builtins/signature.h"
#include "compiler/targets/ptx.h"

#include <string.h>

static bool has_partial_calls;

static bool may_be_partial(const char *name) {
    static const char *const parts[] = {"non_uniform", "ballot", "elect", "shuffle", "rotate", "clustered", "_first"};
    for (size_t i = 0; i < LW_COUNT(parts); i++)
        if (strstr(name, "sub_group_") && strstr(name, parts[i]))
            return true;
    return false;
}

static bool needs_every_lane(const char *name) {
    return strstr(name, "_group_") && !lw_starts_with(name, "get_") && !may_be_partial(name);
}

static LLVMValueRef all_lanes(void) {
    return lw_int32(-1);
}

void lw_gather_warps(lw_unit *unit) {
    lw_each_function (function, unit->module)
        has_partial_calls |= LLVMIsDeclaration(function) && LLVMGetFirstUse(function) &&
                             may_be_partial(lw_demangle(lw_name(function)).name);
    lw_each_function (function, unit->module) {
        if (!has_partial_calls || !LLVMIsDeclaration(function) ||
            !needs_every_lane(lw_demangle(lw_name(function)).name))
            continue;
        lw_list calls = lw_users(function);
        lw_each (LLVMValueRef, call, &calls)
            lw_nvvm(lw_builder_before(call), "bar.warp.sync", all_lanes());
    }
}

static LLVMValueRef members(LLVMBuilderRef builder) {
    return has_partial_calls ? lw_call_intrinsic(builder, "llvm.nvvm.activemask", NULL, 0, NULL, 0) : all_lanes();
}

/* NULL unless the function reduces 32-bit integers in a way that one instruction can. */
static const char *reduction_of(LLVMValueRef function) {
    static const char *const operations[][3] = {{"add", "add", "add"}, {"min", "min", "umin"}, {"max", "max", "umax"},
                                                {"and", "and", "and"}, {"or", "or", "or"},     {"xor", "xor", "xor"}};
    lw_signature signature = lw_demangle(lw_name(function));
    const lw_parameter *x = &signature.parameters[0];
    if (signature.count != 1 || x->bits != 32 || (x->kind != LW_SIGNED && x->kind != LW_UNSIGNED))
        return NULL;
    for (size_t i = 0; i < LW_COUNT(operations); i++)
        if (strcmp(signature.name, lw_format("sub_group_reduce_%s", operations[i][0])) == 0 ||
            strcmp(signature.name, lw_format("sub_group_non_uniform_reduce_%s", operations[i][0])) == 0)
            return lw_format("llvm.nvvm.redux.sync.%s", operations[i][x->kind == LW_SIGNED ? 1 : 2]);
    return NULL;
}

void lw_use_warp_reductions(lw_unit *unit) {
    enum { FIRST_SM = 80 };
    lw_each_function (function, unit->module) {
        const char *intrinsic = LLVMIsDeclaration(function) ? reduction_of(function) : NULL;
        lw_list calls = intrinsic && unit->cuda_variant.sm >= FIRST_SM ? lw_users(function) : (lw_list){0};
        lw_each (LLVMValueRef, call, &calls) {
            LLVMBuilderRef builder = lw_builder_before(call);
            LLVMValueRef lanes = may_be_partial(lw_name(function)) ? members(builder) : all_lanes();
            lw_replace(call, lw_call_intrinsic(builder, intrinsic, NULL, 0, LW_VALUES(LLVMGetOperand(call, 0), lanes)));
        }
    }
}

/* Where every vote needs the whole warp, all lanes come to it in the same round. */
void lw_hold_warp_votes(lw_unit *unit) {
    if (has_partial_calls)
        lw_hold_votes(unit);
}

static LLVMValueRef shuffle(LLVMBuilderRef builder, LLVMValueRef call) {
    LLVMValueRef lanes = members(builder), last_lane = lw_int32(LW_CUDA_WARP_SIZE - 1);
    return lw_nvvm(builder, "shfl.sync.idx.i32", lanes, LLVMGetOperand(call, 0), LLVMGetOperand(call, 1), last_lane);
}

static LLVMValueRef ballot(LLVMBuilderRef builder, LLVMValueRef call) {
    LLVMValueRef lanes = members(builder);
    return lw_nvvm(builder, "vote.ballot.sync", lanes, LLVMBuildIsNotNull(builder, LLVMGetOperand(call, 0), ""));
}

static LLVMValueRef warp_barrier(LLVMBuilderRef builder, LLVMValueRef call) {
    (void)call;
    return lw_nvvm(builder, "bar.warp.sync", all_lanes());
}

static LLVMValueRef block_barrier(LLVMBuilderRef builder, LLVMValueRef call) {
    (void)call;
    return lw_nvvm(builder, "barrier.cta.sync.aligned.all", lw_int32(0));
}

static const struct {
    const char *name;
    LLVMValueRef (*lower)(LLVMBuilderRef builder, LLVMValueRef call);
} primitives[] = {
    {"__lw_sub_group_shuffle", shuffle},
    {"__lw_sub_group_ballot", ballot},
    {"__lw_sub_group_barrier", warp_barrier},
    {"__lw_barrier", block_barrier},
};

void lw_lower_warp_primitives(lw_unit *unit) {
    for (size_t i = 0; i < LW_COUNT(primitives); i++) {
        lw_list calls = lw_calls_of(unit, primitives[i].name);
        lw_each (LLVMValueRef, call, &calls)
            lw_replace(call, primitives[i].lower(lw_builder_before(call), call));
    }
}
