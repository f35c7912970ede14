/* A block costs its instructions, the spills that its live vectors cause, and its longest chain of dependent
 * instructions. More parts share that chain and the values that do not differ between them, but need more registers. */
#include "compiler/cpu/vectorize/cost.h"

#include "compiler/analysis/address.h"
#include "compiler/analysis/row_loop.h"
#include "compiler/cpu/vectorize/emitter.h"
#include "compiler/cpu/vectorize/latency.h"
#include "compiler/cpu/vectorize/tables.h"

/* In scalar code, a change of width mostly merges with a neighbour. */
static double scalar_work_of(const lw_costs *costs, LLVMValueRef instruction) {
    LLVMOpcode opcode = lw_opcode(instruction);
    return opcode == LLVMZExt || opcode == LLVMSExt || opcode == LLVMTrunc ? 0 : lw_work_of(costs, instruction);
}

static double frequency_of(const lw_costs *costs, const lw_node *node) {
    enum { DEEPEST_COUNTED = 8 };
    double frequency = lw_is_rare_block(node->block) ? costs->rarely : 1;
    for (unsigned i = 0; i < LW_MIN(node->depth, DEEPEST_COUNTED); i++)
        frequency *= costs->loop_rounds;
    return frequency;
}

/* For one work-item's value, which may be one of the source's own vectors. */
static unsigned width_in_registers(const lw_isa *isa, LLVMValueRef value) {
    LLVMTypeRef type = lw_accessed_type(value);
    if (!lw_is_vector(type))
        return 1;
    return LW_DIVIDE_UP(lw_size_of(LLVMGetGlobalParent(lw_function_of(value)), type), isa->vector_bytes);
}

static bool may_be_global(const lw_access *access) {
    LLVMValueRef object = lw_object_of(access->address);
    return !object || LLVMTypeOf(object) == lw_pointer_type(LW_GLOBAL);
}

/* Whether each round of the loop moves the address by no more than a cache line. */
static bool creeps(const lw_costs *costs, const lw_node *node, const lw_access *access) {
    int64_t step;
    if (!lw_is_simple_loop(node) || !lw_find_step(node, access->address, &step))
        return false;
    return step >= -costs->line_bytes && step <= costs->line_bytes;
}

static bool jumps_through_memory(const lw_costs *costs, const lw_cfg *cfg, const lw_node *node,
                                 const lw_access *access) {
    if (!access || !node->loop || access->method != LW_WINDOWS || !access->window_bits)
        return false;
    bool moves_each_round = lw_in_loop(lw_defining_node(cfg, access->address), node->loop);
    return moves_each_round && !creeps(costs, node, access) && may_be_global(access);
}

static double scalar_block_work(const lw_cfg *cfg, const lw_node *node, const lw_map *accesses, const lw_isa *isa) {
    double work = node->successors.count > 1;
    lw_each_instruction (instruction, node->block) {
        if (jumps_through_memory(isa->costs, cfg, node, lw_get(accesses, instruction)))
            work += isa->costs->miss_in_scalar_code;
        else if (lw_is_real_call(instruction))
            work += isa->costs->real_call;
        else if (lw_role_of(instruction) == LW_SERIAL)
            work += isa->costs->serial_in_scalar_code;
        else
            work += scalar_work_of(isa->costs, instruction) * width_in_registers(isa, instruction);
    }
    return work;
}

double lw_scalar_cost(const lw_cfg *cfg, const lw_map *accesses, const lw_isa *isa) {
    const lw_costs *costs = isa->costs;
    double total = costs->per_tile, row_lanes = costs->row_lanes_used * isa->vector_bytes / sizeof(float);
    lw_each_node (node, cfg) {
        double work = scalar_block_work(cfg, node, accesses, isa);
        bool llvm_vectorizes = lw_is_header(node) && lw_is_row_loop(node);
        double time =
            llvm_vectorizes ? work * costs->vector_operation / row_lanes : lw_add_waiting(costs, node, NULL, work);
        total += frequency_of(costs, node) * time;
    }
    return total;
}

/* One candidate. */
typedef struct {
    const lw_divergence *analysis;
    const lw_map *accesses;
    const lw_isa *isa;
    const lw_costs *costs;
    unsigned part_bits, width;
} model;

/* How many of the parts differ, for what depends on these bits of a lane's number. */
static double copies_of(const model *m, unsigned varies) {
    return 1U << __builtin_popcount(varies & m->part_bits);
}

