/* Emits loads and stores by the methods that access.c has chosen: finds each part's addresses, and checks guesses. */
#include "compiler/cpu/vectorize/windows.h"

/* Inactive lanes are sent to spare memory, which needs no branches. */
static void move_scattered(lw_part_access *t, lw_spread spread, lw_method method) {
    lw_emitter *e = t->e;
    if (method == LW_GATHER) {
        LLVMValueRef stored = t->access->is_store ? t->values[0] : NULL;
        t->values[0] =
            lw_move(t, lw_widen(e, t->access->type), stored, lw_spread_pointers(e, &spread), lw_mask_of(e, t->part));
        return;
    }
    if (e->masks) {
        LLVMValueRef pointers = lw_spread_pointers(e, &spread),
                     spare = lw_splat(e->builder, lw_spare_like(e, pointers), e->width);
        spread =
            (lw_spread){.offsets = LLVMBuildSelect(e->builder, e->masks[t->part], pointers, spare, ""), .scale = 1};
    }
    t->spilled = spread;
    t->spilled.offsets = lw_spill_lanes(e->builder, spread.offsets);
    lw_move_windows(t, 0, false);
}

/* Which lanes' addresses are where the guessed strides put them. */
static LLVMValueRef match_guess(const lw_part_access *t, const lw_spread *spread) {
    const lw_emitter *e = t->e;
    LLVMValueRef offsets = spread->offsets;
    if (!spread->base)
        offsets = lw_addresses_as_integers(e, offsets);
    else if (!e->analysis->small_objects || (e->masks && spread->may_be_far))
        offsets = LLVMBuildSExt(e->builder, offsets, lw_widen(e, lw_int_type(64)), "");
    int *leaders = lw_new(int, e->width);
    for (unsigned lane = 0; lane < e->width; lane++) {
        leaders[lane] = lane & ~t->access->window_bits;
        if (lw_lane_offset(&t->shape, lane & t->access->window_bits) % spread->scale)
            return LLVMConstNull(lw_widen(e, lw_int_type(1)));
    }
    LLVMValueRef steps =
        lw_lane_offsets(e, &t->shape, t->access->window_bits, spread->scale, lw_element_type(LLVMTypeOf(offsets)));
    LLVMValueRef guess = LLVMBuildAdd(e->builder, lw_shuffle(e->builder, offsets, NULL, leaders, e->width), steps, "");
    return LLVMBuildICmp(e->builder, LLVMIntEQ, offsets, guess, "");
}

static void move_planned_windows(lw_part_access *t, const lw_spread *checked) {
    const lw_access *access = t->access;
    t->starts = lw_new(LLVMValueRef, t->e->width);
    for (unsigned lane = 0; lane < t->e->width; lane++)
        if (!(lane & access->window_bits))
            t->starts[lane] = checked ? lw_spread_lane(t->e, checked, lane)
                                      : lw_window_address(t->e, access->address, t->part << t->e->vector_bits | lane);
    lw_move_windows(t, access->window_bits, t->e->masks && !access->check_all_active);
}

static LLVMValueRef windows_are_right(const lw_part_access *t, const lw_spread *spread) {
    LLVMBuilderRef builder = t->e->builder;
    LLVMValueRef mask = lw_mask_of(t->e, t->part), all = LLVMConstAllOnes(LLVMTypeOf(mask));
    LLVMValueRef right = t->access->check_addresses ? match_guess(t, spread) : all;
    return lw_all(builder, LLVMBuildSelect(builder, mask, right,
                                           t->access->check_all_active ? LLVMConstNull(LLVMTypeOf(mask)) : all, ""));
}

static void move_checked_windows(lw_part_access *t) {
    LLVMBuilderRef builder = t->e->builder;
    lw_spread spread = lw_spread_address(t->e, t->access->address, t->part);
    if (t->e->masks)
        spread.offsets = LLVMBuildFreeze(builder, spread.offsets, "");
    lw_part_access slow = *t;
    LLVMBasicBlockRef otherwise = lw_next_block(builder, "scattered"), done = lw_next_block(builder, ""), ends[2];
    lw_continue_if(builder, windows_are_right(t, &spread), otherwise, true);
    move_planned_windows(t, t->access->check_addresses ? &spread : NULL);
    ends[0] = LLVMGetInsertBlock(builder);
    LLVMBuildBr(builder, done);

    LLVMPositionBuilderAtEnd(builder, otherwise);
    move_scattered(&slow, spread, t->access->fallback);
    ends[1] = LLVMGetInsertBlock(builder);
    lw_continue_in(builder, done);
    for (unsigned member = 0; !t->access->is_store && member < t->access->count; member++) {
        LLVMValueRef phi = LLVMBuildPhi(builder, LLVMTypeOf(t->values[member]), "");
        LLVMAddIncoming(phi, (LLVMValueRef[]){t->values[member], slow.values[member]}, ends, 2);
        t->values[member] = phi;
    }
}

