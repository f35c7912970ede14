/* Reductions, scans and broadcasts over a work-group or a sub-group. Some six hundred overloads come down to a few
 * functions of the library, which take a value's bits and the operation as a constant. */
#include "compiler/builtins/generate.h"
#include "compiler/builtins/link.h"
#include "compiler/library/collective_kinds.h"

#include <math.h>
#include <string.h>

typedef enum { WORK_GROUP, SUB_GROUP, CLUSTER } scope;
typedef enum { ZERO, ONE, ALL_ONES, LARGEST, SMALLEST } identity;

typedef struct {
    const char *name;
    identity identity;
    lw_collective_operation by_kind[3]; /* signed, unsigned, real */
} operation;

static const operation operations[] = {
    {"add", ZERO, {LW_ADD, LW_ADD, LW_REAL_ADD}},
    {"mul", ONE, {LW_MULTIPLY, LW_MULTIPLY, LW_REAL_MULTIPLY}},
    {"min", LARGEST, {LW_SIGNED_MIN, LW_UNSIGNED_MIN, LW_REAL_MIN}},
    {"max", SMALLEST, {LW_SIGNED_MAX, LW_UNSIGNED_MAX, LW_REAL_MAX}},
    {"and", ALL_ONES, {LW_AND, LW_AND, LW_AND}},
    {"or", ZERO, {LW_OR, LW_OR, LW_OR}},
    {"xor", ZERO, {LW_XOR, LW_XOR, LW_XOR}},
    {"logical_and", ONE, {LW_AND, LW_AND, LW_AND}},
    {"logical_or", ZERO, {LW_OR, LW_OR, LW_OR}},
    {"logical_xor", ZERO, {LW_XOR, LW_XOR, LW_XOR}},
};

/* NULL where the text, such as "scan_inclusive_add", names none. */
static const operation *parse_collective(const char *text, lw_collective_form *form) {
    static const char *const forms[] = {
        [LW_REDUCE] = "reduce_", [LW_SCAN_INCLUSIVE] = "scan_inclusive_", [LW_SCAN_EXCLUSIVE] = "scan_exclusive_"};
    for (*form = LW_REDUCE; *form <= LW_SCAN_EXCLUSIVE; ++*form)
        for (size_t i = 0; lw_starts_with(text, forms[*form]) && i < LW_COUNT(operations); i++)
            if (strcmp(text + strlen(forms[*form]), operations[i].name) == 0)
                return &operations[i];
    return NULL;
}

static LLVMValueRef identity_of(const lw_site *site, identity which) {
    static const double reals[] = {[ONE] = 1, [LARGEST] = INFINITY, [SMALLEST] = -INFINITY};
    if (lw_is_real(site->type))
        return LLVMConstReal(site->type, reals[which]);
    bool is_signed = site->parameters[0].kind == LW_SIGNED;
    int64_t largest = (int64_t)(UINT64_MAX >> (64 - site->parameters[0].bits + is_signed));
    const int64_t integers[] = {[ONE] = 1, [ALL_ONES] = -1, [LARGEST] = largest, [SMALLEST] = ~largest};
    return lw_integer(site->type, integers[which]);
}

static unsigned word_bits(const lw_site *site) {
    return LW_MAX(site->parameters[0].bits, 32);
}

static LLVMValueRef to_word(const lw_site *site, LLVMValueRef value) {
    LLVMTypeRef word = lw_int_type(word_bits(site));
    if (!lw_is_real(site->type))
        return LLVMBuildIntCast2(site->builder, value, word, site->parameters[0].kind == LW_SIGNED, "");
    return LLVMBuildBitCast(site->builder, LLVMBuildFPCast(site->builder, value, lw_real_type(word_bits(site)), ""),
                            word, "");
}

