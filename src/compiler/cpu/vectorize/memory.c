/* Emits loads and stores by the methods that access.c has chosen: finds each part's addresses, and checks guesses. */
#include "compiler/cpu/vectorize/windows.h"

void lw_spill_spread(lw_part_access *t, lw_spread spread) {
    const lw_emitter *e = t->e;
    if (e->masks && !t->access->idles_at_root) {
        LLVMValueRef pointers = lw_spread_pointers(e, &spread);
        LLVMValueRef spare = lw_splat(e->builder, lw_spare_like(e, pointers), e->width);
        LLVMValueRef safe_pointers = LLVMBuildSelect(e->builder, e->masks[t->part], pointers, spare, "");
        spread = (lw_spread){.offsets = safe_pointers, .scale = 1};
    }
    t->spilled = spread;
    t->spilled.offsets = lw_spill_lanes(e->builder, spread.offsets);
}

static void move_scattered(lw_part_access *t, lw_spread spread, lw_method method) {
    lw_emitter *e = t->e;
    if (method == LW_GATHER) {
        LLVMValueRef stored = t->access->is_store ? t->values[0] : NULL;
        LLVMValueRef pointers = lw_spread_pointers(e, &spread);
        t->values[0] = lw_move(t, lw_widen(e, t->access->type), stored, pointers, lw_mask_of(e, t->part));
        return;
    }
    if (t->access->idles_at_root) {
        spread = lw_spread_from_root(e, t->access->address, t->part);
        LLVMValueRef at_root = LLVMConstNull(LLVMTypeOf(spread.offsets));
        spread.offsets = LLVMBuildSelect(e->builder, e->masks[t->part], spread.offsets, at_root, "");
        spread.base = lw_spare_if_idle(e, spread.base, t->part);
    }
    if (!lw_gather_triples(t, spread)) {
        lw_spill_spread(t, spread);
        lw_move_windows(t, 0, false);
    }
}

/* Which lanes' addresses are where the guessed strides put them. */
static LLVMValueRef match_guess(const lw_part_access *t, const lw_spread *spread) {
    const lw_emitter *e = t->e;
    LLVMValueRef offsets = spread->own ? spread->own : spread->offsets;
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
    LLVMTypeRef offset_type = lw_element_type(LLVMTypeOf(offsets));
    LLVMValueRef steps = lw_lane_offsets(e, &t->shape, t->access->window_bits, spread->scale, offset_type);
    LLVMValueRef window_starts = lw_shuffle(e->builder, offsets, NULL, leaders, e->width);
    LLVMValueRef guess = LLVMBuildAdd(e->builder, window_starts, steps, "");
    return LLVMBuildICmp(e->builder, LLVMIntEQ, offsets, guess, "");
}

static void move_planned_windows(lw_part_access *t, const lw_spread *checked) {
    const lw_emitter *e = t->e;
    const lw_access *access = t->access;
    t->starts = lw_new(LLVMValueRef, e->width);
    for (unsigned lane = 0; lane < e->width; lane++) {
        if (lane & access->window_bits)
            continue;
        unsigned lane_in_tile = t->part << e->vector_bits | lane;
        if (checked)
            t->starts[lane] = lw_spread_lane(e, checked, lane);
        else
            t->starts[lane] = lw_window_address(e, access->address, lane_in_tile);
    }
    lw_prefetch_for_later_group(t);
    lw_move_windows(t, access->window_bits, e->masks && !access->check_all_active);
}

static LLVMValueRef windows_are_right(const lw_part_access *t, const lw_spread *spread) {
    LLVMBuilderRef builder = t->e->builder;
    LLVMValueRef mask = lw_mask_of(t->e, t->part);
    LLVMValueRef all = LLVMConstAllOnes(LLVMTypeOf(mask)), none = LLVMConstNull(LLVMTypeOf(mask));
    LLVMValueRef right_if_active = t->access->check_addresses ? match_guess(t, spread) : all;
    LLVMValueRef right_if_inactive = t->access->check_all_active ? none : all;
    return lw_all(builder, LLVMBuildSelect(builder, mask, right_if_active, right_if_inactive, ""));
}

