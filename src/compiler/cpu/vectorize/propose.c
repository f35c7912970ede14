/* The proposals are the tactics that differ from the present one in one respect. The driver goes on from whichever
 * wins, so it climbs to those that are further away. */
#include "compiler/cpu/vectorize/propose.h"

#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/state/frames.h"
#include "compiler/cpu/vectorize/refill.h"
#include "compiler/cpu/vectorize/region.h"

#include <math.h>
#include <string.h>

enum {
    HEAVY_SHARE = 4,           /* a region counts as heavy from this part of the heaviest one's weight */
    LARGEST_PROPOSED = 40000,  /* instructions, in all parts together */
    LARGEST_PRIVATE = 1 << 18, /* bytes, for all lanes together */
    MOST_CANDIDATES = 24,
};

static const double least_promise = 0.4;

static bool is_atomic(LLVMValueRef instruction) {
    return lw_address_of(instruction) && LLVMIsAtomic(instruction);
}

/* An update of an integer that nobody looks at, and that commutes with others of its kind. */
static bool is_blind_update(LLVMValueRef instruction) {
    return lw_opcode(instruction) == LLVMAtomicRMW && !LLVMGetFirstUse(instruction) &&
           lw_is_kind(LLVMTypeOf(instruction), LLVMIntegerTypeKind) &&
           LLVMGetAtomicRMWBinOp(instruction) != LLVMAtomicRMWBinOpXchg;
}

static LLVMAtomicRMWBinOp kind_of_update(LLVMValueRef update) {
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(update);
    return operation == LLVMAtomicRMWBinOpSub ? LLVMAtomicRMWBinOpAdd : operation;
}

static bool commute(LLVMValueRef one, LLVMValueRef other) {
    return kind_of_update(one) == kind_of_update(other) ||
           !lw_may_overlap(lw_object_of(lw_address_of(one)), lw_object_of(lw_address_of(other)));
}

static bool observes_order(const lw_unit *unit) {
    lw_list instructions = lw_instructions_below(unit->root), updates = {0};
    lw_each (LLVMValueRef, instruction, &instructions) {
        if (is_blind_update(instruction))
            lw_push(&updates, instruction);
        else if (is_atomic(instruction))
            return true;
    }
    lw_each (LLVMValueRef, one, &updates)
        lw_each (LLVMValueRef, other, &updates)
            if (!commute(one, other))
                return true;
    return false;
}

bool lw_may_have_alternatives(const lw_unit *unit) {
    return !unit->is_quick && unit->effort == LW_EFFORT_FULL && !observes_order(unit);
}

static double weight_of(const lw_cpu_state *cpu, const lw_region *region) {
    const lw_costs *costs = cpu->isa->costs;
    double weight = 0;
    lw_each_node (node, lw_build_cfg(region->function))
        lw_each_instruction (instruction, node->block)
            weight += (lw_is_real_call(instruction) ? costs->real_call : 1) * pow(costs->loop_rounds, node->depth);
    return region->limit ? weight / HEAVY_SHARE : weight;
}

/* A step back to an earlier region closes a loop around those between. */
static void weigh_loops_of_regions(const lw_cpu_state *cpu, double *weights) {
    size_t first_in_loop = cpu->regions.count;
    for (size_t i = cpu->regions.count; i-- > 0;) {
        const lw_region *region = cpu->regions.items[i];
        lw_each (const lw_region *, next, &region->successors)
            first_in_loop = LW_MIN(first_in_loop, next->index);
        if (first_in_loop <= i)
            weights[i] *= cpu->isa->costs->loop_rounds;
    }
}

lw_list lw_heavy_regions(const lw_unit *unit) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    double *weights = lw_new(double, cpu->regions.count);
    lw_each (const lw_region *, region, &cpu->regions)
        weights[region->index] = region->runs_once ? 0 : weight_of(cpu, region);
    weigh_loops_of_regions(cpu, weights);
    size_t heaviest = 0;
    for (size_t i = 0; i < cpu->regions.count; i++)
        heaviest = weights[i] > weights[heaviest] ? i : heaviest;
    lw_list heavy = {0};
    lw_push(&heavy, cpu->regions.items[heaviest]);
    for (size_t i = 0; i < cpu->regions.count; i++)
        if (i != heaviest && weights[i] * HEAVY_SHARE >= weights[heaviest])
            lw_push(&heavy, cpu->regions.items[i]);
    return heavy;
}

typedef struct {
    lw_tactic tactic;
    double promise; /* only its order among the others' means anything */
} candidate;

typedef struct {
    lw_unit *unit;
    const lw_region *region;
    const lw_weighing *weighing;
    candidate candidates[MOST_CANDIDATES];
    unsigned count;
} proposer;

static lw_tactic tactic_of(const lw_unit *unit, const lw_region *region) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    lw_tactic tactic = {LW_FORM_OWN, {region->lanes.parts[0], region->lanes.parts[1]}, cpu->tactic.walks_in_bands};
    if (cpu->keeps_vectors)
        return tactic;
    if (cpu->tactic.form == LW_FORM_REFILL && lw_can_refill(unit, region))
        return cpu->tactic;
    for (tactic.form = LW_FORM_X; tactic.form < LW_FORM_SCALAR; tactic.form++) {
        lw_lanes tile = lw_tile_of_tactic(unit, region, tactic);
        if (lw_is_same_tile(&tile, &region->lanes))
            break;
    }
    return tactic;
}