/* What the part's last active lane holds; anything if it has none. */
static LLVMValueRef last_active(const lw_emitter *e, LLVMValueRef value, unsigned part) {
    if (!e->masks || !(lw_shape_of(e->analysis, value).varies & (e->width - 1)))
        return lw_scalar_of(e, value, ((part + 1) << e->vector_bits) - 1);
    LLVMValueRef bits =
        LLVMBuildZExtOrBitCast(e->builder, lw_mask_bits(e->builder, e->masks[part]), lw_int_type(64), "");
    LLVMValueRef zeros =
        lw_call_intrinsic(e->builder, "llvm.ctlz", LW_TYPES(lw_int_type(64)),
                          LW_VALUES(LLVMBuildOr(e->builder, bits, lw_int64(1), ""), lw_integer(lw_int_type(1), 1)));
    return LLVMBuildExtractElement(e->builder, lw_vector_of(e, value, part),
                                   LLVMBuildSub(e->builder, lw_int64(63), zeros, ""), "");
}

/* Some part has an active lane, as the block was not skipped. Where parts act separately, this one may have none. */
static void move_one(lw_emitter *e, const lw_access *access, unsigned part, bool for_all_parts) {
    LLVMValueRef pointer = lw_scalar_of(e, access->address, part << e->vector_bits);
    if (e->masks && !for_all_parts && e->part_count > 1)
        pointer =
            LLVMBuildSelect(e->builder, lw_any(e->builder, e->masks[part]), pointer, lw_spare_like(e, pointer), "");
    lw_part_access t = {.e = e, .access = access};
    LLVMValueRef stored = access->is_store ? last_active(e, LLVMGetOperand(access->leader, 0), part) : NULL;
    if (for_all_parts && !e->masks && !stored)
        lw_set_part(e, access->leader, part, lw_emit_scalar_copy(e, access->leader, 0));
    else if (stored)
        lw_move(&t, access->type, stored, pointer, NULL);
    else
        lw_set_part(e, access->leader, part, lw_move(&t, access->type, NULL, pointer, NULL));
}

/* The parts of a run stand in for members. */
static void move_part(lw_emitter *e, const lw_access *planned, unsigned part) {
    lw_access access = *planned;
    unsigned part_step = (planned->part_run & -planned->part_run) >> e->vector_bits;
    for (; part_step && access.count < 1U << __builtin_popcount(planned->part_run); access.count++)
        access.members[access.count] = (lw_member){access.leader, access.count};
    lw_part_access t = {.e = e, .access = &access, .shape = lw_shape_of(e->analysis, access.address), .part = part};
    for (unsigned i = 0; access.is_store && i < access.count; i++)
        t.values[i] = lw_vector_of(e, LLVMGetOperand(access.members[i].instruction, 0), part + i * part_step);
    if (access.method != LW_WINDOWS)
        move_scattered(&t, lw_spread_address(e, access.address, part), access.method);
    else if (access.check_addresses || access.check_all_active)
        move_checked_windows(&t);
    else
        move_planned_windows(&t, NULL);
    for (unsigned i = 0; !access.is_store && i < access.count; i++)
        lw_set_part(e, access.members[i].instruction, part + i * part_step, t.values[i]);
}

void lw_emit_access(lw_emitter *e, const lw_access *access) {
    if (access->method == LW_IRREGULAR) {
        lw_emit_serial(e, access->leader);
        return;
    }
    unsigned varies = lw_access_varies(e->analysis, access, e->masks != NULL);
    lw_each_part (part, e) {
        if (part << e->vector_bits & (~varies | access->part_run))
            continue;
        if (access->method == LW_ONE_ADDRESS)
            move_one(e, access, part, !varies);
        else
            move_part(e, access, part);
    }
}
