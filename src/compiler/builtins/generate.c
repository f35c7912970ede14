/* Matches calls with the generators' rules, and holds what the generators share. */
#include "compiler/builtins/generate.h"
#include "compiler/ir/reply.h"

#include <string.h>

static const lw_rule *const families[] = {
    lw_conversion_rules, lw_vector_rules, lw_relational_rules, lw_atomic_rules, lw_printf_rules,
    lw_copy_rules,       lw_image_rules,  lw_collective_rules, lw_pipe_rules,   lw_block_rules,
};

/* NULL where the name does not fit. */
static const char *match(const lw_rule *rule, const char *name) {
    const char *pattern = rule->pattern;
    for (; *pattern && *pattern == *name; pattern++)
        name++;
    return *pattern == '*' || (!*pattern && !*name) ? name : NULL;
}

const lw_rule *lw_find_rule(const lw_signature *signature) {
    for (size_t i = 0; i < LW_COUNT(families); i++) {
        for (const lw_rule *rule = families[i]; rule->pattern; rule++) {
            const char *suffix = match(rule, signature->name);
            if (suffix && signature->count >= rule->least_parameters &&
                (!rule->accepts_suffix || rule->accepts_suffix(suffix)))
                return rule;
        }
    }
    return NULL;
}

void lw_apply_rule(const lw_unit *unit, const lw_rule *rule, const lw_signature *signature, LLVMValueRef call) {
    lw_site site = {
        .unit = unit,
        .builder = lw_builder_before(call),
        .name = signature->name,
        .suffix = match(rule, signature->name),
        .variant = rule->variant,
        .parameters = signature->parameters,
        .count = LLVMGetNumArgOperands(call),
        .type = LLVMTypeOf(call),
        .is_relaxed = lw_is_relaxed(call),
    };
    site.arguments = lw_new(LLVMValueRef, site.count);
    for (unsigned i = 0; i < site.count; i++)
        site.arguments[i] = LLVMGetOperand(call, i);
    LLVMValueRef result = rule->generate(&site);
    LLVMDisposeBuilder(site.builder);

    if (site.type == lw_void_type())
        LLVMInstructionEraseFromParent(call);
    else if (result && LLVMTypeOf(result) == site.type)
        lw_replace(call, result);
    else
        lw_fatal("%s is declared with a type that the built-in function does not have", site.name);
}

LLVMValueRef lw_generate_nothing(const lw_site *site) {
    (void)site;
    return NULL;
}

LLVMTypeRef lw_real_type(unsigned bits) {
    if (bits == 16)
        return LLVMHalfTypeInContext(lw_context());
    return bits == 32 ? LLVMFloatTypeInContext(lw_context()) : LLVMDoubleTypeInContext(lw_context());
}

LLVMTypeRef lw_parameter_type(const lw_parameter *parameter) {
    LLVMTypeRef element = parameter->kind == LW_REAL ? lw_real_type(parameter->bits) : lw_int_type(parameter->bits);
    return parameter->count > 1 ? LLVMVectorType(element, parameter->count) : element;
}

unsigned lw_element_bits(LLVMTypeRef type) {
    LLVMTypeRef element = lw_element_type(type);
    if (lw_is_kind(element, LLVMIntegerTypeKind))
        return LLVMGetIntTypeWidth(element);
    return element == lw_real_type(16) ? 16 : element == lw_real_type(32) ? 32 : 64;
}

LLVMTypeRef lw_shaped_like(LLVMTypeRef shape, LLVMTypeRef element) {
    return lw_is_vector(shape) ? LLVMVectorType(element, LLVMGetVectorSize(shape)) : element;
}

LLVMTypeRef lw_bits_type(LLVMTypeRef type) {
    return lw_shaped_like(type, lw_int_type(lw_element_bits(type)));
}

LLVMValueRef lw_apply(const lw_site *site, const char *intrinsic, LLVMValueRef *operands, unsigned count) {
    return lw_call_intrinsic(site->builder, intrinsic, LW_TYPES(LLVMTypeOf(operands[0])), operands, count);
}

LLVMValueRef lw_call_library(const lw_site *site, const char *name, LLVMTypeRef result, LLVMValueRef *arguments,
                             unsigned count) {
    LLVMTypeRef *types = lw_new(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    LLVMValueRef function = lw_declare(site->unit->module, name, LLVMFunctionType(result, types, count, false));
    LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
    return lw_call(site->builder, function, arguments, count);
}

LLVMValueRef lw_coerce(const lw_site *site, LLVMValueRef value, LLVMTypeRef type) {
    return LLVMBuildCast(site->builder, LLVMGetCastOpcode(value, false, type, false), value, type, "");
}

LLVMValueRef lw_generic_pointer(const lw_site *site, LLVMValueRef pointer) {
    return LLVMBuildPointerCast(site->builder, pointer, lw_pointer_type(LW_GENERIC), "");
}

bool lw_skip(const char **text, const char *word) {
    bool found = lw_starts_with(*text, word);
    *text += found ? strlen(word) : 0;
    return found;
}

unsigned lw_skip_width(const char **text) {
    if (lw_skip(text, "16"))
        return 16;
    return **text && strchr("2348", **text) ? (unsigned)(*(*text)++ - '0') : 1;
}
