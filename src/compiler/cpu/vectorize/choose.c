/* A region's lanes are forced by what it does, ruled out, set by the user or a tactic, or else left to the cost model.
 */
#include "compiler/cpu/vectorize/choose.h"

#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/state/frames.h"
#include "compiler/cpu/vectorize/propose.h"
#include "compiler/cpu/vectorize/region.h"
#include "compiler/ir/reply.h"
#include "compiler/passes/budget.h"

enum { LARGEST_PRIVATE = 1 << 20 };

typedef struct {
    const char *reason; /* NULL where there is none */
    LLVMValueRef where; /* or NULL */
} obstacle;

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
            if (!lw_has_only_scalars(instruction) && !is_same_in_all_lanes(analysis, instruction))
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
    unsigned vector_bits = lw_bits_to_cover(unit->sub_group_size), register_lanes = lw_cpu(unit)->isa->vector_bytes / 4;
    if (!lw_exchanges_in_sub_groups(region->function) && unit->sub_group_size > register_lanes) {
        /* As parts, a long sub-group's rows can share their values. */
        vector_bits = lw_bits_to_cover(register_lanes);
        talking = LW_MAX(talking, unit->sub_group_size);
    }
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

/* How a region came by its tile. */
typedef struct {
    const char *reason;
    const lw_weighing *weighing; /* NULL unless the cost model had a say */
} decision;

static lw_lanes obey_tactic(const lw_unit *unit, const lw_region *region, const lw_cfg *cfg) {
    lw_tactic tactic = lw_cpu(unit)->tactic;
    lw_lanes tile = lw_tile_of_tactic(unit, region, tactic);
    bool has_scalar_parts = !lw_vector_bits(&tile) && lw_lane_bits(&tile);
    if (has_scalar_parts && !lw_allows_scalar_parts(lw_analyze_region(unit, region, cfg, tile, false, true)))
        return (lw_lanes){0};
    return tile;
}

static const char *explain_cheapest(const lw_weighing *weighing) {
    const lw_weighed_tile *cheapest = lw_cheapest_tile(weighing, NULL), *next = lw_cheapest_tile(weighing, cheapest);
    const char *tile = lw_describe_tile(&cheapest->lanes);
    if (!next)
        return lw_format("no tile but %s is within the limits of size", tile);
    return lw_format("the cost model expects %s to take %.0f%% less time than %s", tile,
                     100 * (1 - cheapest->cost / next->cost), lw_describe_tile(&next->lanes));
}

static decision consult_model(lw_unit *unit, lw_region *region, const lw_cfg *cfg, lw_lanes widest, bool is_heavy) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    const lw_weighing *weighing = lw_weigh_tiles(unit, region, cfg, widest);
    if (is_heavy && cpu->tactic.form != LW_FORM_OF_MODEL) {
        region->lanes = obey_tactic(unit, region, cfg);
        return (decision){lw_format("the tactic %s was asked for", unit->alternative->tactic.name), weighing};
    }
    region->lanes = lw_cheapest_tile(weighing, NULL)->lanes;
    if (!lw_vector_bits(&region->lanes))
        lw_remark_on(unit, NULL, "scalar",
                     cpu->keeps_vectors ? "the kernel's own vector types fill the registers"
                                        : "lanes across work-items would cost more than they gain");
    return (decision){explain_cheapest(weighing), weighing};
}

static decision choose_freely(lw_unit *unit, lw_region *region, bool is_heavy) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    obstacle found = {reason_against_lanes(unit, region), NULL};
    lw_lanes widest = lw_widest_tile(unit, region, 0, lw_native_width(unit));
    if (!found.reason && !lw_vector_bits(&widest))
        return (decision){.reason = "there is only one work-item to run"};
    const lw_cfg *cfg = lw_build_cfg(region->function);
    if (!found.reason && !cpu->keeps_vectors)
        found = find_obstacle(unit, region, lw_analyze_region(unit, region, cfg, widest, true, false), false);
    if (found.reason) {
        lw_remark_on(unit, found.where, "scalar", found.reason);
        return (decision){.reason = found.reason};
    }
    if (!cpu->variant.width)
        return consult_model(unit, region, cfg, widest, is_heavy);
    region->lanes = tile_of_width(unit, widest);
    return (decision){.reason = lw_format("a width of %u was asked for", cpu->variant.width)};
}

static decision choose_tile(lw_unit *unit, lw_region *region, bool is_heavy) {
    if (unit->prints_costs)
        lw_text_format(&unit->printed, "%s, region %u\n", unit->info->name, region->index);
    unsigned talking = lw_items_talking(unit, region->function);
    bool is_forced = talking || lw_exchanges_in_sub_groups(region->function);
    decision made = {.reason =
                         talking ? "its work-items talk to each other without a barrier" : "a sub-group is one vector"};
    if (is_forced)
        impose_lanes(unit, region, talking);
    else
        made = choose_freely(unit, region, is_heavy);
    if (unit->prints_costs)
        lw_text_format(&unit->printed, "  %s: %s\n", is_forced ? "needed" : "chosen", lw_describe_tile(&region->lanes));
    return made;
}

/* Each region is judged as if all took as many parts, so the budget pays only at the end. */
void lw_choose_lanes(lw_unit *unit) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    /* Without barriers, the whole function is canonical already. */
    lw_each (lw_region *, region, &cpu->regions)
        if (cpu->has_barriers && !region->runs_once)
            lw_canonicalize(unit, region->function);
    lw_list heavy = lw_heavy_regions(unit);
    size_t parts_size = 0;
    int widest_bits = -1;
    lw_each (lw_region *, region, &cpu->regions) {
        if (region->runs_once)
            continue;
        decision made = choose_tile(unit, region, lw_contains(&heavy, region));
        if (region == heavy.items[0] && made.weighing && cpu->has_alternatives)
            lw_propose_tactics(unit, region, made.weighing);
        if ((int)lw_lane_bits(&region->lanes) > widest_bits) {
            widest_bits = (int)lw_lane_bits(&region->lanes);
            unit->width_reason = made.reason;
        }
        unsigned further_parts = (1U << (lw_lane_bits(&region->lanes) - lw_vector_bits(&region->lanes))) - 1;
        if (further_parts)
            parts_size += further_parts * lw_instructions_below(region->function).count;
    }
    lw_spend(unit, LW_FOR_TILES, parts_size);
}
