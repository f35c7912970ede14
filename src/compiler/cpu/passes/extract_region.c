/* Builds a region's function. Each value that crosses a cut becomes a variable, which is filled on entry and saved
 * on the way out; mem2reg then makes SSA form of them again. */
#include "compiler/cpu/passes/extract_region.h"

#include "compiler/analysis/instructions.h"
#include "compiler/cpu/state/frames.h"
#include "compiler/ir/rewrite.h"

typedef struct {
    const lw_cpu_state *cpu;
    const lw_cuts *cuts;
    LLVMValueRef whole;
    lw_region *region;
    uint64_t state_offset;
    LLVMBuilderRef builder;
    lw_list nodes;
    lw_map blocks;         /* the copy of each block */
    lw_map exits;          /* the way out to each cut */
    lw_map values;         /* the copy of each value; or, if it is kept, its variable */
    lw_map phis;           /* the copy of each */
    lw_map recomputed;     /* in the current block */
    lw_list loads, stores; /* from and to the frame */
    lw_map place_of;       /* for each of those: its lw_crossing */
} extractor;

static const lw_crossing *kept(const extractor *x, LLVMValueRef value) {
    const lw_crossing *crossing = lw_get(&x->cuts->crossings, value);
    return crossing && crossing->keeping != LW_RECOMPUTED ? crossing : NULL;
}

static LLVMValueRef variable_of(extractor *x, LLVMValueRef value) {
    if (!lw_get(&x->values, value))
        lw_put(&x->values, value, lw_variable(x->region->function, LLVMTypeOf(value)));
    return lw_get(&x->values, value);
}

static LLVMValueRef copy_instruction(extractor *x, LLVMValueRef instruction);

static LLVMValueRef read_value(extractor *x, LLVMValueRef value) {
    if (kept(x, value))
        return LLVMBuildLoad2(x->builder, LLVMTypeOf(value), variable_of(x, value), "");
    if (!lw_get(&x->cuts->crossings, value)) {
        LLVMValueRef copy = LLVMIsAConstant(value) ? NULL : lw_get(&x->values, value);
        return copy ? copy : value;
    }
    if (!lw_get(&x->recomputed, value))
        lw_put(&x->recomputed, value, copy_instruction(x, value));
    return lw_get(&x->recomputed, value);
}

static void write_value(extractor *x, LLVMValueRef value, LLVMValueRef copy) {
    if (kept(x, value))
        LLVMBuildStore(x->builder, copy, variable_of(x, value));
    else
        lw_put(&x->values, value, copy);
}

static LLVMValueRef copy_instruction(extractor *x, LLVMValueRef instruction) {
    unsigned count = lw_operand_count(instruction);
    LLVMValueRef *operands = lw_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        operands[i] = read_value(x, LLVMGetOperand(instruction, i));
    LLVMValueRef copy = lw_copy(x->builder, instruction);
    for (unsigned i = 0; i < count; i++)
        LLVMSetOperand(copy, i, operands[i]);
    return copy;
}

static LLVMValueRef carried_address(const extractor *x, uint64_t offset) {
    return lw_byte_offset(x->builder, LLVMGetParam(x->region->function, LW_INPUT_CARRIED), lw_int64(offset));
}

static LLVMValueRef frame_address(const extractor *x, uint64_t offset, LLVMTypeRef type) {
    return lw_frame_address(x->builder, x->cpu, offset, lw_size_of(LLVMGetGlobalParent(x->whole), type));
}

static void set_state(const extractor *x, int region) {
    if (x->cpu->barriers_diverge)
        LLVMBuildStore(x->builder, lw_int32(region), frame_address(x, x->state_offset, lw_int_type(32)));
}

static void restore(extractor *x) {
    unsigned position = LLVMCountParams(x->whole);
    lw_each (lw_crossing *, crossing, &x->cuts->kept) {
        if (!crossing->is_live[x->region->index])
            continue;
        if (crossing->keeping == LW_ONCE_PER_GROUP) {
            write_value(x, crossing->value, LLVMGetParam(x->region->function, position++));
            continue;
        }
        LLVMTypeRef type = lw_stored_type(crossing->value);
        LLVMValueRef load = LLVMBuildLoad2(x->builder, type, frame_address(x, crossing->frame_offset, type), "");
        lw_push(&x->loads, load);
        lw_put(&x->place_of, load, crossing);
        write_value(x, crossing->value, LLVMBuildTruncOrBitCast(x->builder, load, LLVMTypeOf(crossing->value), ""));
    }
}

