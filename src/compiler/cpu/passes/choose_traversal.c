/* Settles what the ids of the work-item's function mean (lw_traversal), and tells LLVM their bounds. */
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/cpu/vectorize/region.h"

/* How many neighbours the kernel relies on to run together. */
static unsigned items_in_step(const lw_unit *unit) {
    unsigned talking = lw_items_talking(unit, unit->root);
    bool has_lanes = talking || lw_exchanges_in_sub_groups(unit->root);
    return has_lanes ? LW_MAX(talking, unit->sub_group_size) : 1;
}

static lw_traversal choose_traversal(const lw_unit *unit) {
    const uint32_t *size = lw_cpu(unit)->variant.size;
    unsigned in_step = items_in_step(unit);
    bool has_rows = size[0] ? size[1] * size[2] > 1 : lw_cpu(unit)->variant.work_dim > 1;
    uint32_t total = size[0] * size[1] * size[2];
    if (!lw_observes_group(unit))
        return LW_ITEMS;
    bool is_power_of_two = total && !(total & (total - 1));
    bool items_cooperate = lw_shares_local_memory(unit) || in_step != 1 || lw_cpu(unit)->has_barriers;
    if (is_power_of_two && !items_cooperate)
        return LW_MERGED_GROUPS;
    /* What runs in step goes on from one row into the next, and frames for rows of any length take too much room. */
    bool crosses_rows = size[0] ? size[0] % in_step != 0 : in_step > 1;
    bool has_long_frames = !size[0] && lw_cpu(unit)->has_barriers;
    return has_rows && (crosses_rows || has_long_frames) ? LW_FLAT_GROUPS : LW_GROUPS;
}

static void find_extents(lw_unit *unit) {
    lw_cpu_state *cpu = lw_cpu(unit);
    const uint32_t *size = lw_cpu(unit)->variant.size;
    for (unsigned d = 0; d < 3; d++) {
        if (d >= lw_cpu(unit)->variant.work_dim)
            cpu->extent[d] = 1;
        else if (cpu->traversal == LW_GROUPS)
            cpu->extent[d] = size[d];
        else if (cpu->traversal == LW_FLAT_GROUPS)
            cpu->extent[d] = d == 0 ? size[0] * size[1] * size[2] : 1;
    }
}

static void promise_below(LLVMValueRef function, unsigned position, uint64_t bound) {
    if (!bound)
        return;
    uint64_t zero = 0;
    unsigned kind = LLVMGetEnumAttributeKindForName("range", 5);
    LLVMAttributeRef range = LLVMCreateConstantRangeAttribute(lw_context(), kind, 64, &zero, &bound);
    LLVMAddAttributeAtIndex(function, position + 1, range);
}

static void promise_bounds(const lw_unit *unit, LLVMValueRef function) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    for (unsigned d = 0; d < 3; d++) {
        uint64_t bound = lw_walks_groups(cpu) ? LW_CPU_MAX_GROUP_SIZE : lw_range_limit(unit);
        promise_below(function, LW_INPUT_ID + d, cpu->extent[d] ? cpu->extent[d] : bound);
        promise_below(function, LW_INPUT_GROUP + d, lw_range_limit(unit) / LW_MAX(lw_cpu(unit)->variant.size[d], 1));
        promise_below(function, LW_INPUT_LOCAL_SIZE + d, LW_CPU_MAX_GROUP_SIZE + 1);
    }
}

void lw_choose_traversal(lw_unit *unit) {
    lw_cpu(unit)->traversal = choose_traversal(unit);
    find_extents(unit);
    lw_list functions = lw_call_tree(unit->root);
    lw_each (LLVMValueRef, function, &functions)
        promise_bounds(unit, function);
}
