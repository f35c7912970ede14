/* A block costs its instructions, the spills that its live vectors cause, and its longest chain of dependent
 * instructions. More parts share that chain and the values that do not differ between them, but need more registers. */
#include "compiler/vectorize/cost.h"

#include "compiler/analysis/address.h"
#include "compiler/analysis/row_loop.h"
#include "compiler/vectorize/emitter.h"

static const double PER_TILE = 2;
static const double VECTOR_OPERATION = 1.5;
static const double SCALAR_INDEXING = 0.5; /* beside vector work, on ports that are otherwise idle */
static const double SPILL = 6;
static const double PER_SCATTERED_LANE = 4, PER_GATHERED_LANE = 5, PER_SERIAL_LANE = 5;
/* A loop that jumps through global memory misses the cache once for each row of its tile, and is short of bandwidth. */
static const double MISS = 80, FAR_MOVE = 2;
static const double PER_LINE = 4, PER_EXCESS_STREAM = 4;
/* What a cycle of latency costs where each round of a loop waits for it, and where later work can overlap it. */
static const double RECURRING = 2.5, OVERLAPPED = 0.6;

/* How often a block runs, compared with the code around it. */
static const double LOOP_ROUNDS = 12, IDLE_LANES = 1.4, RARELY = 0.001;

enum { LINE_BYTES = 64, PREFETCHED_STREAMS = 16 };

/* Lengths, in instructions. */
enum {
    TINY = 24,       /* a function so short that its calls overlap entirely */
    SHORT_LIFE = 48, /* a value that lives no longer is never the one to be spilled */
    HORIZON = 300,   /* how far the CPU looks ahead */
};

static bool is_slow(LLVMValueRef instruction) {
    return lw_opcode(instruction) == LLVMFDiv || lw_calls(instruction, "llvm.sqrt") || lw_is_division(instruction);
}

static double work_of(LLVMValueRef instruction) {
    LLVMOpcode opcode = lw_opcode(instruction);
    if (opcode == LLVMPHI || opcode == LLVMBitCast || opcode == LLVMFreeze || opcode == LLVMGetElementPtr ||
        opcode == LLVMAddrSpaceCast || opcode == LLVMAlloca || opcode == LLVMBr || opcode == LLVMRet)
        return 0;
    return is_slow(instruction) ? 8 : 1;
}

/* In scalar code, a change of width mostly merges with a neighbour. */
static double scalar_work_of(LLVMValueRef instruction) {
    LLVMOpcode opcode = lw_opcode(instruction);
    return opcode == LLVMZExt || opcode == LLVMSExt || opcode == LLVMTrunc ? 0 : work_of(instruction);
}

/* `accesses` is NULL for scalar code. */
static unsigned latency_of(const lw_map *accesses, LLVMValueRef instruction) {
    const lw_access *access = accesses ? lw_get(accesses, instruction) : NULL;
    if (lw_opcode(instruction) == LLVMLoad)
        return access && access->method > LW_WINDOWS ? 40 : 5;
    return is_slow(instruction) ? 14 : !work_of(instruction) ? 0 : lw_is_real(LLVMTypeOf(instruction)) ? 4 : 1;
}

/* In cycles, to an instruction's result: from the start of its block, and from its phis that are no mere counters. */
typedef struct {
    unsigned from_start, from_phis;
} chain;