/* Whether the region's extents have room for the tactic, and no simpler form gives the same tile. */
static bool is_distinct(const proposer *p, lw_tactic tactic, const lw_lanes *tile) {
    if (tile->parts[0] != tactic.parts[0] || tile->parts[1] != tactic.parts[1])
        return false;
    if (tactic.form >= LW_FORM_REFILL)
        return tactic.form != LW_FORM_REFILL || !tactic.parts[1];
    lw_lanes plain = lw_tile_of_tactic(p->unit, p->region, (lw_tactic){.form = LW_FORM_X});
    bool has_plain_vector = memcmp(plain.vector, tile->vector, sizeof plain.vector) == 0;
    return tactic.form == LW_FORM_X || (!has_plain_vector && lw_vector_bits(tile) >= lw_vector_bits(&plain));
}

static bool is_affordable(const proposer *p, const lw_lanes *tile) {
    size_t size = lw_instructions_below(p->region->function).count << (tile->parts[0] + tile->parts[1]);
    size_t private_size = lw_private_size(p->region->function) << lw_lane_bits(tile);
    return size <= LARGEST_PROPOSED && private_size <= LARGEST_PRIVATE;
}

/* Where the model has an opinion, it counts for something. */
static void offer(proposer *p, lw_tactic tactic, double promise) {
    if (tactic.parts[0] + tactic.parts[1] > LW_MOST_PART_BITS)
        return;
    lw_lanes tile = lw_tile_of_tactic(p->unit, p->region, tactic);
    if (!is_distinct(p, tactic, &tile) || !is_affordable(p, &tile))
        return;
    double own_cost = lw_weighed_cost(p->weighing, &p->region->lanes), cost = lw_weighed_cost(p->weighing, &tile);
    if (own_cost && cost && tactic.form != LW_FORM_OWN)
        promise *= sqrt(own_cost / cost);
    if (promise >= least_promise)
        p->candidates[p->count++] = (candidate){tactic, promise};
}

static void offer_parts(proposer *p, lw_tactic own, int more_along_x, int more_along_y, double promise) {
    int along_x = (int)own.parts[0] + more_along_x, along_y = (int)own.parts[1] + more_along_y;
    if (along_x >= 0 && along_y >= 0)
        offer(p, (lw_tactic){own.form, {along_x, along_y}, own.walks_in_bands}, promise);
}

/* With the parts that the model likes best for it. */
static void offer_form(proposer *p, lw_tactic own, lw_form form, double promise) {
    if (form == own.form)
        return;
    lw_tactic best = {form, .walks_in_bands = own.walks_in_bands};
    double least_cost = INFINITY;
    lw_each (const lw_weighed_tile *, each, &p->weighing->tiles) {
        lw_tactic tactic = {form, {each->lanes.parts[0], each->lanes.parts[1]}, own.walks_in_bands};
        lw_lanes tile = lw_tile_of_tactic(p->unit, p->region, tactic);
        if (form < LW_FORM_REFILL && each->cost < least_cost && lw_is_same_tile(&tile, &each->lanes)) {
            best = tactic;
            least_cost = each->cost;
        }
    }
    offer(p, best, promise);
}

/* It could be waiting for a group that bands would run after it. */
static bool polls_global_memory(const lw_unit *unit) {
    lw_list instructions = lw_instructions_below(unit->root);
    lw_each (LLVMValueRef, instruction, &instructions)
        if (lw_may_poll(instruction) && !lw_points_to(lw_address_of(instruction), LW_LOCAL))
            return true;
    return false;
}

/* The figures follow how often each kind of step has won, on the kernels of `bench` and of real programs. */
static void offer_neighbours(proposer *p, lw_tactic own) {
    const lw_cpu_state *cpu = lw_cpu(p->unit);
    offer_parts(p, own, 1, 0, 1.0);
    offer_parts(p, own, 0, 1, 0.95);
    offer_parts(p, own, -1, 0, 0.9);
    offer_parts(p, own, 0, -1, 0.85);
    offer_parts(p, own, 2, 0, 0.75);
    offer_parts(p, own, 0, 2, 0.65);
    offer_parts(p, own, -1, 1, 0.7);
    offer_parts(p, own, 1, -1, 0.7);
    offer_form(p, own, LW_FORM_X, 1.0);
    offer_form(p, own, LW_FORM_SCALAR, 0.9);
    if (p->weighing->gathers) {
        offer_form(p, own, LW_FORM_Y, 1.1);
        offer_form(p, own, LW_FORM_SQUARE, 0.6);
    }
    if (lw_can_refill(p->unit, p->region))
        offer_form(p, own, LW_FORM_REFILL, 1.1);
    if (cpu->has_vector_types)
        offer_form(p, own, LW_FORM_OWN, p->weighing->gathers ? 0.9 : 0.55);
    if (cpu->variant.work_dim > 1 && !polls_global_memory(p->unit))
        offer(p, (lw_tactic){own.form, {own.parts[0], own.parts[1]}, !own.walks_in_bands}, 0.7);
}

static lw_tactic take_most_promising(proposer *p) {
    candidate *best = p->candidates;
    for (candidate *each = p->candidates; each < p->candidates + p->count; each++)
        best = each->promise > best->promise ? each : best;
    lw_tactic taken = best->tactic;
    *best = p->candidates[--p->count];
    return taken;
}

void lw_propose_tactics(lw_unit *unit, const lw_region *region, const lw_weighing *weighing) {
    lw_proposals *proposals = &unit->proposals;
    lw_tactic own = tactic_of(unit, region);
    proposer p = {unit, region, .weighing = weighing};
    proposals->own = lw_name_tactic(own);
    offer_neighbours(&p, own);
    while (p.count && proposals->tactic_count < LW_MOST_TACTICS)
        proposals->tactics[proposals->tactic_count++] = lw_name_tactic(take_most_promising(&p));
}