static double part_count(const model *m) {
    return copies_of(m, ~0U);
}

static double registers_for(const model *m, double bits) {
    return LW_MAX(bits * m->width / (8 * m->isa->vector_bytes), 1);
}

/* Halves are computed as floats, and pointers are mostly 32-bit offsets from a shared base. */
static unsigned bits_in_lane(LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    bool takes_word = kind == LLVMFloatTypeKind || kind == LLVMHalfTypeKind || kind == LLVMPointerTypeKind;
    return takes_word ? 32 : lw_shape_width(type);
}

/* 0 for a value that lives in scalar registers. */
static double registers_of(const model *m, LLVMValueRef value) {
    lw_shape shape = lw_shape_of(m->analysis, value);
    LLVMTypeRef type = LLVMTypeOf(value);
    if (m->width == 1 && (lw_is_real(type) || lw_is_vector(type)))
        return copies_of(m, shape.varies) * width_in_registers(m->isa, value);
    bool follows_from_leader = !(shape.unknown & (m->width - 1)) && shape.trust != LW_LIKELY;
    if (follows_from_leader)
        return 0;
    return copies_of(m, shape.varies) * registers_for(m, bits_in_lane(type));
}

/* Sorting n interleaved fields takes about log n rounds of shuffles. */
static double shuffle_rounds(const lw_access *access) {
    return 32 - __builtin_clz(access->count);
}

static double scattered_cost(const model *m, const lw_access *access) {
    double per_lane = access->method == LW_GATHER ? m->costs->gathered_lane : m->costs->scattered_lane;
    double shuffles = (access->count - 1) * shuffle_rounds(access) * registers_for(m, 8 * access->size);
    return m->width * per_lane + shuffles;
}

static double windows_cost(const model *m, const lw_access *access) {
    lw_shape shape = lw_shape_of(m->analysis, access->address);
    unsigned length = lw_window_extent(access, &shape, access->window_bits).length;
    unsigned windows = m->width >> __builtin_popcount(access->window_bits);
    unsigned moves = (windows + access->has_two_runs) * LW_DIVIDE_UP(length * access->size, m->isa->vector_bytes);
    bool needs_shuffles = windows > 1 || length != m->width;
    double per_move = needs_shuffles ? 1 + shuffle_rounds(access) * m->costs->shuffle_round : 1;
    return moves * m->costs->vector_operation * per_move + (access->check_addresses ? m->costs->address_check : 0);
}

/* Each piece of the table takes a shuffle and a blend. */
static double look_up_cost(const model *m, const lw_access *access) {
    unsigned pieces = LW_DIVIDE_UP(access->table.length, lw_elements_in_shuffle(m->isa, access, m->width));
    double check = access->table.kind == LW_NEAR_FIRST_LANE ? m->costs->address_check : 0;
    return 2 * pieces * access->count * m->costs->vector_operation + check;
}

/* For one part. */
static double moving_cost(const model *m, const lw_access *access) {
    if (access->method == LW_ONE_ADDRESS)
        return width_in_registers(m->isa, access->leader);
    if (access->method == LW_LOOK_UP)
        return look_up_cost(m, access);
    return access->method == LW_WINDOWS ? windows_cost(m, access) : scattered_cost(m, access);
}

static double rows_of(const model *m, unsigned varies) {
    return copies_of(m, varies & ~lw_along_dimension(&m->analysis->lanes, 0));
}

/* A tile that takes half of each cache line leaves the other half to a later one, which must often fetch it again. */
static double line_cost(const model *m, const lw_access *access, unsigned varies) {
    unsigned window_bytes = access->size * access->count << __builtin_popcount(access->window_bits);
    double row_bytes = window_bytes * copies_of(m, varies & lw_along_dimension(&m->analysis->lanes, 0));
    return m->costs->line * rows_of(m, varies) * LW_MAX(row_bytes / m->costs->line_bytes, 1);
}

/* What the caches add. */
static double distance_cost(const model *m, const lw_node *node, const lw_access *access, unsigned varies) {
    const lw_costs *costs = m->costs;
    if (access->method == LW_ONE_ADDRESS || !may_be_global(access))
        return 0;
    /* Neighbours along x mostly share their cache lines even where they are gathered; those along y do not. */
    if (!access->window_bits && m->analysis->lanes.vector[1] && !m->analysis->lanes.vector[0] && !access->part_run)
        return costs->line * m->width * copies_of(m, varies);
    if (jumps_through_memory(costs, m->analysis->cfg, node, access))
        return costs->miss * rows_of(m, varies) + costs->far_move * copies_of(m, varies);
    if (!node->loop)
        return access->window_bits ? line_cost(m, access, varies) : 0;
    bool each_lane_walks_a_row = !access->window_bits && creeps(costs, node, access);
    double streams = each_lane_walks_a_row ? m->width * copies_of(m, varies) : 0;
    return costs->excess_stream * LW_MAX(streams - costs->prefetched_streams, 0);
}