/* The time of a block whose instructions alone would take `work`. */
static double add_waiting(const lw_node *node, const lw_map *accesses, double work) {
    lw_map chains = {0};
    unsigned longest = 0, recurrence = 0, count = 0;
    lw_each_instruction (instruction, node->block) {
        chain *own = lw_new(chain, 1);
        own->from_phis = lw_opcode(instruction) == LLVMPHI && !lw_is_counter(instruction);
        unsigned latency = latency_of(accesses, instruction);
        for (unsigned i = 0; lw_opcode(instruction) != LLVMPHI && i < lw_operand_count(instruction); i++) {
            const chain *before = lw_get(&chains, LLVMGetOperand(instruction, i));
            own->from_start = LW_MAX(own->from_start, (before ? before->from_start : 0) + latency);
            if (before && before->from_phis)
                own->from_phis = LW_MAX(own->from_phis, before->from_phis + latency);
        }
        lw_put(&chains, instruction, own);
        longest = LW_MAX(longest, own->from_start);
        count++;
    }
    /* In a loop of several blocks, the recurrence is taken to run through each. */
    bool is_whole_loop = lw_is_simple_loop(node);
    lw_each_phi (phi, node->block) {
        const chain *next =
            is_whole_loop
                ? lw_get(&chains, LLVMGetIncomingValue(phi, lw_get(&chains, LLVMGetIncomingValue(phi, 1)) != NULL))
                : NULL;
        recurrence = LW_MAX(recurrence, next ? next->from_phis : 0);
    }
    double exposure = OVERLAPPED + (RECURRING - OVERLAPPED) * LW_MIN(count, HORIZON) / HORIZON / 2;
    if (is_whole_loop)
        return LW_MAX(work, recurrence * RECURRING) + longest * (exposure - OVERLAPPED / 2);
    if (node->loop)
        return work + longest * 2 * OVERLAPPED;
    bool is_tiny_function = !node->parent && !node->successors.count && count < TINY;
    return is_tiny_function ? work : work + longest * exposure;
}

static double frequency_of(const lw_node *node) {
    double frequency = lw_is_rare_block(node->block) ? RARELY : 1;
    for (unsigned i = 0; i < LW_MIN(node->depth, 8); i++)
        frequency *= LOOP_ROUNDS;
    return frequency;
}

static unsigned width_in_registers(const lw_isa *isa, LLVMValueRef value) {
    LLVMTypeRef type = lw_opcode(value) == LLVMStore ? lw_accessed_type(value) : LLVMTypeOf(value);
    if (!lw_is_vector(type))
        return 1;
    return LW_DIVIDE_UP(lw_size_of(LLVMGetGlobalParent(lw_function_of(value)), type), isa->vector_bytes);
}

static bool may_be_global(const lw_access *access) {
    LLVMValueRef object = lw_object_of(access->address);
    return !object || LLVMTypeOf(object) == lw_pointer_type(LW_GLOBAL);
}

static bool creeps(const lw_node *node, const lw_access *access) {
    int64_t step;
    return lw_is_simple_loop(node) && lw_find_step(node, access->address, &step) && step >= -LINE_BYTES &&
           step <= LINE_BYTES;
}

static bool jumps_through_memory(const lw_cfg *cfg, const lw_node *node, const lw_access *access) {
    return access && node->loop && access->method == LW_WINDOWS && access->window_bits &&
           lw_in_loop(lw_defining_node(cfg, access->address), node->loop) && !creeps(node, access) &&
           may_be_global(access);
}

double lw_scalar_cost(const lw_cfg *cfg, const lw_map *accesses, const lw_isa *isa) {
    double total = PER_TILE;
    lw_each_node (node, cfg) {
        double work = node->successors.count > 1;
        lw_each_instruction (instruction, node->block) {
            if (jumps_through_memory(cfg, node, lw_get(accesses, instruction)))
                work += MISS / 4;
            else if (lw_role_of(instruction) == LW_SERIAL)
                work += PER_SERIAL_LANE / 2;
            else
                work += scalar_work_of(instruction) * width_in_registers(isa, instruction);
        }
        /* Half the lanes, as many rows are short. */
        bool runs_in_lanes = lw_is_header(node) && lw_is_row_loop(node);
        total += frequency_of(node) *
                 (runs_in_lanes ? work * VECTOR_OPERATION * 8 / isa->vector_bytes : add_waiting(node, NULL, work));
    }
    return total;
}

typedef struct {
    const lw_divergence *analysis;
    const lw_map *accesses;
    const lw_isa *isa;
    unsigned part_bits, width;
} model;

static double copies_of(const model *m, unsigned varies) {
    return 1U << __builtin_popcount(varies & m->part_bits);
}

static double registers_for(const model *m, double bits) {
    return LW_MAX(bits * m->width / (8 * m->isa->vector_bytes), 1);
}

/* 0 for a value that lives in scalar registers. */
static double registers_of(const model *m, LLVMValueRef value) {
    lw_shape shape = lw_shape_of(m->analysis, value);
    LLVMTypeRef type = LLVMTypeOf(value);
    if (m->width == 1 && (lw_is_real(type) || lw_is_vector(type)))
        return copies_of(m, shape.varies) * width_in_registers(m->isa, value);
    if (!(shape.unknown & (m->width - 1)) && shape.trust != LW_LIKELY)
        return 0;
    unsigned bits =
        lw_is_kind(type, LLVMFloatTypeKind) || lw_is_kind(type, LLVMHalfTypeKind) ? 32 : lw_shape_width(type);
    return copies_of(m, shape.varies) * registers_for(m, lw_is_kind(type, LLVMPointerTypeKind) ? 32 : bits);
}

