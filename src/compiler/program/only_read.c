/* Whether a kernel only reads through a pointer. `const` does not settle that, since C lets it be cast away. The IR is
 * not optimized yet, so the pointer is followed through variables and calls; any other escape counts as a write.
 * The places that pointers pass through form one graph for all kernels, so a function that many call is seen once. */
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

typedef struct trail trail;

/* Follows each way on from the value. Fails where that may lead to a write. */
typedef bool explorer(trail *found, LLVMValueRef value);

/* A pointer; a variable, for the pointers in it; or a function, for those that it returns. */
typedef struct {
    LLVMValueRef value;
    explorer *explore;
    lw_list sources; /* the places whose pointers get here */
    bool is_written; /* something may write through a pointer that gets here */
} place;

struct trail {
    lw_list unexplored;
    place *current;
};

static explorer explore_pointer, explore_variable, explore_result;
static lw_map pointers, holders;

static place *place_of(trail *found, LLVMValueRef value, explorer *explore) {
    lw_map *places = explore == explore_pointer ? &pointers : &holders;
    place *known = lw_get(places, value);
    if (known)
        return known;
    place *added = lw_new(place, 1);
    *added = (place){.value = value, .explore = explore};
    lw_put(places, value, added);
    lw_push(&found->unexplored, added);
    return added;
}

static bool lead_to(trail *found, LLVMValueRef value, explorer *explore) {
    place *next = place_of(found, value, explore);
    lw_push(&next->sources, found->current);
    return !next->is_written;
}

static bool follow(trail *found, LLVMValueRef pointer) {
    return lead_to(found, pointer, explore_pointer);
}

static bool follow_store(trail *found, LLVMValueRef address) {
    LLVMValueRef variable = lw_variable_at(address);
    return variable && lead_to(found, variable, explore_variable);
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
        return lead_to(found, lw_function_of(user), explore_result);
    default:
        return false;
    }
}

static bool explore_pointer(trail *found, LLVMValueRef pointer) {
    lw_each_use (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        unsigned operand = 0;
        while (LLVMGetOperandUse(user, operand) != use)
            operand++;
        if (!follow_operand(found, user, operand))
            return false;
    }
    return true;
}

static bool explore_variable(trail *found, LLVMValueRef variable) {
    lw_list accesses = {0};
    if (!lw_list_accesses(variable, &accesses))
        return false;
    lw_each (LLVMValueRef, access, &accesses)
        if (lw_opcode(access) == LLVMLoad && !follow(found, access))
            return false;
    return true;
}

static bool explore_result(trail *found, LLVMValueRef function) {
    lw_each_use (use, function)
        if (lw_opcode(LLVMGetUser(use)) != LLVMCall || !follow(found, LLVMGetUser(use)))
            return false;
    return true;
}

static void mark_written(place *first) {
    lw_list pending = {0};
    for (place *written = first; written; written = lw_pop(&pending)) {
        if (written->is_written)
            continue;
        written->is_written = true;
        lw_each (place *, source, &written->sources)
            lw_push(&pending, source);
    }
}

bool lw_is_only_read(LLVMValueRef pointer) {
    trail found = {0};
    const place *start = place_of(&found, pointer, explore_pointer);
    while ((found.current = lw_pop(&found.unexplored)))
        if (!found.current->explore(&found, found.current->value))
            mark_written(found.current);
    return !start->is_written;
}