static void save(extractor *x, lw_crossing *crossing) {
    LLVMValueRef value = read_value(x, crossing->value);
    if (crossing->keeping == LW_ONCE_PER_GROUP) {
        LLVMBuildStore(x->builder, value, carried_address(x, crossing->carried.offset));
        return;
    }
    LLVMTypeRef type = lw_stored_type(crossing->value);
    value = LLVMBuildSExtOrBitCast(x->builder, value, type, "");
    LLVMValueRef store = LLVMBuildStore(x->builder, value, frame_address(x, crossing->frame_offset, type));
    lw_push(&x->stores, store);
    lw_put(&x->place_of, store, crossing);
}

static void build_exit(extractor *x, const lw_region *next, LLVMBasicBlockRef block) {
    LLVMPositionBuilderAtEnd(x->builder, block);
    lw_each (lw_crossing *, crossing, &x->cuts->kept)
        if (crossing->is_live[next->index] && lw_get(&x->blocks, LLVMGetInstructionParent(crossing->value)))
            save(x, crossing);
    set_state(x, next->index);
    LLVMBuildStore(x->builder, lw_integer(lw_int_type(8), 1), carried_address(x, next->index));
    LLVMBuildRetVoid(x->builder);
}

/* In reverse postorder, so that a definition is copied before its uses. */
static void find_nodes(extractor *x, LLVMBasicBlockRef start) {
    lw_list path = {0}, finished = {0};
    lw_push(&path, lw_node_of(x->cuts->analysis->cfg, start));
    lw_put(&x->blocks, start, lw_new_block(x->region->function, ""));
    while (path.count) {
        lw_node *node = path.items[path.count - 1], *unseen = NULL;
        lw_each (lw_node *, successor, &node->successors) {
            lw_region *next = lw_get(&x->cuts->regions, successor->block);
            if (next && !lw_get(&x->exits, next)) {
                lw_put(&x->exits, next, lw_new_block(x->region->function, "cut"));
                lw_push(&x->region->successors, next);
            } else if (!next && !lw_get(&x->blocks, successor->block)) {
                unseen = successor;
            }
        }
        if (unseen) {
            lw_put(&x->blocks, unseen->block, lw_new_block(x->region->function, ""));
            lw_push(&path, unseen);
        } else {
            lw_push(&finished, lw_pop(&path));
        }
    }
    while (finished.count)
        lw_push(&x->nodes, lw_pop(&finished));
}

static LLVMValueRef phi_of(extractor *x, LLVMValueRef phi) {
    if (!lw_get(&x->phis, phi)) {
        LLVMBasicBlockRef block = lw_get(&x->blocks, LLVMGetInstructionParent(phi));
        lw_put(&x->phis, phi, LLVMBuildPhi(lw_builder_at_end(block), LLVMTypeOf(phi), ""));
    }
    return lw_get(&x->phis, phi);
}

static void copy_terminator(extractor *x, const lw_node *node) {
    LLVMBasicBlockRef here = LLVMGetInsertBlock(x->builder), targets[2] = {0};
    for (size_t i = 0; i < node->successors.count; i++) {
        const lw_node *successor = node->successors.items[i];
        const lw_region *next = lw_get(&x->cuts->regions, successor->block);
        targets[i] = next ? lw_get(&x->exits, next) : lw_get(&x->blocks, successor->block);
        lw_each_phi (phi, successor->block) {
            LLVMValueRef incoming = read_value(x, lw_incoming_from(phi, node->block));
            LLVMAddIncoming(phi_of(x, phi), &incoming, &here, 1);
        }
    }
    if (targets[1]) {
        LLVMBuildCondBr(x->builder, read_value(x, lw_condition_of(node->block)), targets[0], targets[1]);
    } else if (targets[0]) {
        LLVMBuildBr(x->builder, targets[0]);
    } else {
        x->region->may_return = true;
        set_state(x, -1);
        LLVMBuildRetVoid(x->builder);
    }
}

static void copy_block(extractor *x, const lw_node *node) {
    LLVMPositionBuilderAtEnd(x->builder, lw_get(&x->blocks, node->block));
    x->recomputed = (lw_map){0};
    lw_each_instruction (instruction, node->block) {
        if (lw_opcode(instruction) == LLVMPHI)
            write_value(x, instruction, phi_of(x, instruction));
        else if (LLVMIsATerminatorInst(instruction))
            copy_terminator(x, node);
        else if (kept(x, instruction) || !lw_get(&x->cuts->crossings, instruction))
            write_value(x, instruction, copy_instruction(x, instruction));
    }
}

