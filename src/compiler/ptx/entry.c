/* Makes the PTX entry, which takes the launch and the arguments and calls the kernel, which is always inlined. */
#include "abi/binary.h"
#include "compiler/analysis/address.h"
#include "compiler/analysis/calls.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ptx/passes.h"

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
    LLVMTypeRef type = LLVMFunctionType(lw_void_type(), types, FIRST_ARGUMENT + count, false);
    LLVMValueRef entry = lw_sibling_function(unit->kernel, name, type);
    LLVMSetLinkage(entry, LLVMExternalLinkage);
    LLVMSetFunctionCallConv(entry, LLVMPTXKernelCallConv);
    lw_remove_attribute(entry, LLVMAttributeFunctionIndex, "alwaysinline");
    lw_remove_attribute(entry, LLVMAttributeFunctionIndex, "optnone");
    lw_add_attribute(entry, LLVMAttributeFunctionIndex, "convergent");
    set_attribute(entry, 0, "byval", LLVMArrayType2(lw_int_type(64), sizeof(lw_cuda_launch) / sizeof(uint64_t)));
    LLVMAddAttributeAtIndex(entry, 1, lw_attribute("align", _Alignof(lw_cuda_launch)));
    return entry;
}

/* 0 where the options name no number. */
static unsigned long requested_registers(const char *options) {
    static const char option[] = "-cl-nv-maxrregcount";
    const char *found = strstr(options, option);
    if (!found)
        return 0;
    const char *rest = found + strlen(option);
    return *rest == '=' ? strtoul(rest + 1, NULL, 10) : 0;
}

/* A block's threads share its registers, and must still fit. */
static unsigned long most_registers(const uint32_t *size) {
    enum { IN_BLOCK = 65536, IN_THREAD = 255, REGISTER_STEP = 8, THREAD_STEP = 4 * LW_CUDA_WARP_SIZE };
    uint32_t threads = LW_MAX(size[0] * size[1] * size[2], 1);
    unsigned long share = IN_BLOCK / LW_ROUND_UP(threads, THREAD_STEP);
    return LW_MIN(share - share % REGISTER_STEP, IN_THREAD);
}

static void limit_resources(const lw_unit *unit, LLVMValueRef entry) {
    enum { FEWEST_REGISTERS = 24 };
    const uint32_t *size = lw_ptx(unit)->variant.size;
    if (size[0])
        LLVMAddTargetDependentFunctionAttr(entry, "nvvm.reqntid", lw_format("%u,%u,%u", size[0], size[1], size[2]));
    unsigned long registers = requested_registers(unit->options), most = most_registers(size);
    if (!registers)
        return;
    registers = LW_MAX(registers, FEWEST_REGISTERS);
    registers = LW_MIN(registers, most);
    LLVMAddTargetDependentFunctionAttr(entry, "nvvm.maxnreg", lw_format("%lu", registers));
}

