/* Answers the primitives that ask about the machine, the range and the work-item: with constants where the variant
 * has them, before inlining so that it can prune; and afterwards from the inputs of the function that asks. */
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/cpu/state/frames.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/dimension_queries.h"

#include <stddef.h>

/* A sub-group of one work-item needs no lanes. */
static void exchange_with_itself(const lw_unit *unit) {
    lw_list calls = lw_calls_of(unit, "__lw_sub_group_shuffle");
    lw_each (LLVMValueRef, call, &calls)
        lw_replace(call, LLVMGetOperand(call, 0));
    calls = lw_calls_of(unit, "__lw_sub_group_ballot");
    lw_each (LLVMValueRef, call, &calls) {
        LLVMBuilderRef builder = lw_builder_before(call);
        LLVMValueRef vote = LLVMBuildIsNotNull(builder, LLVMGetOperand(call, 0), "");
        lw_replace(call, LLVMBuildZExt(builder, vote, LLVMTypeOf(call), ""));
    }
}

void lw_fold_constant_queries(lw_unit *unit) {
    if (unit->info->required_sub_group_size == 1)
        exchange_with_itself(unit);
    lw_fold_query(unit, "__lw_work_dim", lw_cpu(unit)->variant.work_dim);
    lw_fold_query(unit, "__lw_has_fma", lw_cpu(unit)->isa->has_fma);
    lw_fold_query(unit, "__lw_has_exponent_instructions", lw_cpu(unit)->isa->has_exponent_instructions);
    lw_fold_query(unit, "__lw_has_tensor_cores", false);
    lw_fold_query(unit, "__lw_estimate_bits", lw_cpu(unit)->isa->estimate_bits);
    lw_fold_query(unit, "__lw_sub_group_width", unit->sub_group_size);
}

typedef struct {
    const lw_unit *unit;
    LLVMBuilderRef builder;
} site;

static LLVMValueRef input(const site *s, unsigned position) {
    return LLVMGetParam(LLVMGetBasicBlockParent(LLVMGetInsertBlock(s->builder)), position);
}

static LLVMValueRef from_launch(const site *s, size_t field, unsigned d, uint64_t least, uint64_t bound) {
    LLVMValueRef value = lw_read_launch(s->builder, input(s, LW_INPUT_LAUNCH), field + d * sizeof(uint64_t));
    LLVMMetadataRef range[] = {LLVMValueAsMetadata(lw_int64(least)), LLVMValueAsMetadata(lw_int64(bound))};
    if (bound)
        lw_set_metadata(value, "range", LLVMMDNodeInContext2(lw_context(), range, LW_COUNT(range)));
    return value;
}

static LLVMValueRef global_size(const site *s, unsigned d) {
    return from_launch(s, offsetof(lw_cpu_launch, global_size), d, 1, lw_range_limit(s->unit));
}

static LLVMValueRef group_count(const site *s, unsigned d) {
    return from_launch(s, offsetof(lw_cpu_launch, group_count), d, 1, lw_range_limit(s->unit));
}

static LLVMValueRef global_offset(const site *s, unsigned d) {
    if (lw_cpu(s->unit)->variant.facts & LW_CPU_ZERO_OFFSET)
        return lw_int64(0);
    return from_launch(s, offsetof(lw_cpu_launch, global_offset), d, 0, lw_range_limit(s->unit));
}

static LLVMValueRef enqueued_local_size(const site *s, unsigned d) {
    uint32_t size = lw_cpu(s->unit)->variant.size[d];
    return size ? lw_int64(size) : from_launch(s, offsetof(lw_cpu_launch, local_size), d, 1, LW_CPU_MAX_GROUP_SIZE + 1);
}

static LLVMValueRef local_size(const site *s, unsigned d) {
    if (d >= lw_cpu(s->unit)->variant.work_dim)
        return lw_int64(1);
    return lw_cpu(s->unit)->variant.size[d] ? enqueued_local_size(s, d) : input(s, LW_INPUT_LOCAL_SIZE + d);
}

static LLVMValueRef unflatten(const site *s, unsigned d) {
    LLVMTypeRef word = lw_int_type(32);
    LLVMValueRef id = LLVMBuildTrunc(s->builder, input(s, LW_INPUT_ID), word, "");
    for (unsigned inner = 0; inner < d; inner++)
        id = LLVMBuildUDiv(s->builder, id, LLVMBuildTrunc(s->builder, local_size(s, inner), word, ""), "");
    if (d + 1 < lw_cpu(s->unit)->variant.work_dim)
        id = LLVMBuildURem(s->builder, id, LLVMBuildTrunc(s->builder, local_size(s, d), word, ""), "");
    return LLVMBuildZExt(s->builder, id, lw_int_type(64), "");
}

static LLVMValueRef local_id(const site *s, unsigned d) {
    if (lw_cpu(s->unit)->variant.size[d] == 1)
        return lw_int64(0);
    if (lw_cpu(s->unit)->traversal == LW_FLAT_GROUPS)
        return unflatten(s, d);
    LLVMValueRef id = input(s, LW_INPUT_ID + d);
    return lw_walks_groups(lw_cpu(s->unit)) ? id : LLVMBuildURem(s->builder, id, local_size(s, d), "");
}

static LLVMValueRef group_id(const site *s, unsigned d) {
    if (lw_walks_groups(lw_cpu(s->unit)))
        return input(s, LW_INPUT_GROUP + d);
    return LLVMBuildUDiv(s->builder, input(s, LW_INPUT_ID + d), local_size(s, d), "");
}