static void return_unless_due(const extractor *x) {
    LLVMBasicBlockRef elsewhere = lw_next_block(x->builder, "elsewhere");
    LLVMValueRef address = frame_address(x, x->state_offset, lw_int_type(32));
    LLVMValueRef state = LLVMBuildLoad2(x->builder, lw_int_type(32), address, "");
    LLVMValueRef is_due = LLVMBuildICmp(x->builder, LLVMIntEQ, state, lw_int32(x->region->index), "");
    lw_continue_if(x->builder, is_due, elsewhere, true);
    LLVMBuildRetVoid(lw_builder_at_end(elsewhere));
}

static void begin_function(extractor *x) {
    lw_region *region = x->region;
    unsigned count = LLVMCountParams(x->whole);
    LLVMTypeRef *types = lw_parameter_types(x->whole, x->cuts->kept.count);
    lw_each (lw_crossing *, crossing, &x->cuts->kept) {
        if (crossing->keeping == LW_ONCE_PER_GROUP && crossing->is_live[region->index]) {
            types[count++] = crossing->carried.type;
            lw_push(&region->inputs, &crossing->carried);
        }
    }
    LLVMTypeRef type = LLVMFunctionType(lw_void_type(), types, count, false);
    region->function = lw_sibling_function(x->whole, lw_format("lw.region%u", region->index), type);
    for (unsigned i = 0; i < LLVMCountParams(x->whole); i++) {
        lw_copy_attributes(region->function, x->whole, i + 1);
        lw_put(&x->values, LLVMGetParam(x->whole, i), LLVMGetParam(region->function, i));
    }
    x->builder = lw_builder_at_end(lw_new_block(region->function, ""));
    if (x->cpu->barriers_diverge && region->index > 0)
        return_unless_due(x);
}

/* A value that leaves the region as it came is in its place already. */
static void drop_idle_stores(const extractor *x) {
    lw_each (LLVMValueRef, store, &x->stores) {
        LLVMValueRef value = LLVMGetOperand(store, 0);
        const lw_crossing *to = lw_get(&x->place_of, store);
        bool was_widened = lw_stored_type(to->value) != LLVMTypeOf(to->value);
        if (was_widened && lw_opcode(value) == LLVMSExt && lw_opcode(LLVMGetOperand(value, 0)) == LLVMTrunc)
            value = LLVMGetOperand(LLVMGetOperand(value, 0), 0);
        const lw_crossing *from = lw_get(&x->place_of, value);
        if (from && from->frame_offset == to->frame_offset)
            LLVMInstructionEraseFromParent(store);
    }
}

/* Next to its one use, a load needs no register in between. It must stay out of loops, and ahead of the saving. */
static void sink_loads(const extractor *x) {
    lw_cfg *cfg = lw_build_cfg(x->region->function);
    lw_each (LLVMValueRef, load, &x->loads) {
        LLVMUseRef use = LLVMGetFirstUse(load);
        bool has_one_use = use && !LLVMGetNextUse(use);
        if (!has_one_use || lw_opcode(LLVMGetUser(use)) == LLVMPHI)
            continue;
        LLVMValueRef user = LLVMGetUser(use);
        const lw_node *node = lw_defining_node(cfg, user);
        if (node && !node->loop && node->successors.count) {
            LLVMInstructionRemoveFromParent(load);
            LLVMInsertIntoBuilder(lw_builder_before(user), load);
        }
    }
}

void lw_extract_region(lw_unit *unit, const lw_cuts *cuts, lw_region *region, uint64_t state_offset) {
    extractor x = {
        .cpu = lw_cpu(unit), .whole = unit->root, .cuts = cuts, .region = region, .state_offset = state_offset};
    LLVMBasicBlockRef start = cuts->blocks.items[region->index];
    begin_function(&x);
    restore(&x);
    find_nodes(&x, start);
    LLVMBuildBr(x.builder, lw_get(&x.blocks, start));
    lw_each (lw_node *, node, &x.nodes)
        copy_block(&x, node);
    lw_each (lw_region *, next, &region->successors)
        build_exit(&x, next, lw_get(&x.exits, next));
    lw_run_llvm_on(unit, region->function, "mem2reg");
    drop_idle_stores(&x);
    sink_loads(&x);
}
