/* Comparing, measuring and casting pointers, by way of their addresses. */
#include "compiler/spirv/rewriter.h"

static uint32_t address_of(lw_rewriter *state, uint32_t pointer) {
    return lw_compute(state, SpvOpConvertPtrToU, lw_integer_type(state, 64), pointer);
}

static void compare_pointers(lw_rewriter *state, const lw_instruction *old) {
    uint32_t first = address_of(state, old->words[3]), second = address_of(state, old->words[4]);
    lw_redefine(state, old, old->opcode == SpvOpPtrEqual ? SpvOpIEqual : SpvOpINotEqual, first, second);
}

/* It is the address of the second element of an array at null. */
static uint32_t size_of_pointee(lw_rewriter *state, uint32_t pointer) {
    uint32_t type = lw_type_of(state, pointer), address_type = lw_integer_type(state, 64);
    uint32_t first = lw_compute(state, SpvOpConvertUToPtr, type, lw_constant(state, address_type, 0));
    return address_of(state, lw_compute(state, SpvOpPtrAccessChain, type, first, lw_constant(state, address_type, 1)));
}

static void give_count(lw_rewriter *state, const lw_instruction *old, uint32_t count) {
    lw_redefine(state, old, lw_scalar_bits(state, old->type) == 64 ? SpvOpCopyObject : SpvOpSConvert, count);
}

static void subtract_pointers(lw_rewriter *state, const lw_instruction *old) {
    uint32_t first = address_of(state, old->words[3]), second = address_of(state, old->words[4]);
    uint32_t type = lw_integer_type(state, 64), size = size_of_pointee(state, old->words[4]);
    uint32_t bytes = lw_compute(state, SpvOpISub, type, first, second);
    give_count(state, old, lw_compute(state, SpvOpSDiv, type, bytes, size));
}

static bool cast_pointer_bits(lw_rewriter *state, const lw_instruction *old) {
    uint32_t value = old->words[3];
    bool from_pointer = lw_type_is(state, lw_type_of(state, value), SpvOpTypePointer);
    if (from_pointer == lw_type_is(state, old->type, SpvOpTypePointer))
        return false;
    uint32_t type = lw_integer_type(state, 64);
    uint32_t address = from_pointer ? address_of(state, value) : lw_compute(state, SpvOpBitcast, type, value);
    lw_redefine(state, old, from_pointer ? SpvOpBitcast : SpvOpConvertUToPtr, address);
    return true;
}

/* LLVM names a struct's member with 32 bits. */
static void narrow_member_indexes(lw_rewriter *state, lw_instruction *chain, uint32_t first_index) {
    uint32_t type = lw_pointee_of(state, chain->words[3]);
    for (uint32_t *index = chain->words + first_index; index < chain->words + chain->count; index++) {
        uint64_t member = 0;
        if (lw_type_is(state, type, SpvOpTypeStruct)) {
            member = lw_number_of(state, *index);
            *index = lw_resize(state, *index, 32);
        }
        type = lw_member_type(state, type, member);
    }
}

bool lw_rewrite_pointers(lw_rewriter *state, lw_instruction *old) {
    switch (old->opcode) {
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
        compare_pointers(state, old);
        return true;
    case SpvOpPtrDiff:
        subtract_pointers(state, old);
        return true;
    case SpvOpSizeOf:
        give_count(state, old, size_of_pointee(state, old->words[3]));
        return true;
    case SpvOpBitcast:
        return cast_pointer_bits(state, old);
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        narrow_member_indexes(state, old, 4);
        return false;
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        narrow_member_indexes(state, old, 5);
        return false;
    default:
        return false;
    }
}
