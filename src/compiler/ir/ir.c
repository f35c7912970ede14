/* Conveniences over LLVM's C API. */
#include "compiler/ir/ir.h"

#include "compiler/ir/reply.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

LLVMContextRef lw_context(void) {
    static LLVMContextRef context;
    if (!context)
        context = LLVMContextCreate();
    return context;
}

LLVMTypeRef lw_void_type(void) {
    return LLVMVoidTypeInContext(lw_context());
}

LLVMTypeRef lw_int_type(unsigned bits) {
    return LLVMIntTypeInContext(lw_context(), bits);
}

LLVMTypeRef lw_pointer_type(unsigned address_space) {
    return LLVMPointerTypeInContext(lw_context(), address_space);
}

LLVMBasicBlockRef lw_new_block(LLVMValueRef function, const char *name) {
    return LLVMAppendBasicBlockInContext(lw_context(), function, name);
}

const char *lw_name(LLVMValueRef value) {
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

LLVMOpcode lw_opcode(LLVMValueRef value) {
    return LLVMGetInstructionOpcode(value);
}

LLVMOpcode lw_operator_of(LLVMValueRef value) {
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : lw_opcode(value);
}

LLVMValueRef lw_callee(LLVMValueRef value) {
    return lw_opcode(value) == LLVMCall ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

const char *lw_callee_name(LLVMValueRef value) {
    LLVMValueRef callee = lw_callee(value);
    return callee ? lw_name(callee) : "";
}

LLVMValueRef lw_function_of(LLVMValueRef instruction) {
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

lw_list lw_users(LLVMValueRef value) {
    lw_list users = {0};
    lw_each_use (use, value)
        lw_push(&users, LLVMGetUser(use));
    return users;
}

bool lw_is_kind(LLVMTypeRef type, LLVMTypeKind kind) {
    return LLVMGetTypeKind(type) == kind;
}

bool lw_is_scalar(LLVMTypeRef type) {
    return !lw_is_vector(type) && !lw_is_kind(type, LLVMArrayTypeKind) && !lw_is_kind(type, LLVMStructTypeKind);
}

bool lw_is_vector(LLVMTypeRef type) {
    return lw_is_kind(type, LLVMVectorTypeKind);
}

bool lw_is_real(LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(lw_element_type(type));
    return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

LLVMTypeRef lw_element_type(LLVMTypeRef type) {
    return lw_is_vector(type) ? LLVMGetElementType(type) : type;
}

unsigned lw_element_count(LLVMTypeRef type) {
    return lw_is_vector(type) ? LLVMGetVectorSize(type) : 1;
}

uint64_t lw_size_of(LLVMModuleRef module, LLVMTypeRef type) {
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(module), type);
}

bool lw_points_to(LLVMValueRef value, unsigned address_space) {
    return value && LLVMTypeOf(value) == lw_pointer_type(address_space);
}

LLVMValueRef lw_int32(int64_t value) {
    return lw_integer(lw_int_type(32), value);
}

LLVMValueRef lw_int64(int64_t value) {
    return lw_integer(lw_int_type(64), value);
}

LLVMValueRef lw_integer(LLVMTypeRef type, int64_t value) {
    LLVMTypeRef element_type = lw_element_type(type);
    unsigned bits = LLVMGetIntTypeWidth(element_type), count = lw_element_count(type);
    uint64_t kept = bits < 64 ? (uint64_t)value & ((UINT64_C(1) << bits) - 1) : (uint64_t)value;
    LLVMValueRef element = LLVMConstInt(element_type, kept, bits > 64);
    if (element_type == type)
        return element;
    LLVMValueRef *elements = lw_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        elements[i] = element;
    return LLVMConstVector(elements, count);
}

bool lw_is_constant(LLVMValueRef value, int64_t *result) {
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!LLVMIsAConstantInt(value) || !lw_is_kind(type, LLVMIntegerTypeKind) || LLVMGetIntTypeWidth(type) > 64)
        return false;
    *result = LLVMConstIntGetSExtValue(value);
    return true;
}

LLVMBuilderRef lw_builder_before(LLVMValueRef instruction) {
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(lw_context());
    LLVMPositionBuilderBefore(builder, instruction);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
    return builder;
}

LLVMBuilderRef lw_builder_after(LLVMValueRef value) {
    return lw_builder_before(lw_opcode(value)
                                 ? LLVMGetNextInstruction(value)
                                 : LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(LLVMGetParamParent(value))));
}

LLVMBuilderRef lw_builder_at_end(LLVMBasicBlockRef block) {
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(lw_context());
    LLVMPositionBuilderAtEnd(builder, block);
    return builder;
}

LLVMValueRef lw_variable(LLVMValueRef function, LLVMTypeRef type) {
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(lw_context());
    LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef variable = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    return variable;
}

lw_list lw_allocas_of(LLVMValueRef function) {
    lw_list allocas = {0};
    lw_each_in_function (instruction, function)
        if (LLVMIsAAllocaInst(instruction))
            lw_push(&allocas, instruction);
    return allocas;
}

uint64_t lw_alloca_size(LLVMValueRef alloca) {
    int64_t count = 1;
    lw_is_constant(LLVMGetOperand(alloca, 0), &count);
    return count * lw_size_of(LLVMGetGlobalParent(lw_function_of(alloca)), LLVMGetAllocatedType(alloca));
}

LLVMValueRef lw_declare(LLVMModuleRef module, const char *name, LLVMTypeRef type) {
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    return function ? function : LLVMAddFunction(module, name, type);
}

LLVMValueRef lw_call(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef *arguments, unsigned count) {
    LLVMValueRef call = LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    return call;
}

LLVMValueRef lw_call_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef *types, unsigned type_count,
                               LLVMValueRef *arguments, unsigned count) {
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    if (!id)
        lw_fatal("internal error: LLVM has no intrinsic %s", name);
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    return lw_call(builder, LLVMGetIntrinsicDeclaration(module, id, types, type_count), arguments, count);
}

void lw_replace(LLVMValueRef instruction, LLVMValueRef replacement) {
    LLVMReplaceAllUsesWith(instruction, replacement);
    LLVMInstructionEraseFromParent(instruction);
}

static unsigned attribute_kind(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

LLVMAttributeRef lw_attribute(const char *name, uint64_t value) {
    return LLVMCreateEnumAttribute(lw_context(), attribute_kind(name), value);
}

void lw_add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name) {
    LLVMAddAttributeAtIndex(function, index, lw_attribute(name, 0));
}

void lw_remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name) {
    LLVMRemoveEnumAttributeAtIndex(function, index, attribute_kind(name));
}

LLVMAttributeRef lw_find_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name) {
    return LLVMGetEnumAttributeAtIndex(function, index, attribute_kind(name));
}

bool lw_leaves_memory_alone(LLVMValueRef function) {
    LLVMAttributeRef memory = lw_find_attribute(function, LLVMAttributeFunctionIndex, "memory");
    return memory && LLVMGetEnumAttributeValue(memory) == 0;
}

unsigned lw_position_of(LLVMValueRef parameter) {
    LLVMValueRef function = LLVMGetParamParent(parameter);
    unsigned position = 0;
    while (LLVMGetParam(function, position) != parameter)
        position++;
    return position;
}

LLVMValueRef lw_address_of(LLVMValueRef instruction) {
    LLVMOpcode opcode = lw_opcode(instruction);
    if (opcode == LLVMLoad || opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg)
        return LLVMGetOperand(instruction, 0);
    return opcode == LLVMStore ? LLVMGetOperand(instruction, 1) : NULL;
}