static LLVMValueRef follow_lane(const lw_part_access *t, const lw_spread *spread, unsigned lane) {
    const lw_emitter *e = t->e;
    LLVMValueRef steps = lw_lane_offsets(e, &t->shape, ~0U, spread->scale, lw_int_type(32));
    LLVMValueRef starts = LLVMBuildSub(e->builder, spread->offsets, steps, "");
    LLVMValueRef chosen = lw_splat(e->builder, lw_element_of(e->builder, starts, lane), e->width);
    return LLVMBuildICmp(e->builder, LLVMIntEQ, starts, chosen, "");
}

/* Where a short row ends within the vector, some lanes follow the first and the others lead up to the last. Both
 * windows then lie between those two lanes' addresses, and so within the object. */
static void load_two_runs_or(lw_part_access *t, const lw_spread *spread, LLVMBasicBlockRef otherwise) {
    const lw_emitter *e = t->e;
    LLVMBuilderRef builder = e->builder;
    unsigned last = e->width - 1;
    LLVMValueRef in_first = follow_lane(t, spread, 0);
    LLVMValueRef in_either = LLVMBuildOr(builder, in_first, follow_lane(t, spread, last), "");
    LLVMValueRef fits = lw_all(builder, LLVMBuildAnd(builder, in_either, lw_mask_of(e, t->part), ""));
    lw_continue_if(builder, fits, otherwise, true);
    LLVMValueRef first_start = lw_spread_lane(e, spread, 0), last_address = lw_spread_lane(e, spread, last);
    LLVMValueRef second_start = lw_byte_offset(builder, last_address, lw_int64(-lw_lane_offset(&t->shape, last)));
    lw_continue_if(builder, LLVMBuildICmp(builder, LLVMIntULE, first_start, second_start, ""), otherwise, true);
    lw_part_access second = *t;
    t->starts = lw_new(LLVMValueRef, e->width);
    second.starts = lw_new(LLVMValueRef, e->width);
    t->starts[0] = first_start;
    second.starts[0] = second_start;
    lw_prefetch_for_later_group(&second);
    lw_move_windows(t, last, false);
    lw_move_windows(&second, last, false);
    for (unsigned member = 0; member < t->access->count; member++)
        t->values[member] = LLVMBuildSelect(builder, in_first, t->values[member], second.values[member], "");
}

static bool steps_by_scale(const lw_part_access *t, const lw_spread *spread) {
    for (unsigned bit = 0; bit < t->e->vector_bits; bit++)
        if (t->shape.stride[bit] % spread->scale)
            return false;
    return true;
}

