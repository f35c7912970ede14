/* On a GPU each work-item often keeps a row of its own in local memory. Neighbours' elements then lie a row apart, and
 * each access is a gather. In the transposed array they lie side by side:
 *
 *     local uint a[64 * 56];  a[t * 56 + k]    =>    a[k % 56 * 64 + t + k / 56]
 *
 * Every element gets a place of its own, so an index that leaves its row still finds the right one. */
#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/local_arrays.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/cpu/vectorize/region.h"
#include "compiler/ir/rewrite.h"

#include <math.h>

enum {
    SHORTEST_ROW = 8, /* elements; shuffles serve shorter ones */
    GAIN_NEEDED = 4,  /* times as many accesses, as the others need a division in each lane */
};

typedef struct {
    LLVMValueRef root;
    lw_list accesses;
    int64_t element_size, length, row_length; /* the last two in elements */
} local_array;

/* In bytes, from one work-item's element to the next one's, if that is all in which their addresses differ; or 0. */
static int64_t stride_of(const lw_divergence *analysis, const lw_address *address) {
    int64_t stride = 0;
    for (const lw_term *term = address->terms; term < address->terms + address->count; term++) {
        if (lw_is_first_id(term->value, LLVMGetParamParent(address->root)))
            stride += term->scale;
        else if (!lw_is_uniform(analysis, term->value))
            return 0;
    }
    return stride;
}

static bool has_whole_elements(const lw_unit *unit, const local_array *array, LLVMValueRef access) {
    lw_address address = lw_split_address(lw_address_of(access), true);
    for (const lw_term *term = address.terms; term < address.terms + address.count; term++)
        if (term->scale % array->element_size)
            return false;
    bool is_one_element = (int64_t)lw_size_of(unit->module, lw_accessed_type(access)) == array->element_size;
    return is_one_element && address.constant % array->element_size == 0;
}

static int64_t stride_of_access(const lw_divergence *analysis, LLVMValueRef access) {
    lw_address address = lw_split_address(lw_address_of(access), true);
    return stride_of(analysis, &address);
}

/* 0 for an access that all work-items share, and so does not mind the layout. */
static double weight_of(const lw_unit *unit, const lw_divergence *analysis, LLVMValueRef access) {
    const lw_node *node = lw_defining_node(analysis->cfg, access);
    bool matters = node && !lw_is_uniform(analysis, lw_address_of(access));
    return matters ? pow(lw_cpu(unit)->isa->costs->loop_rounds, node->depth) : 0;
}

/* Takes the stride of the access in the deepest loop for the length of a row, and checks that most others agree. */
static bool find_rows(const lw_unit *unit, const lw_divergence *analysis, local_array *array) {
    double heaviest = 0, agreeing = 0, all = 0;
    int64_t row_size = 0;
    lw_each (LLVMValueRef, access, &array->accesses) {
        if (!has_whole_elements(unit, array, access))
            return false;
        if (weight_of(unit, analysis, access) > heaviest) {
            heaviest = weight_of(unit, analysis, access);
            row_size = stride_of_access(analysis, access);
        }
    }
    lw_each (LLVMValueRef, access, &array->accesses) {
        all += weight_of(unit, analysis, access);
        if (stride_of_access(analysis, access) == row_size)
            agreeing += weight_of(unit, analysis, access);
    }
    array->row_length = row_size / array->element_size;
    bool has_whole_rows = array->row_length >= SHORTEST_ROW && array->length % array->row_length == 0;
    return has_whole_rows && agreeing > GAIN_NEEDED * (all - agreeing);
}

/* The element's index, as a 32-bit integer. With `skips_id`, it counts from the start of the work-item's row. */
static LLVMValueRef build_index(LLVMBuilderRef builder, const local_array *array, const lw_address *address,
                                bool skips_id) {
    LLVMValueRef index = lw_int32(address->constant / array->element_size);
    for (const lw_term *term = address->terms; term < address->terms + address->count; term++) {
        if (skips_id && lw_is_first_id(term->value, LLVMGetParamParent(array->root)))
            continue;
        LLVMValueRef value = LLVMBuildIntCast2(builder, term->value, lw_int_type(32), true, "");
        LLVMValueRef elements = LLVMBuildMul(builder, value, lw_int32(term->scale / array->element_size), "");
        index = LLVMBuildAdd(builder, index, elements, "");
    }
    return index;
}

/* The id stays out of the division, which would hide its stride. */
static void move_access(const local_array *array, const lw_divergence *analysis, LLVMValueRef access) {
    LLVMBuilderRef builder = lw_builder_before(access);
    lw_address address = lw_split_address(lw_address_of(access), true);
    bool is_in_own_row = stride_of(analysis, &address) == array->row_length * array->element_size;
    LLVMValueRef index = build_index(builder, array, &address, is_in_own_row);

    /* An index may reach back into earlier work-items' rows, and the division must round down all the same. */
    index = LLVMBuildAdd(builder, index, lw_int32(LW_CPU_MAX_GROUP_SIZE * array->row_length), "");
    LLVMValueRef row = LLVMBuildUDiv(builder, index, lw_int32(array->row_length), "");
    LLVMValueRef column = LLVMBuildURem(builder, index, lw_int32(array->row_length), "");
    LLVMValueRef place = LLVMBuildMul(builder, column, lw_int32(array->length / array->row_length), "");
    place = LLVMBuildAdd(builder, place, LLVMBuildSub(builder, row, lw_int32(LW_CPU_MAX_GROUP_SIZE), ""), "");

    LLVMTypeRef element = LLVMArrayType2(lw_int_type(8), array->element_size);
    LLVMValueRef pointer = array->root, id = LLVMGetParam(lw_function_of(access), LW_INPUT_ID);
    if (is_in_own_row)
        pointer = LLVMBuildGEP2(builder, element, pointer, &id, 1, "");
    LLVMSetOperand(access, lw_opcode(access) == LLVMStore, LLVMBuildGEP2(builder, element, pointer, &place, 1, ""));
    LLVMSetAlignment(access, LW_MIN(LLVMGetAlignment(access), array->element_size & -array->element_size));
}

void lw_transpose_local_rows(lw_unit *unit) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    if (lw_usual_width(unit) == 1 || unit->debug || !lw_walks_groups(cpu) || cpu->variant.facts & LW_CPU_CHECKED)
        return;
    const lw_divergence *analysis = NULL;
    bool has_moved = false;
    for (size_t i = 0; i < cpu->local_variables.count; i++) {
        local_array array = {.root = lw_local_variable(unit, i)};
        if (!analysis) {
            lw_canonicalize(unit, unit->root);
            analysis = lw_analyze_group(unit, unit->root);
        }
        if (!lw_find_plain_accesses(array.root, &array.accesses) || !array.accesses.count)
            continue;
        array.element_size = (int64_t)lw_size_of(unit->module, lw_accessed_type(array.accesses.items[0]));
        array.length = (int64_t)lw_size_of(unit->module, cpu->local_types[i]) / array.element_size;
        if (!find_rows(unit, analysis, &array))
            continue;
        lw_each (LLVMValueRef, access, &array.accesses)
            move_access(&array, analysis, access);
        has_moved = true;
    }
    if (has_moved)
        lw_run_llvm_on(unit, unit->root, "instsimplify,early-cse,loop-mssa(licm),adce");
}
