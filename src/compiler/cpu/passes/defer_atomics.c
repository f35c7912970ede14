/* Cores that add to the same counters pass their cache lines back and forth. Where a kernel does nothing with a
 * buffer but add to it, no work-item can tell when that happens; so each call of the entry point gathers its sums in
 * a small table, and adds them to memory when it needs the slot or returns. */
#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/ir/rewrite.h"

#include <stddef.h>

enum { FEWEST_SLOTS = 512, MOST_SLOTS = 1 << 14, ITEMS_PER_SLOT = 4 };
static const char MARK[] = "lw.deferred";

static bool is_blind_sum(LLVMValueRef instruction) {
    return lw_opcode(instruction) == LLVMAtomicRMW && LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpAdd &&
           LLVMTypeOf(instruction) == lw_int_type(32) && !LLVMGetFirstUse(instruction);
}

/* Whether it may be how another group waits for the sums. */
static bool may_publish(LLVMValueRef instruction) {
    lw_role role = lw_role_of(instruction);
    bool is_atomic_or_call = role == LW_SERIAL && lw_has_effect(instruction);
    bool is_volatile = lw_address_of(instruction) && LLVMGetVolatile(instruction);
    return role == LW_ONCE || is_atomic_or_call || is_volatile;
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
    lw_each (LLVMValueRef, sum, &sums) {
        bool is_watched = !unit->optimize;
        lw_each (LLVMValueRef, object, &others)
            is_watched |= lw_may_overlap(object, lw_object_of(lw_address_of(sum)));
        if (!is_watched)
            lw_mark(sum, MARK);
    }
}

typedef struct {
    LLVMValueRef addresses, sums, size;
} table;

static LLVMValueRef element(LLVMBuilderRef builder, LLVMValueRef array, LLVMValueRef slot) {
    return LLVMBuildGEP2(builder, LLVMGetElementType(LLVMGetAllocatedType(array)), array, &slot, 1, "");
}

/* Goes on at `done`. A slot whose sum is zero needs no address. */
static void flush(LLVMBuilderRef builder, const table *t, LLVMValueRef slot, LLVMBasicBlockRef done) {
    LLVMValueRef sum = LLVMBuildLoad2(builder, lw_int_type(32), element(builder, t->sums, slot), "");
    lw_continue_if(builder, LLVMBuildIsNotNull(builder, sum, ""), done, false);
    LLVMValueRef address = LLVMBuildLoad2(builder, lw_int_type(64), element(builder, t->addresses, slot), "");
    address = LLVMBuildIntToPtr(builder, address, lw_pointer_type(LW_GLOBAL), "");
    LLVMBuildAtomicRMW(builder, LLVMAtomicRMWBinOpAdd, address, sum, LLVMAtomicOrderingMonotonic, false);
    LLVMBuildStore(builder, lw_int32(0), element(builder, t->sums, slot));
    lw_continue_in(builder, done);
}

static void defer(const table *t, LLVMValueRef atomic) {
    LLVMBuilderRef builder = lw_open_gap_before(atomic);
    LLVMValueRef address = LLVMBuildPtrToInt(builder, lw_address_of(atomic), lw_int_type(64), "");
    LLVMValueRef last_slot = LLVMBuildSub(builder, t->size, lw_int64(1), "");
    LLVMValueRef word_index = LLVMBuildLShr(builder, address, lw_int64(2), "");
    LLVMValueRef slot = LLVMBuildAnd(builder, word_index, last_slot, "");
    LLVMValueRef owner = LLVMBuildLoad2(builder, lw_int_type(64), element(builder, t->addresses, slot), "");
    LLVMBasicBlockRef add = LLVMGetInstructionParent(atomic);
    LLVMValueRef has_other_owner = LLVMBuildICmp(builder, LLVMIntNE, owner, address, "");
    lw_continue_if(builder, has_other_owner, add, false);
    flush(builder, t, slot, lw_next_block(builder, ""));
    LLVMBuildStore(builder, address, element(builder, t->addresses, slot));
    LLVMBuildBr(builder, add);

    builder = lw_builder_before(atomic);
    LLVMValueRef place = element(builder, t->sums, slot);
    LLVMValueRef sum = LLVMBuildLoad2(builder, lw_int_type(32), place, "");
    sum = LLVMBuildAdd(builder, sum, LLVMGetOperand(atomic, 1), "");
    LLVMBuildStore(builder, sum, place);
    LLVMInstructionEraseFromParent(atomic);
}

