/* GPUs run an aligned 32 work-items in step, and kernels rely on it: they pass values through `volatile` local memory,
 * or across a fence, where the specification wants a barrier. This marks those places:
 *
 *     v[t] += v[t + 16];        in_step(); a = v[t + 16]; in_step(); b = v[t]; in_step(); v[t] = a + b;
 *     v[t] += v[t + 8];    =>   in_step(); ...
 *
 * LLVM neither copies a mark nor moves an access past it, and a region that has one gets tiles of 32
 * (vectorize/choose.c). A kernel that has sub-groups may do the same through global memory, and there its marks are for
 * one sub-group. Any other kernel talks through global memory only if it both reads and writes that as `volatile`:
 * fences and watched flags alone are how valid kernels order their groups. */
#include "compiler/analysis/instructions.h"
#include "compiler/builtins/signature.h"
#include "compiler/cpu/passes/passes.h"

#include <string.h>

/* The memory through which neighbours may talk. */
typedef struct {
    bool local, global;
} channels;

static channels find_channels(const lw_unit *unit) {
    channels found = {.global = unit->info->required_sub_group_size != 0};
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

/* The memory that the instruction watches or orders, if it is a volatile access or a fence. */
static channels channels_of(LLVMValueRef instruction) {
    lw_role role = lw_role_of(instruction);
    if ((role == LW_LOAD || role == LW_STORE) && LLVMGetVolatile(instruction)) {
        LLVMValueRef address = lw_address_of(instruction);
        bool is_generic = lw_points_to(address, LW_GENERIC);
        return (channels){is_generic || lw_points_to(address, LW_LOCAL),
                          is_generic || lw_points_to(address, LW_GLOBAL)};
    }
    if (!lw_is_fence_function(lw_callee_name(instruction)) || !LLVMIsDeclaration(lw_callee(instruction)))
        return (channels){0};
    int64_t flags = -1;
    lw_is_constant(LLVMGetOperand(instruction, 0), &flags);
    return (channels){flags & LW_LOCAL_MEM_FENCE, flags & LW_GLOBAL_MEM_FENCE};
}

static bool has_volatile_global(const lw_unit *unit, lw_role role) {
    lw_each_function (function, unit->module)
        lw_each_in_function (instruction, function)
            if (lw_role_of(instruction) == role && channels_of(instruction).global)
                return true;
    return false;
}

void lw_mark_in_step(LLVMValueRef instruction, const char *name) {
    LLVMModuleRef module = LLVMGetGlobalParent(lw_function_of(instruction));
    LLVMValueRef primitive = lw_declare(module, name, LLVMFunctionType(lw_void_type(), NULL, 0, false));
    lw_add_attribute(primitive, LLVMAttributeFunctionIndex, "convergent");
    lw_call(lw_builder_before(instruction), primitive, NULL, 0);
}

void lw_keep_in_step(lw_unit *unit) {
    channels open = find_channels(unit);
    bool has_sub_groups = open.global;
    open.global |= has_volatile_global(unit, LW_STORE) && has_volatile_global(unit, LW_LOAD);
    if (!lw_observes_group(unit) || !(open.local || open.global))
        return;
    lw_each_function (function, unit->module) {
        lw_each_in_function (instruction, function) {
            channels used = channels_of(instruction);
            if (open.local && used.local)
                lw_mark_in_step(instruction, LW_32_IN_STEP);
            else if (open.global && used.global)
                lw_mark_in_step(instruction, has_sub_groups ? LW_SUB_GROUP_IN_STEP : LW_32_IN_STEP);
        }
    }
}
