/* Gives each field of a local array of vectors or structs an array of its own. Neighbouring work-items then reach a
 * field with a plain move, where they needed a transposition:
 *
 *     local float4 a[64];  a[t].y    =>    local float a[4][64];  a[1][t]
 *
 * An array that is gathered from stays as it is, since there each lane fetches all its fields at once. */
#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/analysis/trailing_zeros.h"
#include "compiler/cpu/passes/local_arrays.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/cpu/vectorize/access.h"
#include "compiler/cpu/vectorize/region.h"
#include "compiler/ir/rewrite.h"

enum { SMALLEST_FIELD = 4, MOST_FIELDS = 4 };

typedef struct {
    lw_list accesses;
    int64_t size, record_size, field_size;
} local_array;

static bool is_power_of_two(int64_t value) {
    return value > 0 && !(value & (value - 1));
}

/* Whether the constant in the address alone says which field it is. */
static bool names_one_field(const lw_unit *unit, const local_array *array, LLVMValueRef access) {
    lw_address address = lw_split_address(lw_address_of(access), false);
    for (const lw_term *term = address.terms; term < address.terms + address.count; term++) {
        unsigned zeros = lw_trailing_zeros(term->value) + __builtin_ctzll(term->scale | array->record_size);
        if (zeros < (unsigned)__builtin_ctzll(array->record_size))
            return false;
    }
    int64_t size = (int64_t)lw_size_of(unit->module, lw_accessed_type(access));
    return size == array->field_size && address.constant % size == 0;
}

static bool describe_array(const lw_unit *unit, LLVMValueRef parameter, LLVMTypeRef type, local_array *array) {
    *array = (local_array){.size = (int64_t)lw_size_of(unit->module, type)};
    while (lw_is_kind(type, LLVMArrayTypeKind))
        type = LLVMGetElementType(type);
    array->record_size = (int64_t)lw_size_of(unit->module, type);
    if (!is_power_of_two(array->record_size) || !lw_find_plain_accesses(parameter, &array->accesses) ||
        !array->accesses.count)
        return false;
    array->field_size = (int64_t)lw_size_of(unit->module, lw_accessed_type(array->accesses.items[0]));
    int64_t fields = array->record_size / array->field_size;
    if (array->field_size < SMALLEST_FIELD || fields < 2 || fields > MOST_FIELDS)
        return false;
    lw_each (LLVMValueRef, access, &array->accesses)
        if (!names_one_field(unit, array, access))
            return false;
    return true;
}

static bool gains(const local_array *array, const lw_map *plans) {
    bool has_windows = false;
    lw_each (LLVMValueRef, instruction, &array->accesses) {
        const lw_access *access = lw_get(plans, instruction);
        if (!access || access->method == LW_ONE_ADDRESS)
            continue;
        if (access->method != LW_WINDOWS || !access->window_bits)
            return false;
        has_windows = true;
    }
    return has_windows;
}

static void move_access(const local_array *array, LLVMValueRef access) {
    LLVMBuilderRef builder = lw_builder_before(access);
    lw_address address = lw_split_address(lw_address_of(access), false);
    int64_t fields = array->record_size / array->field_size, in_record = address.constant & (array->record_size - 1);
    LLVMValueRef pointer = address.root;
    for (const lw_term *term = address.terms; term < address.terms + address.count; term++) {
        LLVMValueRef index = term->value;
        int64_t scale = term->scale;
        if (scale % fields)
            index = LLVMBuildAShr(builder, index, lw_integer(LLVMTypeOf(index), __builtin_ctzll(fields)), "");
        else
            scale /= fields;
        pointer = LLVMBuildGEP2(builder, LLVMArrayType2(lw_int_type(8), scale), pointer, &index, 1, "");
    }
    int64_t start_of_field = in_record / array->field_size * (array->size / fields);
    pointer = lw_byte_offset(builder, pointer, lw_int64(start_of_field + (address.constant - in_record) / fields));
    LLVMSetOperand(access, lw_opcode(access) == LLVMStore ? 1 : 0, pointer);
    LLVMSetAlignment(access, LW_MIN(LLVMGetAlignment(access), array->field_size));
}

void lw_split_local_vectors(lw_unit *unit) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    if (lw_usual_width(unit) == 1 || unit->debug || !cpu->local_variables.count)
        return;
    lw_canonicalize(unit, unit->root);
    const lw_map *plans = NULL;
    bool has_split = false;
    for (size_t i = 0; i < cpu->local_variables.count; i++) {
        LLVMValueRef parameter = lw_local_variable(unit, i);
        local_array array;
        if (!describe_array(unit, parameter, cpu->local_types[i], &array))
            continue;
        if (!plans)
            plans = lw_plan_accesses(lw_analyze_in_usual_vector(unit, lw_build_cfg(unit->root)), cpu->isa);
        if (!gains(&array, plans))
            continue;
        lw_each (LLVMValueRef, access, &array.accesses)
            move_access(&array, access);
        has_split = true;
    }
    if (has_split)
        lw_run_llvm_on(unit, unit->root, "early-cse,adce");
}
