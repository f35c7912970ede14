/* Built-in functions that come in large regular families are not in the library. A generator writes their few
 * instructions in place of each call, for any vector width and address space. */
#pragma once

#include "compiler/builtins/signature.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/unit.h"

/* A call that is being replaced. */
typedef struct {
    const lw_unit *unit;
    LLVMBuilderRef builder; /* just before the call */
    const char *name;
    const char *suffix; /* the part of the name that the rule's `*` matched */
    int variant;        /* the rule's */
    const lw_parameter *parameters;
    LLVMValueRef *arguments;
    unsigned count;
    LLVMTypeRef type; /* of the result */
    bool is_relaxed;  /* see lw_is_relaxed */
} lw_site;

typedef struct {
    const char *pattern; /* a name, which may end in `*`; NULL ends a table */
    unsigned least_parameters;
    /* Returns the call's value, if it has one. It adds no blocks, but may call the library, which can. */
    LLVMValueRef (*generate)(const lw_site *site);
    int variant;
    bool (*accepts_suffix)(const char *suffix); /* NULL accepts any */
} lw_rule;

extern const lw_rule lw_conversion_rules[], lw_vector_rules[], lw_relational_rules[], lw_atomic_rules[],
    lw_printf_rules[], lw_copy_rules[], lw_image_rules[], lw_collective_rules[], lw_pipe_rules[], lw_block_rules[];

/* Clang marks a call as approximate under -cl-unsafe-math-optimizations and -cl-fast-relaxed-math. */
static inline bool lw_is_relaxed(LLVMValueRef call) {
    return LLVMCanValueUseFastMathFlags(call) && LLVMGetFastMathFlags(call) & LLVMFastMathApproxFunc;
}

/* The first rule that fits, or NULL. */
const lw_rule *lw_find_rule(const lw_signature *signature);
void lw_apply_rule(const lw_unit *unit, const lw_rule *rule, const lw_signature *signature, LLVMValueRef call);

/* For the generators. */
LLVMValueRef lw_generate_nothing(const lw_site *site);
LLVMTypeRef lw_real_type(unsigned bits);
/* The value's type, or for a pointer the type that it points to. */
LLVMTypeRef lw_parameter_type(const lw_parameter *parameter);
unsigned lw_element_bits(LLVMTypeRef type);
/* A vector of `element` if `shape` is a vector, else `element` itself. */
LLVMTypeRef lw_shaped_like(LLVMTypeRef shape, LLVMTypeRef element);
/* The integer type of the same shape and size. */
LLVMTypeRef lw_bits_type(LLVMTypeRef type);
/* An intrinsic whose operands and result all have one type. */
LLVMValueRef lw_apply(const lw_site *site, const char *intrinsic, LLVMValueRef *operands, unsigned count);
/* Calls a primitive, or a function of the library that is not overloaded. */
LLVMValueRef lw_call_library(const lw_site *site, const char *name, LLVMTypeRef result, LLVMValueRef *arguments,
                             unsigned count);
/* Converts between unsigned integers and pointers. Front ends differ in which they use for opaque values. */
LLVMValueRef lw_coerce(const lw_site *site, LLVMValueRef value, LLVMTypeRef type);
LLVMValueRef lw_generic_pointer(const lw_site *site, LLVMValueRef pointer);
/* Whether `*text` starts with `word`, which is then skipped. */
bool lw_skip(const char **text, const char *word);
/* Skips a vector width and returns it, or 1 where there is none. */
unsigned lw_skip_width(const char **text);
