/* Tries a few tiles against the cost model. One analysis, with as many parts as could ever pay, serves all the tiles
 * that share a vector. */
#include "compiler/cpu/vectorize/tiles.h"

#include "compiler/analysis/instructions.h"
#include "compiler/cpu/state/frames.h"
#include "compiler/cpu/vectorize/cost.h"
#include "compiler/cpu/vectorize/region.h"
#include "compiler/passes/budget.h"

#include <math.h>
#include <string.h>

enum {
    LONGEST_VECTOR = 32,
    /* In instructions, for all parts together. Only a region with a loop may have a large tile. */
    LARGE_TILE = 4000,
    LARGEST_TILE = 32000,
};

typedef struct {
    lw_unit *unit;
    const lw_region *region;
    const lw_cfg *cfg;
    lw_weighing *weighing;
    bool gathers_words; /* and not only bytes, which a longer vector may look up */
} search;

/* Where the extent is not known, what the launch that asked for this variant suggests. */
static uint64_t likely_extent(const lw_cpu_state *cpu, const lw_region *region, unsigned d) {
    enum { MODEST_GROUP = 32, ROW = 64, PLENTY = 1 << 10 };
    if (region->extent[d])
        return region->extent[d];
    if (lw_walks_groups(cpu))
        return d == 0 ? MODEST_GROUP : 1;
    uint32_t least = cpu->traversal == LW_ITEMS ? cpu->variant.size[d] : ROW;
    if (least >= ROW)
        return cpu->variant.work_dim == 1 ? PLENTY : ROW;
    return least > 1 ? 2 * least : 1;
}

/* The vector takes at most `bits_along_x` of its bits from the first dimension. */
static lw_lanes widest_tile(const lw_unit *unit, const lw_region *region, unsigned bits_along_x, unsigned width) {
    lw_lanes lanes = {0};
    unsigned bits_left = lw_bits_to_cover(width);
    for (unsigned d = 0; d < 3; d++) {
        uint64_t extent = likely_extent(lw_cpu(unit), region, d);
        unsigned offered = d == 0 ? LW_MIN(bits_left, bits_along_x) : bits_left;
        lanes.vector[d] = LW_MIN(offered, lw_bits_to_cover(extent));
        bits_left -= lanes.vector[d];
        unsigned bits_that_fit = 63 - __builtin_clzll(extent);
        if (d < 2 && bits_that_fit > lanes.vector[d])
            lanes.parts[d] = LW_MIN(bits_that_fit - lanes.vector[d], LW_MOST_PART_BITS);
    }
    return lanes;
}

lw_lanes lw_widest_tile(const lw_unit *unit, const lw_region *region, unsigned first, unsigned width) {
    return widest_tile(unit, region, first ? 0 : lw_bits_to_cover(width), width);
}

static unsigned longer_width(const lw_unit *unit) {
    return LW_MIN(4 * lw_native_width(unit), LONGEST_VECTOR);
}

static lw_lanes widest_of_form(const lw_unit *unit, const lw_region *region, lw_form form) {
    unsigned native = lw_native_width(unit);
    if (form == LW_FORM_SQUARE)
        return widest_tile(unit, region, LW_DIVIDE_UP(lw_bits_to_cover(native), 2), native);
    if (form == LW_FORM_LONG)
        return lw_widest_tile(unit, region, 0, longer_width(unit));
    return lw_widest_tile(unit, region, form == LW_FORM_Y, form >= LW_FORM_SCALAR ? 1 : native);
}

lw_lanes lw_tile_of_tactic(const lw_unit *unit, const lw_region *region, lw_tactic tactic) {
    lw_lanes tile = widest_of_form(unit, region, tactic.form);
    unsigned room = LW_MAX_LANE_BITS - lw_vector_bits(&tile);
    for (unsigned d = 0; d < 2; d++) {
        tile.parts[d] = LW_MIN(LW_MIN(tile.parts[d], tactic.parts[d]), room);
        room -= tile.parts[d];
    }
    return tile;
}

unsigned lw_most_lanes(const lw_unit *unit) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    if (lw_walks_groups(cpu) || cpu->variant.width)
        return UINT32_MAX;
    if (cpu->variant.facts & LW_CPU_VERY_FEW_ITEMS)
        return 1;
    return cpu->variant.facts & LW_CPU_FEW_ITEMS ? lw_native_width(unit) : UINT32_MAX;
}

/* How many lanes run for each work-item. What the tiles leave over goes through the slower general code. */
static double waste_of(const search *s, const lw_lanes *lanes) {
    double waste = 1;
    for (unsigned d = 0; d < 3; d++) {
        uint64_t extent = s->region->extent[d], vector = 1U << lanes->vector[d];
        uint64_t rest = extent % (vector << lanes->parts[d]), padded_rest = LW_ROUND_UP(rest, vector);
        if (rest)
            waste *= (extent - rest + padded_rest * lw_cpu(s->unit)->isa->costs->general_lane) / extent;
    }
    return waste;
}

