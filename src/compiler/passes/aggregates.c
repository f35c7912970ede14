/* Follows each field that is read or stored back through phis and selects, to the instruction that made its aggregate.
 * A field is no aggregate itself, and is numbered through all levels. */
#include "compiler/passes/aggregates.h"

#include "compiler/analysis/instructions.h"
#include "compiler/ir/rewrite.h"

/* A copy of more fields than this stays one operation. */
enum { MOST_COPIED_FIELDS = 64 };

typedef struct {
    LLVMModuleRef module;
    lw_map fields; /* for each aggregate: an array of those made so far */
    bool leaves_dead_code;
} unpacker;

static bool is_aggregate(LLVMTypeRef type) {
    return lw_is_kind(type, LLVMStructTypeKind) || lw_is_kind(type, LLVMArrayTypeKind);
}

static LLVMTypeRef member_type(LLVMTypeRef type, unsigned member) {
    return lw_is_kind(type, LLVMArrayTypeKind) ? LLVMGetElementType(type) : LLVMStructGetTypeAtIndex(type, member);
}

static uint64_t field_count(LLVMTypeRef type);

static uint64_t fields_before(LLVMTypeRef type, uint64_t member) {
    if (lw_is_kind(type, LLVMArrayTypeKind))
        return member * field_count(LLVMGetElementType(type));
    uint64_t count = 0;
    for (unsigned i = 0; i < member; i++)
        count += field_count(member_type(type, i));
    return count;
}

static uint64_t field_count(LLVMTypeRef type) {
    if (lw_is_kind(type, LLVMArrayTypeKind))
        return fields_before(type, LLVMGetArrayLength2(type));
    return lw_is_kind(type, LLVMStructTypeKind) ? fields_before(type, LLVMCountStructElementTypes(type)) : 1;
}

/* Returns the member that holds the field, and turns `field` into its number within that member. */
static unsigned enter_member(LLVMTypeRef type, uint64_t *field) {
    unsigned member = 0;
    if (lw_is_kind(type, LLVMArrayTypeKind))
        member = *field / LW_MAX(field_count(LLVMGetElementType(type)), 1);
    else
        for (uint64_t end = 0; (end += field_count(member_type(type, member))) <= *field;)
            member++;
    *field -= fields_before(type, member);
    return member;
}

/* The first field of the member that an extractvalue or an insertvalue names. */
static uint64_t first_named_field(LLVMValueRef instruction) {
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    uint64_t field = 0;
    for (unsigned i = 0; i < LLVMGetNumIndices(instruction); i++) {
        field += fields_before(type, LLVMGetIndices(instruction)[i]);
        type = member_type(type, LLVMGetIndices(instruction)[i]);
    }
    return field;
}

typedef struct {
    LLVMTypeRef type;
    uint64_t offset;
} place;

static place place_of(const unpacker *u, LLVMTypeRef type, uint64_t field) {
    uint64_t offset = 0;
    while (is_aggregate(type)) {
        unsigned member = enter_member(type, &field);
        offset += lw_is_kind(type, LLVMArrayTypeKind)
                      ? member * lw_size_of(u->module, member_type(type, member))
                      : LLVMOffsetOfElement(LLVMGetModuleDataLayout(u->module), type, member);
        type = member_type(type, member);
    }
    return (place){type, offset};
}

/* The part of a load or a store that moves one field. `stored` is NULL for a load. */
static LLVMValueRef access_field(const unpacker *u, LLVMValueRef whole, uint64_t field, LLVMValueRef stored) {
    place at = place_of(u, lw_accessed_type(whole), field);
    LLVMBuilderRef builder = lw_builder_before(whole);
    LLVMValueRef address = lw_byte_offset(builder, lw_address_of(whole), lw_int64(at.offset));
    LLVMValueRef part =
        stored ? LLVMBuildStore(builder, stored, address) : LLVMBuildLoad2(builder, at.type, address, "");
    uint64_t alignments = LLVMGetAlignment(whole) | at.offset;
    LLVMSetAlignment(part, alignments & -alignments);
    LLVMSetVolatile(part, LLVMGetVolatile(whole));
    return part;
}

static LLVMValueRef extract_field(LLVMValueRef value, uint64_t field) {
    LLVMBuilderRef builder = LLVMIsAConstant(value) ? NULL : lw_builder_after(value);
    while (is_aggregate(LLVMTypeOf(value))) {
        unsigned member = enter_member(LLVMTypeOf(value), &field);
        value = builder ? LLVMBuildExtractValue(builder, value, member, "") : LLVMGetAggregateElement(value, member);
    }
    return value;
}

/* Goes back to the value that a field was put into, or to the field itself. */
static LLVMValueRef skip_insertions(unpacker *u, LLVMValueRef value, uint64_t *field) {
    while (is_aggregate(LLVMTypeOf(value)) &&
           (lw_opcode(value) == LLVMInsertValue || lw_opcode(value) == LLVMExtractValue)) {
        uint64_t first = first_named_field(value);
        bool is_inserted =
            lw_opcode(value) == LLVMInsertValue && *field - first < field_count(LLVMTypeOf(LLVMGetOperand(value, 1)));
        if (is_inserted)
            *field -= first;
        else if (lw_opcode(value) == LLVMExtractValue)
            *field += first;
        value = LLVMGetOperand(value, is_inserted);
        u->leaves_dead_code = true;
    }
    return value;
}

