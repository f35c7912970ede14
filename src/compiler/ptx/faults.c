/* Keeps from LLVM 22's code generator, and from NVIDIA's assembler (CUDA 13.0), what each is known to get wrong.
 * Simplifying the code afterwards would undo this. tests/compiler/gpu_faults.cl has a kernel of each kind. */
#include "compiler/analysis/address.h"
#include "compiler/analysis/calls.h"
#include "compiler/analysis/cfg.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ptx/passes.h"

/* After a loop with two ways in, the assembler may not bring the warp together again, and yet keep an outer loop's
 * counter in one register for all of it. */
static void make_reducible(lw_unit *unit, LLVMValueRef function) {
    if (!lw_is_reducible(function))
        lw_run_llvm_on(unit, function, "lower-switch,unreachableblockelim,fix-irreducible,loop-simplify");
}

/* The assembler takes a register that only some paths load for a copy of that memory on all paths. */
static void define_on_all_paths(LLVMValueRef phi) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (LLVMIsUndef(LLVMGetIncomingValue(phi, i)))
            LLVMSetOperand(phi, i, LLVMConstNull(LLVMTypeOf(phi)));
}

static bool is_narrow(LLVMValueRef value) {
    return LLVMTypeOf(value) == lw_int_type(8) || LLVMTypeOf(value) == lw_int_type(16);
}

/* LLVM moves the constant out of `p[(char)(i + 100)]` as if the sum could not wrap, but stops at a freeze. */
static void hide_narrow_sum(LLVMValueRef extension) {
    LLVMValueRef source = LLVMGetOperand(extension, 0);
    LLVMOpcode opcode = lw_opcode(source);
    if (is_narrow(source) && (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMXor || opcode == LLVMTrunc))
        LLVMSetOperand(extension, 0, LLVMBuildFreeze(lw_builder_before(extension), source, ""));
}

/* LLVM works out the bytes between two accesses in the type that their indexes were extended from. So it merges the
 * loads of `doubles[c]` and `doubles[c + 32]` for a char, unless the extension goes by way of an int. */
static void extend_in_two_steps(LLVMValueRef extension) {
    LLVMValueRef source = LLVMGetOperand(extension, 0);
    if (!is_narrow(source) || LLVMTypeOf(extension) != lw_int_type(64))
        return;
    LLVMBuilderRef builder = lw_builder_before(extension);
    LLVMValueRef as_int = LLVMBuildCast(builder, lw_opcode(extension), source, lw_int_type(32), "");
    LLVMSetOperand(extension, 0, as_int);
}

/* LLVM merges the loads of `((int *)p)[i]` and `((char *)p)[i]`, unless their steps differ in the number of indexes.
 * So each size of element that an object is reached by gets its own number of leading zeros. */
static void tell_sizes_apart(lw_map *sizes_by_object, LLVMValueRef step) {
    if (LLVMGetNumOperands(step) != 2 || LLVMIsAConstant(LLVMGetOperand(step, 1)))
        return;
    LLVMValueRef object = lw_object_of(step);
    const void *key = object ? object : lw_function_of(step);
    if (!lw_get(sizes_by_object, key))
        lw_put(sizes_by_object, key, lw_new(lw_list, 1));
    lw_list *sizes = lw_get(sizes_by_object, key);
    LLVMTypeRef type = LLVMGetGEPSourceElementType(step);
    void *size = (void *)(uintptr_t)lw_size_of(LLVMGetGlobalParent(lw_function_of(step)), type);
    if (!lw_contains(sizes, size))
        lw_push(sizes, size);

    lw_list indexes = {0};
    while (sizes->items[indexes.count] != size) {
        type = LLVMArrayType2(type, 1);
        lw_push(&indexes, lw_int64(0));
    }
    lw_push(&indexes, LLVMGetOperand(step, 1));
    if (indexes.count == 1)
        return;
    LLVMBuilderRef builder = lw_builder_before(step);
    LLVMValueRef base = LLVMGetOperand(step, 0), *padded = (LLVMValueRef *)indexes.items;
    LLVMGEPNoWrapFlags flags = LLVMGEPGetNoWrapFlags(step);
    lw_replace(step, LLVMBuildGEPWithNoWrapFlags(builder, type, base, padded, indexes.count, "", flags));
}

static LLVMValueRef bits_of(LLVMBuilderRef builder, LLVMValueRef real) {
    bool is_half = lw_is_kind(LLVMTypeOf(real), LLVMHalfTypeKind);
    return LLVMBuildBitCast(builder, real, lw_int_type(is_half ? 16 : 32), "");
}

/* All ones where the element is no plain constant. */
static uint64_t constant_bits(LLVMValueRef real, unsigned element) {
    if (!LLVMIsAConstant(real))
        return UINT64_MAX;
    LLVMBuilderRef folder = LLVMCreateBuilderInContext(lw_context());
    LLVMValueRef bits = bits_of(folder, lw_element_of(folder, real, element));
    return LLVMIsAConstantInt(bits) ? LLVMConstIntGetZExtValue(bits) : UINT64_MAX;
}