static LLVMValueRef call_on_words(const lw_site *site, const char *name, LLVMValueRef *arguments, unsigned count) {
    unsigned bits = word_bits(site);
    LLVMValueRef word = lw_call_library(site, lw_format("__lw_%s_%u", name, bits), lw_int_type(bits), arguments, count);
    if (!lw_is_real(site->type))
        return lw_coerce(site, word, site->type);
    return LLVMBuildFPCast(site->builder, LLVMBuildBitCast(site->builder, word, lw_real_type(bits), ""), site->type,
                           "");
}

static LLVMValueRef collective(const lw_site *site) {
    static const char *const functions[] = {
        [WORK_GROUP] = "work_group_collective", [SUB_GROUP] = "sub_group_collective", [CLUSTER] = "cluster_collective"};
    lw_collective_form form;
    const operation *found = parse_collective(site->suffix, &form);
    LLVMValueRef value = site->arguments[0];
    if (!found || site->parameters[0].kind == LW_OPAQUE)
        return NULL;
    if (lw_starts_with(found->name, "logical_"))
        value = LLVMBuildZExt(site->builder, LLVMBuildIsNotNull(site->builder, value, ""), site->type, "");
    LLVMValueRef arguments[] = {
        lw_int32(form),
        lw_int32(found->by_kind[site->parameters[0].kind - LW_SIGNED]),
        to_word(site, value),
        to_word(site, identity_of(site, found->identity)),
        site->count > 1 ? site->arguments[1] : lw_int32(-1),
    };
    return call_on_words(site, functions[site->variant], arguments, site->variant == CLUSTER ? 5 : 4);
}

static LLVMValueRef vote(const lw_site *site) {
    lw_site reduction = *site;
    reduction.suffix = strcmp(site->name, "work_group_all") == 0 ? "reduce_logical_and" : "reduce_logical_or";
    return collective(&reduction);
}

static LLVMValueRef broadcast(const lw_site *site) {
    LLVMValueRef arguments[] = {to_word(site, site->arguments[0]), lw_int64(0), lw_int64(0), lw_int64(0)};
    for (unsigned i = 1; i < LW_MIN(site->count, LW_COUNT(arguments)); i++)
        arguments[i] = lw_coerce(site, site->arguments[i], lw_int_type(64));
    return call_on_words(site, "work_group_broadcast", arguments, LW_COUNT(arguments));
}

/* OpenCL C lets only kernels declare local variables, so the library cannot declare this one. */
static LLVMValueRef group_slots(const lw_site *site) {
    LLVMValueRef slots = LLVMGetNamedGlobal(site->unit->module, LW_GROUP_SLOTS);
    if (!slots) {
        unsigned most_sub_groups = site->unit->largest_group / site->unit->sub_group_size;
        LLVMTypeRef type = LLVMArrayType2(lw_int_type(64), LW_SUB_GROUP_SLOTS + most_sub_groups);
        slots = LLVMAddGlobalInAddressSpace(site->unit->module, type, LW_GROUP_SLOTS, LW_LOCAL);
        LLVMSetInitializer(slots, LLVMGetUndef(type));
        LLVMSetLinkage(slots, LLVMInternalLinkage);
        LLVMSetAlignment(slots, 8);
    }
    return slots;
}

static bool is_collective(const char *suffix) {
    return parse_collective(suffix, &(lw_collective_form){0});
}

const lw_rule lw_collective_rules[] = {
    {"work_group_*", 1, collective, WORK_GROUP, is_collective},
    {"sub_group_*", 1, collective, SUB_GROUP, is_collective},
    {"sub_group_non_uniform_*", 1, collective, CLUSTER, is_collective},
    {"sub_group_clustered_*", 2, collective, CLUSTER, is_collective},
    {"work_group_all", 1, vote, WORK_GROUP, NULL},
    {"work_group_any", 1, vote, WORK_GROUP, NULL},
    {"work_group_broadcast", 2, broadcast, 0, NULL},
    {"__lw_group_slots", 0, group_slots, 0, NULL},
    {0},
};