static LLVMValueRef field_of(unpacker *u, LLVMValueRef whole, uint64_t field) {
    whole = skip_insertions(u, whole, &field);
    if (!is_aggregate(LLVMTypeOf(whole)) || LLVMIsAConstant(whole))
        return LLVMIsAConstant(whole) ? extract_field(whole, field) : whole;
    LLVMValueRef *fields = lw_get(&u->fields, whole);
    if (!fields)
        lw_put(&u->fields, whole, fields = lw_new(LLVMValueRef, field_count(LLVMTypeOf(whole))));
    if (fields[field])
        return fields[field];

    LLVMOpcode opcode = lw_opcode(whole);
    if (opcode == LLVMPHI) {
        fields[field] = LLVMBuildPhi(lw_builder_before(whole), place_of(u, LLVMTypeOf(whole), field).type, "");
        for (unsigned i = 0; i < LLVMCountIncoming(whole); i++) {
            LLVMValueRef incoming = field_of(u, LLVMGetIncomingValue(whole, i), field);
            LLVMAddIncoming(fields[field], &incoming, (LLVMBasicBlockRef[]){LLVMGetIncomingBlock(whole, i)}, 1);
        }
    } else if (opcode == LLVMSelect) {
        LLVMValueRef chosen = field_of(u, LLVMGetOperand(whole, 1), field);
        LLVMValueRef otherwise = field_of(u, LLVMGetOperand(whole, 2), field);
        /* In a loop, the way back may have led through this very field. */
        if (!fields[field])
            fields[field] = LLVMBuildSelect(lw_builder_after(whole), LLVMGetOperand(whole, 0), chosen, otherwise, "");
    } else if (opcode == LLVMFreeze) {
        LLVMValueRef frozen = field_of(u, LLVMGetOperand(whole, 0), field);
        if (!fields[field])
            fields[field] = LLVMBuildFreeze(lw_builder_after(whole), frozen, "");
    } else if (opcode == LLVMLoad) {
        fields[field] = access_field(u, whole, field, NULL);
    } else {
        return fields[field] = extract_field(whole, field);
    }
    u->leaves_dead_code = true;
    return fields[field];
}

/* Returns false unless the store only clears, or only copies, many fields. */
static bool store_in_bulk(const unpacker *u, LLVMValueRef store) {
    LLVMValueRef value = LLVMGetOperand(store, 0), size = lw_int64(lw_size_of(u->module, LLVMTypeOf(value)));
    bool copies = lw_opcode(value) == LLVMLoad && LLVMGetNextInstruction(value) == store && !LLVMGetVolatile(value);
    if (field_count(LLVMTypeOf(value)) <= MOST_COPIED_FIELDS || LLVMGetVolatile(store) ||
        !(copies || LLVMIsNull(value)))
        return false;
    if (copies)
        LLVMBuildMemMove(lw_builder_before(store), lw_address_of(store), LLVMGetAlignment(store), lw_address_of(value),
                         LLVMGetAlignment(value), size);
    else
        LLVMBuildMemSet(lw_builder_before(store), lw_address_of(store), lw_integer(lw_int_type(8), 0), size,
                        LLVMGetAlignment(store));
    return true;
}

static void unpack_store(unpacker *u, LLVMValueRef store) {
    LLVMValueRef value = LLVMGetOperand(store, 0);
    uint64_t count = store_in_bulk(u, store) ? 0 : field_count(LLVMTypeOf(value));
    for (uint64_t field = 0; field < count; field++)
        access_field(u, store, field, field_of(u, value, field));
    LLVMInstructionEraseFromParent(store);
    u->leaves_dead_code = true;
}

void lw_unpack_aggregates(lw_unit *unit, LLVMValueRef function) {
    unpacker u = {.module = unit->module};
    lw_list reads = {0}, stores = {0}, loads = {0};
    lw_each_in_function (instruction, function) {
        LLVMOpcode opcode = lw_opcode(instruction);
        if (opcode == LLVMExtractValue && !is_aggregate(LLVMTypeOf(instruction)))
            lw_push(&reads, instruction);
        else if ((opcode == LLVMStore || opcode == LLVMLoad) && is_aggregate(lw_accessed_type(instruction)))
            lw_push(opcode == LLVMStore ? &stores : &loads, instruction);
    }
    lw_each (LLVMValueRef, store, &stores)
        unpack_store(&u, store);
    lw_each (LLVMValueRef, read, &reads)
        lw_replace(read, field_of(&u, LLVMGetOperand(read, 0), first_named_field(read)));
    /* Or they would stay beside the loads of their fields. */
    lw_each (LLVMValueRef, load, &loads)
        LLVMSetVolatile(load, false);
    if (u.leaves_dead_code || loads.count)
        lw_run_llvm_on(unit, function, "adce");
}
