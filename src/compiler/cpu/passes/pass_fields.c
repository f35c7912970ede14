/* Programs keep their context in a struct, and hand its address to every function. What comes out of private memory
 * may differ in each lane, so even a buffer's address there would cost a gather. The fields that only the struct's own
 * function writes therefore become variables of their own, and reach the kept functions as arguments:
 *
 *     c.data = in; c.i = id; f(&c);                       f(&c, in, id);
 *     void f(context *c) { c->sum += c->data[c->i]; }  => void f(context *c, data, i) { c->sum += data[i]; }
 */
#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/families.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/ir/rewrite.h"

enum {
    LARGEST_STRUCT = 4096, /* in bytes */
    MOST_FIELDS = 64,
    MOST_ROUNDS = 6, /* each takes one struct, and goes over the whole kernel */
};

typedef struct {
    LLVMTypeRef type;
    lw_list accesses;
    bool stays; /* in the struct */
} field;

typedef struct {
    const lw_private_family *family;
    LLVMValueRef home;
    lw_map offsets;   /* of the pointers so far, plus 1 */
    lw_list fields;   /* those that will be passed */
    lw_map is_wanted; /* for each function: a bool for each of those, set if it or one below it reads the field */
    lw_map variables; /* for each function: where it holds each field that it wants */
} passing;

static bool find_offset(passing *p, LLVMValueRef pointer, int64_t *offset);

static bool find_offset_of_parameter(passing *p, LLVMValueRef parameter, int64_t *offset) {
    bool is_first = true;
    lw_each_use (use, LLVMGetParamParent(parameter)) {
        int64_t given;
        if (!find_offset(p, LLVMGetOperand(LLVMGetUser(use), lw_position_of(parameter)), &given))
            return false;
        if (!is_first && given != *offset)
            return false;
        *offset = given;
        is_first = false;
    }
    return !is_first && *offset >= 0;
}

/* Fails unless the pointer is always the same number of bytes into the struct. */
static bool find_offset(passing *p, LLVMValueRef pointer, int64_t *offset) {
    lw_address address = lw_split_address(pointer, false);
    int64_t start = (intptr_t)lw_get(&p->offsets, address.root) - 1;
    if (address.count)
        return false;
    if (start < 0 && !(LLVMIsAArgument(address.root) && find_offset_of_parameter(p, address.root, &start)))
        return false;
    lw_put(&p->offsets, address.root, (void *)(intptr_t)(start + 1));
    *offset = start + address.constant;
    return true;
}

/* `by_byte` has the field that each byte was last seen to belong to. */
static field *field_at(field **by_byte, int64_t offset, uint64_t size, LLVMTypeRef type) {
    field *first = by_byte[offset];
    bool is_same = first && first->type == type && by_byte[offset + size - 1] == first;
    if (is_same)
        return first;
    field *added = lw_new(field, 1);
    added->type = type;
    for (uint64_t i = offset; i < offset + size; i++) {
        if (by_byte[i])
            added->stays = by_byte[i]->stays = true;
        by_byte[i] = added;
    }
    return added;
}

static bool find_fields(const lw_unit *unit, passing *p, uint64_t struct_size) {
    field **by_byte = lw_new(field *, struct_size);
    lw_list all = {0};
    lw_each (LLVMValueRef, access, &p->family->accesses) {
        LLVMTypeRef type = lw_accessed_type(access);
        uint64_t size = lw_size_of(unit->module, type);
        int64_t offset;
        if (!find_offset(p, lw_address_of(access), &offset) || offset < 0 || !size || offset + size > struct_size)
            return false;
        field *own = field_at(by_byte, offset, size, type);
        if (!own->accesses.count)
            lw_push(&all, own);
        lw_push(&own->accesses, access);
        bool is_foreign_store = lw_opcode(access) == LLVMStore && lw_function_of(access) != p->home;
        own->stays |= is_foreign_store || !lw_is_scalar(type);
    }
    lw_each (field *, each, &all)
        if (!each->stays && p->fields.count < MOST_FIELDS)
            lw_push(&p->fields, each);
    return p->fields.count > 0;
}

static bool *wishes_of(passing *p, LLVMValueRef function) {
    if (!lw_get(&p->is_wanted, function))
        lw_put(&p->is_wanted, function, lw_new(bool, p->fields.count));
    return lw_get(&p->is_wanted, function);
}

/* `functions` has callers before their callees. */
static void find_wishes(passing *p, const lw_list *functions) {
    for (size_t i = 0; i < p->fields.count; i++) {
        const field *each = p->fields.items[i];
        lw_each (LLVMValueRef, access, &each->accesses)
            wishes_of(p, lw_function_of(access))[i] = true;
    }
    for (size_t at = functions->count - 1; at > 0; at--) {
        const bool *own = wishes_of(p, functions->items[at]);
        lw_each_use (use, (LLVMValueRef)functions->items[at])
            for (size_t i = 0; i < p->fields.count; i++)
                wishes_of(p, lw_function_of(LLVMGetUser(use)))[i] |= own[i];
    }
}

