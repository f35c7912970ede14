/* Finds the loads whose lanes all pick from so short a table that it fits a few registers. */
#include "compiler/cpu/vectorize/tables.h"

#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"

unsigned lw_elements_in_shuffle(const lw_isa *isa, const lw_access *access, unsigned width) {
    bool are_words = access->size == 4 && !lw_is_kind(access->type, LLVMPointerTypeKind);
    if (are_words && isa->shuffles_words && width * access->size == isa->vector_bytes)
        return width;
    bool are_bytes = access->type == lw_int_type(8);
    return are_bytes && isa->shuffles_bytes && width >= 4 && width <= LW_MIN(isa->vector_bytes, 32) ? LW_BLOCK_BYTES
                                                                                                    : 0;
}

static bool differs_in_vector(const lw_divergence *analysis, LLVMValueRef value) {
    return lw_shape_of(analysis, value).varies & lw_within_vector(&analysis->lanes);
}

/* These two give the table's length in elements, or 0. */
static uint64_t length_of_constant(const lw_address *address, unsigned size) {
    LLVMValueRef root = address->root;
    if (!LLVMIsAGlobalVariable(root) || !LLVMIsGlobalConstant(root) || address->constant % size)
        return 0;
    for (const lw_term *term = address->terms; term < address->terms + address->count; term++)
        if (term->scale % size)
            return 0;
    return lw_size_of(LLVMGetGlobalParent(root), LLVMGlobalGetValueType(root)) / size;
}

static uint64_t reach_of_index(const lw_divergence *analysis, const lw_isa *isa, const lw_address *address,
                               unsigned size) {
    enum { WIDEST_INDEX = 8 };
    uint64_t length = 0;
    for (const lw_term *term = address->terms; term < address->terms + address->count; term++) {
        if (!differs_in_vector(analysis, term->value))
            continue;
        unsigned bits = lw_shape_of(analysis, term->value).significant;
        bool is_short = bits <= WIDEST_INDEX && bits < lw_shape_width(LLVMTypeOf(term->value));
        bool has_usual_scale = term->scale >= size && isa->largest_scale % term->scale == 0;
        if (length || !is_short || !has_usual_scale)
            return 0;
        length = ((UINT64_C(1) << bits) - 1) * (term->scale / size) + 1;
    }
    return length;
}

/* How an index goes from lane to lane. Of several operands, the last kind in this list wins. */
typedef enum { STEADY, ROUNDED, ERRATIC } course;

static bool rounds(LLVMValueRef value) {
    LLVMOpcode opcode = lw_opcode(value);
    return opcode == LLVMFPToSI || opcode == LLVMFPToUI || opcode == LLVMSDiv || opcode == LLVMUDiv ||
           opcode == LLVMAShr || opcode == LLVMLShr;
}

/* A rounded value times a row's length is a row, which lies far from the next. */
static bool makes_jumps(LLVMValueRef value, course of_operands) {
    LLVMOpcode opcode = lw_opcode(value);
    int64_t factor;
    if (opcode == LLVMMul && of_operands == ROUNDED)
        return !lw_is_constant(LLVMGetOperand(value, 1), &factor) || factor < 0 || factor > 4;
    if (opcode == LLVMShl && of_operands == ROUNDED)
        return !lw_is_constant(LLVMGetOperand(value, 1), &factor) || factor > 2;
    return opcode == LLVMXor || opcode == LLVMAnd || opcode == LLVMURem || opcode == LLVMSRem;
}

/* `steps` bounds the search. */
static course course_of(const lw_divergence *analysis, LLVMValueRef value, unsigned *steps) {
    lw_shape shape = lw_shape_of(analysis, value);
    if (!(shape.unknown & lw_within_vector(&analysis->lanes)))
        return STEADY;
    if (!*steps || !lw_opcode(value) || lw_role_of(value) != LW_PURE)
        return ERRATIC;
    --*steps;
    course found = STEADY;
    for (unsigned i = lw_opcode(value) == LLVMSelect; i < lw_operand_count(value); i++) {
        course own = course_of(analysis, LLVMGetOperand(value, i), steps);
        found = LW_MAX(found, own);
    }
    if (makes_jumps(value, found))
        return ERRATIC;
    return LW_MAX(found, rounds(value) ? ROUNDED : STEADY);
}

/* As in `in[(int)(x * scale)]`. */
static bool resamples(const lw_divergence *analysis, const lw_access *access) {
    unsigned steps = 64, most_members = access->size == 1 ? 2 : 1;
    bool has_one_row = analysis->lanes.vector[0] == lw_vector_bits(&analysis->lanes);
    return has_one_row && access->count <= most_members && lw_is_near_root(analysis, access->address) &&
           course_of(analysis, access->address, &steps) == ROUNDED;
}

lw_table lw_find_table(const lw_divergence *analysis, const lw_isa *isa, const lw_access *access) {
    unsigned width = 1U << lw_vector_bits(&analysis->lanes), in_shuffle = lw_elements_in_shuffle(isa, access, width);
    lw_address address = lw_split_address(access->address, false);
    if (!in_shuffle || access->is_store || LLVMGetVolatile(access->leader) || differs_in_vector(analysis, address.root))
        return (lw_table){0};
    unsigned lanes_for_shuffle = access->size == 1 ? isa->costs->lanes_per_byte_shuffle : isa->costs->lanes_per_shuffle;
    uint64_t longest = (uint64_t)in_shuffle * (width / lanes_for_shuffle);
    uint64_t whole = length_of_constant(&address, access->size);
    uint64_t reach = reach_of_index(analysis, isa, &address, access->size);
    if (whole && whole <= longest && (!reach || whole <= LW_ROUND_UP(reach, in_shuffle)))
        return (lw_table){LW_WHOLE_CONSTANT, whole};
    if (reach && reach <= longest)
        return (lw_table){LW_SHORT_INDEX, reach};
    if (resamples(analysis, access))
        return (lw_table){LW_NEAR_FIRST_LANE, LW_MAX(2 * width, in_shuffle)};
    return (lw_table){0};
}
