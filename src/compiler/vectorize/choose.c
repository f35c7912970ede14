/* Tries a few tiles against the cost model. One analysis, with as many parts as could ever pay, serves all the tiles
 * that share a vector. */
#include "compiler/vectorize/choose.h"

#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/analysis/speculation.h"
#include "compiler/passes/frames.h"
#include "compiler/passes/passes.h"
#include "compiler/reply.h"
#include "compiler/vectorize/cost.h"

enum {
    MOST_PART_BITS = 3,
    LONGEST_VECTOR = 32,
    INSTRUCTION_BUDGET = 4000, /* for all parts together, so that builds stay quick */
    PRIVATE_BUDGET = 1 << 14,  /* bytes for all parts together, so that they stay in the first cache */
    LARGEST_PRIVATE = 1 << 20,
};
/* What doubling the parts must gain, to pay for its code; and where registers are few, for more spills. */
static const double DOUBLING = 1.06, CRAMPED_DOUBLING = 1.09;
static const double TYPICAL_ROW = 256;

size_t lw_instruction_count(LLVMValueRef function) {
    size_t count = 0;
    lw_each_in_function (instruction, function)
        count++;
    return count;
}

lw_divergence *lw_analyze_region(const lw_unit *unit, const lw_region *region, const lw_cfg *cfg, lw_lanes lanes,
                                 bool partial, bool speculate) {
    LLVMValueRef unshared = unit->work->has_barriers ? NULL : LLVMGetParam(region->function, LW_INPUT_SCRATCH);
    lw_divergence *analysis = lw_new(lw_divergence, 1);
    *analysis = (lw_divergence){
        .cfg = cfg,
        .lanes = lanes,
        .parameters = lw_parameter_shapes(unit, region, &lanes),
        .partial = partial,
        .small_objects = unit->variant.facts & LW_CPU_SMALL_OBJECTS,
        .may_speculate = speculate ? lw_find_speculation(cfg, unshared) : NULL,
    };
    /* Barriers that may diverge seldom do, and such a region begins by asking whether the work-item is due in it. */
    if (speculate && unit->work->barriers_diverge && region->index > 0)
        analysis->usually_true = lw_condition_of(cfg->nodes[0]->block);
    lw_analyze_divergence(analysis);
    return analysis;
}

bool lw_relies_on_lanes(const lw_unit *unit) {
    return lw_exchanges_in_sub_groups(unit->work->function) || lw_items_talking(unit, unit->work->function);
}

static unsigned native_width(const lw_unit *unit) {
    unsigned width = lw_isa_of(&unit->variant)->vector_bytes / sizeof(float);
    if (unit->variant.width)
        return LW_MIN(width, unit->variant.width);
    return unit->optimize ? width : 1;
}

unsigned lw_usual_width(const lw_unit *unit) {
    if (lw_relies_on_lanes(unit))
        return lw_sub_group_size(unit);
    return unit->work->keeps_vectors ? 1 : native_width(unit);
}

static bool is_scalar_type(LLVMTypeRef type) {
    return !lw_is_vector(type) && !lw_is_kind(type, LLVMArrayTypeKind) && !lw_is_kind(type, LLVMStructTypeKind);
}