static double access_cost(const model *m, const lw_node *node, const lw_access *access) {
    unsigned varies = lw_access_varies(m->analysis, access, lw_is_masked(m->analysis, node));
    double parts_in_run = copies_of(m, access->part_run);
    double shuffles = (parts_in_run - 1) * m->costs->transposing_shuffles * m->costs->vector_operation;
    double all_runs = (moving_cost(m, access) + shuffles) * copies_of(m, varies) / parts_in_run;
    return all_runs + distance_cost(m, node, access, varies);
}

static double instruction_cost(const model *m, const lw_node *node, LLVMValueRef instruction) {
    const lw_costs *costs = m->costs;
    const lw_access *access = lw_get(m->accesses, instruction);
    if (access)
        return access->leader == instruction ? access_cost(m, node, access) : 0;
    if (lw_is_real_call(instruction))
        return costs->real_call * costs->vector_operation * part_count(m) * registers_for(m, 32);
    if (lw_role_of(instruction) == LW_SERIAL) {
        bool is_combined = lw_can_combine_atomic(m->analysis, instruction);
        return part_count(m) * (is_combined ? costs->combined_atomic : m->width * costs->serial_lane);
    }
    double registers = registers_of(m, instruction);
    if (lw_opcode(instruction) == LLVMPHI) {
        bool blends = m->analysis->routes[node->index].merges;
        return blends ? registers * costs->vector_operation : 0;
    }
    bool has_lanes = m->width > 1;
    if (registers)
        return lw_work_of(costs, instruction) * registers * (has_lanes ? costs->vector_operation : 1);
    double leaders = copies_of(m, lw_shape_of(m->analysis, instruction).unknown);
    return scalar_work_of(costs, instruction) * (has_lanes ? costs->scalar_indexing : 1) * leaders;
}

/* The instructions, numbered in the graph's order. */
typedef struct {
    lw_map positions;
    unsigned *node_ends, count;
} numbering;

static numbering number_instructions(const lw_cfg *cfg) {
    numbering numbers = {.node_ends = lw_new(unsigned, cfg->count)};
    lw_each_node (node, cfg) {
        lw_each_instruction (instruction, node->block) {
            unsigned *position = lw_new(unsigned, 1);
            *position = numbers.count++;
            lw_put(&numbers.positions, instruction, position);
        }
        numbers.node_ends[node->index] = numbers.count;
    }
    return numbers;
}

static unsigned position_of(const numbering *numbers, LLVMValueRef instruction) {
    return *(unsigned *)lw_get(&numbers->positions, instruction);
}

static unsigned end_of_loop(const numbering *numbers, const lw_node *header) {
    return numbers->node_ends[header->loop_end - 1];
}

/* A value lives through a whole loop if it goes round to the header's phi, or comes from outside. */
static unsigned end_of_use(const numbering *numbers, const lw_node *home, const lw_node *place, LLVMValueRef user) {
    unsigned end = position_of(numbers, user);
    if (lw_is_header(place) && lw_opcode(user) == LLVMPHI)
        return lw_in_loop(home, place) ? LW_MAX(end, end_of_loop(numbers, place)) : end;
    for (const lw_node *loop = place->loop; loop && !lw_in_loop(home, loop); loop = loop->outer_loop)
        end = LW_MAX(end, end_of_loop(numbers, loop));
    return end;
}

static unsigned end_of_life(const numbering *numbers, const lw_cfg *cfg, const lw_node *home, LLVMValueRef value) {
    unsigned end = position_of(numbers, value);
    lw_each_use (use, value) {
        const lw_node *place = lw_defining_node(cfg, LLVMGetUser(use));
        if (place)
            end = LW_MAX(end, end_of_use(numbers, home, place, LLVMGetUser(use)));
    }
    return end;
}

typedef struct {
    double change;    /* in the number of live registers */
    double spillable; /* the registers that the instruction's own result takes, weighed by how long it lives */
} pressure_step;

