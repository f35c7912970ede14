/* Splits the source's vector types into scalars, each of which then gets a vector of lanes. Small elements move
 * through memory as whole words, so that a pixel is one access and not four:
 *
 *     load <4 x i8>   =>   w = load i32;  w & 255, w >> 8 & 255, ...
 *
 * A kernel whose own vectors already fill the registers is left as it is. So is one that can have no lanes. */
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/cpu/vectorize/region.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/aggregates.h"

static unsigned bits_in(const lw_unit *unit, LLVMTypeRef type) {
    return LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(unit->module), type);
}

static bool only_rearranges(LLVMValueRef instruction) {
    LLVMOpcode opcode = lw_opcode(instruction);
    return opcode == LLVMShuffleVector || opcode == LLVMInsertElement || opcode == LLVMExtractElement ||
           opcode == LLVMBitCast;
}

typedef struct {
    double as_written, in_lanes;
} comparison;

/* Compares the arithmetic as written with what the same would cost in lanes, where wide accesses need transposing. */
static void compare_costs(lw_unit *unit, LLVMValueRef function, comparison *sums) {
    unsigned register_bits = 8 * lw_cpu(unit)->isa->vector_bytes;
    const lw_costs *costs = lw_cpu(unit)->isa->costs;
    double shorter_vector = register_bits > costs->full_rate_bits ? costs->shorter_vector : 1;
    lw_canonicalize(unit, function);
    const lw_divergence *analysis = lw_analyze_group(unit, function);
    lw_each_node (node, analysis->cfg) {
        double frequency = 1U << 3 * LW_MIN(node->depth, 8);
        lw_each_instruction (instruction, node->block) {
            lw_role role = lw_role_of(instruction);
            bool is_access = role == LW_LOAD || role == LW_STORE;
            LLVMTypeRef type = is_access ? lw_accessed_type(instruction) : LLVMTypeOf(instruction);
            bool is_work = (is_access || role == LW_PURE) && !lw_is_kind(type, LLVMPointerTypeKind);
            if (!is_work || lw_is_uniform(analysis, is_access ? lw_address_of(instruction) : instruction))
                continue;
            double registers = (double)bits_in(unit, type) / register_bits;
            double least_cost = lw_is_kind(type, LLVMIntegerTypeKind) ? costs->scalar_integer : shorter_vector;
            sums->as_written += frequency * LW_MAX(registers, least_cost);
            bool transposes = is_access && lw_is_vector(type);
            int steps = transposes ? 2 + __builtin_ctz(lw_element_count(type)) : 1;
            if (!only_rearranges(instruction))
                sums->in_lanes += frequency * registers * steps;
        }
    }
}

/* Any element but the first, which is also how a scalar is spread over a vector. */
static bool sets_an_element(LLVMValueRef instruction) {
    return lw_opcode(instruction) == LLVMInsertElement && !LLVMIsNull(LLVMGetOperand(instruction, 2));
}

/* Built-in functions arrive element by element, so the vectors must first be put together again. */
static bool keeps_vectors(lw_unit *unit, const lw_list *functions) {
    unsigned half_register_bits = 8 * lw_cpu(unit)->isa->vector_bytes / 2;
    bool has_wide_type = false, builds_vectors = false;
    lw_list instructions = lw_instructions_below(unit->root);
    lw_each (LLVMValueRef, instruction, &instructions) {
        LLVMTypeRef type = LLVMTypeOf(instruction);
        lw_cpu(unit)->has_vector_types |= lw_is_vector(type);
        has_wide_type |= lw_is_vector(type) && bits_in(unit, type) >= half_register_bits;
        builds_vectors |= sets_an_element(instruction) || lw_opcode(instruction) == LLVMExtractElement;
    }
    bool is_free = !lw_cpu(unit)->variant.width && unit->optimize && !lw_relies_on_lanes(unit);
    lw_form form = lw_cpu(unit)->tactic.form;
    lw_cpu(unit)->has_vector_types &= is_free;
    if (!lw_cpu(unit)->has_vector_types || (form == LW_FORM_OF_MODEL ? !has_wide_type : form != LW_FORM_OWN))
        return false;
    if (lw_runs_one_item(lw_cpu(unit)) && !builds_vectors)
        return true;
    comparison sums = {0};
    lw_each (LLVMValueRef, function, functions) {
        lw_run_llvm_on(unit, function, "slp-vectorizer,instcombine<no-verify-fixpoint>");
        compare_costs(unit, function, &sums);
    }
    if (form == LW_FORM_OWN || lw_runs_one_item(lw_cpu(unit)))
        return true;
    return sums.as_written <= sums.in_lanes * lw_cpu(unit)->isa->costs->keeping_vectors;
}

