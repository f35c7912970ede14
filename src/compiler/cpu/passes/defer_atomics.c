/* Cores that add to the same counters pass their cache lines back and forth. Where a kernel does nothing with a
 * buffer but add to it, no work-item can tell when that happens; so each call of the entry point gathers its sums in
 * a small table, and adds them to memory when it needs the slot or returns.
 *
 * Reals round at each step. So their slot also carries on from the value that memory held, and that result is stored
 * if no other thread has been there since. A sum whose order the program fixes thus keeps its bits. */
#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/ir/rewrite.h"

#include <stddef.h>

enum {
    FEWEST_SLOTS = 512,
    MOST_SLOTS = 1 << 14,
    ITEMS_PER_SLOT = 4,
    SUMS_IN_LOOP = 16, /* a guess, for each work-item */
    BUFFER_SKEW = 67,  /* in slots; without it, the same element of two page-aligned buffers would share one */
};

static bool is_blind_sum(LLVMValueRef instruction) {
    if (lw_opcode(instruction) != LLVMAtomicRMW || LLVMGetFirstUse(instruction))
        return false;
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(instruction);
    bool adds = operation == LLVMAtomicRMWBinOpAdd || operation == LLVMAtomicRMWBinOpFAdd;
    return adds && lw_size_of(LLVMGetGlobalParent(lw_function_of(instruction)), LLVMTypeOf(instruction)) >= 4;
}

/* Whether it may be how another group waits for the sums. */
static bool may_publish(LLVMValueRef instruction) {
    bool is_atomic_or_call = lw_role_of(instruction) == LW_SERIAL && lw_has_effect(instruction);
    bool is_volatile = lw_address_of(instruction) && LLVMGetVolatile(instruction);
    return lw_opcode(instruction) == LLVMFence || is_atomic_or_call || is_volatile;
}

static void mark(LLVMValueRef sum, LLVMValueRef buffer) {
    unsigned position = LLVMIsAArgument(buffer) ? lw_position_of(buffer) : 0;
    LLVMMetadataRef skew = LLVMValueAsMetadata(lw_int64((int64_t)position * BUFFER_SKEW));
    lw_set_metadata(sum, LW_DEFERRED, LLVMMDNodeInContext2(lw_context(), &skew, 1));
}

void lw_find_deferrable_atomics(lw_unit *unit) {
    lw_list sums = {0}, others = {0};
    lw_each_in_function (instruction, unit->root) {
        LLVMValueRef address = lw_address_of(instruction), object = address ? lw_object_of(address) : NULL;
        if (lw_points_to(address, LW_LOCAL))
            continue;
        if (object && is_blind_sum(instruction))
            lw_push(&sums, instruction);
        else if (may_publish(instruction))
            return;
        else if (address && !lw_contains(&others, object))
            lw_push(&others, object);
    }
    const lw_cfg *cfg = sums.count && lw_is_reducible(unit->root) ? lw_build_cfg(unit->root) : NULL;
    lw_each (LLVMValueRef, sum, &sums) {
        LLVMValueRef buffer = lw_object_of(lw_address_of(sum));
        bool is_watched = !unit->optimize;
        lw_each (LLVMValueRef, object, &others)
            is_watched |= lw_may_overlap(object, buffer);
        if (is_watched)
            continue;
        mark(sum, buffer);
        const lw_node *node = cfg ? lw_defining_node(cfg, sum) : NULL;
        lw_cpu(unit)->sums_in_loops |= node && node->loop;
    }
}

/* For the sums of one type. An empty slot's address is null. */
typedef struct {
    LLVMTypeRef type;
    LLVMTypeRef slot_type;
    LLVMValueRef addresses, slots, size;
    LLVMValueRef hand_over; /* (where the slot's address is, the slot, its next address or null) */
} table;

/* A slot of reals. The first two fields are updated as one vector. A slot of integers is only the first. */
enum { ADDED, CARRIED_ON, FIRST_SEEN, REAL_FIELDS };

