/* Programs take the preferred multiple of a group's size for the width of a GPU's warp, and pass values among so many
 * work-items through local memory that is not even volatile. This marks each store that a load may follow before the
 * next barrier:
 *
 *     a[t] = x;                 a[t] = x;
 *     y = a[t ^ 1];      =>     in_step();
 *                               y = a[t ^ 1];
 *
 * The marks work as those of keep_in_step.c do. A work-item that only reads back its own cell needs none.
 * Nothing is known across a real call: a kept function may read any place, and so may its caller afterwards. */
#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/builtins/link.h"
#include "compiler/cpu/passes/families.h"
#include "compiler/cpu/passes/passes.h"

#include <string.h>

/* What an access may touch. */
typedef struct {
    LLVMValueRef object;   /* a local variable or argument, or NULL for any */
    LLVMValueRef own_cell; /* the address, if no neighbour has the same; or NULL */
} place;

/* A bit for each place that is read. If there are very many, they share bits. */
typedef uint64_t place_set;

typedef struct {
    lw_list objects;         /* in the root */
    lw_map private_pointers; /* a set; a kept function's generic pointers could be local ones otherwise */
    bool is_kept;            /* the function that is being walked */
    lw_map readers;          /* the set of kept functions that may read local memory */
    bool has_whole_rows;     /* work-items that run in step differ only in their first id */
    lw_list places_read;
    lw_map read_from_start; /* for each block, a place_set: what may be read from its start to the next barrier */
} finder;

/* Which dimension's local id the value is, or -1. */
static int64_t dimension_of_id(LLVMValueRef value) {
    int64_t dimension = -1;
    if (lw_opcode(value) == LLVMTrunc && LLVMGetIntTypeWidth(LLVMTypeOf(value)) >= 16)
        value = LLVMGetOperand(value, 0);
    if (lw_calls(value, "__lw_local_id"))
        lw_is_constant(LLVMGetOperand(value, 0), &dimension);
    return dimension;
}

/* As in `a[t]` and `a[y][x].field`. */
static bool is_own_cell(LLVMValueRef access) {
    lw_address address = lw_split_address(lw_address_of(access), true);
    int64_t stride = 0;
    for (const lw_term *term = address.terms; term < address.terms + address.count; term++) {
        int64_t dimension = dimension_of_id(term->value);
        if (dimension < 0)
            return false;
        stride += dimension == 0 ? term->scale : 0;
    }
    int64_t size = lw_size_of(LLVMGetGlobalParent(lw_function_of(access)), lw_accessed_type(access));
    return !lw_opcode(address.root) && stride >= size;
}

/* Returns false if the address is not in the program's local memory. */
static bool find_place(const finder *f, LLVMValueRef access, LLVMValueRef address, place *found) {
    if (!address || !(lw_points_to(address, LW_LOCAL) || lw_points_to(address, LW_GENERIC)))
        return false;
    if (lw_get(&f->private_pointers, address))
        return false;
    bool is_own = f->has_whole_rows && lw_address_of(access) && is_own_cell(access);
    *found = (place){lw_object_of(address), is_own ? address : NULL};
    if (f->is_kept && found->object && LLVMIsAArgument(found->object))
        found->object = NULL;
    return !found->object || lw_contains(&f->objects, found->object);
}

static bool is_same_own_cell(const place *a, const place *b) {
    if (!a->own_cell || !b->own_cell)
        return false;
    lw_address first = lw_split_address(a->own_cell, true), second = lw_split_address(b->own_cell, true);
    return lw_same_but_for_constant(&first, &second) && first.constant == second.constant;
}

static LLVMValueRef source_of(LLVMValueRef instruction) {
    if (LLVMIsAMemCpyInst(instruction) || LLVMIsAMemMoveInst(instruction))
        return LLVMGetOperand(instruction, 1);
    return lw_role_of(instruction) == LW_LOAD ? lw_address_of(instruction) : NULL;
}

static LLVMValueRef target_of(LLVMValueRef instruction) {
    if (LLVMIsAMemIntrinsic(instruction))
        return LLVMGetOperand(instruction, 0);
    return lw_role_of(instruction) == LW_STORE ? lw_address_of(instruction) : NULL;
}

static place_set bit_of(size_t index) {
    return UINT64_C(1) << index % 64;
}

static place_set read_by(finder *f, LLVMValueRef instruction) {
    place read = {0};
    bool may_read_anywhere = lw_is_real_call(instruction) ? lw_get(&f->readers, lw_callee(instruction)) != NULL
                                                          : f->is_kept && lw_opcode(instruction) == LLVMRet;
    if (!may_read_anywhere && !find_place(f, instruction, source_of(instruction), &read))
        return 0;
    for (size_t i = 0; i < f->places_read.count; i++) {
        const place *known = f->places_read.items[i];
        bool is_vague = !known->own_cell && !read.own_cell;
        if (known->object == read.object && (is_vague || is_same_own_cell(known, &read)))
            return bit_of(i);
    }
    place *added = lw_new(place, 1);
    *added = read;
    lw_push(&f->places_read, added);
    return bit_of(f->places_read.count - 1);
}

