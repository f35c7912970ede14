/* Tracks whether private variables have been written. A scalar gets a flag, and both become registers, so the check
 * vanishes where every path assigns it. What stays in memory gets a flag for each byte.
 *
 *     int x; if (c) x = 1; use(x);   =>   assigned = c; check(assigned); use(c ? 1 : 0);
 */
#include "compiler/analysis/instructions.h"
#include "compiler/builtins/signature.h"
#include "compiler/cpu/check/check.h"
#include "compiler/ir/rewrite.h"

#include <string.h>

/* A variable that was passed by address can be promoted only after the one that held the address. */
enum { PROMOTION_ROUNDS = 3 };

#define OFFERED "lw.offered"

static bool picks_one_value(const char *mangled_name) {
    const char *name = lw_demangle(mangled_name).name;
    return (lw_starts_with(name, "sub_group_") || lw_starts_with(name, "work_group_")) &&
           (strstr(name, "_broadcast") || strstr(name, "_shuffle") || strstr(name, "_rotate"));
}

/* What a work-item offers to a broadcast or a shuffle need not be set. */
void lw_excuse_offered_values(lw_unit *unit) {
    if (!(lw_cpu(unit)->variant.facts & LW_CPU_CHECKED))
        return;
    lw_each_function (function, unit->module) {
        if (!picks_one_value(lw_name(function)))
            continue;
        lw_each_use (use, function) {
            LLVMValueRef value = LLVMGetOperand(LLVMGetUser(use), 0);
            if (lw_opcode(value) == LLVMLoad)
                lw_mark(value, OFFERED);
        }
    }
}

static bool is_promotable(LLVMValueRef alloca) {
    lw_each_use (use, alloca) {
        LLVMValueRef user = LLVMGetUser(use);
        bool is_plain =
            lw_role_of(user) == LW_LOAD || (lw_role_of(user) == LW_STORE && LLVMGetOperand(user, 0) != alloca);
        if (!lw_calls(user, "llvm.lifetime") &&
            (!is_plain || LLVMGetVolatile(user) || lw_accessed_type(user) != LLVMGetAllocatedType(alloca)))
            return false;
    }
    return true;
}

/* `v.x = 1` reads all of v, only to put the rest back. */
static bool is_only_updated(LLVMValueRef load) {
    lw_each_use (use, load)
        if (lw_opcode(LLVMGetUser(use)) != LLVMInsertElement && lw_opcode(LLVMGetUser(use)) != LLVMShuffleVector)
            return false;
    return !LLVMGetFirstUse(load) || lw_is_vector(LLVMTypeOf(load));
}

static bool must_be_assigned(LLVMValueRef load) {
    return LLVMGetDebugLocLine(load) && !is_only_updated(load) && !lw_get_metadata(load, OFFERED);
}

static void flag_variable(lw_checking *checking, LLVMValueRef variable) {
    LLVMTypeRef bit = lw_int_type(1);
    LLVMValueRef flag = lw_variable(checking->function, bit);
    lw_list users = lw_users(variable);
    lw_push(&users, NULL); /* the function's start */
    lw_each (LLVMValueRef, user, &users) {
        LLVMBuilderRef builder = lw_builder_before(user ? user : LLVMGetNextInstruction(variable));
        if (!user || lw_calls(user, "llvm.lifetime.start")) {
            LLVMBuildStore(builder, LLVMConstNull(bit), flag);
            LLVMBuildStore(builder, LLVMConstNull(LLVMGetAllocatedType(variable)), variable);
        } else if (lw_opcode(user) == LLVMStore) {
            LLVMBuildStore(builder, LLVMConstAllOnes(bit), flag);
        } else if (lw_opcode(user) == LLVMLoad && must_be_assigned(user)) {
            LLVMValueRef unknown_site = LLVMConstNull(lw_pointer_type(LW_PRIVATE));
            LLVMValueRef is_assigned = LLVMBuildLoad2(builder, bit, flag, "");
            lw_call_hook(builder, "lw_check_assigned", lw_void_type(),
                         LW_VALUES(unknown_site, checking->item, is_assigned));
        }
        if (user && lw_calls(user, "llvm.lifetime"))
            LLVMInstructionEraseFromParent(user);
    }
}

void lw_promote_variables(lw_checking *checking) {
    for (int round = 0; round < PROMOTION_ROUNDS; round++) {
        lw_list allocas = lw_allocas_of(checking->function);
        lw_each (LLVMValueRef, alloca, &allocas)
            if (is_promotable(alloca))
                flag_variable(checking, alloca);
        lw_run_llvm_on(checking->unit, checking->function, "mem2reg");
    }
    /* Only the few checks that may fail are worth a site. */
    lw_each_in_function (call, checking->function) {
        if (!lw_calls(call, "lw_check_assigned"))
            continue;
        LLVMValueRef flag = LLVMGetOperand(LLVMGetOperand(call, 2), 0);
        if (LLVMIsAConstantInt(flag) && !LLVMIsNull(flag))
            LLVMInstructionEraseFromParent(call);
        else
            LLVMSetOperand(call, 0, lw_site_of(checking, call, LW_SITE_READS, 0, 1));
    }
}

static bool escapes(LLVMValueRef alloca) {
    lw_list pointers = {0};
    lw_map seen = {0};
    lw_push(&pointers, alloca);
    lw_each (LLVMValueRef, pointer, &pointers) {
        lw_each_use (use, pointer) {
            LLVMValueRef user = LLVMGetUser(use);
            LLVMOpcode opcode = lw_opcode(user);
            if (opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast || opcode == LLVMPHI ||
                opcode == LLVMSelect) {
                if (!lw_get(&seen, user))
                    lw_push(&pointers, user);
                lw_put(&seen, user, user);
            } else if (lw_address_of(user) != pointer && opcode != LLVMICmp &&
                       !lw_starts_with(lw_callee_name(user), "llvm.")) {
                return true;
            }
        }
    }
    return false;
}

static void clear_flags(LLVMValueRef before, LLVMValueRef storage, uint64_t size) {
    LLVMBuilderRef builder = lw_builder_before(before);
    LLVMBuildMemSet(builder, lw_byte_offset(builder, storage, lw_int64(size)), LLVMConstNull(lw_int_type(8)),
                    lw_int64(size), 1);
}

static void shadow_variable(lw_checking *checking, LLVMValueRef variable) {
    uint64_t size = lw_alloca_size(variable);
    bool has_flags = !escapes(variable);
    LLVMValueRef storage =
        LLVMBuildAlloca(lw_builder_before(variable), LLVMArrayType2(lw_int_type(8), has_flags ? 2 * size : size), "");
    LLVMSetAlignment(storage, LLVMGetAlignment(variable));
    lw_list users = lw_users(variable);
    lw_each (LLVMValueRef, user, &users) {
        if (has_flags && lw_calls(user, "llvm.lifetime.start"))
            clear_flags(user, storage, size);
        if (lw_calls(user, "llvm.lifetime"))
            LLVMInstructionEraseFromParent(user);
    }
    if (has_flags)
        clear_flags(variable, storage, size);
    lw_check_origin origin = {.size = size, .kind = has_flags ? LW_ORIGIN_PRIVATE : LW_ORIGIN_ESCAPED_PRIVATE};
    lw_set_source(checking, storage, (lw_source){lw_origin_constant(checking, origin), storage});
    lw_replace(variable, storage);
}

void lw_shadow_private_memory(lw_checking *checking) {
    lw_list allocas = lw_allocas_of(checking->function);
    lw_each (LLVMValueRef, alloca, &allocas)
        shadow_variable(checking, alloca);
}
