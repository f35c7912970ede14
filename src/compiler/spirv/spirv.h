/* SPIR-V in and out. What fails here ends the process with a log. */
#pragma once

#include "compiler/front/front.h"

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.h>

LLVMModuleRef lw_translate_spirv(lw_bytes bytes, const lw_options *options);

/* `module` is what our own Clang made of the source. */
lw_bytes lw_write_spirv(const lw_request *request, const lw_options *options, LLVMModuleRef module);

/* Returns the program's output. If it fails, the log gets the complaint and what it said. */
lw_bytes lw_run_tool(const char *const *arguments, lw_bytes input, const char *complaint);

/* Spells a scalar's OpConstantNull as the number 0, the only form that older tools take. Any words are safe. */
lw_text lw_spell_out_zeros(lw_bytes module);

/* The translator gives its own helpers, as for a memory order that is not constant, a linkage that SPIR-V lacks. Any
 * words are safe. */
lw_text lw_drop_internal_linkage(lw_bytes module);

/* Moves variables and blocks that stand too late to where they belong. Any words are safe. */
lw_text lw_order_functions(lw_bytes module);

typedef struct {
    uint32_t id; /* of its function */
    const char *name;
    const char *symbol;       /* what the translator calls that function */
    uint32_t sub_group_count; /* that it requires in a work-group, or 0 */
} lw_entry_point;

/* Says with other instructions what the translator lacks or gets wrong. The module must be valid, and its words
 * aligned. The list of lw_entry_point is for the next function, which goes after the translator. */
lw_text lw_simplify_spirv(lw_bytes module, lw_list *entry_points);
void lw_complete_entry_points(LLVMModuleRef module, const lw_list *entry_points);

/* The first goes before the translator, and the others after it. */
lw_text lw_import_work_item_variables(lw_bytes module);
void lw_call_work_item_functions(LLVMModuleRef module);
void lw_adapt_spirv_builtins(LLVMModuleRef module);
void lw_initialize_local_variables(LLVMModuleRef module);

/* Decorates a variable so that its loads become the calls for that built-in, or for the clock. */
#define LW_CLOCK_BUILTIN SpvBuiltInMax
void lw_import_builtin(lw_text *out, uint32_t variable, uint32_t builtin);
void lw_add_spirv(lw_text *out, SpvOp opcode, const uint32_t *operands, size_t count);
/* An array and its length, as two arguments. */
#define LW_WORDS(...) (uint32_t[]){__VA_ARGS__}, LW_COUNT(((uint32_t[]){__VA_ARGS__}))

/* For an lw_map. */
static inline const void *lw_id_key(uint32_t id) {
    return (const void *)((uintptr_t)id + 1);
}
