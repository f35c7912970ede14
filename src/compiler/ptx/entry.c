/* Makes the PTX entry, which takes the launch and the arguments and calls the kernel, to be inlined with all else. */
#include "compiler/analysis/address.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ptx/passes.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_ARGUMENT = 1 };

static void set_attribute(LLVMValueRef function, unsigned position, const char *name, LLVMTypeRef type) {
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, position + 1, LLVMCreateTypeAttribute(lw_context(), kind, type));
}

static LLVMValueRef declare_entry(const lw_unit *unit, const char *name) {
    unsigned count = LLVMCountParams(unit->kernel);
    LLVMTypeRef *types = lw_new(LLVMTypeRef, FIRST_ARGUMENT + count);
    types[0] = lw_pointer_type(LW_PTX_GENERIC);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef parameter = LLVMGetParam(unit->kernel, i);
        types[FIRST_ARGUMENT + i] = lw_points_to(parameter, LW_LOCAL) ? lw_int_type(64) : LLVMTypeOf(parameter);
    }
    LLVMValueRef entry =
        lw_sibling_function(unit->kernel, name, LLVMFunctionType(lw_void_type(), types, FIRST_ARGUMENT + count, false));
    LLVMSetLinkage(entry, LLVMExternalLinkage);
    LLVMSetFunctionCallConv(entry, LLVMPTXKernelCallConv);
    lw_remove_attribute(entry, LLVMAttributeFunctionIndex, "alwaysinline");
    lw_remove_attribute(entry, LLVMAttributeFunctionIndex, "optnone");
    lw_add_attribute(entry, LLVMAttributeFunctionIndex, "convergent");
    set_attribute(entry, 0, "byval", LLVMArrayType2(lw_int_type(64), sizeof(lw_cuda_launch) / sizeof(uint64_t)));
    LLVMAddAttributeAtIndex(entry, 1, lw_attribute("align", _Alignof(lw_cuda_launch)));
    return entry;
}

static void limit_resources(const lw_unit *unit, LLVMValueRef entry) {
    static const char option[] = "-cl-nv-maxrregcount";
    const uint32_t *size = lw_ptx(unit)->variant.size;
    if (size[0])
        LLVMAddTargetDependentFunctionAttr(entry, "nvvm.reqntid", lw_format("%u,%u,%u", size[0], size[1], size[2]));
    const char *found = strstr(unit->options, option);
    unsigned long registers = found && found[strlen(option)] == '=' ? strtoul(found + sizeof option, NULL, 10) : 0;
    /* A block shares 64 Ki registers, and must still fit. */
    unsigned long most = 65536 / LW_ROUND_UP(LW_MAX(size[0] * size[1] * size[2], 1), 4 * LW_CUDA_WARP_SIZE) / 8 * 8;
    if (registers)
        LLVMAddTargetDependentFunctionAttr(entry, "nvvm.maxnreg",
                                           lw_format("%lu", LW_MIN(LW_MAX(registers, 24), LW_MIN(most, 255))));
}

static LLVMValueRef argument_for(const lw_unit *unit, LLVMBuilderRef builder, unsigned index) {
    const lw_cuda_variant *variant = &lw_ptx(unit)->variant;
    LLVMValueRef entry = lw_ptx(unit)->entry, given = LLVMGetParam(entry, FIRST_ARGUMENT + index);
    if (lw_points_to(LLVMGetParam(unit->kernel, index), LW_LOCAL)) {
        LLVMValueRef offset = LLVMBuildAnd(builder, given, lw_int64(INT32_MAX & -LW_CUDA_LOCAL_ALIGNMENT), "");
        return lw_byte_offset(builder, lw_dynamic_shared_memory(unit->module), offset);
    }
    for (const lw_cpu_known_argument *known = variant->known; known < variant->known + variant->known_count; known++)
        if (known->index == index && lw_is_kind(LLVMTypeOf(given), LLVMIntegerTypeKind))
            return lw_integer(LLVMTypeOf(given), known->value);
    LLVMAttributeRef by_value = lw_find_attribute(unit->kernel, index + 1, "byval");
    LLVMAttributeRef aligned = lw_find_attribute(unit->kernel, index + 1, "align");
    if (by_value)
        LLVMAddAttributeAtIndex(entry, FIRST_ARGUMENT + index + 1, by_value);
    if (aligned)
        LLVMAddAttributeAtIndex(entry, FIRST_ARGUMENT + index + 1, aligned);
    return given;
}