static LLVMValueRef global_id(const site *s, unsigned d) {
    LLVMValueRef id = input(s, LW_INPUT_ID + d);
    if (lw_walks_groups(lw_cpu(s->unit))) {
        LLVMValueRef within_group = local_id(s, d), size = enqueued_local_size(s, d);
        LLVMValueRef first = LLVMBuildNUWMul(s->builder, group_id(s, d), size, "");
        id = LLVMBuildNUWAdd(s->builder, first, within_group, "");
    }
    return LLVMBuildNUWAdd(s->builder, id, global_offset(s, d), "");
}

static LLVMValueRef answer_in_dimension(const lw_unit *unit, LLVMValueRef call, lw_dimension_query query, unsigned d) {
    static LLVMValueRef (*const answers[])(const site *s, unsigned d) = {
        [LW_GLOBAL_ID] = global_id, [LW_GLOBAL_SIZE] = global_size, [LW_GLOBAL_OFFSET] = global_offset,
        [LW_LOCAL_ID] = local_id,   [LW_LOCAL_SIZE] = local_size,   [LW_ENQUEUED_LOCAL_SIZE] = enqueued_local_size,
        [LW_GROUP_ID] = group_id,   [LW_GROUP_COUNT] = group_count,
    };
    return answers[query](&(site){unit, lw_builder_before(call)}, d);
}

static void answer_other_queries(const lw_unit *unit) {
    lw_list calls = lw_calls_of(unit, "__lw_image_format");
    lw_each (LLVMValueRef, call, &calls)
        lw_replace(call, LLVMBuildLoad2(lw_builder_before(call), lw_int_type(32), LLVMGetOperand(call, 0), ""));
    calls = lw_calls_of(unit, "__lw_printf_buffer");
    lw_each (LLVMValueRef, call, &calls) {
        site s = {unit, lw_builder_before(call)};
        LLVMValueRef address = from_launch(&s, offsetof(lw_cpu_launch, printf_buffer), 0, 0, 0);
        lw_replace(call, LLVMBuildIntToPtr(s.builder, address, LLVMTypeOf(call), ""));
    }
}

static void pass_local_variables(const lw_unit *unit) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    for (size_t i = 0; i < cpu->local_variables.count; i++) {
        LLVMValueRef global = cpu->local_variables.items[i];
        LLVMValueRef parameter = LLVMGetParam(unit->root, LW_INPUT_ARGUMENTS + cpu->argument_count + i);
        lw_expand_constant_users(global);
        LLVMBuilderRef entry = lw_builder_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(unit->root)));
        lw_replace_uses_in(unit->root, global, lw_align_within_slack(entry, global, parameter));
    }
}

/* LLVM assumes that a call leaves a `noalias` parameter's memory alone unless it is handed the pointer. */
static void show_memory_to(const lw_unit *unit, const char *barrier) {
    lw_list calls = lw_calls_of(unit, barrier), pointers = {0};
    for (unsigned i = LW_INPUT_ARGUMENTS; i < LLVMCountParams(unit->root); i++)
        if (lw_find_attribute(unit->root, i + 1, "noalias"))
            lw_push(&pointers, LLVMGetParam(unit->root, i));
    lw_each (LLVMValueRef, call, &calls) {
        LLVMTypeRef variadic = LLVMFunctionType(lw_void_type(), NULL, 0, true);
        LLVMValueRef callee = lw_declare(unit->module, lw_format("%s.over", barrier), variadic);
        lw_add_attribute(callee, LLVMAttributeFunctionIndex, "convergent");
        lw_add_attribute(callee, LLVMAttributeFunctionIndex, "nounwind");
        lw_add_attribute(callee, LLVMAttributeFunctionIndex, "willreturn");
        lw_call(lw_builder_before(call), callee, (LLVMValueRef *)pointers.items, pointers.count);
        LLVMInstructionEraseFromParent(call);
    }
}

static bool orders_memory(LLVMValueRef instruction) {
    return lw_may_signal(instruction) || lw_role_of(instruction) == LW_ONCE;
}

/* For the same reason, an access could be moved past a real call that takes a lock or keeps work-items in step. */
static void doubt_noalias_around_calls(const lw_unit *unit) {
    lw_list functions = lw_call_tree(unit->root);
    bool has_ordering_call = false;
    for (size_t i = 1; i < functions.count; i++)
        lw_each_in_function (instruction, functions.items[i])
            has_ordering_call |= orders_memory(instruction);
    lw_each (LLVMValueRef, function, &functions)
        for (unsigned i = LW_INPUT_ARGUMENTS; has_ordering_call && i < LLVMCountParams(function); i++)
            lw_remove_attribute(function, i + 1, "noalias");
}

void lw_answer_queries(lw_unit *unit) {
    lw_answer_dimension_queries(unit, lw_cpu(unit)->variant.work_dim, answer_in_dimension);
    answer_other_queries(unit);
    pass_local_variables(unit);
    doubt_noalias_around_calls(unit);
    show_memory_to(unit, "__lw_barrier");
    show_memory_to(unit, "__lw_sub_group_barrier");
    show_memory_to(unit, LW_32_IN_STEP);
    show_memory_to(unit, LW_16_IN_STEP);
    show_memory_to(unit, LW_SUB_GROUP_IN_STEP);
}