/* The places at which a neighbour may find what the instruction writes. */
static place_set reached_by(const finder *f, LLVMValueRef instruction) {
    place written;
    if (!find_place(f, instruction, target_of(instruction), &written))
        return 0;
    place_set reached = 0;
    for (size_t i = 0; i < f->places_read.count; i++) {
        const place *read = f->places_read.items[i];
        bool may_overlap = !read->object || !written.object || read->object == written.object;
        if (may_overlap && !is_same_own_cell(read, &written))
            reached |= bit_of(i);
    }
    return reached;
}

/* Returns what may be read from the block's start on. With `marks`, only the last of a run of stores gets one. */
static place_set walk_backwards(finder *f, LLVMBasicBlockRef block, bool marks) {
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    place_set read_ahead = 0;
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
        read_ahead |= *(place_set *)lw_get(&f->read_from_start, LLVMGetSuccessor(terminator, i));
    for (LLVMValueRef instruction = terminator; instruction; instruction = LLVMGetPreviousInstruction(instruction)) {
        if (lw_role_of(instruction) == LW_BARRIER)
            read_ahead = 0;
        if (marks && reached_by(f, instruction) & read_ahead) {
            lw_mark_in_step(LLVMGetNextInstruction(instruction), LW_16_IN_STEP);
            read_ahead = 0;
        }
        read_ahead |= read_by(f, instruction);
    }
    return read_ahead;
}

static lw_list find_objects(const lw_unit *unit) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    lw_list objects = {0};
    for (unsigned i = 0; i < cpu->argument_count; i++)
        if (lw_points_to(LLVMGetParam(unit->root, LW_INPUT_ARGUMENTS + i), LW_LOCAL))
            lw_push(&objects, LLVMGetParam(unit->root, LW_INPUT_ARGUMENTS + i));
    /* The library has all the barriers that it needs. */
    lw_each (LLVMValueRef, variable, &cpu->local_variables)
        if (strcmp(lw_name(variable), LW_GROUP_SLOTS) != 0)
            lw_push(&objects, variable);
    return objects;
}

/* The specification promises none of this. So the checker stays strict, and the last retry of a failed compilation,
 * by which valid code must run, needs no lanes. */
static bool is_wanted(const lw_unit *unit) {
    const uint32_t *size = lw_cpu(unit)->variant.size;
    bool has_neighbours = lw_observes_group(unit) && size[0] * size[1] * size[2] != 1;
    bool is_checked = lw_cpu(unit)->variant.facts & LW_CPU_CHECKED, is_last_retry = unit->effort == LW_EFFORT_NONE;
    return has_neighbours && !is_checked && !is_last_retry;
}

static void mark_talk(finder *f, LLVMValueRef function) {
    lw_each_block (block, function)
        lw_put(&f->read_from_start, block, lw_new(place_set, 1));
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (LLVMBasicBlockRef block = LLVMGetLastBasicBlock(function); block;
             block = LLVMGetPreviousBasicBlock(block)) {
            place_set *known = lw_get(&f->read_from_start, block), found = walk_backwards(f, block, false);
            has_grown |= found != *known;
            *known = found;
        }
    }
    lw_each_block (block, function)
        walk_backwards(f, block, true);
}

static bool reads_local_memory(finder *f, LLVMValueRef function) {
    lw_each_in_function (instruction, function)
        if (lw_opcode(instruction) != LLVMRet && read_by(f, instruction))
            return true;
    return false;
}

static lw_map find_private_pointers(const lw_unit *unit) {
    lw_map found = {0};
    lw_list families = lw_find_families(unit);
    lw_each (const lw_private_family *, family, &families)
        lw_each (LLVMValueRef, pointer, &family->pointers)
            lw_put(&found, pointer, family->is_mixed ? NULL : pointer);
    return found;
}

void lw_find_plain_talk(lw_unit *unit) {
    uint32_t row = lw_cpu(unit)->variant.size[0];
    bool has_whole_rows = lw_cpu(unit)->variant.work_dim == 1 || (row && row % LW_CPU_GROUP_SIZE_MULTIPLE == 0);
    finder f = {.objects = find_objects(unit)};
    if (!is_wanted(unit) || !f.objects.count)
        return;
    lw_list functions = lw_call_tree(unit->root);
    if (functions.count > 1)
        f.private_pointers = find_private_pointers(unit);
    for (LLVMValueRef function; (function = lw_pop(&functions));) {
        f.is_kept = function != unit->root;
        f.has_whole_rows = has_whole_rows && !f.is_kept;
        f.places_read = (lw_list){0};
        mark_talk(&f, function);
        if (f.is_kept && reads_local_memory(&f, function))
            lw_put(&f.readers, function, function);
    }
}