static LLVMValueRef element(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef array, LLVMValueRef index) {
    return LLVMBuildGEP2(builder, type, array, &index, 1, "");
}

static LLVMValueRef load_field(LLVMBuilderRef builder, const table *t, LLVMValueRef slot, unsigned field) {
    return LLVMBuildLoad2(builder, t->type, element(builder, t->type, slot, lw_int64(field)), "");
}

static void store_field(LLVMBuilderRef builder, LLVMValueRef slot, unsigned field, LLVMValueRef value) {
    LLVMBuildStore(builder, value, element(builder, LLVMTypeOf(value), slot, lw_int64(field)));
}

/* Goes on at `done`. */
static void flush(LLVMBuilderRef builder, const table *t, LLVMValueRef slot, LLVMValueRef address,
                  LLVMBasicBlockRef done) {
    LLVMAtomicOrdering relaxed = LLVMAtomicOrderingMonotonic;
    lw_continue_if(builder, LLVMBuildIsNotNull(builder, address, ""), done, false);
    if (lw_is_real(t->type)) {
        LLVMTypeRef bits = lw_int_type(lw_is_kind(t->type, LLVMDoubleTypeKind) ? 64 : 32);
        LLVMValueRef seen = LLVMBuildBitCast(builder, load_field(builder, t, slot, FIRST_SEEN), bits, "");
        LLVMValueRef result = LLVMBuildBitCast(builder, load_field(builder, t, slot, CARRIED_ON), bits, "");
        LLVMValueRef swap = LLVMBuildAtomicCmpXchg(builder, address, seen, result, relaxed, relaxed, false);
        lw_continue_if(builder, LLVMBuildNot(builder, LLVMBuildExtractValue(builder, swap, 1, ""), ""), done, false);
    }
    LLVMAtomicRMWBinOp add = lw_is_real(t->type) ? LLVMAtomicRMWBinOpFAdd : LLVMAtomicRMWBinOpAdd;
    LLVMBuildAtomicRMW(builder, add, address, load_field(builder, t, slot, ADDED), relaxed, false);
    lw_continue_in(builder, done);
}

static void begin_sum(LLVMBuilderRef builder, const table *t, LLVMValueRef slot, LLVMValueRef address) {
    if (!lw_is_real(t->type)) {
        store_field(builder, slot, ADDED, LLVMConstNull(t->type));
        return;
    }
    LLVMValueRef seen = LLVMBuildLoad2(builder, t->type, address, "");
    LLVMSetOrdering(seen, LLVMAtomicOrderingMonotonic);
    LLVMValueRef pair = lw_splat(builder, LLVMConstReal(t->type, -0.0), FIRST_SEEN);
    pair = lw_with_element(builder, pair, CARRIED_ON, seen);
    LLVMSetAlignment(LLVMBuildStore(builder, pair, slot), LLVMGetAlignment(seen));
    store_field(builder, slot, FIRST_SEEN, seen);
}

static LLVMValueRef build_hand_over(const table *t, LLVMValueRef entry) {
    LLVMTypeRef own = lw_pointer_type(LW_PRIVATE), global = lw_pointer_type(LW_GLOBAL);
    LLVMTypeRef type = LLVMFunctionType(lw_void_type(), LW_TYPES(own, own, global), false);
    LLVMValueRef function = lw_sibling_function(entry, "lw.hand_over", type);
    LLVMValueRef owner = LLVMGetParam(function, 0), slot = LLVMGetParam(function, 1), next = LLVMGetParam(function, 2);
    LLVMBuilderRef builder = lw_builder_at_end(lw_new_block(function, ""));
    flush(builder, t, slot, LLVMBuildLoad2(builder, global, owner, ""), lw_next_block(builder, ""));
    LLVMBuildStore(builder, next, owner);
    LLVMBasicBlockRef done = lw_next_block(builder, "");
    lw_continue_if(builder, LLVMBuildIsNotNull(builder, next, ""), done, false);
    begin_sum(builder, t, slot, next);
    lw_continue_in(builder, done);
    LLVMBuildRetVoid(builder);
    return function;
}