static bool has_vector_form(const lw_divergence *analysis, LLVMValueRef instruction) {
    lw_role role = lw_role_of(instruction);
    bool is_pair = lw_opcode(instruction) == LLVMAtomicCmpXchg || lw_opcode(instruction) == LLVMCall;
    bool is_plain =
        is_scalar_type(LLVMTypeOf(instruction)) || (is_pair && lw_is_kind(LLVMTypeOf(instruction), LLVMStructTypeKind));
    /* Private arrays get an address for each lane only once the lanes are chosen. */
    LLVMValueRef address = lw_address_of(instruction), object = address ? lw_object_of(address) : NULL;
    bool may_be_private = address && (!object || LLVMIsAAllocaInst(object));
    bool varies = role == LW_SERIAL || may_be_private || !lw_is_uniform(analysis, instruction);
    for (unsigned i = 0; i < lw_operand_count(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        is_plain &= is_scalar_type(LLVMTypeOf(operand)) || lw_opcode(instruction) == LLVMExtractValue;
        varies |= !lw_is_uniform(analysis, operand);
    }
    return is_plain || !varies;
}

/* Returns the reason, or NULL. */
static const char *find_obstacle(const lw_divergence *analysis, bool may_wait, LLVMValueRef *where) {
    lw_each_node (node, analysis->cfg) {
        lw_each_instruction (instruction, node->block) {
            *where = instruction;
            if (!has_vector_form(analysis, instruction))
                return "an operation has no vector form";
            if (!may_wait && lw_waiting_loop(analysis, node, instruction))
                return "work-items may wait for each other in this loop";
        }
    }
    return NULL;
}

static unsigned bits_to_cover(uint64_t extent) {
    return extent <= 1 ? 0 : 64 - __builtin_clzll(extent - 1);
}

/* Where the extent is not known, what the launch that asked for this variant suggests. */
static uint64_t likely_extent(const lw_unit *unit, const lw_region *region, unsigned d) {
    enum { MODEST_GROUP = 32, ROW = 64, PLENTY = 1 << 10 };
    if (region->extent[d])
        return region->extent[d];
    if (lw_walks_groups(unit->work))
        return d == 0 ? MODEST_GROUP : 1;
    uint32_t least = unit->work->traversal == LW_ITEMS ? unit->variant.size[d] : ROW;
    if (least >= ROW)
        return unit->variant.work_dim == 1 ? PLENTY : ROW;
    return least > 1 ? 2 * least : 1;
}

/* The largest tile worth looking at, with its vector filled from dimension `first` on. */
static lw_lanes widest_tile(const lw_unit *unit, const lw_region *region, unsigned first, unsigned width) {
    lw_lanes lanes = {0};
    unsigned left = bits_to_cover(width);
    for (unsigned d = 0; d < 3; d++) {
        uint64_t extent = likely_extent(unit, region, d);
        lanes.vector[d] = d < first ? 0 : LW_MIN(left, bits_to_cover(extent));
        left -= lanes.vector[d];
        unsigned whole = 63 - __builtin_clzll(extent);
        lanes.parts[d] = d < 2 && whole > lanes.vector[d] ? LW_MIN(whole - lanes.vector[d], MOST_PART_BITS) : 0;
    }
    return lanes;
}

/* How many lanes run for each work-item. What the tiles leave over goes through the slower general code. */
static double waste_of(const lw_region *region, const lw_lanes *lanes) {
    double waste = 1;
    for (unsigned d = 0; d < 3; d++) {
        uint64_t extent = region->extent[d], vector = 1U << lanes->vector[d],
                 rest = extent % (vector << lanes->parts[d]);
        uint64_t padded = LW_ROUND_UP(rest, vector);
        if (rest)
            waste *= (extent - rest + padded * 1.5) / extent;
    }
    return waste;
}

typedef struct {
    lw_lanes lanes;
    double cost; /* for each work-item */
    bool gathers;
} choice;

static unsigned most_lanes(const lw_unit *unit) {
    if (lw_walks_groups(unit->work) || unit->variant.width)
        return UINT32_MAX;
    return unit->variant.facts & LW_CPU_VERY_FEW_ITEMS ? 1
           : unit->variant.facts & LW_CPU_FEW_ITEMS    ? native_width(unit)
                                                       : UINT32_MAX;
}

static unsigned affordable_part_bits(const lw_unit *unit, const lw_region *region, unsigned width) {
    size_t instructions = unit->work->instruction_count, private_size = lw_private_size(region->function) * width;
    /* Scalar parts soon run out of integer registers. */
    unsigned bits = region->limit ? 0 : MOST_PART_BITS - (width == 1 && !unit->work->keeps_vectors);
    while (bits && (width << bits > most_lanes(unit) || instructions << bits > INSTRUCTION_BUDGET ||
                    private_size << bits > PRIVATE_BUDGET))
        bits--;
    return bits;
}

static void try_parts(const lw_unit *unit, const lw_region *region, const lw_divergence *analysis, choice *best) {
    const lw_isa *isa = lw_isa_of(&unit->variant);
    const lw_map *accesses = lw_plan_accesses(analysis, isa);
    const lw_lanes *widest = &analysis->lanes;
    unsigned vector_bits = lw_vector_bits(widest), native_bits = LW_MIN(bits_to_cover(native_width(unit)), vector_bits);
    unsigned extra_bits = vector_bits - native_bits, most = affordable_part_bits(unit, region, 1U << native_bits);
    if (most < extra_bits)
        return;
    most -= extra_bits;
    for (unsigned y = 0; y <= LW_MIN(widest->parts[1], most); y++) {
        for (unsigned x = 0; x <= LW_MIN(widest->parts[0], most - y); x++) {
            lw_lanes lanes = *widest;
            lanes.parts[0] = x;
            lanes.parts[1] = y;
            unsigned part_bits = (((1U << y) - 1) << widest->parts[0] | ((1U << x) - 1)) << vector_bits;
            double cost = lw_tile_cost(analysis, accesses, isa, part_bits) * waste_of(region, &lanes) /
                          (1U << lw_lane_bits(&lanes));
            /* A speculation tends to fail at both ends of each row. */
            if (analysis->speculates && unit->variant.work_dim > 1)
                cost *= 1 + (1U << (lanes.vector[0] + x)) / TYPICAL_ROW;
            for (unsigned i = 0; i < x + y + extra_bits; i++)
                cost *= isa->registers > 16 ? DOUBLING : CRAMPED_DOUBLING;
            if (cost < best->cost)
                *best = (choice){lanes, cost, best->gathers};
        }
    }
    lw_each_in_function (instruction, region->function) {
        const lw_access *access = lw_get(accesses, instruction);
        best->gathers |=
            access && (access->method > LW_WINDOWS || (access->method == LW_WINDOWS && !access->window_bits));
    }
}

static const char *reason_against_lanes(const lw_unit *unit, const lw_region *region) {
    if (unit->variant.width == 1)
        return "a width of 1 was asked for";
    if (!unit->optimize)
        return "optimization is off";
    if (most_lanes(unit) == 1)
        return "the launch has too few work-items to fill both cores and lanes";
    return lw_private_size(region->function) > LARGEST_PRIVATE
               ? "its private arrays are too large to have one for each lane"
               : NULL;
}

/* Work-items without lanes of their own can still take turns, instruction by instruction. Masks would cost scalar
 * code more than that gains, but not code that has its own vectors. */
static void try_scalar_parts(const lw_unit *unit, const lw_region *region, const lw_cfg *cfg, choice *best) {
    const lw_divergence *analysis = lw_analyze_region(unit, region, cfg, widest_tile(unit, region, 0, 1), false, true);
    lw_each_node (node, cfg) {
        if (analysis->routes[node->index].diverges && !unit->work->keeps_vectors)
            return;
        lw_each_instruction (instruction, node->block)
            if (lw_waiting_loop(analysis, node, instruction))
                return;
    }
    try_parts(unit, region, analysis, best);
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

static lw_lanes cheapest_tile(const lw_unit *unit, const lw_region *region, const lw_cfg *cfg, lw_lanes widest) {
    const lw_isa *isa = lw_isa_of(&unit->variant);
    const lw_divergence *analysis = lw_analyze_region(unit, region, cfg, widest, false, true);
    choice best = {.cost = lw_scalar_cost(cfg, lw_plan_accesses(analysis, isa), isa)};
    if (!unit->work->keeps_vectors)
        try_parts(unit, region, analysis, &best);
    unsigned longer = LW_MIN(4 * native_width(unit), LONGEST_VECTOR);
    if (!unit->work->keeps_vectors && !best.gathers && longer > native_width(unit) && computes_narrowly(analysis)) {
        lw_lanes long_tile = widest_tile(unit, region, 0, longer);
        if (long_tile.vector[0] > widest.vector[0])
            try_parts(unit, region, lw_analyze_region(unit, region, cfg, long_tile, false, true), &best);
    }
    lw_lanes upright = widest_tile(unit, region, 1, native_width(unit));
    if (best.gathers && widest.vector[0] && lw_vector_bits(&upright) == lw_vector_bits(&widest))
        try_parts(unit, region, lw_analyze_region(unit, region, cfg, upright, false, true), &best);
    if (best.gathers || unit->work->keeps_vectors)
        try_scalar_parts(unit, region, cfg, &best);
    return best.lanes;
}

static lw_lanes tile_of_width(const lw_unit *unit, lw_lanes widest) {
    unsigned wanted = bits_to_cover(unit->variant.width / native_width(unit));
    widest.parts[1] = LW_MIN(widest.parts[1], wanted / 2);
    widest.parts[0] = LW_MIN(widest.parts[0], wanted - widest.parts[1]);
    return widest;
}

/* The result depends on these lanes, so neither the costs nor the settings have a say. A sub-group is one vector. */
static void impose_lanes(lw_unit *unit, lw_region *region, unsigned talking) {
    unsigned vector_bits = bits_to_cover(lw_sub_group_size(unit));
    unsigned step_bits = bits_to_cover(LW_MIN(region->extent[0] ? region->extent[0] : talking, talking));
    region->lanes = (lw_lanes){.vector = {vector_bits}};
    region->is_in_step = step_bits > vector_bits;
    if (region->is_in_step)
        region->lanes.parts[0] = step_bits - vector_bits;

    const lw_cfg *cfg = lw_build_cfg(region->function);
    const lw_divergence *analysis = lw_analyze_region(unit, region, cfg, region->lanes, true, false);
    LLVMValueRef where = NULL;
    const char *reason = find_obstacle(analysis, true, &where);
    if (reason)
        lw_fatal("line %u: work-items must run in step here, but %s", LLVMGetDebugLocLine(where), reason);
    if (lw_lane_bits(&region->lanes))
        lw_take_turns(unit, analysis);
}

void lw_choose_lanes(lw_unit *unit, lw_region *region) {
    unsigned talking = lw_items_talking(unit, region->function);
    if (talking || lw_exchanges_in_sub_groups(region->function)) {
        impose_lanes(unit, region, talking);
        return;
    }
    const char *reason = reason_against_lanes(unit, region);
    lw_lanes widest = widest_tile(unit, region, 0, native_width(unit));
    if (!reason && !lw_vector_bits(&widest))
        return;
    lw_cfg *cfg = lw_build_cfg(region->function);
    LLVMValueRef where = NULL;
    if (!reason && !unit->work->keeps_vectors)
        reason = find_obstacle(lw_analyze_region(unit, region, cfg, widest, true, false), false, &where);
    if (reason) {
        lw_remark_on(unit, where, "scalar", reason);
        return;
    }
    region->lanes = unit->variant.width ? tile_of_width(unit, widest) : cheapest_tile(unit, region, cfg, widest);
    if (!lw_vector_bits(&region->lanes))
        lw_remark_on(unit, NULL, "scalar",
                     unit->work->keeps_vectors ? "the kernel's own vector types fill the registers"
                                               : "lanes across work-items would cost more than they gain");
}
