/* Sends every access to memory, and every barrier, past the driver's checker. It does its own inlining, before any
 * optimization, since that would delete or merge the very accesses that are wrong.
 *
 *     store x, p   =>   store x, lw_check_access(site, item, origin of p, base of p, p)
 */
#include "compiler/cpu/check/check.h"

#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/ir/portable.h"
#include "compiler/ir/rewrite.h"

#include <string.h>

enum { ALL_FENCES = 3 }; /* CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE */

/* The library's barriers ignore their flags, so those are noted before the calls are inlined. */
static void note_fences(const lw_unit *unit) {
    lw_each_function (function, unit->module) {
        const char *name = lw_name(function);
        if (!lw_starts_with(name, "_Z7barrier") && !lw_starts_with(name, "_Z18work_group_barrier"))
            continue;
        lw_list calls = lw_users(function);
        lw_each (LLVMValueRef, call, &calls)
            if (lw_opcode(call) == LLVMCall)
                lw_call_hook(lw_builder_before(call), "lw_check_fences", lw_void_type(),
                             LW_VALUES(LLVMGetOperand(call, 0)));
    }
}

static LLVMValueRef ask(const lw_unit *unit, LLVMBuilderRef builder, const char *primitive, unsigned dimension) {
    LLVMTypeRef type = LLVMFunctionType(lw_int_type(64), LW_TYPES(lw_int_type(32)), false);
    return lw_call(builder, lw_declare(unit->module, primitive, type), LW_VALUES(lw_int32(dimension)));
}

static LLVMValueRef build_item(const lw_unit *unit) {
    LLVMBuilderRef builder = lw_builder_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(unit->root)));
    LLVMValueRef item = lw_int64(0);
    for (unsigned d = 3; d-- > 0;) {
        LLVMValueRef extent = ask(unit, builder, lw_observes_group(unit) ? "__lw_local_size" : "__lw_global_size", d);
        LLVMValueRef id = ask(unit, builder, lw_observes_group(unit) ? "__lw_local_id" : "__lw_global_id", d);
        if (!lw_observes_group(unit))
            id = LLVMBuildSub(builder, id, ask(unit, builder, "__lw_global_offset", d), "");
        item = LLVMBuildAdd(builder, LLVMBuildMul(builder, item, extent, ""), id, "");
    }
    return item;
}

/* Counting with atomics orders nothing. Locks and flags do, and so does any atomic once there is a fence. */
static uint32_t flags_of(LLVMValueRef access, bool has_fences) {
    LLVMOpcode opcode = lw_opcode(access);
    uint32_t flags = (opcode != LLVMStore ? LW_SITE_READS : 0) | (opcode != LLVMLoad ? LW_SITE_WRITES : 0);
    if (lw_role_of(access) == LW_SERIAL) {
        bool counts = opcode == LLVMAtomicRMW && LLVMGetAtomicRMWBinOp(access) != LLVMAtomicRMWBinOpXchg;
        flags |= LW_SITE_ATOMIC | (opcode != LLVMStore && (has_fences || !counts) ? LW_SITE_ACQUIRES : 0);
    }
    return flags;
}

/* After arithmetic on a variable's bytes Clang promises no alignment, but the type that is read still demands it. */
static uint32_t alignment_of(LLVMValueRef access, uint64_t size) {
    LLVMValueRef object = lw_object_of(lw_address_of(access));
    bool in_variable = object && !LLVMIsAArgument(object);
    return lw_get_metadata(access, LW_CAST_FROM_BYTES) && in_variable ? size & -size : LLVMGetAlignment(access);
}

static void check_access(lw_checking *checking, LLVMValueRef access, bool has_fences) {
    LLVMValueRef address = lw_address_of(access);
    LLVMTypeRef type =
        lw_opcode(access) == LLVMAtomicCmpXchg ? LLVMTypeOf(LLVMGetOperand(access, 1)) : lw_accessed_type(access);
    uint64_t size = LLVMStoreSizeOfType(LLVMGetModuleDataLayout(checking->unit->module), type);
    if (size > LW_LARGEST_CHECKED_VALUE)
        return;
    bool is_aggregate =
        lw_is_vector(type) || lw_is_kind(type, LLVMStructTypeKind) || lw_is_kind(type, LLVMArrayTypeKind);
    uint32_t flags = flags_of(access, has_fences) | (is_aggregate ? LW_SITE_AGGREGATE : 0);
    LLVMValueRef site = lw_site_of(checking, access, flags, size, alignment_of(access, size));
    lw_source source = lw_source_of(checking, address);
    LLVMValueRef checked = lw_call_hook(lw_builder_before(access), "lw_check_access", lw_pointer_type(LW_PRIVATE),
                                        LW_VALUES(site, checking->item, source.origin, source.base, address));
    LLVMSetOperand(access, lw_opcode(access) == LLVMStore, checked);
}