static double access_cost(const model *m, const lw_access *access) {
    if (access->method == LW_ONE_ADDRESS)
        return width_in_registers(m->isa, access->leader);
    double registers = registers_for(m, 8 * access->size), rounds = 32 - __builtin_clz(access->count);
    if (access->method != LW_WINDOWS)
        return m->width * (access->method == LW_GATHER ? PER_GATHERED_LANE : PER_SCATTERED_LANE) +
               (access->count - 1) * rounds * registers;
    lw_shape shape = lw_shape_of(m->analysis, access->address);
    unsigned length = lw_window_extent(access, &shape, access->window_bits).length;
    unsigned windows = m->width >> __builtin_popcount(access->window_bits);
    unsigned moves = windows * LW_DIVIDE_UP(length * access->size, m->isa->vector_bytes);
    bool is_plain = windows == 1 && length == m->width;
    return moves * VECTOR_OPERATION * (is_plain ? 1 : 1 + rounds / 2) + (access->check_addresses ? 8 : 0);
}

/* A tile that takes half of each cache line leaves the other half to a later one, which must often fetch it again. */
static double line_cost(const model *m, const lw_access *access, unsigned varies) {
    unsigned along = lw_along_dimension(&m->analysis->lanes, 0);
    double rows = copies_of(m, varies & ~along);
    double bytes =
        (access->size * access->count << __builtin_popcount(access->window_bits)) * copies_of(m, varies & along);
    return PER_LINE * rows * LW_MAX(bytes / LINE_BYTES, 1);
}

static double distance_cost(const model *m, const lw_node *node, const lw_access *access, unsigned varies) {
    if (access->method == LW_ONE_ADDRESS || !may_be_global(access))
        return 0;
    if (jumps_through_memory(m->analysis->cfg, node, access))
        return MISS * copies_of(m, varies & ~lw_along_dimension(&m->analysis->lanes, 0)) +
               FAR_MOVE * copies_of(m, varies);
    if (!node->loop)
        return access->window_bits ? line_cost(m, access, varies) : 0;
    double streams = m->width * copies_of(m, varies);
    bool walks_rows = !access->window_bits && creeps(node, access);
    return walks_rows ? PER_EXCESS_STREAM * LW_MAX(streams - PREFETCHED_STREAMS, 0) : 0;
}

static double instruction_cost(const model *m, const lw_node *node, LLVMValueRef instruction) {
    const lw_access *access = lw_get(m->accesses, instruction);
    if (access) {
        unsigned varies = lw_access_varies(m->analysis, access, lw_is_masked(m->analysis, node));
        /* Of a run of parts only the first costs moves, and the others a few shuffles. */
        double run = copies_of(m, access->part_run), shuffles = (run - 1) * 3 * VECTOR_OPERATION;
        return access->leader == instruction ? (access_cost(m, access) + shuffles) * copies_of(m, varies) / run +
                                                   distance_cost(m, node, access, varies)
                                             : 0;
    }
    if (lw_role_of(instruction) == LW_SERIAL)
        return copies_of(m, ~0U) * (lw_can_combine_atomic(m->analysis, instruction) ? 4 : m->width * PER_SERIAL_LANE);
    double registers = registers_of(m, instruction);
    if (lw_opcode(instruction) == LLVMPHI)
        return m->analysis->routes[node->index].merges ? registers * VECTOR_OPERATION : 0;
    if (registers)
        return work_of(instruction) * registers * (m->width > 1 ? VECTOR_OPERATION : 1);
    return scalar_work_of(instruction) * (m->width > 1 ? SCALAR_INDEXING : 1) *
           copies_of(m, lw_shape_of(m->analysis, instruction).unknown);
}

typedef struct {
    double change;    /* in the number of live registers */
    double spillable; /* the registers that the instruction's own result takes, unless it is short-lived */
} pressure_step;