static size_t largest_tile(const lw_cfg *cfg) {
    lw_each_node (node, cfg)
        if (node->loop)
            return LARGEST_TILE;
    return LARGE_TILE;
}

static unsigned affordable_part_bits(const search *s, unsigned width) {
    const lw_cpu_state *cpu = lw_cpu(s->unit);
    if (s->region->limit)
        return 0;
    size_t private_size = lw_private_size(s->region->function) * width;
    size_t largest = largest_tile(s->cfg);
    /* Scalar parts soon run out of integer registers. */
    bool is_scalar = width == 1 && !cpu->keeps_vectors;
    unsigned bits = is_scalar ? LW_MOST_PART_BITS - 1 : LW_MOST_PART_BITS;
    for (; bits > 0; bits--) {
        size_t size = cpu->instruction_count << bits;
        bool builds_quickly = size <= largest && size - cpu->instruction_count <= lw_budget_left(s->unit);
        bool stays_in_cache = private_size << bits <= cpu->isa->costs->private_budget;
        if (builds_quickly && stays_in_cache && width << bits <= lw_most_lanes(s->unit))
            break;
    }
    return bits;
}

static const char *describe_sizes(const unsigned bits[3]) {
    return lw_format("%ux%ux%u", 1U << bits[0], 1U << bits[1], 1U << bits[2]);
}

static void consider(search *s, const lw_lanes *lanes, double cost) {
    if (s->unit->prints_costs)
        lw_text_format(&s->unit->printed, "  %-10s %-8s %12.2f\n", describe_sizes(lanes->vector),
                       describe_sizes(lanes->parts), cost);
    lw_weighed_tile *weighed = lw_new(lw_weighed_tile, 1);
    *weighed = (lw_weighed_tile){*lanes, cost};
    lw_push(&s->weighing->tiles, weighed);
}

/* `lanes` is the analysed tile with fewer parts. Its vector is `extra_bits` doublings longer than a register. */
static double cost_for_each_item(const search *s, const lw_divergence *analysis, const lw_map *accesses,
                                 const lw_lanes *lanes, unsigned extra_bits) {
    const lw_cpu_state *cpu = lw_cpu(s->unit);
    const lw_costs *costs = cpu->isa->costs;
    unsigned along_x = (1U << lanes->parts[0]) - 1, along_y = ((1U << lanes->parts[1]) - 1) << analysis->lanes.parts[0];
    unsigned part_bits = (along_x | along_y) << lw_vector_bits(lanes);
    double cost = lw_tile_cost(analysis, accesses, cpu->isa, part_bits) * waste_of(s, lanes);
    cost /= 1U << lw_lane_bits(lanes);

    unsigned row_of_tile = 1U << (lanes->vector[0] + lanes->parts[0]);
    if (analysis->speculates && cpu->variant.work_dim > 1)
        cost *= 1 + row_of_tile / costs->typical_row;
    double doubling = cpu->isa->registers >= costs->roomy_registers ? costs->doubling : costs->cramped_doubling;
    for (unsigned i = 0; i < lanes->parts[0] + lanes->parts[1] + extra_bits; i++)
        cost *= doubling * (cpu->instruction_count << (i + 1) > LARGE_TILE ? costs->large_doubling : 1);
    return cost;
}

static bool has_gathers(LLVMValueRef function, const lw_map *accesses, unsigned least_size) {
    lw_each_in_function (instruction, function) {
        const lw_access *access = lw_get(accesses, instruction);
        if (!access || access->size * access->count < least_size)
            continue;
        if (access->method > LW_WINDOWS || (access->method == LW_WINDOWS && !access->window_bits))
            return true;
    }
    return false;
}

static void try_parts(search *s, const lw_divergence *analysis) {
    const lw_map *accesses = lw_plan_accesses(analysis, lw_cpu(s->unit)->isa);
    const lw_lanes *widest = &analysis->lanes;
    unsigned native_bits = LW_MIN(lw_bits_to_cover(lw_native_width(s->unit)), lw_vector_bits(widest));
    unsigned extra_bits = lw_vector_bits(widest) - native_bits;
    unsigned affordable = affordable_part_bits(s, 1U << native_bits);
    if (affordable < extra_bits)
        return;
    unsigned most = affordable - extra_bits;
    lw_lanes lanes = *widest;
    for (lanes.parts[1] = 0; lanes.parts[1] <= LW_MIN(widest->parts[1], most); lanes.parts[1]++)
        for (lanes.parts[0] = 0; lanes.parts[0] <= LW_MIN(widest->parts[0], most - lanes.parts[1]); lanes.parts[0]++)
            consider(s, &lanes, cost_for_each_item(s, analysis, accesses, &lanes, extra_bits));
    s->weighing->gathers |= has_gathers(s->region->function, accesses, 1);
    s->gathers_words |= has_gathers(s->region->function, accesses, 2);
}