static LLVMValueRef *variables_of(passing *p, LLVMValueRef function) {
    LLVMValueRef *variables = lw_get(&p->variables, function);
    if (variables)
        return variables;
    variables = lw_new(LLVMValueRef, p->fields.count);
    for (size_t i = 0; i < p->fields.count; i++)
        variables[i] = lw_variable(function, ((field *)p->fields.items[i])->type);
    lw_put(&p->variables, function, variables);
    return variables;
}

static void pass_in_call(passing *p, LLVMValueRef call, LLVMValueRef callee, const bool *wishes) {
    LLVMBuilderRef builder = lw_builder_before(call);
    const LLVMValueRef *variables = variables_of(p, lw_function_of(call));
    lw_list arguments = {0};
    for (unsigned i = 0; i < lw_operand_count(call); i++)
        lw_push(&arguments, LLVMGetOperand(call, i));
    for (size_t i = 0; i < p->fields.count; i++)
        if (wishes[i])
            lw_push(&arguments, LLVMBuildLoad2(builder, LLVMGetAllocatedType(variables[i]), variables[i], ""));
    lw_replace(call, lw_call(builder, callee, (LLVMValueRef *)arguments.items, arguments.count));
}

static void add_parameters(passing *p, LLVMValueRef old) {
    const bool *wishes = wishes_of(p, old);
    LLVMTypeRef *types = lw_parameter_types(old, p->fields.count);
    unsigned old_count = LLVMCountParams(old), count = old_count;
    for (size_t i = 0; i < p->fields.count; i++)
        if (wishes[i])
            types[count++] = ((field *)p->fields.items[i])->type;
    if (count == old_count)
        return;
    LLVMValueRef fresh = lw_take_over_function(old, LLVMFunctionType(lw_void_type(), types, count, false));
    for (unsigned i = 0; i < old_count; i++) {
        lw_copy_attributes(fresh, old, i + 1);
        LLVMReplaceAllUsesWith(LLVMGetParam(old, i), LLVMGetParam(fresh, i));
    }
    const LLVMValueRef *variables = variables_of(p, fresh);
    for (size_t i = 0, position = old_count; i < p->fields.count; i++)
        if (wishes[i])
            LLVMBuildStore(lw_builder_after(variables[i]), LLVMGetParam(fresh, position++), variables[i]);
    lw_list calls = lw_users(old);
    lw_each (LLVMValueRef, call, &calls)
        pass_in_call(p, call, fresh, wishes);
    LLVMDeleteFunction(old);
}

static bool pass_fields_of(const lw_unit *unit, const lw_private_family *family) {
    LLVMValueRef alloca = family->allocas.items[0];
    bool is_plain = family->allocas.count == 1 && !family->escapes && !family->is_mixed;
    if (!is_plain || !family->calls.count || lw_alloca_size(alloca) > LARGEST_STRUCT)
        return false;
    passing p = {family, .home = lw_function_of(alloca)};
    lw_put(&p.offsets, alloca, (void *)1);
    if (!find_fields(unit, &p, lw_alloca_size(alloca)))
        return false;
    lw_list functions = lw_call_tree(p.home);
    find_wishes(&p, &functions);
    for (size_t at = 1; at < functions.count; at++)
        add_parameters(&p, functions.items[at]);
    for (size_t i = 0; i < p.fields.count; i++) {
        const field *each = p.fields.items[i];
        lw_each (LLVMValueRef, access, &each->accesses)
            LLVMSetOperand(access, lw_opcode(access) == LLVMStore, variables_of(&p, lw_function_of(access))[i]);
    }
    return true;
}

static bool pass_some_fields(const lw_unit *unit) {
    lw_list families = lw_find_families(unit);
    lw_each (const lw_private_family *, family, &families)
        if (pass_fields_of(unit, family))
            return true;
    return false;
}

void lw_pass_fields(lw_unit *unit) {
    if (!unit->optimize || lw_call_tree(unit->root).count == 1)
        return;
    for (unsigned round = 0; round < MOST_ROUNDS; round++) {
        /* A function that has lost its calls could still be among a callee's callers. */
        lw_empty_inlined_functions(unit);
        if (!pass_some_fields(unit))
            return;
        /* A field that turns out constant may rule out the only store to another. */
        lw_run_llvm(unit, "function(sroa),ipsccp<no-func-spec>,function(simplifycfg,early-cse,loop-mssa(licm),adce)");
    }
}