/* A power of two that the box's work-items can repay clearing. */
static LLVMValueRef table_size(const lw_unit *unit, LLVMBuilderRef builder, LLVMValueRef box) {
    LLVMValueRef items = lw_int64(1);
    for (unsigned d = 0; d < lw_cpu(unit)->variant.work_dim; d++) {
        LLVMValueRef begin = lw_read_launch(builder, box, offsetof(lw_cpu_box, begin) + d * sizeof(uint64_t));
        LLVMValueRef end = lw_read_launch(builder, box, offsetof(lw_cpu_box, end) + d * sizeof(uint64_t));
        items = LLVMBuildMul(builder, items, LLVMBuildSub(builder, end, begin, ""), "");
        if (lw_observes_group(unit))
            items = LLVMBuildMul(builder, items, lw_int64(LW_MAX(lw_cpu(unit)->variant.size[d], 1)), "");
    }
    LLVMValueRef size = lw_int64(FEWEST_SLOTS);
    for (int64_t larger = (int64_t)2 * FEWEST_SLOTS; larger <= MOST_SLOTS; larger *= 2) {
        LLVMValueRef repays = LLVMBuildICmp(builder, LLVMIntUGE, items, lw_int64(larger * ITEMS_PER_SLOT), "");
        size = LLVMBuildSelect(builder, repays, lw_int64(larger), size, "");
    }
    return size;
}

/* Has room for the largest table, of which only `size` slots are cleared. */
static LLVMValueRef cleared_array(LLVMBuilderRef builder, LLVMValueRef entry, LLVMValueRef size, unsigned slot_bytes) {
    LLVMValueRef array = lw_variable(entry, LLVMArrayType2(lw_int_type(8 * slot_bytes), MOST_SLOTS));
    LLVMValueRef used_bytes = LLVMBuildMul(builder, size, lw_int64(slot_bytes), "");
    LLVMBuildMemSet(builder, array, lw_integer(lw_int_type(8), 0), used_bytes, slot_bytes);
    return array;
}

static table empty_table(const lw_unit *unit, LLVMValueRef entry) {
    LLVMBuilderRef builder = lw_builder_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(entry)));
    LLVMValueRef size = table_size(unit, builder, LLVMGetParam(entry, LW_ENTRY_BOX));
    LLVMValueRef addresses = cleared_array(builder, entry, size, sizeof(uint64_t));
    LLVMValueRef sums = cleared_array(builder, entry, size, sizeof(uint32_t));
    return (table){addresses, sums, size};
}

void lw_defer_atomics(lw_unit *unit) {
    LLVMValueRef entry = LLVMGetNamedFunction(unit->module, LW_CPU_ENTRY_SYMBOL);
    lw_list atomics = {0}, returns = {0};
    lw_each_in_function (instruction, entry) {
        if (lw_get_metadata(instruction, MARK) && is_blind_sum(instruction))
            lw_push(&atomics, instruction);
        else if (lw_opcode(instruction) == LLVMRet)
            lw_push(&returns, instruction);
    }
    if (!atomics.count)
        return;
    table t = empty_table(unit, entry);
    lw_each (LLVMValueRef, atomic, &atomics)
        defer(&t, atomic);
    lw_each (LLVMValueRef, end, &returns) {
        LLVMBuilderRef builder = lw_open_gap_before(end);
        lw_loop slots = lw_begin_loop(builder, lw_int64(0), t.size, 1);
        flush(builder, &t, slots.counter, lw_next_block(builder, ""));
        lw_end_loop(builder, &slots);
        LLVMBuildBr(builder, LLVMGetInstructionParent(end));
    }
}
