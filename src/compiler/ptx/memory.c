/* Memory on the GPU: its address spaces, shared memory, and the scope of atomics. */
#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/builtins/signature.h"
#include "compiler/ir/retype.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ptx/passes.h"

#include <string.h>

enum { LARGEST_STATIC_SHARED_MEMORY = 48 << 10 };

static unsigned space_of(LLVMValueRef pointer) {
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

/* The only invariant pointer is that to an image's texels. */
static bool is_in_image(LLVMValueRef address) {
    while (lw_opcode(address) == LLVMGetElementPtr)
        address = LLVMGetOperand(address, 0);
    return lw_opcode(address) == LLVMLoad && lw_get_metadata(address, "invariant.load");
}

/* The library allows for images in a host's loosely aligned memory, which here would be read byte by byte. */
void lw_align_texels(lw_unit *unit) {
    lw_each_function (function, unit->module) {
        lw_each_in_function (access, function) {
            bool is_access = lw_opcode(access) == LLVMLoad || lw_opcode(access) == LLVMStore;
            if (is_access && is_in_image(lw_address_of(access)))
                LLVMSetAlignment(access, lw_size_of(unit->module, lw_accessed_type(access)));
        }
    }
}

/* A `constant` argument is an ordinary buffer, so constant memory is global memory that nothing writes. */
static LLVMTypeRef renumbered(LLVMTypeRef type) {
    if (type == lw_pointer_type(LW_GENERIC))
        return lw_pointer_type(LW_PTX_GENERIC);
    return type == lw_pointer_type(LW_CONSTANT) ? lw_pointer_type(LW_GLOBAL) : type;
}

static bool loads_constant_data(LLVMValueRef instruction) {
    if (lw_opcode(instruction) != LLVMLoad || lw_is_kind(LLVMTypeOf(instruction), LLVMPointerTypeKind))
        return false;
    return space_of(lw_address_of(instruction)) == LW_CONSTANT;
}

void lw_renumber_address_spaces(lw_unit *unit) {
    lw_each_function (function, unit->module)
        lw_each_in_function (load, function)
            if (loads_constant_data(load))
                lw_mark(load, "invariant.load");
    const char *kernel = unit->kernel ? lw_format("%s", lw_name(unit->kernel)) : "";
    lw_replace_types(unit->module, renumbered);
    unit->kernel = LLVMGetNamedFunction(unit->module, kernel);
    lw_each_function (function, unit->module)
        lw_each_in_function (cast, function)
            if (lw_opcode(cast) == LLVMAddrSpaceCast && LLVMTypeOf(cast) == LLVMTypeOf(LLVMGetOperand(cast, 0)))
                lw_replace(cast, LLVMGetOperand(cast, 0));
}

/* The card decides where a kernel's shared memory starts, and aligns that only so far. A variable that asks for more
 * gets room to spare, and its place in that is found at run time. */
static void align_at_run_time(LLVMValueRef entry, LLVMValueRef variable) {
    LLVMModuleRef module = LLVMGetGlobalParent(entry);
    uint64_t alignment = LLVMGetAlignment(variable), size = lw_size_of(module, LLVMGlobalGetValueType(variable));
    LLVMTypeRef type = LLVMArrayType2(lw_int_type(8), size + alignment - LW_CUDA_LOCAL_ALIGNMENT);
    LLVMValueRef room = LLVMAddGlobalInAddressSpace(module, type, "", LW_LOCAL);
    LLVMSetInitializer(room, LLVMGetUndef(type));
    LLVMSetLinkage(room, LLVMInternalLinkage);
    LLVMSetAlignment(room, LW_CUDA_LOCAL_ALIGNMENT);

    lw_expand_constant_users(variable);
    LLVMBuilderRef builder = lw_builder_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(entry)));
    lw_replace_uses_in(entry, variable, lw_align_up(builder, room, alignment));
}

void lw_align_local_variables(lw_unit *unit) {
    lw_each_global (global, unit->module)
        if (space_of(global) == LW_LOCAL && LLVMGetAlignment(global) > LW_CUDA_LOCAL_ALIGNMENT)
            align_at_run_time(unit->root, global);
}

static bool is_null_local_pointer(LLVMValueRef value) {
    return value == LLVMConstNull(lw_pointer_type(LW_LOCAL));
}