static LLVMValueRef argument_for(const lw_unit *unit, LLVMBuilderRef builder, unsigned index) {
    const lw_cuda_variant *variant = &lw_ptx(unit)->variant;
    LLVMValueRef entry = unit->root;
    LLVMValueRef given = LLVMGetParam(entry, FIRST_ARGUMENT + index);
    if (lw_points_to(LLVMGetParam(unit->kernel, index), LW_LOCAL)) {
        LLVMValueRef offset = LLVMBuildAnd(builder, given, lw_int64(INT32_MAX & -LW_CUDA_LOCAL_ALIGNMENT), "");
        return lw_byte_offset(builder, lw_dynamic_shared_memory(unit->module), offset);
    }
    for (const lw_known_argument *known = variant->known; known < variant->known + variant->known_count; known++)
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

static bool may_synchronize(LLVMValueRef instruction) {
    switch (lw_opcode(instruction)) {
    case LLVMFence:
    case LLVMAtomicCmpXchg:
        return true;
    case LLVMStore:
    case LLVMAtomicRMW:
        return LLVMGetOrdering(instruction) > LLVMAtomicOrderingMonotonic;
    case LLVMCall:
        return strstr(lw_callee_name(instruction), "barrier") || LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
    default:
        return watches_memory(instruction);
    }
}

static bool synchronizes(LLVMValueRef function) {
    lw_each_in_function (instruction, function)
        if (may_synchronize(instruction))
            return true;
    return false;
}

static void ready_for_inlining(const lw_unit *unit, LLVMValueRef function, bool drops_noalias) {
    for (unsigned i = 0; drops_noalias && i < LLVMCountParams(function); i++)
        lw_remove_attribute(function, i + 1, "noalias");
    lw_ready_for_inlining(unit, function);
}

/* `noalias` would let LLVM move accesses across barriers and fences, so a kernel that has any goes without for now. */
static void promise_no_overlap(const lw_unit *unit, bool is_synchronized) {
    lw_ptx_state *ptx = lw_ptx(unit);
    bool all_are_distinct = ptx->variant.facts & LW_CUDA_DISTINCT_BUFFERS;
    for (unsigned i = 0; i < LLVMCountParams(unit->kernel); i++) {
        bool is_buffer = lw_points_to(LLVMGetParam(unit->kernel, i), LW_GLOBAL);
        bool is_alone = all_are_distinct || lw_find_attribute(unit->kernel, i + 1, "noalias");
        if (!is_buffer || !is_alone)
            continue;
        lw_push(&ptx->lone_buffers, LLVMGetParam(unit->root, FIRST_ARGUMENT + i));
        if (!is_synchronized)
            lw_add_attribute(unit->root, FIRST_ARGUMENT + i + 1, "noalias");
    }
}

static bool is_watched(LLVMValueRef entry, LLVMValueRef buffer) {
    lw_list instructions = lw_instructions_below(entry);
    lw_each (LLVMValueRef, load, &instructions) {
        if (!watches_memory(load))
            continue;
        LLVMValueRef object = lw_object_of(LLVMGetOperand(load, 0));
        if (!object || object == buffer || lw_function_of(load) != entry)
            return true;
    }
    return false;
}

/* What nothing writes can be read through the texture cache. */
void lw_promise_read_only(lw_unit *unit) {
    LLVMValueRef entry = unit->root;
    for (unsigned i = 0; i < LLVMCountParams(entry); i++) {
        LLVMValueRef buffer = LLVMGetParam(entry, i);
        bool is_alone = lw_contains(&lw_ptx(unit)->lone_buffers, buffer);
        bool is_only_read = lw_find_attribute(entry, i + 1, "readonly");
        if (is_alone && is_only_read && !is_watched(entry, buffer))
            lw_add_attribute(entry, i + 1, "noalias");
    }
}

/* Any name of the program's may be one that the assembler reserves. LLVM numbers what has none. */
void lw_forget_names(lw_unit *unit) {
    lw_each_function (function, unit->module)
        if (!LLVMIsDeclaration(function) && function != unit->root)
            LLVMSetValueName2(function, "", 0);
    lw_each_global (global, unit->module)
        if (!LLVMIsDeclaration(global) && !lw_starts_with(lw_name(global), LW_VARIABLE_PREFIX))
            LLVMSetValueName2(global, "", 0);
}

void lw_add_ptx_entry(lw_unit *unit) {
    lw_cuda_name name = lw_cuda_entry_name(lw_name(unit->kernel));
    /* A function of the program's may have the entry's name. */
    LLVMValueRef namesake = LLVMGetNamedFunction(unit->module, name.text);
    namesake = namesake ? namesake : LLVMGetNamedGlobal(unit->module, name.text);
    if (namesake)
        LLVMSetValueName2(namesake, "", 0);
    LLVMValueRef entry = unit->root = declare_entry(unit, name.text);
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
            ready_for_inlining(unit, function, is_synchronized);
    unit->kernel = NULL;
}
