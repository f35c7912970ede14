/* A region's lanes are forced by what it does, ruled out, set by the user, or else left to the cost model. */
#include "compiler/cpu/vectorize/choose.h"

#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/state/frames.h"
#include "compiler/cpu/vectorize/region.h"
#include "compiler/cpu/vectorize/tiles.h"
#include "compiler/ir/reply.h"
#include "compiler/passes/budget.h"

enum { LARGEST_PRIVATE = 1 << 20 };

typedef struct {
    const char *reason; /* NULL where there is none */
    LLVMValueRef where; /* or NULL */
} obstacle;

/* The pair that a compare-and-swap or an overflow test gives counts as two scalars. */
static bool has_only_scalars(LLVMValueRef instruction) {
    LLVMOpcode opcode = lw_opcode(instruction);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    bool gives_pair = (opcode == LLVMAtomicCmpXchg || opcode == LLVMCall) && lw_is_kind(type, LLVMStructTypeKind);
    for (unsigned i = 0; opcode != LLVMExtractValue && i < lw_operand_count(instruction); i++)
        if (!lw_is_scalar(LLVMTypeOf(LLVMGetOperand(instruction, i))))
            return false;
    return gives_pair || lw_is_scalar(type);
}

static bool is_same_in_all_lanes(const lw_divergence *analysis, LLVMValueRef instruction) {
    /* Private arrays get an address for each lane only once the lanes are chosen. */
    LLVMValueRef address = lw_address_of(instruction), object = address ? lw_object_of(address) : NULL;
    bool may_be_private = address && (!object || LLVMIsAAllocaInst(object));
    if (may_be_private || lw_role_of(instruction) == LW_SERIAL)
        return false;
    for (unsigned i = 0; i < lw_operand_count(instruction); i++)
        if (!lw_is_uniform(analysis, LLVMGetOperand(instruction, i)))
            return false;
    return lw_is_uniform(analysis, instruction);
}

static obstacle find_obstacle_in_code(const lw_divergence *analysis, bool may_wait) {
    lw_each_node (node, analysis->cfg) {
        lw_each_instruction (instruction, node->block) {
            if (!has_only_scalars(instruction) && !is_same_in_all_lanes(analysis, instruction))
                return (obstacle){"an operation has no vector form", instruction};
            if (!may_wait && lw_waiting_loop(analysis, node, instruction))
                return (obstacle){"work-items may wait for each other in this loop", instruction};
        }
    }
    return (obstacle){0};
}

/* In a region, and in the kept functions below it. */
static obstacle find_obstacle(const lw_unit *unit, const lw_region *region, const lw_divergence *analysis,
                              bool may_wait) {
    obstacle found = find_obstacle_in_code(analysis, may_wait);
    lw_list functions = lw_call_tree(region->function);
    for (size_t i = 1; !found.reason && i < functions.count; i++)
        found = find_obstacle_in_code(lw_analyze_group(unit, functions.items[i]), may_wait);
    return found;
}

static const char *reason_against_lanes(const lw_unit *unit, const lw_region *region) {
    if (lw_cpu(unit)->variant.width == 1)
        return "a width of 1 was asked for";
    if (!unit->optimize)
        return "optimization is off";
    if (lw_most_lanes(unit) == 1)
        return "the launch has too few work-items to fill both cores and lanes";
    if (lw_private_size(region->function) > LARGEST_PRIVATE)
        return "its private arrays are too large to have one for each lane";
    return NULL;
}

/* The parts are shared out between the first two dimensions. */
static lw_lanes tile_of_width(const lw_unit *unit, lw_lanes widest) {
    unsigned part_bits = lw_bits_to_cover(lw_cpu(unit)->variant.width / lw_native_width(unit));
    widest.parts[1] = LW_MIN(widest.parts[1], part_bits / 2);
    widest.parts[0] = LW_MIN(widest.parts[0], part_bits - widest.parts[1]);
    return widest;
}

/* The result depends on these lanes, so neither the costs nor the settings have a say. A sub-group is one vector. */
static void impose_lanes(lw_unit *unit, lw_region *region, unsigned talking) {
    unsigned vector_bits = lw_bits_to_cover(unit->sub_group_size);
    unsigned step_bits = lw_bits_to_cover(region->extent[0] ? LW_MIN(region->extent[0], talking) : talking);
    region->lanes = (lw_lanes){.vector = {vector_bits}};
    region->is_in_step = step_bits > vector_bits;
    if (region->is_in_step)
        region->lanes.parts[0] = step_bits - vector_bits;

    const lw_cfg *cfg = lw_build_cfg(region->function);
    const lw_divergence *analysis = lw_analyze_region(unit, region, cfg, region->lanes, true, false);
    obstacle found = find_obstacle(unit, region, analysis, true);
    if (found.reason)
        lw_fatal("line %u: work-items must run in step here, but %s", LLVMGetDebugLocLine(found.where), found.reason);
    if (lw_lane_bits(&region->lanes))
        lw_take_turns(unit, analysis);
}

static void choose_freely(lw_unit *unit, lw_region *region) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    obstacle found = {reason_against_lanes(unit, region), NULL};
    lw_lanes widest = lw_widest_tile(unit, region, 0, lw_native_width(unit));
    if (!found.reason && !lw_vector_bits(&widest))
        return;
    const lw_cfg *cfg = lw_build_cfg(region->function);
    if (!found.reason && !cpu->keeps_vectors)
        found = find_obstacle(unit, region, lw_analyze_region(unit, region, cfg, widest, true, false), false);
    if (found.reason) {
        lw_remark_on(unit, found.where, "scalar", found.reason);
        return;
    }
    region->lanes = cpu->variant.width ? tile_of_width(unit, widest) : lw_cheapest_tile(unit, region, cfg, widest);
    if (!lw_vector_bits(&region->lanes))
        lw_remark_on(unit, NULL, "scalar",
                     cpu->keeps_vectors ? "the kernel's own vector types fill the registers"
                                        : "lanes across work-items would cost more than they gain");
}

/* Each region is judged as if all took as many parts, so the budget pays only at the end. */
void lw_choose_lanes(lw_unit *unit) {
    size_t parts_size = 0;
    lw_each (lw_region *, region, &lw_cpu(unit)->regions) {
        if (region->runs_once)
            continue;
        /* The whole function is canonical already. */
        if (lw_cpu(unit)->has_barriers)
            lw_canonicalize(unit, region->function);
        if (unit->prints_costs)
            lw_text_format(&unit->printed, "%s, region %u\n", unit->info->name, region->index);
        unsigned talking = lw_items_talking(unit, region->function);
        bool is_forced = talking || lw_exchanges_in_sub_groups(region->function);
        if (is_forced)
            impose_lanes(unit, region, talking);
        else
            choose_freely(unit, region);
        unsigned further_parts = (1U << (lw_lane_bits(&region->lanes) - lw_vector_bits(&region->lanes))) - 1;
        if (further_parts)
            parts_size += further_parts * lw_instructions_below(region->function).count;
        if (unit->prints_costs)
            lw_text_format(&unit->printed, "  %s: %s\n", is_forced ? "needed" : "chosen",
                           lw_describe_tile(&region->lanes));
    }
    lw_spend(unit, LW_FOR_TILES, parts_size);
}