/* Gives the slot to `address`, unless it has it, and goes on at `done`. */
static void claim(LLVMBuilderRef builder, const table *t, LLVMValueRef index, LLVMValueRef address,
                  LLVMBasicBlockRef done) {
    LLVMValueRef place = element(builder, LLVMTypeOf(address), t->addresses, index);
    LLVMValueRef owner = LLVMBuildLoad2(builder, LLVMTypeOf(address), place, "");
    LLVMBasicBlockRef has_other_owner = lw_next_block(builder, "");
    lw_continue_if(builder, LLVMBuildICmp(builder, LLVMIntEQ, owner, address, ""), has_other_owner, true);
    LLVMBuildBr(builder, done);
    LLVMPositionBuilderAtEnd(builder, has_other_owner);
    LLVMValueRef slot = element(builder, t->slot_type, t->slots, index);
    lw_call(builder, t->hand_over, LW_VALUES(place, slot, address));
    lw_continue_in(builder, done);
}

static LLVMValueRef slot_index(LLVMBuilderRef builder, const table *t, LLVMValueRef atomic, uint64_t element_size) {
    LLVMValueRef skew;
    LLVMGetMDNodeOperands(lw_get_metadata(atomic, LW_DEFERRED), &skew);
    LLVMValueRef address = LLVMBuildPtrToInt(builder, lw_address_of(atomic), lw_int_type(64), "");
    LLVMValueRef number = LLVMBuildLShr(builder, address, lw_int64(__builtin_ctzll(element_size)), "");
    LLVMValueRef last_slot = LLVMBuildSub(builder, t->size, lw_int64(1), "");
    return LLVMBuildAnd(builder, LLVMBuildAdd(builder, number, skew, ""), last_slot, "");
}

static void defer(const lw_unit *unit, const table *t, LLVMValueRef atomic) {
    uint64_t element_size = lw_size_of(unit->module, t->type);
    LLVMBuilderRef builder = lw_open_gap_before(atomic);
    LLVMValueRef index = slot_index(builder, t, atomic, element_size);
    LLVMValueRef address = LLVMBuildPointerCast(builder, lw_address_of(atomic), lw_pointer_type(LW_GLOBAL), "");
    claim(builder, t, index, address, LLVMGetInstructionParent(atomic));

    builder = lw_builder_before(atomic);
    LLVMValueRef slot = element(builder, t->slot_type, t->slots, index), addend = LLVMGetOperand(atomic, 1);
    if (lw_is_real(t->type))
        addend = lw_splat(builder, addend, FIRST_SEEN);
    LLVMValueRef before = LLVMBuildLoad2(builder, LLVMTypeOf(addend), slot, "");
    LLVMValueRef after = LLVMBuildBinOp(builder, lw_is_real(t->type) ? LLVMFAdd : LLVMAdd, before, addend, "");
    LLVMSetAlignment(before, element_size);
    LLVMSetAlignment(LLVMBuildStore(builder, after, slot), element_size);
    LLVMInstructionEraseFromParent(atomic);
}

