/* The library reads and writes images of every format, with every sampler. The launch knows which, and nearly all of
 * that code falls away. So that this holds across real calls too, and is known before the budget is spent, each
 * function that is handed an image gets a copy for the formats and the constants that its calls have:
 *
 *     read(a, sampler, xy);    =>    read.rgba_float(a, sampler, xy);
 */
#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/ir/portable.h"
#include "compiler/passes/passes.h"
#include "compiler/shims/shims.h"

#include <string.h>

enum { MOST_COPIES = 12 }; /* of one function */

typedef struct {
    LLVMValueRef function;
    LLVMValueRef *known; /* for each parameter: an integer's value, an image's format, or NULL */
} copy;

typedef struct {
    lw_unit *unit;
    lw_map formats; /* of the parameters that are images */
    lw_map copies;  /* a list for each function */
} specializer;

static LLVMValueRef format_of(const specializer *s, LLVMValueRef value) {
    LLVMValueRef object =
        lw_points_to(value, LW_GLOBAL) || lw_points_to(value, LW_CONSTANT) ? lw_object_of(value) : NULL;
    return object ? lw_get(&s->formats, object) : NULL;
}

/* NULL where a copy would gain nothing. What the library derives from a format, it passes on as constants. */
static LLVMValueRef *known_arguments(const specializer *s, LLVMValueRef call) {
    LLVMValueRef *known = lw_new(LLVMValueRef, lw_operand_count(call));
    bool has_image = false, has_constant = false;
    for (unsigned i = 0; i < lw_operand_count(call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i), format = format_of(s, argument);
        known[i] = format ? format : LLVMIsAConstantInt(argument);
        has_image |= format != NULL;
        has_constant |= known[i] != NULL;
    }
    return has_image || (has_constant && !lw_is_from_program(lw_function_of(call))) ? known : NULL;
}

static void specialize_calls_in(specializer *s, LLVMValueRef function);

static void substitute(specializer *s, LLVMValueRef function, const LLVMValueRef *known) {
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMValueRef parameter = LLVMGetParam(function, i);
        if (known[i] && LLVMTypeOf(known[i]) == LLVMTypeOf(parameter))
            LLVMReplaceAllUsesWith(parameter, known[i]);
        else if (known[i])
            lw_put(&s->formats, parameter, known[i]);
    }
    lw_each_in_function (query, function)
        if (lw_calls(query, "__lw_image_format") && format_of(s, LLVMGetOperand(query, 0)))
            lw_replace(query, format_of(s, LLVMGetOperand(query, 0)));
    if (!lw_is_from_program(function))
        lw_run_llvm_on(s->unit, function, "sccp,simplifycfg,instsimplify");
    specialize_calls_in(s, function);
}

static LLVMValueRef copy_for(specializer *s, LLVMValueRef function, LLVMValueRef *known) {
    if (!lw_get(&s->copies, function))
        lw_put(&s->copies, function, lw_new(lw_list, 1));
    lw_list *copies = lw_get(&s->copies, function);
    lw_each (const copy *, earlier, copies)
        if (memcmp(earlier->known, known, LLVMCountParams(function) * sizeof *known) == 0)
            return earlier->function;
    if (copies->count == MOST_COPIES)
        return function;
    copy *added = lw_new(copy, 1);
    *added = (copy){lw_clone_function(function), known};
    lw_push(copies, added);
    substitute(s, added->function, known);
    return added->function;
}

/* The program's own constants, such as a filter's offsets, would only make more copies. A sampler has 64 bits. */
static void forget_small_constants(LLVMValueRef call, LLVMValueRef *known) {
    for (unsigned i = 0; i < lw_operand_count(call); i++)
        if (known[i] == LLVMGetOperand(call, i) && LLVMTypeOf(known[i]) != lw_int_type(64))
            known[i] = NULL;
}

static void specialize_calls_in(specializer *s, LLVMValueRef function) {
    lw_each_in_function (call, function) {
        LLVMValueRef *known = lw_is_real_call(call) ? known_arguments(s, call) : NULL;
        if (!known)
            continue;
        if (lw_is_from_program(lw_callee(call)))
            forget_small_constants(call, known);
        LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, copy_for(s, lw_callee(call), known));
    }
}

void lw_specialize_images(lw_unit *unit, unsigned first_argument, const lw_known_argument *known, unsigned count) {
    if (!count)
        return;
    specializer s = {.unit = unit};
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef parameter = LLVMGetParam(unit->root, first_argument + known[i].index);
        if (lw_is_kind(LLVMTypeOf(parameter), LLVMPointerTypeKind))
            lw_put(&s.formats, parameter, lw_int32(known[i].value));
    }
    specialize_calls_in(&s, unit->root);
    lw_run_llvm(unit, "globaldce");
}
