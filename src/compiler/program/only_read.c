/* Whether a kernel only reads through a pointer. `const` does not settle that, since C lets it be cast away. The IR is
 * not optimized yet, so the pointer is followed through variables and calls; any other escape counts as a write. */
#include "compiler/ir/ir.h"
#include "compiler/program/program.h"

/* By the start of the name; -1 stands for every operand. */
static const struct {
    const char *prefix;
    int operand;
} reading_builtins[] = {
    {"vload", -1},
    {"prefetch", -1},
    {"printf", -1},
    {"async_work_group_", 1},
    {"llvm.memcpy", 1},
    {"llvm.memmove", 1},
    {"intel_sub_group_block_read", -1},
};

typedef struct {
    lw_list pointers; /* all that may point into the buffer */
    lw_map seen;      /* those, and the variables that hold one */
} trail;

static bool is_new(trail *found, LLVMValueRef value) {
    bool was_seen = lw_get(&found->seen, value);
    lw_put(&found->seen, value, value);
    return !was_seen;
}

static bool follow(trail *found, LLVMValueRef pointer) {
    if (is_new(found, pointer))
        lw_push(&found->pointers, pointer);
    return true;
}

static bool follow_store(trail *found, LLVMValueRef address) {
    LLVMValueRef variable = lw_variable_at(address);
    lw_list accesses = {0};
    if (!variable || (is_new(found, variable) && !lw_list_accesses(variable, &accesses)))
        return false;
    lw_each (LLVMValueRef, access, &accesses)
        if (lw_opcode(access) == LLVMLoad)
            follow(found, access);
    return true;
}

static bool follow_argument(trail *found, LLVMValueRef callee, unsigned operand) {
    if (!LLVMIsAFunction(callee))
        return false;
    if (!LLVMIsDeclaration(callee))
        return operand < LLVMCountParams(callee) && follow(found, LLVMGetParam(callee, operand));
    for (size_t i = 0; i < LW_COUNT(reading_builtins); i++)
        if (lw_starts_with(lw_source_name(callee), reading_builtins[i].prefix))
            return reading_builtins[i].operand < 0 || reading_builtins[i].operand == (int)operand;
    return false;
}

static bool follow_return(trail *found, LLVMValueRef function) {
    lw_each_use (use, function)
        if (lw_opcode(LLVMGetUser(use)) != LLVMCall || !follow(found, LLVMGetUser(use)))
            return false;
    return true;
}

/* Fails where the user may write through that operand. */
static bool follow_operand(trail *found, LLVMValueRef user, unsigned operand) {
    switch (lw_opcode(user)) {
    case LLVMLoad:
    case LLVMICmp:
        return true;
    case LLVMGetElementPtr:
    case LLVMAddrSpaceCast:
    case LLVMBitCast:
    case LLVMPHI:
    case LLVMSelect:
        return follow(found, user);
    case LLVMStore:
        return operand == 0 && follow_store(found, LLVMGetOperand(user, 1));
    case LLVMCall:
        return follow_argument(found, LLVMGetCalledValue(user), operand);
    case LLVMRet:
        return follow_return(found, lw_function_of(user));
    default:
        return false;
    }
}

bool lw_is_only_read(LLVMValueRef pointer) {
    trail found = {0};
    follow(&found, pointer);
    lw_each (LLVMValueRef, derived, &found.pointers) {
        lw_each_use (use, derived) {
            LLVMValueRef user = LLVMGetUser(use);
            unsigned operand = 0;
            while (LLVMGetOperandUse(user, operand) != use)
                operand++;
            if (!follow_operand(&found, user, operand))
                return false;
        }
    }
    return true;
}
