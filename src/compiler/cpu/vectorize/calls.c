/* Both ends of a real call. Each argument is passed in the forms that its shape in the version calls for, and then
 * comes each part's mask, as bits:
 *
 *     f(n, x + 1, a[x])      =>      f.x8(n, first x + 1, <8 x float>, mask)
 */
#include "compiler/cpu/vectorize/emitter.h"
#include "compiler/cpu/vectorize/versions.h"

static lw_list arguments_for(const lw_emitter *e, LLVMValueRef call, const lw_version *version) {
    lw_list arguments = {0};
    for (unsigned position = 0; position < lw_operand_count(call); position++) {
        LLVMValueRef value = LLVMGetOperand(call, position);
        const lw_forms *forms = lw_new_forms(e, version->shapes[position], false);
        for (unsigned i = 0; i < forms->scalar_count; i++)
            lw_push(&arguments, lw_scalar_of(e, value, lw_leader_lane(forms, i)));
        for (unsigned i = 0; i < forms->vector_count; i++)
            lw_push(&arguments, lw_vector_of(e, value, lw_distinct_part(e, forms, i)));
    }
    lw_each_part (part, e)
        if (version->is_masked)
            lw_push(&arguments, lw_mask_bits(e->builder, lw_mask_of(e, part)));
    return arguments;
}

static LLVMValueRef declare(const lw_emitter *e, LLVMValueRef scalar, const lw_list *arguments) {
    LLVMTypeRef *types = lw_new(LLVMTypeRef, arguments->count);
    for (size_t i = 0; i < arguments->count; i++)
        types[i] = LLVMTypeOf(arguments->items[i]);
    const char *name = lw_format("%s.x%u", lw_name(scalar), e->width * e->part_count);
    return lw_sibling_function(scalar, name, LLVMFunctionType(lw_void_type(), types, arguments->count, false));
}

void lw_emit_real_call(lw_emitter *e, LLVMValueRef call) {
    lw_version *version = lw_get(e->callees, call);
    lw_list arguments = arguments_for(e, call, version);
    if (!version->function)
        version->function = declare(e, version->scalar, &arguments);
    lw_call(e->builder, version->function, (LLVMValueRef *)arguments.items, arguments.count);
}

LLVMValueRef *lw_receive_arguments(lw_emitter *e, LLVMValueRef scalar) {
    unsigned taken = 0;
    for (unsigned position = 0; position < LLVMCountParams(scalar); position++) {
        const lw_forms *forms = lw_define(e, LLVMGetParam(scalar, position));
        for (unsigned i = 0; i < forms->scalar_count; i++)
            forms->scalars[i] = LLVMGetParam(e->function, taken++);
        for (unsigned i = 0; i < forms->vector_count; i++)
            forms->vectors[i] = LLVMGetParam(e->function, taken++);
    }
    if (!e->analysis->partial)
        return NULL;
    LLVMValueRef *masks = lw_new(LLVMValueRef, e->part_count);
    lw_each_part (part, e)
        masks[part] = LLVMBuildBitCast(e->builder, LLVMGetParam(e->function, taken++), lw_widen(e, lw_int_type(1)), "");
    return masks;
}
