/* What the rewrites of a valid SPIR-V module share. Each says, with instructions that the translator of LLVM 15 gets
 * right, what it lacks or gets wrong. What a rewrite emits is itself rewritten, so each need take only one step. */
#pragma once

#include "compiler/spirv/spirv.h"

typedef struct {
    uint32_t *words; /* followed by zeros, so that what reads a fixed operand need not check the count */
    uint32_t count;
    SpvOp opcode;
    uint32_t type, id; /* of the result, or 0 */
    bool is_operation; /* it declares nothing, so outside functions it must become a constant */
    bool is_written;
} lw_instruction;

typedef struct {
    lw_list preamble; /* of lw_instruction: all before the first type. It is rewritten last, once constants are known */
    lw_text declarations, functions;
    uint32_t bound;
    bool is_in_function;
    uint32_t block; /* the label of the one that is being rewritten */

    /* Tables by id. */
    lw_map definitions;  /* of lw_instruction, also of what is still to come */
    lw_map branches;     /* the lw_instruction that ends each block with several exits */
    lw_map last_parts;   /* the label with which each block ends, if it is split */
    lw_map volatiles;    /* pointers, and types with a volatile member */
    lw_map stored_types; /* the id of the type that stands for each in memory */

    lw_list number_types; /* of lw_instruction: scalars and vectors */
    uint32_t library;     /* the id of OpenCL.std, or 0 */
    uint32_t clock;       /* the id of its variable, or 0 */
} lw_rewriter;

#define LW_SPIRV_LIBRARY "OpenCL.std"

/* Where the operands of an instruction with a type and a result start. */
enum { LW_FIRST_OPERAND = 3 };

/* An unknown id gives an instruction of zeros. */
const lw_instruction *lw_definition(const lw_rewriter *state, uint32_t id);
uint32_t lw_type_of(const lw_rewriter *state, uint32_t value);
uint32_t lw_pointee_of(const lw_rewriter *state, uint32_t pointer);
bool lw_type_is(const lw_rewriter *state, uint32_t type, SpvOp kind);
/* Of a vector, an array or a struct. 0 for other types. */
uint32_t lw_member_count(const lw_rewriter *state, uint32_t type);
uint32_t lw_member_type(const lw_rewriter *state, uint32_t type, uint64_t index);
/* A vector's element type; any other type itself. */
uint32_t lw_scalar_type(const lw_rewriter *state, uint32_t type);
uint32_t lw_scalar_bits(const lw_rewriter *state, uint32_t type);
/* The value of an integer constant, without its sign. Fails the build for anything else. */
uint64_t lw_number_of(const lw_rewriter *state, uint32_t constant);
bool lw_is_number(const lw_rewriter *state, uint32_t value);

/* These find a type, or declare it. */
uint32_t lw_truth_type(lw_rewriter *state);
uint32_t lw_half_type(lw_rewriter *state);
uint32_t lw_integer_type(lw_rewriter *state, uint32_t bits);
/* `scalar`, or a vector of it as long as `model`. */
uint32_t lw_type_like(lw_rewriter *state, uint32_t model, uint32_t scalar);

/* A constant with these bits, in each element if the type is a vector. */
uint32_t lw_constant(lw_rewriter *state, uint32_t type, uint64_t bits);
uint32_t lw_undefined(lw_rewriter *state, uint32_t type);
/* An integer cut or extended with zeros to `bits`. */
uint32_t lw_resize(lw_rewriter *state, uint32_t value, uint32_t bits);

/* `words` follow the opcode. This only makes the instruction and its id known. */
lw_instruction *lw_new_instruction(lw_rewriter *state, SpvOp opcode, const uint32_t *words, size_t count);
/* Adds it to the declarations. Returns its id. */
uint32_t lw_add_declaration(lw_rewriter *state, SpvOp opcode, const uint32_t *words, size_t count);
/* Adds it as it is at the current place. */
void lw_write_instruction(lw_rewriter *state, lw_instruction *instruction);
/* Rewrites it, and adds what comes of that. */
void lw_emit_instruction(lw_rewriter *state, lw_instruction *instruction);
/* Emits an instruction with a result, and returns that. `id` is 0 for a new one. */
uint32_t lw_emit_value(lw_rewriter *state, SpvOp opcode, uint32_t type, uint32_t id, const uint32_t *operands,
                       size_t count);
#define lw_compute(state, opcode, type, ...) lw_emit_value(state, opcode, type, 0, LW_WORDS(__VA_ARGS__))
/* Gives the result of `old` in another way. */
#define lw_redefine(state, old, opcode, ...) lw_emit_value(state, opcode, (old)->type, (old)->id, LW_WORDS(__VA_ARGS__))

/* Each returns true if it has replaced the instruction. It may also change the instruction and return false. */
bool lw_rewrite_arithmetic(lw_rewriter *state, lw_instruction *old);
bool lw_rewrite_composites(lw_rewriter *state, lw_instruction *old);
bool lw_rewrite_pointers(lw_rewriter *state, lw_instruction *old);
bool lw_rewrite_accesses(lw_rewriter *state, lw_instruction *old);
bool lw_rewrite_images(lw_rewriter *state, lw_instruction *old);
bool lw_rewrite_scopes(lw_rewriter *state, lw_instruction *old);
bool lw_rewrite_groups(lw_rewriter *state, lw_instruction *old);
bool lw_rewrite_control(lw_rewriter *state, lw_instruction *old);

/* The value in a type of the same shape: a struct, an array or a vector for another with such members. */
uint32_t lw_copy_logically(lw_rewriter *state, uint32_t value, uint32_t type);
void lw_find_volatiles(lw_rewriter *state);
/* Takes every instruction before any is rewritten. */
void lw_foresee_split(lw_rewriter *state, uint32_t block, const lw_instruction *instruction);
/* The label that the block's successors are reached from: its own, unless it is split. */
uint32_t lw_last_part_of(const lw_rewriter *state, uint32_t block);
/* Declares the instruction's result as a plain constant, if it can be computed here. */
bool lw_fold_spirv(lw_rewriter *state, const lw_instruction *operation);
/* Returns the module's entry points, as lw_simplify_spirv does. */
lw_list lw_write_preamble(lw_rewriter *state, lw_text *out);
