/* Puts each function into the order that SPIR-V demands, which the translator of LLVM 15 does not keep when it writes
 * optimized code: variables come first, and no block comes before one that dominates it. */
#include "abi/spirv.h"
#include "compiler/spirv/spirv.h"

typedef struct {
    lw_text label, body;
    lw_list targets; /* keys of labels */
    bool is_reached, was_passed, is_written;
} block;

typedef struct {
    lw_list blocks;
    lw_map by_label;
    lw_text variables;
} function;

static void append(lw_text *out, const lw_spirv_cursor *at) {
    lw_text_append(out, at->words, at->word_count * sizeof(uint32_t));
}

static void move_text(lw_text *out, lw_text *text) {
    if (text->size)
        lw_text_append(out, text->data, text->size);
    out->failed |= text->failed;
    lw_text_free(text);
    *text = (lw_text){0};
}

/* For each integer and integer type: the words that a literal of its type takes. */
static lw_map find_literal_lengths(lw_bytes module) {
    lw_map lengths = {0};
    for (lw_spirv_cursor at = lw_spirv_start(module); lw_spirv_next(&at);) {
        bool has_result, has_type;
        SpvHasResultAndType(at.opcode, &has_result, &has_type);
        uint32_t type = lw_spirv_word(&at, 1), second = lw_spirv_word(&at, 2);
        if (at.opcode == SpvOpTypeInt)
            lw_put(&lengths, lw_id_key(type), (void *)LW_DIVIDE_UP((uintptr_t)second, 32));
        else if (has_type && lw_get(&lengths, lw_id_key(type)))
            lw_put(&lengths, lw_id_key(second), lw_get(&lengths, lw_id_key(type)));
    }
    return lengths;
}

static void note_targets(block *from, const lw_spirv_cursor *at, const lw_map *literal_lengths) {
    size_t first = 2, end = 0, step = 1;
    if (at->opcode == SpvOpBranch) {
        first = 1;
        end = 2;
    } else if (at->opcode == SpvOpBranchConditional) {
        end = 4;
    } else if (at->opcode == SpvOpSwitch) {
        end = at->word_count;
        step += (uintptr_t)lw_get(literal_lengths, lw_id_key(lw_spirv_word(at, 1)));
    }
    for (size_t i = first; i < end; i += step)
        lw_push(&from->targets, (void *)lw_id_key(lw_spirv_word(at, i)));
}

/* Also writes the blocks that have waited for this one. */
static void write_block(lw_text *out, function *f, block *first) {
    lw_list ready = {0};
    for (block *next = first; next; next = lw_pop(&ready)) {
        move_text(out, &next->label);
        move_text(out, &f->variables);
        move_text(out, &next->body);
        next->is_reached = next->is_written = true;
        lw_each (const void *, key, &next->targets) {
            block *target = lw_get(&f->by_label, key);
            if (!target || target->is_reached)
                continue;
            target->is_reached = true;
            if (target->was_passed)
                lw_push(&ready, target);
        }
    }
}

/* A block that follows one of its predecessors follows all that dominate it. What nothing reaches goes last. */
static void write_blocks(lw_text *out, function *f) {
    lw_each (block *, next, &f->blocks) {
        if (next->is_reached || next == f->blocks.items[0])
            write_block(out, f, next);
        next->was_passed = true;
    }
    lw_each (block *, next, &f->blocks)
        if (!next->is_written)
            write_block(out, f, next);
    *f = (function){0};
}

lw_text lw_order_functions(lw_bytes module) {
    lw_map literal_lengths = find_literal_lengths(module);
    lw_text out = {0};
    function f = {0};
    block *current = NULL;
    lw_spirv_cursor at = lw_spirv_start(module);
    lw_text_append(&out, module.data, at.rest.data - module.data);
    while (lw_spirv_next(&at)) {
        if (at.opcode == SpvOpLabel) {
            current = lw_new(block, 1);
            lw_push(&f.blocks, current);
            lw_put(&f.by_label, lw_id_key(lw_spirv_word(&at, 1)), current);
            append(&current->label, &at);
        } else if (!current || at.opcode == SpvOpFunctionEnd) {
            write_blocks(&out, &f);
            current = NULL;
            append(&out, &at);
        } else {
            append(at.opcode == SpvOpVariable ? &f.variables : &current->body, &at);
            note_targets(current, &at, &literal_lengths);
        }
    }
    write_blocks(&out, &f);
    lw_text_append(&out, at.rest.data, at.rest.size);
    return out;
}