static bool watches_memory(LLVMValueRef instruction) {
    return lw_opcode(instruction) == LLVMLoad && (LLVMIsAtomic(instruction) || LLVMGetVolatile(instruction));
}

static bool synchronizes(LLVMValueRef function) {
    lw_each_in_function (instruction, function) {
        LLVMOpcode opcode = lw_opcode(instruction);
        bool has_order = opcode == LLVMStore || opcode == LLVMAtomicRMW;
        if (watches_memory(instruction) || opcode == LLVMFence || opcode == LLVMAtomicCmpXchg ||
            strstr(lw_callee_name(instruction), "barrier") ||
            (has_order && LLVMGetOrdering(instruction) > LLVMAtomicOrderingMonotonic) ||
            (opcode == LLVMCall && LLVMIsAInlineAsm(LLVMGetCalledValue(instruction))))
            return true;
    }
    return false;
}

static void mark_for_inlining(LLVMValueRef function, bool drops_noalias) {
    for (unsigned i = 0; drops_noalias && i < LLVMCountParams(function); i++)
        lw_remove_attribute(function, i + 1, "noalias");
    LLVMSetLinkage(function, LLVMInternalLinkage);
    lw_force_inlining(function);
}

/* `noalias` would let LLVM move accesses across barriers and fences, so a kernel that has any goes without for now. */
static void promise_no_overlap(const lw_unit *unit, bool is_synchronized) {
    for (unsigned i = 0; i < LLVMCountParams(unit->kernel); i++) {
        if (!lw_points_to(LLVMGetParam(unit->kernel, i), LW_GLOBAL) ||
            !(lw_ptx(unit)->variant.facts & LW_CUDA_DISTINCT_BUFFERS ||
              lw_find_attribute(unit->kernel, i + 1, "noalias")))
            continue;
        lw_push(&lw_ptx(unit)->lone_buffers, LLVMGetParam(lw_ptx(unit)->entry, FIRST_ARGUMENT + i));
        if (!is_synchronized)
            lw_add_attribute(lw_ptx(unit)->entry, FIRST_ARGUMENT + i + 1, "noalias");
    }
}

static bool is_watched(LLVMValueRef entry, LLVMValueRef buffer) {
    lw_each_in_function (load, entry) {
        LLVMValueRef object = watches_memory(load) ? lw_object_of(LLVMGetOperand(load, 0)) : entry;
        if (!object || object == buffer)
            return true;
    }
    return false;
}

/* What nothing writes can be read through the texture cache. */
void lw_promise_read_only(lw_unit *unit) {
    LLVMValueRef entry = lw_ptx(unit)->entry;
    for (unsigned i = 0; i < LLVMCountParams(entry); i++)
        if (lw_contains(&lw_ptx(unit)->lone_buffers, LLVMGetParam(entry, i)) &&
            lw_find_attribute(entry, i + 1, "readonly") && !is_watched(entry, LLVMGetParam(entry, i)))
            lw_add_attribute(entry, i + 1, "noalias");
}

/* Any name of the program's may be one that the assembler reserves. LLVM numbers what has none. */
static void forget_names(LLVMModuleRef module) {
    lw_each_function (function, module)
        if (!LLVMIsDeclaration(function))
            LLVMSetValueName2(function, "", 0);
    lw_each_global (global, module)
        if (!LLVMIsDeclaration(global))
            LLVMSetValueName2(global, "", 0);
}

void lw_add_ptx_entry(lw_unit *unit) {
    lw_cuda_name name = lw_cuda_entry_name(lw_name(unit->kernel));
    forget_names(unit->module);
    LLVMValueRef entry = lw_ptx(unit)->entry = declare_entry(unit, name.text);
    limit_resources(unit, entry);

    unsigned count = LLVMCountParams(unit->kernel);
    LLVMValueRef *arguments = lw_new(LLVMValueRef, count);
    LLVMBuilderRef builder = lw_builder_at_end(lw_new_block(entry, ""));
    for (unsigned i = 0; i < count; i++)
        arguments[i] = argument_for(unit, builder, i);
    lw_call(builder, unit->kernel, arguments, count);
    LLVMBuildRetVoid(builder);

    bool is_synchronized = false;
    lw_each_function (function, unit->module)
        is_synchronized |= synchronizes(function);
    promise_no_overlap(unit, is_synchronized);
    lw_each_function (function, unit->module)
        if (function != entry && !LLVMIsDeclaration(function))
            mark_for_inlining(function, is_synchronized);
    LLVMStripModuleDebugInfo(unit->module);
    unit->kernel = NULL;
}