/* Whether the element of a select or a bitcast is a float or a half whose bits are a condition's 0 or 1. */
static bool has_bits_of_condition(LLVMValueRef value, unsigned element) {
    LLVMTypeRef type = lw_element_type(LLVMTypeOf(value));
    if (!lw_is_real(type) || lw_is_kind(type, LLVMDoubleTypeKind))
        return false;
    if (lw_opcode(value) == LLVMSelect) {
        uint64_t if_true = constant_bits(LLVMGetOperand(value, 1), element);
        uint64_t if_false = constant_bits(LLVMGetOperand(value, 2), element);
        return (if_true | if_false) == 1;
    }
    LLVMValueRef source = LLVMGetOperand(value, 0);
    if (lw_opcode(source) != LLVMZExt)
        return false;
    bool extends_condition = lw_element_type(LLVMTypeOf(LLVMGetOperand(source, 0))) == lw_int_type(1);
    bool keeps_elements = lw_element_count(LLVMTypeOf(source)) == lw_element_count(LLVMTypeOf(value));
    return extends_condition && keeps_elements;
}

/* In assembly, since LLVM knows that the count of 0 or 1 is itself. */
static LLVMValueRef count_bits(LLVMBuilderRef builder, LLVMValueRef real) {
    static const char text[] = "popc.b32 $0, $1;", registers[] = "=r,r";
    LLVMTypeRef word = lw_int_type(32), type = LLVMFunctionType(word, LW_TYPES(word), false);
    LLVMValueRef assembly = LLVMGetInlineAsm(type, text, sizeof text - 1, registers, sizeof registers - 1, false, false,
                                             LLVMInlineAsmDialectATT, false);
    LLVMValueRef bits = bits_of(builder, real);
    LLVMValueRef whole_word = LLVMBuildZExt(builder, bits, word, "");
    LLVMValueRef count = LLVMBuildCall2(builder, type, assembly, LW_VALUES(whole_word), "");
    count = LLVMBuildTrunc(builder, count, LLVMTypeOf(bits), "");
    return LLVMBuildBitCast(builder, count, LLVMTypeOf(real), "");
}

/* The assembler converts or rounds `c ? least denormal : 0` as if it were the integer 1 or 0. Counting the bits that
 * are set changes neither, and hides the choice. */
static void hide_least_denormal(LLVMValueRef value) {
    LLVMValueRef hidden = NULL;
    for (unsigned i = 0; i < lw_element_count(LLVMTypeOf(value)); i++) {
        if (!has_bits_of_condition(value, i))
            continue;
        LLVMBuilderRef builder = lw_builder_before(value);
        if (!hidden)
            hidden = lw_copy(builder, value);
        LLVMValueRef counted = count_bits(builder, lw_element_of(builder, hidden, i));
        hidden = lw_with_element(builder, hidden, i, counted);
    }
    if (hidden)
        lw_replace(value, hidden);
}

/* Whether the real may be, but for its sign, the bits of an integer. */
static bool is_reinterpreted(LLVMValueRef real) {
    while (lw_opcode(real) == LLVMFNeg || lw_opcode(real) == LLVMExtractElement || lw_opcode(real) == LLVMFreeze ||
           (LLVMIsAIntrinsicInst(real) && lw_starts_with(lw_callee_name(real), "llvm.fabs.")))
        real = LLVMGetOperand(real, 0);
    return lw_opcode(real) == LLVMBitCast;
}

/* The assembler takes `as_float(-n) < 0` for `-as_float(n) < 0`, and likewise with abs. Adding zero comes between the
 * two, and changes no comparison. */
static void add_zero_first(LLVMValueRef comparison) {
    for (unsigned side = 0; side < 2; side++) {
        LLVMValueRef real = LLVMGetOperand(comparison, side), other = LLVMGetOperand(comparison, 1 - side);
        if (!is_reinterpreted(real) || !LLVMIsAConstant(other))
            continue;
        LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(real));
        if (LLVMIsNull(other) || lw_is_vector(LLVMTypeOf(other)))
            LLVMSetOperand(comparison, side, LLVMBuildFAdd(lw_builder_before(comparison), real, zero, ""));
    }
}

static void avoid_faults_in(lw_unit *unit, LLVMValueRef function) {
    lw_map sizes_by_object = {0};
    make_reducible(unit, function);
    lw_each_in_function (instruction, function) {
        LLVMOpcode opcode = lw_opcode(instruction);
        if (opcode == LLVMPHI) {
            define_on_all_paths(instruction);
        } else if (opcode == LLVMSExt || opcode == LLVMZExt) {
            hide_narrow_sum(instruction);
            extend_in_two_steps(instruction);
        } else if (opcode == LLVMGetElementPtr) {
            tell_sizes_apart(&sizes_by_object, instruction);
        } else if (opcode == LLVMSelect || opcode == LLVMBitCast) {
            hide_least_denormal(instruction);
        } else if (opcode == LLVMFCmp) {
            add_zero_first(instruction);
        }
    }
}

void lw_avoid_ptx_faults(lw_unit *unit) {
    lw_list functions = lw_call_tree(unit->root);
    lw_each (LLVMValueRef, function, &functions)
        avoid_faults_in(unit, function);
}
