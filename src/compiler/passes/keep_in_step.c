/* GPUs run an aligned 32 work-items in step, and kernels rely on it: they pass values through `volatile` local memory,
 * or across a fence, where the specification wants a barrier. This marks those places:
 *
 *     v[t] += v[t + 16];        in_step(); a = v[t + 16]; in_step(); b = v[t]; in_step(); v[t] = a + b;
 *     v[t] += v[t + 8];    =>   in_step(); ...
 *
 * LLVM neither copies a mark nor moves an access past it, and a region that has one gets tiles of 32 (choose.c). */
#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/builtins/signature.h"
#include "compiler/passes/passes.h"

#include <string.h>

enum { LOCAL_MEM_FENCE = 1 };

/* Which memory neighbours are likely to talk through: local memory, or with sub-groups global memory too. */
typedef struct {
    bool local, global;
} channels;

static channels find_channels(const lw_unit *unit) {
    channels found = {.global = unit->required_sub_group_size != 0};
    lw_each_global (global, unit->module)
        found.local |= lw_points_to(global, LW_LOCAL);
    for (unsigned i = 0; i < LLVMCountParams(unit->kernel); i++)
        found.local |= lw_points_to(LLVMGetParam(unit->kernel, i), LW_LOCAL);
    lw_each_function (function, unit->module) {
        const char *name = lw_demangle(lw_name(function)).name;
        found.global |= LLVMGetFirstUse(function) && LLVMIsDeclaration(function) && strstr(name, "sub_group");
    }
    return found;
}

static bool is_watched_access(LLVMValueRef instruction, channels open) {
    lw_role role = lw_role_of(instruction);
    if ((role != LW_LOAD && role != LW_STORE) || !LLVMGetVolatile(instruction))
        return false;
    LLVMValueRef address = lw_address_of(instruction);
    return lw_points_to(address, LW_GENERIC) || (open.local && lw_points_to(address, LW_LOCAL)) ||
           (open.global && lw_points_to(address, LW_GLOBAL));
}

static bool is_fence(LLVMValueRef instruction, channels open) {
    if (!strstr(lw_callee_name(instruction), "mem_fence") || !LLVMIsDeclaration(lw_callee(instruction)))
        return false;
    int64_t flags;
    return open.global || !lw_is_constant(LLVMGetOperand(instruction, 0), &flags) || flags & LOCAL_MEM_FENCE;
}

static void mark(LLVMValueRef instruction) {
    LLVMModuleRef module = LLVMGetGlobalParent(lw_function_of(instruction));
    LLVMValueRef in_step = lw_declare(module, LW_IN_STEP, LLVMFunctionType(lw_void_type(), NULL, 0, false));
    lw_add_attribute(in_step, LLVMAttributeFunctionIndex, "convergent");
    lw_call(lw_builder_before(instruction), in_step, NULL, 0);
}

void lw_keep_in_step(lw_unit *unit) {
    channels open = find_channels(unit);
    if (!unit->observes_group || !(open.local || open.global))
        return;
    lw_each_function (function, unit->module)
        lw_each_in_function (instruction, function)
            if (is_watched_access(instruction, open) || is_fence(instruction, open))
                mark(instruction);
}

static bool is_shared(LLVMValueRef access) {
    return !lw_points_to(lw_split_address(lw_address_of(access), false).root, LW_PRIVATE);
}

bool lw_talks_in_step(LLVMValueRef function) {
    bool is_marked = false, reads = false, writes = false;
    lw_each_in_function (instruction, function) {
        LLVMOpcode opcode = lw_opcode(instruction);
        is_marked |= lw_calls(instruction, LW_IN_STEP);
        reads |= opcode == LLVMLoad && is_shared(instruction);
        writes |= opcode != LLVMLoad && lw_address_of(instruction) && is_shared(instruction);
    }
    return is_marked && reads && writes;
}