/* One for each instruction, in the graph's order. */
static pressure_step *find_pressure_steps(const model *m) {
    const lw_cfg *cfg = m->analysis->cfg;
    lw_map positions = {0};
    unsigned *node_ends = lw_new(unsigned, cfg->count), count = 0;
    lw_each_node (node, cfg) {
        lw_each_instruction (instruction, node->block) {
            unsigned *position = lw_new(unsigned, 1);
            *position = count++;
            lw_put(&positions, instruction, position);
        }
        node_ends[node->index] = count;
    }
    pressure_step *steps = lw_new(pressure_step, count + 1);
    lw_each_node (node, cfg) {
        lw_each_instruction (value, node->block) {
            bool in_mask_register = m->isa->has_mask_registers && LLVMTypeOf(value) == lw_int_type(1);
            double registers = in_mask_register ? 0 : registers_of(m, value);
            unsigned first = *(unsigned *)lw_get(&positions, value), last = first;
            for (LLVMUseRef use = registers ? LLVMGetFirstUse(value) : NULL; use; use = LLVMGetNextUse(use)) {
                const lw_node *user = lw_defining_node(cfg, LLVMGetUser(use));
                last = LW_MAX(last, user ? *(unsigned *)lw_get(&positions, LLVMGetUser(use)) : 0);
                bool goes_round = user && lw_is_header(user) && lw_opcode(LLVMGetUser(use)) == LLVMPHI;
                for (const lw_node *loop = user ? user->loop : NULL; loop; loop = goes_round ? NULL : loop->outer_loop)
                    if (goes_round == lw_in_loop(node, loop))
                        last = LW_MAX(last, node_ends[loop->loop_end - 1]);
            }
            steps[first].change += registers;
            steps[last].change -= registers;
            steps[first].spillable =
                last - first > SHORT_LIFE || lw_opcode(value) == LLVMPHI ? registers : registers / 16;
        }
    }
    return steps;
}

/* Not so a loop that counts up from the id: its lanes leave within a round of each other. */
static bool ends_raggedly(const lw_divergence *analysis, const lw_node *loop) {
    for (unsigned i = loop->index; analysis->routes[loop->index].mask_owner == loop && i < loop->loop_end; i++) {
        const lw_node *node = analysis->cfg->nodes[i];
        lw_each (lw_node *, successor, &node->successors)
            if (!lw_in_loop(successor, loop) &&
                lw_shape_of(analysis, lw_condition_of(node->block)).unknown & lw_within_vector(&analysis->lanes))
                return true;
    }
    return false;
}

/* The values that a loop starts with end at its phis, and so are not among those that merely pass through it. */
static double passing_change(const model *m, const lw_node *node, const pressure_step *step) {
    double change = 0;
    lw_each_phi (phi, node->block)
        change += step++->change - registers_of(m, phi);
    return change;
}

double lw_tile_cost(const lw_divergence *analysis, const lw_map *accesses, const lw_isa *isa, unsigned part_bits) {
    model m = {analysis, accesses, isa, part_bits, 1U << lw_vector_bits(&analysis->lanes)};
    const pressure_step *step = find_pressure_steps(&m);
    double total = PER_TILE, live = 0, usable = isa->registers - 2;
    double *live_before = lw_new(double, analysis->cfg->count);
    lw_each_node (node, analysis->cfg) {
        const lw_route *route = &analysis->routes[node->index];
        /* What a loop only reads costs next to nothing as a memory operand. */
        live_before[node->index] = live + passing_change(&m, node, step);
        double outside = node->loop ? live_before[node->loop->index] : 0;
        double cost = route->diverges ? 2 * copies_of(&m, ~0U) : node->successors.count > 1;
        lw_each_instruction (instruction, node->block) {
            live += step->change;
            cost += instruction_cost(&m, node, instruction);
            if (live - outside > usable)
                cost += SPILL * step->spillable * (1 - usable / (live - outside));
            step++;
        }
        cost = add_waiting(node, accesses, cost);
        /* A loop that lanes leave one by one runs as long as its slowest, and more lanes make that worse. */
        for (const lw_node *loop = node->loop; loop; loop = loop->outer_loop)
            if (ends_raggedly(analysis, loop))
                cost *= IDLE_LANES + 0.1 * __builtin_popcount(part_bits);
        total += cost * frequency_of(node);
    }
    return total;
}
