/* Follows each pointer back to its object, so that an access which lands in a neighbour is still out of bounds. Where
 * the code chooses between pointers, a twin of the phi or select chooses between their objects. */
#include "abi/binary.h"
#include "compiler/cpu/check/check.h"
#include "compiler/ir/portable.h"

#include <string.h>

void lw_set_source(lw_checking *checking, LLVMValueRef pointer, lw_source source) {
    lw_source *kept = lw_new(lw_source, 1);
    *kept = source;
    lw_put(&checking->sources, pointer, kept);
}

static lw_check_origin describe_parameter(const lw_unit *unit, LLVMValueRef parameter) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    for (unsigned i = 0; i < cpu->argument_count; i++)
        if (LLVMGetParam(unit->root, LW_INPUT_ARGUMENTS + i) == parameter && !cpu->copied_types[i])
            return (lw_check_origin){.kind = LW_ORIGIN_ARGUMENT, .index = i};
    return (lw_check_origin){.kind = LW_ORIGIN_TRUSTED};
}

/* Clang calls a kernel's variable KERNEL.NAME. */
static lw_check_origin describe_global(const lw_unit *unit, LLVMValueRef global) {
    const char *name = lw_name(global), *dot = strchr(name, '.');
    lw_check_origin origin = {.name = dot ? dot + 1 : name,
                              .size = lw_size_of(unit->module, LLVMGlobalGetValueType(global)),
                              .kind = LLVMIsGlobalConstant(global) ? LW_ORIGIN_CONSTANT : LW_ORIGIN_PROGRAM};
    if (lw_starts_with(name, LW_VARIABLE_PREFIX))
        origin.name = "";
    else if (lw_starts_with(name, "lw."))
        return (lw_check_origin){.kind = LW_ORIGIN_TRUSTED};
    for (size_t i = 0; i < lw_cpu(unit)->local_variables.count; i++) {
        if (lw_cpu(unit)->local_variables.items[i] == global) {
            origin.kind = LW_ORIGIN_LOCAL;
            origin.index = lw_cpu(unit)->argument_count + i;
        }
    }
    return origin;
}

static lw_source source_of_root(lw_checking *checking, LLVMValueRef root) {
    lw_check_origin origin = {.kind = LW_ORIGIN_UNKNOWN};
    if (LLVMIsAArgument(root))
        origin = describe_parameter(checking->unit, root);
    else if (LLVMIsAGlobalVariable(root))
        origin = describe_global(checking->unit, root);
    LLVMValueRef place = LLVMGetNextInstruction(lw_opcode(root) ? root : checking->item);
    return (lw_source){lw_origin_constant(checking, origin), lw_plain_pointer(lw_builder_before(place), root)};
}

static lw_source source_of_phi(lw_checking *checking, LLVMValueRef phi) {
    LLVMBuilderRef builder = lw_builder_before(phi);
    LLVMTypeRef type = lw_pointer_type(LW_PRIVATE);
    lw_source twins = {LLVMBuildPhi(builder, type, ""), LLVMBuildPhi(builder, type, "")};
    lw_set_source(checking, phi, twins);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        lw_source incoming = lw_source_of(checking, LLVMGetIncomingValue(phi, i));
        LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi, i);
        LLVMAddIncoming(twins.origin, &incoming.origin, &block, 1);
        LLVMAddIncoming(twins.base, &incoming.base, &block, 1);
    }
    return twins;
}

static lw_source source_of_select(lw_checking *checking, LLVMValueRef select) {
    lw_source a = lw_source_of(checking, LLVMGetOperand(select, 1)),
              b = lw_source_of(checking, LLVMGetOperand(select, 2));
    LLVMBuilderRef builder = lw_builder_before(select);
    LLVMValueRef condition = LLVMGetOperand(select, 0);
    return (lw_source){LLVMBuildSelect(builder, condition, a.origin, b.origin, ""),
                       LLVMBuildSelect(builder, condition, a.base, b.base, "")};
}

static lw_source find_source(lw_checking *checking, LLVMValueRef pointer) {
    switch (lw_operator_of(pointer)) {
    case LLVMGetElementPtr:
    case LLVMAddrSpaceCast:
    case LLVMFreeze:
        return lw_source_of(checking, LLVMGetOperand(pointer, 0));
    case LLVMPHI:
        return source_of_phi(checking, pointer);
    case LLVMSelect:
        return source_of_select(checking, pointer);
    default:
        return source_of_root(checking, pointer);
    }
}

lw_source lw_source_of(lw_checking *checking, LLVMValueRef pointer) {
    if (!lw_get(&checking->sources, pointer))
        lw_set_source(checking, pointer, find_source(checking, pointer));
    return *(lw_source *)lw_get(&checking->sources, pointer);
}