/* NULL for a type that is not moved as words. */
static LLVMTypeRef words_for(const lw_unit *unit, LLVMTypeRef type) {
    if (!lw_is_vector(type))
        return NULL;
    unsigned element_bits = bits_in(unit, lw_element_type(type)), bits = bits_in(unit, type);
    bool has_small_elements = element_bits == 8 || element_bits == 16, is_power_of_two = !(bits & (bits - 1));
    if (!has_small_elements || !is_power_of_two)
        return NULL;
    return bits <= 32 ? lw_int_type(bits) : LLVMVectorType(lw_int_type(32), bits / 32);
}

static void move_as_words(const lw_unit *unit, LLVMValueRef access) {
    LLVMTypeRef type = lw_accessed_type(access), words = words_for(unit, type);
    if (!words)
        return;
    LLVMBuilderRef builder = lw_builder_before(access);
    if (lw_opcode(access) == LLVMStore) {
        LLVMSetOperand(access, 0, LLVMBuildBitCast(builder, LLVMGetOperand(access, 0), words, ""));
        return;
    }
    LLVMValueRef load = LLVMBuildLoad2(builder, words, lw_address_of(access), "");
    LLVMSetAlignment(load, LLVMGetAlignment(access));
    lw_replace(access, LLVMBuildBitCast(builder, load, type, ""));
}

static bool chooses_whole_vectors(LLVMValueRef value) {
    LLVMOpcode opcode = lw_opcode(value);
    return opcode == LLVMPHI || (opcode == LLVMSelect && !lw_is_vector(LLVMTypeOf(LLVMGetOperand(value, 0))));
}

static bool is_made_of_words(LLVMValueRef value) {
    return lw_opcode(value) == LLVMBitCast || lw_opcode(value) == LLVMLoad;
}

static LLVMValueRef cast_to_words(LLVMBuilderRef builder, LLVMValueRef value, LLVMTypeRef words) {
    bool was_cast = lw_opcode(value) == LLVMBitCast && LLVMTypeOf(LLVMGetOperand(value, 0)) == words;
    return was_cast ? LLVMGetOperand(value, 0) : LLVMBuildBitCast(builder, value, words, "");
}

/* A pixel that was loaded stays a word while the code only chooses between it and others. */
static void choose_among_words(const lw_unit *unit, LLVMValueRef choice) {
    LLVMTypeRef type = LLVMTypeOf(choice), words = words_for(unit, type);
    bool has_words = false;
    for (unsigned i = 0; i < lw_operand_count(choice); i++)
        has_words |= LLVMTypeOf(LLVMGetOperand(choice, i)) == type && is_made_of_words(LLVMGetOperand(choice, i));
    if (!words || !has_words)
        return;
    LLVMBuilderRef builder = lw_builder_before(choice);
    LLVMValueRef chosen;
    if (lw_opcode(choice) == LLVMSelect) {
        LLVMValueRef first = cast_to_words(builder, LLVMGetOperand(choice, 1), words);
        LLVMValueRef second = cast_to_words(builder, LLVMGetOperand(choice, 2), words);
        chosen = LLVMBuildSelect(builder, LLVMGetOperand(choice, 0), first, second, "");
    } else {
        chosen = LLVMBuildPhi(builder, words, "");
        lw_map inputs = {0}; /* by block, since the edges from one switch must bring the same value */
        for (unsigned i = 0; i < LLVMCountIncoming(choice); i++) {
            LLVMBasicBlockRef from = LLVMGetIncomingBlock(choice, i);
            LLVMBuilderRef at_end = lw_builder_before(LLVMGetBasicBlockTerminator(from));
            if (!lw_get(&inputs, from))
                lw_put(&inputs, from, cast_to_words(at_end, LLVMGetIncomingValue(choice, i), words));
            LLVMValueRef input = lw_get(&inputs, from);
            LLVMAddIncoming(chosen, &input, &from, 1);
        }
        builder = lw_builder_before(lw_first_after_phis(LLVMGetInstructionParent(choice)));
    }
    lw_replace(choice, LLVMBuildBitCast(builder, chosen, type, ""));
}