/* Tries the planned method, and scatters where its tests fail. */
static void move_checked(lw_part_access *t) {
    LLVMBuilderRef builder = t->e->builder;
    bool checks_one_window = t->access->check_addresses && !t->access->has_two_runs;
    bool is_near_first_lane = t->access->method == LW_LOOK_UP && t->access->table.kind == LW_NEAR_FIRST_LANE;
    bool compares_lanes = checks_one_window || is_near_first_lane;
    lw_spread spread = lw_spread_address(t->e, t->access->address, t->part, compares_lanes && !t->e->masks);
    if (t->e->masks)
        spread.offsets = LLVMBuildFreeze(builder, spread.offsets, "");
    if (t->access->method == LW_LOOK_UP && !spread.base) {
        move_scattered(t, spread, t->access->fallback);
        return;
    }
    lw_part_access slow = *t;
    LLVMBasicBlockRef otherwise = lw_next_block(builder, "scattered"), done = lw_next_block(builder, ""), ends[2];
    if (t->access->method == LW_LOOK_UP) {
        lw_look_up_or(t, &spread, otherwise);
    } else if (t->access->has_two_runs && spread.base && steps_by_scale(t, &spread)) {
        load_two_runs_or(t, &spread, otherwise);
    } else {
        lw_continue_if(builder, windows_are_right(t, &spread), otherwise, true);
        move_planned_windows(t, t->access->check_addresses ? &spread : NULL);
    }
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

/* Lane 0 for an empty mask. */
static LLVMValueRef last_active_lane(LLVMBuilderRef builder, LLVMValueRef mask) {
    LLVMTypeRef type = lw_int_type(64);
    LLVMValueRef bits = LLVMBuildZExtOrBitCast(builder, lw_mask_bits(builder, mask), type, "");
    LLVMValueRef nonzero = LLVMBuildOr(builder, bits, lw_int64(1), "");
    LLVMValueRef zero_is_poison = lw_integer(lw_int_type(1), 1);
    LLVMValueRef zeros = lw_call_intrinsic(builder, "llvm.ctlz", LW_TYPES(type), LW_VALUES(nonzero, zero_is_poison));
    return LLVMBuildSub(builder, lw_int64(63), zeros, "");
}

/* What the part's last active lane holds; anything if it has none. */
static LLVMValueRef last_active(const lw_emitter *e, LLVMValueRef value, unsigned part) {
    if (!e->masks || !lw_differs_in_vector(e, value))
        return lw_scalar_of(e, value, ((part + 1) << e->vector_bits) - 1);
    LLVMValueRef lane = last_active_lane(e->builder, e->masks[part]);
    return LLVMBuildExtractElement(e->builder, lw_vector_of(e, value, part), lane, "");
}

/* Some part has an active lane, as the block was not skipped. Where parts act separately, this one may have none. */
static void move_one(lw_emitter *e, const lw_access *access, unsigned part, bool for_all_parts) {
    LLVMValueRef pointer = lw_scalar_of(e, access->address, part << e->vector_bits);
    if (e->masks && !for_all_parts && e->part_count > 1)
        pointer = lw_spare_if_idle(e, pointer, part);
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
    unsigned run_length = 1U << __builtin_popcount(planned->part_run);
    for (; part_step && access.count < run_length; access.count++)
        access.members[access.count] = (lw_member){access.leader, access.count};
    lw_part_access t = {.e = e, .access = &access, .shape = lw_shape_of(e->analysis, access.address), .part = part};
    for (unsigned i = 0; access.is_store && i < access.count; i++) {
        LLVMValueRef stored = lw_vector_of(e, LLVMGetOperand(access.members[i].instruction, 0), part + i * part_step);
        t.values[i] = LLVMBuildBitCast(e->builder, stored, lw_widen(e, access.type), "");
    }
    if (access.method > LW_WINDOWS)
        move_scattered(&t, lw_spread_address(e, access.address, part, false), access.method);
    else if (access.method == LW_LOOK_UP && access.table.kind == LW_WHOLE_CONSTANT)
        lw_look_up_constant(&t);
    else if (access.method == LW_LOOK_UP || access.check_addresses || access.check_all_active)
        move_checked(&t);
    else
        move_planned_windows(&t, NULL);
    for (unsigned i = 0; !access.is_store && i < access.count; i++) {
        LLVMValueRef member = access.members[i].instruction;
        LLVMValueRef loaded = LLVMBuildBitCast(e->builder, t.values[i], lw_widen(e, LLVMTypeOf(member)), "");
        lw_set_part(e, member, part + i * part_step, loaded);
    }
}

void lw_emit_access(lw_emitter *e, const lw_access *access) {
    if (access->method == LW_IRREGULAR) {
        lw_emit_serial(e, access->leader);
        return;
    }
    unsigned varies = lw_access_varies(e->analysis, access, e->masks != NULL);
    lw_each_part (part, e) {
        unsigned first_lane = part << e->vector_bits;
        bool repeats_earlier_part = first_lane & ~varies, moves_with_earlier_part = first_lane & access->part_run;
        if (repeats_earlier_part || moves_with_earlier_part)
            continue;
        if (access->method == LW_ONE_ADDRESS)
            move_one(e, access, part, !varies);
        else
            move_part(e, access, part);
    }
}