static bool is_never_null(LLVMValueRef pointer) {
    LLVMValueRef object = lw_object_of(pointer);
    return object && LLVMIsAGlobalVariable(object);
}

static void fold_null_tests(LLVMValueRef function) {
    lw_each_in_function (test, function) {
        LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
        bool is_equality = predicate == LLVMIntEQ || predicate == LLVMIntNE;
        bool tests_for_null = is_equality && is_null_local_pointer(LLVMGetOperand(test, 1));
        if (tests_for_null && is_never_null(LLVMGetOperand(test, 0)))
            lw_replace(test, lw_integer(LLVMTypeOf(test), predicate == LLVMIntNE));
    }
}

static bool mentions_null_local_pointer(LLVMValueRef function) {
    lw_each_in_function (instruction, function)
        for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
            if (is_null_local_pointer(LLVMGetOperand(instruction, i)))
                return true;
    return false;
}

static void guard_cast(LLVMValueRef cast) {
    LLVMValueRef source = LLVMGetOperand(cast, 0);
    bool involves_local = lw_points_to(source, LW_LOCAL) || lw_points_to(cast, LW_LOCAL);
    if (!involves_local || is_never_null(source))
        return;
    LLVMBuilderRef builder = lw_builder_before(cast);
    LLVMValueRef is_null = LLVMBuildIsNull(builder, source, "");
    LLVMValueRef converted = lw_copy(builder, cast), null = LLVMConstNull(LLVMTypeOf(cast));
    lw_replace(cast, LLVMBuildSelect(builder, is_null, null, converted, ""));
}

/* LLVM leaves these casts, and cannot print them in a variable's initial value. */
void lw_fold_null_casts(lw_unit *unit) {
    (void)unit;
    static const unsigned spaces[] = {LW_GLOBAL, LW_LOCAL};
    LLVMValueRef generic = LLVMConstNull(lw_pointer_type(LW_PTX_GENERIC));
    for (size_t i = 0; i < LW_COUNT(spaces); i++) {
        LLVMValueRef named = LLVMConstNull(lw_pointer_type(spaces[i]));
        LLVMValueRef up = LLVMConstAddrSpaceCast(named, LLVMTypeOf(generic));
        LLVMValueRef down = LLVMConstAddrSpaceCast(generic, LLVMTypeOf(named));
        if (up != generic)
            LLVMReplaceAllUsesWith(up, generic);
        if (down != named)
            LLVMReplaceAllUsesWith(down, named);
    }
}

/* To PTX, a null `local` pointer is shared memory's first byte: a variable may lie there, and its generic address is
 * not null. Only a kernel that has such pointers pays for telling them apart. */
void lw_keep_null_pointers(lw_unit *unit) {
    lw_fold_null_casts(unit);
    lw_list functions = lw_call_tree(unit->root);
    lw_each (LLVMValueRef, function, &functions) {
        fold_null_tests(function);
        lw_ptx(unit)->has_null_local_pointers |= mentions_null_local_pointer(function);
    }
    lw_list instructions = lw_instructions_below(unit->root);
    lw_each (LLVMValueRef, cast, &instructions)
        if (lw_ptx(unit)->has_null_local_pointers && lw_opcode(cast) == LLVMAddrSpaceCast)
            guard_cast(cast);
}

LLVMValueRef lw_dynamic_shared_memory(LLVMModuleRef module) {
    static const char name[] = "lw_dynamic_shared_memory";
    LLVMValueRef memory = LLVMGetNamedGlobal(module, name);
    if (!memory) {
        memory = LLVMAddGlobalInAddressSpace(module, LLVMArrayType2(lw_int_type(8), 0), name, LW_LOCAL);
        LLVMSetAlignment(memory, LW_CUDA_LOCAL_ALIGNMENT);
    }
    return memory;
}

static uint64_t place_after(uint64_t end, LLVMValueRef variable, uint64_t *offset) {
    *offset = LW_ROUND_UP(end, LW_MAX(LLVMGetAlignment(variable), 16));
    return *offset + lw_size_of(LLVMGetGlobalParent(variable), LLVMGlobalGetValueType(variable));
}