/* LLVM's scalarizer leaves volatile accesses whole, though nothing promises that a vector moves in one piece. */
static void expand_volatile(const lw_unit *unit, LLVMValueRef access) {
    LLVMTypeRef type = lw_accessed_type(access), element = lw_element_type(type);
    uint64_t size = lw_size_of(unit->module, element);
    bool is_store = lw_opcode(access) == LLVMStore;
    LLVMBuilderRef builder = lw_builder_before(access);
    LLVMValueRef vector = is_store ? LLVMGetOperand(access, 0) : LLVMGetPoison(type);
    for (unsigned i = 0; i < lw_element_count(type); i++) {
        LLVMValueRef pointer = lw_byte_offset(builder, lw_address_of(access), lw_int64(i * size)), piece;
        if (is_store) {
            piece = LLVMBuildStore(builder, LLVMBuildExtractElement(builder, vector, lw_int32(i), ""), pointer);
        } else {
            piece = LLVMBuildLoad2(builder, element, pointer, "");
            vector = LLVMBuildInsertElement(builder, vector, piece, lw_int32(i), "");
        }
        LLVMSetVolatile(piece, true);
        LLVMSetAlignment(piece, LW_MIN(LLVMGetAlignment(access), size));
    }
    if (!is_store)
        LLVMReplaceAllUsesWith(access, vector);
    LLVMInstructionEraseFromParent(access);
}

static LLVMValueRef unpack_integer(const lw_unit *unit, LLVMBuilderRef builder, LLVMValueRef packed, LLVMTypeRef type) {
    LLVMTypeRef element_type = lw_element_type(type);
    unsigned element_bits = bits_in(unit, element_type);
    LLVMValueRef vector = LLVMGetPoison(type);
    for (unsigned i = 0; i < lw_element_count(type); i++) {
        LLVMValueRef shifted = LLVMBuildLShr(builder, packed, lw_integer(LLVMTypeOf(packed), i * element_bits), "");
        LLVMValueRef bits = LLVMBuildTruncOrBitCast(builder, shifted, lw_int_type(element_bits), "");
        LLVMValueRef element = LLVMBuildBitCast(builder, bits, element_type, "");
        vector = LLVMBuildInsertElement(builder, vector, element, lw_int32(i), "");
    }
    return vector;
}

/* Whether the element comes straight from a buffer, and so cannot be poison. */
static bool is_from_buffer(LLVMValueRef vector, unsigned index) {
    int64_t place;
    for (; lw_opcode(vector) == LLVMInsertElement; vector = LLVMGetOperand(vector, 0)) {
        LLVMValueRef element = LLVMGetOperand(vector, 1);
        if (!lw_is_constant(LLVMGetOperand(vector, 2), &place))
            return false;
        if (place == index)
            return lw_opcode(element) == LLVMLoad && lw_points_to(lw_address_of(element), LW_GLOBAL);
    }
    return false;
}

static LLVMValueRef pack_vector(const lw_unit *unit, LLVMBuilderRef builder, LLVMValueRef vector) {
    LLVMTypeRef type = LLVMTypeOf(vector), whole = lw_int_type(bits_in(unit, type));
    unsigned element_bits = bits_in(unit, lw_element_type(type));
    LLVMValueRef packed = LLVMConstNull(whole);
    for (unsigned i = 0; i < lw_element_count(type); i++) {
        LLVMValueRef element = LLVMBuildExtractElement(builder, vector, lw_int32(i), "");
        /* An element that was never set, such as the fourth of three, must not poison the others. */
        if (!is_from_buffer(vector, i))
            element = LLVMBuildFreeze(builder, element, "");
        LLVMValueRef bits = LLVMBuildBitCast(builder, element, lw_int_type(element_bits), "");
        LLVMValueRef widened = LLVMBuildZExtOrBitCast(builder, bits, whole, "");
        LLVMValueRef shifted = LLVMBuildShl(builder, widened, lw_integer(whole, i * element_bits), "");
        packed = LLVMBuildOr(builder, packed, shifted, "");
    }
    return packed;
}

