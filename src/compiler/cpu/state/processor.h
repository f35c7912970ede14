/* All that the CPU's passes know of the processor. One folder beside this one defines it: x86. */
#pragma once

#include "compiler/cpu/state/costs.h"
#include "compiler/ir/unit.h"

/* What one level of the instruction set offers the vectorizer. */
typedef struct {
    const char *cpu; /* LLVM's name for the level */
    unsigned vector_bytes;
    unsigned registers;
    unsigned smallest_masked; /* the smallest element, in bytes, that loads and stores can mask; 0 for none */
    bool has_mask_registers, has_gather, has_scatter, has_fma;
    bool shuffles_bytes;    /* one instruction picks any bytes from within each 16 */
    bool shuffles_words;    /* and one any 32-bit elements from a whole register */
    unsigned estimate_bits; /* of the reciprocal square root */
    bool has_exponent_instructions;
    unsigned largest_scale; /* by which an address can multiply its index */
    unsigned smallest_page; /* in bytes */
    const lw_costs *costs;
} lw_isa;

const lw_isa *lw_isa_of(lw_cpu_isa level);

/* Gives the portable module its triple, data layout and calling conventions, and the unit its machine. */
void lw_retarget_to_processor(lw_unit *unit);
/* Lets the code generator use the gather instruction, wherever the vectorizer has asked for one. */
void lw_allow_gathers(lw_unit *unit);
/* For quick code: leaves out the code generator's passes that cost most for what they gain. */
void lw_hurry_code_generator(lw_unit *unit);
/* Between these two, LLVM believes that 64-bit integers are foreign to the machine, and so keeps `int` variables
 * narrow: in lanes they take half the registers. */
void lw_discourage_wide_integers(lw_unit *unit);
void lw_allow_wide_integers(lw_unit *unit);
/* Computes the math primitives whose operands are constants. */
void lw_fold_math_primitives(lw_unit *unit);
/* Turns the others, of any width, into instructions. */
void lw_select_math_primitives(lw_unit *unit);
/* Runs the passes that keep the processor's traps and its code generator's faults from the kernel. Nothing may simplify
 * the code afterwards. */
void lw_avoid_processor_faults(lw_unit *unit);

/* Gives each lane the 32-bit element that `lanes` names, modulo their number; NULL if no one instruction does. */
LLVMValueRef lw_build_lane_permute(const lw_isa *isa, LLVMBuilderRef builder, LLVMValueRef vector, LLVMValueRef lanes);
/* Gives each of 4 to 32 byte lanes the one of the table's 16 bytes that `lanes` names, modulo 16. */
LLVMValueRef lw_build_byte_permute(LLVMBuilderRef builder, LLVMValueRef table, LLVMValueRef lanes);
/* The high halves of each 32-bit lane's unsigned product with one factor. */
LLVMValueRef lw_build_high_products(LLVMBuilderRef builder, LLVMValueRef vector, LLVMValueRef factor);
/* Orders the stores that have bypassed the caches. */
void lw_build_streaming_fence(LLVMBuilderRef builder);