/* A power of two that the box's work-items can repay clearing. */
static LLVMValueRef table_size(const lw_unit *unit, LLVMBuilderRef builder, LLVMValueRef box, int64_t most) {
    LLVMValueRef items = lw_int64(lw_cpu(unit)->sums_in_loops ? SUMS_IN_LOOP : 1);
    for (unsigned d = 0; d < lw_cpu(unit)->variant.work_dim; d++) {
        LLVMValueRef begin = lw_read_launch(builder, box, offsetof(lw_cpu_box, begin) + d * sizeof(uint64_t));
        LLVMValueRef end = lw_read_launch(builder, box, offsetof(lw_cpu_box, end) + d * sizeof(uint64_t));
        items = LLVMBuildMul(builder, items, LLVMBuildSub(builder, end, begin, ""), "");
        if (lw_observes_group(unit))
            items = LLVMBuildMul(builder, items, lw_int64(LW_MAX(lw_cpu(unit)->variant.size[d], 1)), "");
    }
    LLVMValueRef size = lw_int64(FEWEST_SLOTS);
    for (int64_t larger = (int64_t)2 * FEWEST_SLOTS; larger <= most; larger *= 2) {
        LLVMValueRef repays = LLVMBuildICmp(builder, LLVMIntUGE, items, lw_int64(larger * ITEMS_PER_SLOT), "");
        size = LLVMBuildSelect(builder, repays, lw_int64(larger), size, "");
    }
    return size;
}

/* Has room for the largest table, of which only `size` slots are used. */
static table empty_table(const lw_unit *unit, LLVMValueRef entry, LLVMTypeRef type) {
    table t = {type, .slot_type = lw_is_real(type) ? LLVMArrayType2(type, REAL_FIELDS) : type};
    int64_t most = lw_is_real(type) ? MOST_SLOTS / 2 : MOST_SLOTS;
    LLVMBuilderRef builder = lw_builder_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(entry)));
    t.size = table_size(unit, builder, LLVMGetParam(entry, LW_ENTRY_BOX), most);
    t.addresses = lw_variable(entry, LLVMArrayType2(lw_pointer_type(LW_GLOBAL), most));
    t.slots = lw_variable(entry, LLVMArrayType2(t.slot_type, most));
    t.hand_over = build_hand_over(&t, entry);
    LLVMValueRef used_bytes = LLVMBuildMul(builder, t.size, lw_int64(sizeof(uint64_t)), "");
    LLVMBuildMemSet(builder, t.addresses, lw_integer(lw_int_type(8), 0), used_bytes, sizeof(uint64_t));
    return t;
}

static void flush_all(const table *t, LLVMValueRef end) {
    LLVMBuilderRef builder = lw_open_gap_before(end);
    lw_loop slots = lw_begin_loop(builder, lw_int64(0), t->size, 1);
    LLVMTypeRef global = lw_pointer_type(LW_GLOBAL);
    LLVMValueRef address = LLVMBuildLoad2(builder, global, element(builder, global, t->addresses, slots.counter), "");
    flush(builder, t, element(builder, t->slot_type, t->slots, slots.counter), address, lw_next_block(builder, ""));
    lw_end_loop(builder, &slots);
    LLVMBuildBr(builder, LLVMGetInstructionParent(end));
}

void lw_defer_atomics(lw_unit *unit) {
    LLVMValueRef entry = LLVMGetNamedFunction(unit->module, LW_CPU_ENTRY_SYMBOL);
    lw_list atomics = {0}, returns = {0}, types = {0};
    lw_each_in_function (instruction, entry) {
        if (lw_opcode(instruction) == LLVMRet)
            lw_push(&returns, instruction);
        if (!lw_get_metadata(instruction, LW_DEFERRED) || !is_blind_sum(instruction))
            continue;
        lw_push(&atomics, instruction);
        if (!lw_contains(&types, LLVMTypeOf(instruction)))
            lw_push(&types, LLVMTypeOf(instruction));
    }
    lw_each (LLVMTypeRef, type, &types) {
        table t = empty_table(unit, entry, type);
        lw_list others = {0};
        lw_each (LLVMValueRef, atomic, &atomics) {
            if (LLVMTypeOf(atomic) == type)
                defer(unit, &t, atomic);
            else
                lw_push(&others, atomic);
        }
        atomics = others;
        lw_each (LLVMValueRef, end, &returns)
            flush_all(&t, end);
    }
}