static const lw_divergence *analyze(const search *s, lw_lanes lanes) {
    return lw_analyze_region(s->unit, s->region, s->cfg, lanes, false, true);
}

/* Bytes and shorts fill only a part of a register that has a lane for each 32 bits. */
static bool computes_narrowly(const lw_divergence *analysis) {
    lw_each_node (node, analysis->cfg) {
        lw_each_instruction (instruction, node->block) {
            LLVMTypeRef type = LLVMTypeOf(instruction);
            if ((type == lw_int_type(8) || type == lw_int_type(16)) && !lw_is_uniform(analysis, instruction))
                return true;
        }
    }
    return false;
}

static void try_longer_vector(search *s, const lw_lanes *usual) {
    lw_lanes tile = widest_of_form(s->unit, s->region, LW_FORM_LONG);
    if (tile.vector[0] > usual->vector[0])
        try_parts(s, analyze(s, tile));
}

/* What differs between rows may make branches diverge, and cost addresses their strides, that one row would keep. */
static void try_single_row(search *s, lw_lanes tile) {
    tile.parts[1] = 0;
    s->gathers_words = false;
    try_parts(s, analyze(s, tile));
}

static void try_upright_vector(search *s, const lw_lanes *usual) {
    lw_lanes tile = widest_of_form(s->unit, s->region, LW_FORM_Y);
    if (usual->vector[0] && lw_vector_bits(&tile) == lw_vector_bits(usual))
        try_parts(s, analyze(s, tile));
}

bool lw_allows_scalar_parts(const lw_divergence *analysis) {
    lw_each_node (node, analysis->cfg)
        lw_each_instruction (instruction, node->block)
            if (lw_waiting_loop(analysis, node, instruction) || lw_is_real_call(instruction))
                return false;
    return true;
}

/* Work-items without lanes of their own can still take turns, instruction by instruction. Masks would cost scalar
 * code more than that gains, but not code that has its own vectors, unless its work-items leave a loop one by one. */
static void try_scalar_parts(search *s) {
    const lw_divergence *analysis = analyze(s, widest_of_form(s->unit, s->region, LW_FORM_SCALAR));
    lw_each_node (node, s->cfg) {
        const lw_route *route = &analysis->routes[node->index];
        bool loses_lanes = lw_is_header(node) && route->mask_owner == node;
        if (lw_cpu(s->unit)->keeps_vectors ? loses_lanes : route->diverges)
            return;
    }
    if (lw_allows_scalar_parts(analysis))
        try_parts(s, analysis);
}

lw_weighing *lw_weigh_tiles(lw_unit *unit, const lw_region *region, const lw_cfg *cfg, lw_lanes widest) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    lw_weighing *weighing = lw_new(lw_weighing, 1);
    search s = {unit, region, cfg, .weighing = weighing};
    if (unit->prints_costs)
        lw_text_format(&unit->printed, "  %-10s %-8s %12s\n", "vector", "parts", "cost");
    const lw_divergence *analysis = analyze(&s, widest);
    consider(&s, &(lw_lanes){0}, lw_scalar_cost(cfg, lw_plan_accesses(analysis, cpu->isa), cpu->isa));
    if (!cpu->keeps_vectors)
        try_parts(&s, analysis);
    if (weighing->gathers && widest.parts[1])
        try_single_row(&s, widest);
    if (!cpu->keeps_vectors && !s.gathers_words && computes_narrowly(analysis))
        try_longer_vector(&s, &widest);
    if (weighing->gathers)
        try_upright_vector(&s, &widest);
    if (weighing->gathers || cpu->keeps_vectors)
        try_scalar_parts(&s);
    return weighing;
}

const lw_weighed_tile *lw_cheapest_tile(const lw_weighing *weighing, const lw_weighed_tile *but) {
    const lw_weighed_tile *cheapest = NULL;
    lw_each (const lw_weighed_tile *, each, &weighing->tiles) {
        bool is_excepted = but && lw_is_same_tile(&each->lanes, &but->lanes);
        if (!is_excepted && (!cheapest || each->cost < cheapest->cost))
            cheapest = each;
    }
    return cheapest;
}

double lw_weighed_cost(const lw_weighing *weighing, const lw_lanes *lanes) {
    lw_each (const lw_weighed_tile *, each, &weighing->tiles)
        if (lw_is_same_tile(&each->lanes, lanes))
            return each->cost;
    return 0;
}

bool lw_is_same_tile(const lw_lanes *one, const lw_lanes *other) {
    return memcmp(one, other, sizeof *one) == 0;
}

const char *lw_describe_tile(const lw_lanes *lanes) {
    return lw_format("vector %s, parts %s", describe_sizes(lanes->vector), describe_sizes(lanes->parts));
}
