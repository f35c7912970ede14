/* What comes before a module's types: entry points, execution modes, names and decorations. */
#include "compiler/ir/rewrite.h"
#include "compiler/spirv/rewriter.h"

#include <string.h>

#define CLOCK_EXTENSION "SPV_KHR_shader_clock"

typedef struct {
    lw_rewriter *state;
    lw_text *out;
    lw_list entry_points;
    lw_map symbols;     /* by id: the name that the translator gives a function that is linked or is an entry point */
    lw_map taken_names; /* of functions */
    lw_map kernels;     /* the functions that have been written as entry points */
} writer;

static const char *text_at(const lw_instruction *instruction, uint32_t word) {
    return (const char *)(instruction->words + word);
}

/* Returns whether the name was free. */
static bool take_name(writer *w, const char *name) {
    LLVMMetadataRef key = lw_metadata_string(name);
    bool is_free = !lw_get(&w->taken_names, key);
    lw_put(&w->taken_names, key, key);
    return is_free;
}

static void find_symbols(writer *w) {
    lw_each (const lw_instruction *, next, &w->state->preamble) {
        bool is_entry = next->opcode == SpvOpEntryPoint;
        bool is_linkage = next->opcode == SpvOpDecorate && next->words[2] == SpvDecorationLinkageAttributes;
        if (!is_entry && !is_linkage)
            continue;
        const void *function = lw_id_key(next->words[is_entry ? 2 : 1]);
        take_name(w, text_at(next, 3));
        if (is_linkage || !lw_get(&w->symbols, function))
            lw_put(&w->symbols, function, (void *)text_at(next, 3));
    }
}

/* The translator takes one entry point for each function. */
static bool add_entry_point(writer *w, const lw_instruction *entry) {
    const void *function = lw_id_key(entry->words[2]);
    lw_entry_point *added = lw_new(lw_entry_point, 1);
    *added =
        (lw_entry_point){.id = entry->words[2], .name = text_at(entry, 3), .symbol = lw_get(&w->symbols, function)};
    lw_push(&w->entry_points, added);
    bool is_first = !lw_get(&w->kernels, function);
    lw_put(&w->kernels, function, added);
    return is_first;
}

/* A name is only for debugging, but the translator would rename a kernel by it, and merge two functions of one name. */
static bool is_harmless_name(writer *w, const lw_instruction *name) {
    if (lw_definition(w->state, name->words[1])->opcode != SpvOpFunction)
        return true;
    return !lw_get(&w->symbols, lw_id_key(name->words[1])) && take_name(w, text_at(name, 2));
}

static void spell_out_operands(const lw_rewriter *state, lw_instruction *note, SpvOp opcode, uint32_t kind) {
    note->opcode = opcode;
    note->words[2] = kind;
    for (uint32_t i = 3; i < note->count; i++)
        note->words[i] = lw_number_of(state, note->words[i]);
}

/* Like the next, this may change the instruction, and returns whether it stays. */
static bool settle_mode(writer *w, lw_instruction *mode) {
    if (mode->words[2] == SpvExecutionModeLocalSizeId)
        spell_out_operands(w->state, mode, SpvOpExecutionMode, SpvExecutionModeLocalSize);
    if (mode->words[2] == SpvExecutionModeLocalSizeHintId)
        spell_out_operands(w->state, mode, SpvOpExecutionMode, SpvExecutionModeLocalSizeHint);
    if (mode->words[2] == SpvExecutionModeSubgroupsPerWorkgroupId)
        spell_out_operands(w->state, mode, SpvOpExecutionMode, SpvExecutionModeSubgroupsPerWorkgroup);
    if (mode->words[2] != SpvExecutionModeSubgroupsPerWorkgroup)
        return true;
    lw_each (lw_entry_point *, entry, &w->entry_points)
        if (entry->id == mode->words[1])
            entry->sub_group_count = mode->words[3];
    return false;
}

static bool settle_decoration(const writer *w, lw_instruction *decoration) {
    switch (decoration->words[2]) {
    case SpvDecorationAlignmentId:
        spell_out_operands(w->state, decoration, SpvOpDecorate, SpvDecorationAlignment);
        return true;
    case SpvDecorationMaxByteOffset: /* The translator takes it for a promise that all those bytes exist. */
    case SpvDecorationMaxByteOffsetId:
    case SpvDecorationCounterBuffer:
        return false;
    case SpvDecorationFuncParamAttr:
        return decoration->words[3] != SpvFunctionParameterAttributeNoReadWrite;
    default:
        return true;
    }
}

static void import_library(const writer *w) {
    if (!w->state->library || lw_definition(w->state, w->state->library)->id)
        return;
    uint32_t words[1 + LW_DIVIDE_UP(sizeof LW_SPIRV_LIBRARY, sizeof(uint32_t))] = {w->state->library};
    memcpy(words + 1, LW_SPIRV_LIBRARY, sizeof LW_SPIRV_LIBRARY);
    lw_add_spirv(w->out, SpvOpExtInstImport, words, LW_COUNT(words));
}

static bool settle(writer *w, lw_instruction *next) {
    switch (next->opcode) {
    case SpvOpSourceContinued:
    case SpvOpNoLine:
    case SpvOpModuleProcessed:
    case SpvOpDecorateString:
    case SpvOpMemberDecorateString:
    case SpvOpGroupMemberDecorate:
        return false;
    case SpvOpSource:
        next->count = LW_MIN(next->count, 3); /* The translator stumbles over a file and its text. */
        return true;
    case SpvOpExtension:
        return strcmp(text_at(next, 1), CLOCK_EXTENSION) != 0;
    case SpvOpCapability:
        return next->words[1] != SpvCapabilityShaderClockKHR;
    case SpvOpMemoryModel:
        import_library(w);
        return true;
    case SpvOpEntryPoint:
        return add_entry_point(w, next);
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return settle_mode(w, next);
    case SpvOpName:
        return is_harmless_name(w, next);
    case SpvOpDecorate:
    case SpvOpDecorateId:
        return settle_decoration(w, next);
    default:
        return true;
    }
}

lw_list lw_write_preamble(lw_rewriter *state, lw_text *out) {
    writer w = {.state = state, .out = out};
    find_symbols(&w);
    lw_each (lw_instruction *, next, &state->preamble)
        if (settle(&w, next))
            lw_add_spirv(out, next->opcode, next->words + 1, next->count - 1);
    if (state->clock)
        lw_import_builtin(out, state->clock, LW_CLOCK_BUILTIN);
    return w.entry_points;
}