/* Only dynamic shared memory can pass 48 KiB, and only there can the first byte be left free. */
void lw_place_local_variables(lw_unit *unit) {
    lw_list variables = {0};
    uint64_t size = 0, offset;
    lw_each_global (global, unit->module) {
        if (space_of(global) == LW_LOCAL && !LLVMIsDeclaration(global) && LLVMGetFirstUse(global)) {
            lw_push(&variables, global);
            size = place_after(size, global, &offset);
            /* So that neighbouring elements can be loaded together. */
            LLVMSetAlignment(global, LW_MAX(LLVMGetAlignment(global), 16));
        }
    }
    if (size + LW_CUDA_LOCAL_ALIGNMENT <= LARGEST_STATIC_SHARED_MEMORY && !lw_ptx(unit)->has_null_local_pointers)
        return;
    unit->own_local_size = lw_ptx(unit)->has_null_local_pointers;
    LLVMValueRef memory = lw_dynamic_shared_memory(unit->module);
    lw_each (LLVMValueRef, variable, &variables) {
        unit->own_local_size = place_after(unit->own_local_size, variable, &offset);
        LLVMReplaceAllUsesWith(variable, LLVMConstGEP2(lw_int_type(8), memory, LW_VALUES(lw_int64(offset))));
        LLVMDeleteGlobal(variable);
    }
    unit->own_local_size = LW_ROUND_UP(unit->own_local_size, LW_CUDA_LOCAL_ALIGNMENT);
}

static unsigned scope_named(const char *name) {
    return LLVMGetSyncScopeID(lw_context(), name, strlen(name));
}

/* A fence on local memory alone concerns one block, which costs far less than the whole device. */
void lw_narrow_fences(lw_unit *unit) {
    lw_each_function (function, unit->module) {
        if (!LLVMIsDeclaration(function) || !lw_is_fence_function(lw_name(function)))
            continue;
        lw_list calls = lw_users(function);
        lw_each (LLVMValueRef, call, &calls) {
            int64_t flags;
            if (!lw_is_constant(LLVMGetOperand(call, 0), &flags) || flags != LW_LOCAL_MEM_FENCE)
                continue;
            LLVMAtomicOrdering order = LLVMAtomicOrderingSequentiallyConsistent;
            LLVMValueRef fence = LLVMBuildFenceSyncScope(lw_builder_before(call), order, scope_named("block"), "");
            lw_replace(call, fence);
        }
    }
}

/* The back end drops the order of a read-modify-write, and before Volta refuses that of a load or a store. */
static bool needs_fences(const lw_unit *unit, LLVMOpcode opcode) {
    enum { FIRST_SM_WITH_ORDERS = 70 };
    bool is_plain = opcode == LLVMLoad || opcode == LLVMStore;
    return opcode == LLVMAtomicRMW || (is_plain && lw_ptx(unit)->variant.sm < FIRST_SM_WITH_ORDERS);
}

static void fence_around(LLVMValueRef access, unsigned scope) {
    LLVMAtomicOrdering order = LLVMGetOrdering(access);
    if (order == LLVMAtomicOrderingMonotonic)
        return;
    LLVMAtomicOrdering before =
        order == LLVMAtomicOrderingSequentiallyConsistent ? order : LLVMAtomicOrderingAcquireRelease;
    if (order != LLVMAtomicOrderingAcquire)
        LLVMBuildFenceSyncScope(lw_builder_before(access), before, scope, "");
    if (order != LLVMAtomicOrderingRelease)
        LLVMBuildFenceSyncScope(lw_builder_before(LLVMGetNextInstruction(access)), LLVMAtomicOrderingAcquireRelease,
                                scope, "");
    LLVMSetOrdering(access, LLVMAtomicOrderingMonotonic);
}

static bool concerns_one_block(LLVMValueRef atomic) {
    if (lw_opcode(atomic) == LLVMFence)
        return LLVMGetAtomicSyncScopeID(atomic) == scope_named("block");
    return space_of(lw_address_of(atomic)) == LW_LOCAL;
}

/* No memory is shared with the host while a kernel runs, so no scope is wider than the device. */
void lw_scope_atomics(lw_unit *unit) {
    lw_each_function (function, unit->module) {
        lw_each_in_function (instruction, function) {
            if (!LLVMIsAtomic(instruction))
                continue;
            unsigned scope = scope_named(concerns_one_block(instruction) ? "block" : "device");
            LLVMSetAtomicSyncScopeID(instruction, scope);
            if (needs_fences(unit, lw_opcode(instruction)))
                fence_around(instruction, scope);
        }
    }
}