/* LLVM's scalarizer leaves casts between a vector and a scalar. */
static void expand_bitcast(const lw_unit *unit, LLVMValueRef cast) {
    LLVMValueRef source = LLVMGetOperand(cast, 0);
    LLVMTypeRef type = LLVMTypeOf(cast);
    LLVMBuilderRef builder = lw_builder_before(cast);
    if (lw_is_vector(type)) {
        LLVMValueRef packed = LLVMBuildBitCast(builder, source, lw_int_type(bits_in(unit, type)), "");
        lw_replace(cast, unpack_integer(unit, builder, packed, type));
    } else {
        LLVMValueRef packed = pack_vector(unit, builder, source);
        lw_replace(cast, LLVMBuildBitCast(builder, packed, type, ""));
    }
}

/* It also makes new casts between two vectors, where one cast followed another. */
static void expand_through_integer(const lw_unit *unit, LLVMValueRef cast) {
    LLVMBuilderRef builder = lw_builder_before(cast);
    LLVMTypeRef whole = lw_int_type(bits_in(unit, LLVMTypeOf(cast)));
    LLVMValueRef packing = LLVMBuildBitCast(builder, LLVMGetOperand(cast, 0), whole, "");
    LLVMSetOperand(cast, 0, packing);
    expand_bitcast(unit, cast);
    if (lw_opcode(packing))
        expand_bitcast(unit, packing);
}

/* LLVM's scalarizer leaves these too. */
static void expand_freeze(LLVMValueRef freeze) {
    LLVMBuilderRef builder = lw_builder_before(freeze);
    LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(freeze));
    for (unsigned i = 0; i < lw_element_count(LLVMTypeOf(freeze)); i++) {
        LLVMValueRef element = LLVMBuildExtractElement(builder, LLVMGetOperand(freeze, 0), lw_int32(i), "");
        result = LLVMBuildInsertElement(builder, result, LLVMBuildFreeze(builder, element, ""), lw_int32(i), "");
    }
    lw_replace(freeze, result);
}

static void scalarize(lw_unit *unit, LLVMValueRef function) {
    lw_each_in_function (instruction, function) {
        bool is_access = lw_role_of(instruction) == LW_LOAD || lw_role_of(instruction) == LW_STORE;
        if (is_access && LLVMGetVolatile(instruction) && lw_is_vector(lw_accessed_type(instruction)))
            expand_volatile(unit, instruction);
        else if (is_access)
            move_as_words(unit, instruction);
        else if (chooses_whole_vectors(instruction))
            choose_among_words(unit, instruction);
        else if (lw_opcode(instruction) == LLVMFreeze && lw_is_vector(LLVMTypeOf(instruction)))
            expand_freeze(instruction);
    }
    lw_run_llvm_on(unit, function, "expand-reductions,scalarizer<load-store>");
    lw_each_in_function (instruction, function) {
        if (lw_opcode(instruction) != LLVMBitCast)
            continue;
        int vectors = lw_is_vector(LLVMTypeOf(instruction)) + lw_is_vector(LLVMTypeOf(LLVMGetOperand(instruction, 0)));
        if (vectors == 2)
            expand_through_integer(unit, instruction);
        else if (vectors == 1)
            expand_bitcast(unit, instruction);
    }
}

void lw_scalarize(lw_unit *unit) {
    lw_list functions = lw_call_tree(unit->root);
    /* A struct's fields may be vectors. */
    lw_each (LLVMValueRef, function, &functions) {
        lw_run_llvm_on(unit, function, "unreachableblockelim");
        lw_unpack_aggregates(unit, function);
    }
    lw_cpu(unit)->keeps_vectors = keeps_vectors(unit, &functions);
    lw_each (LLVMValueRef, function, &functions)
        if (!lw_cpu(unit)->keeps_vectors)
            scalarize(unit, function);
}