/* One for each instruction, in the graph's order. */
static pressure_step *find_pressure_steps(const model *m) {
    const lw_cfg *cfg = m->analysis->cfg;
    numbering numbers = number_instructions(cfg);
    pressure_step *steps = lw_new(pressure_step, numbers.count + 1);
    lw_each_node (node, cfg) {
        lw_each_instruction (value, node->block) {
            bool in_mask_register = m->isa->has_mask_registers && LLVMTypeOf(value) == lw_int_type(1);
            double registers = in_mask_register ? 0 : registers_of(m, value);
            if (!registers)
                continue;
            unsigned first = position_of(&numbers, value), last = end_of_life(&numbers, cfg, node, value);
            bool lives_long = last - first > m->costs->short_life || lw_opcode(value) == LLVMPHI;
            steps[first].change += registers;
            steps[last].change -= registers;
            steps[first].spillable = lives_long ? registers : registers * m->costs->spilled_when_short_lived;
        }
    }
    return steps;
}

bool lw_ends_raggedly(const lw_divergence *analysis, const lw_node *loop) {
    bool loses_lanes = analysis->routes[loop->index].mask_owner == loop;
    for (unsigned i = loop->index; loses_lanes && i < loop->loop_end; i++) {
        const lw_node *node = analysis->cfg->nodes[i];
        lw_each (lw_node *, successor, &node->successors) {
            if (lw_in_loop(successor, loop))
                continue;
            lw_shape condition = lw_shape_of(analysis, lw_condition_of(node->block));
            if (condition.unknown & lw_within_vector(&analysis->lanes))
                return true;
        }
    }
    return false;
}

/* The values that a loop starts with end at its phis, and so are not among those that merely pass through it. */
static double passing_change(const model *m, const lw_node *node, const pressure_step *step) {
    double change = 0;
    lw_each_phi (phi, node->block) {
        change += step->change - registers_of(m, phi);
        step++;
    }
    return change;
}

/* By how much the number of live registers rises at most, from the block's start. */
static double rise_in(const lw_node *node, const pressure_step *step) {
    double rise = 0, highest = 0;
    lw_each_instruction (instruction, node->block) {
        rise += step++->change;
        highest = LW_MAX(highest, rise);
    }
    return highest;
}

static double spill_cost(const model *m, const pressure_step *step, double wanted_registers) {
    double usable = m->isa->registers - m->costs->reserved_registers;
    if (wanted_registers <= usable)
        return 0;
    double share_spilled = 1 - usable / wanted_registers;
    return m->costs->spill * step->spillable * share_spilled;
}

static double branch_cost(const model *m, const lw_node *node) {
    bool diverges = m->analysis->routes[node->index].diverges;
    return diverges ? m->costs->divergent_branch * part_count(m) : node->successors.count > 1;
}

static double add_idle_lanes(const model *m, const lw_node *node, double cost) {
    double factor = m->costs->idle_lanes + m->costs->idle_lanes_per_doubling * __builtin_popcount(m->part_bits);
    for (const lw_node *loop = node->loop; loop; loop = loop->outer_loop)
        if (lw_ends_raggedly(m->analysis, loop))
            cost *= factor;
    return cost;
}

double lw_tile_cost(const lw_divergence *analysis, const lw_map *accesses, const lw_isa *isa, unsigned part_bits) {
    model m = {analysis, accesses, isa, isa->costs, part_bits, 1U << lw_vector_bits(&analysis->lanes)};
    const pressure_step *step = find_pressure_steps(&m);
    double total = m.costs->per_tile, live = 0;
    double *live_before = lw_new(double, analysis->cfg->count);
    lw_each_node (node, analysis->cfg) {
        live_before[node->index] = live + passing_change(&m, node, step);
        /* What a loop only reads costs next to nothing as a memory operand. */
        double passing_through = node->loop ? live_before[node->loop->index] : 0;
        double work = branch_cost(&m, node), peak = live + rise_in(node, step);
        lw_each_instruction (instruction, node->block) {
            live += step->change;
            work += instruction_cost(&m, node, instruction);
            /* What goes round a loop must outlast its most crowded point. */
            bool is_carried = m.width > 1 && lw_is_header(node) && lw_opcode(instruction) == LLVMPHI;
            work += spill_cost(&m, step, (is_carried ? peak : live) - passing_through);
            step++;
        }
        double time = add_idle_lanes(&m, node, lw_add_waiting(m.costs, node, accesses, work));
        total += time * frequency_of(m.costs, node);
    }
    return total;
}