static void check_bulk(lw_checking *checking, LLVMValueRef call) {
    LLVMValueRef address = LLVMGetOperand(call, 0), input = LLVMGetOperand(call, 1), size = LLVMGetOperand(call, 2);
    LLVMValueRef site = lw_site_of(checking, call, 0, 0, 1), item = checking->item;
    lw_source to = lw_source_of(checking, address);
    if (LLVMIsAMemSetInst(call)) {
        lw_call_hook(lw_builder_before(call), "lw_check_fill", lw_void_type(),
                     LW_VALUES(site, item, to.origin, to.base, address, input, size));
    } else {
        lw_source from = lw_source_of(checking, input);
        lw_call_hook(lw_builder_before(call), "lw_check_copy", lw_void_type(),
                     LW_VALUES(site, item, to.origin, to.base, address, from.origin, from.base, input, size));
    }
    LLVMInstructionEraseFromParent(call);
}

/* The checker wants each work-item's flags right before its arrival. Lanes keep that order only within one call. */
static void define_arrival(const lw_checking *checking, LLVMValueRef function) {
    LLVMSetLinkage(function, LLVMInternalLinkage);
    lw_copy_attributes(function, checking->function, LLVMAttributeFunctionIndex);
    lw_add_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    lw_add_attribute(function, LLVMAttributeFunctionIndex, "cold");
    LLVMBuilderRef builder = lw_builder_at_end(lw_new_block(function, ""));
    lw_call_hook(builder, "lw_check_fences", lw_void_type(), LW_VALUES(LLVMGetParam(function, 2)));
    lw_call_hook(builder, "lw_check_arrival", lw_void_type(),
                 LW_VALUES(LLVMGetParam(function, 0), LLVMGetParam(function, 1)));
    LLVMBuildRetVoid(builder);
}

/* Returns a variable that holds the flags of the next barrier. */
static LLVMValueRef gather_fences(const lw_checking *checking) {
    LLVMValueRef fences = lw_variable(checking->function, lw_int_type(64));
    LLVMBuildStore(lw_builder_before(LLVMGetNextInstruction(fences)), lw_int64(ALL_FENCES), fences);
    lw_each_in_function (call, checking->function) {
        if (lw_calls(call, "lw_check_fences")) {
            LLVMBuildStore(lw_builder_before(call), LLVMGetOperand(call, 0), fences);
            LLVMInstructionEraseFromParent(call);
        }
    }
    return fences;
}

static void check_barrier(lw_checking *checking, LLVMValueRef barrier, LLVMValueRef fences) {
    LLVMValueRef site = lw_site_of(checking, barrier, 0, 0, 1);
    LLVMBuilderRef builder = lw_builder_before(barrier);
    LLVMValueRef flags = LLVMBuildLoad2(builder, lw_int_type(64), fences, "");
    LLVMBuildStore(builder, lw_int64(ALL_FENCES), fences);
    LLVMValueRef arrival =
        lw_callee(lw_call_hook(builder, "lw.arrive", lw_void_type(), LW_VALUES(site, checking->item, flags)));
    if (LLVMIsDeclaration(arrival))
        define_arrival(checking, arrival);
    lw_call_hook(lw_builder_before(LLVMGetNextInstruction(barrier)), "lw_check_departure", lw_void_type(), NULL, 0);
}

/* An empty fill tells the checker where a local variable lies, before any pointer from memory can lead there. */
static void announce_local_variables(lw_checking *checking) {
    lw_each (LLVMValueRef, variable, &lw_cpu(checking->unit)->local_variables) {
        LLVMValueRef site = lw_site_of(checking, checking->item, 0, 0, 1), zero = lw_int64(0);
        lw_source source = lw_source_of(checking, variable);
        lw_call_hook(lw_builder_before(LLVMGetNextInstruction(checking->item)), "lw_check_fill", lw_void_type(),
                     LW_VALUES(site, checking->item, source.origin, source.base, variable, zero, zero));
    }
}

static void instrument(lw_checking *checking) {
    lw_list instructions = {0};
    bool has_fences = false;
    lw_each_in_function (instruction, checking->function) {
        has_fences |= lw_opcode(instruction) == LLVMFence;
        if (lw_starts_with(lw_callee_name(instruction), "__lw_sub_group_"))
            checking->common_flags = LW_SITE_SUB_GROUPS;
        if (lw_opcode(instruction) == LLVMGetElementPtr)
            lw_drop_promises(instruction);
        if (lw_address_of(instruction) || LLVMIsAMemIntrinsic(instruction) || lw_role_of(instruction) == LW_BARRIER)
            lw_push(&instructions, instruction);
    }
    lw_shadow_private_memory(checking);
    announce_local_variables(checking);
    LLVMValueRef fences = gather_fences(checking);
    lw_each (LLVMValueRef, instruction, &instructions) {
        if (lw_address_of(instruction))
            check_access(checking, instruction, has_fences);
        else if (LLVMIsAMemIntrinsic(instruction))
            check_bulk(checking, instruction);
        else
            check_barrier(checking, instruction, fences);
    }
}

void lw_add_checks(lw_unit *unit) {
    if (!(lw_cpu(unit)->variant.facts & LW_CPU_CHECKED))
        return;
    note_fences(unit);
    lw_run_llvm(unit, "always-inline");
    lw_checking checking = {.unit = unit, .function = unit->root, .item = build_item(unit)};
    lw_promote_variables(&checking);
    lw_narrow_vector_accesses(checking.function);
    instrument(&checking);
}
