/* Builds the entry point: the loops over the box's groups, the steps from region to region, and within each region
 * the loops over its tiles.
 *
 *     for each tile:
 *         if (the tile is whole && full(tile)) continue;
 *         for each vector of the tile: general(vector);
 */
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/ir/rewrite.h"

#include <stddef.h>
#include <string.h>

enum { MOST_INLINED_REGIONS = 100, ROWS_IN_BAND = 16, FEWEST_STEPS_IN_BAND = 8 };

typedef struct {
    lw_unit *unit;
    const lw_cpu_state *cpu;
    LLVMValueRef function;
    LLVMBuilderRef builder;
    LLVMValueRef *inputs; /* of the work-item function, with room for a region's own and the three ends */
    unsigned input_count;
    LLVMValueRef begin[3], end[3]; /* of the ids */
} entry;

static LLVMValueRef pick(const entry *e, const char *intrinsic, LLVMValueRef a, LLVMValueRef b) {
    return lw_call_intrinsic(e->builder, intrinsic, LW_TYPES(LLVMTypeOf(a)), LW_VALUES(a, b));
}

static LLVMValueRef read_field(const entry *e, unsigned parameter, size_t offset, unsigned d) {
    return lw_read_launch(e->builder, LLVMGetParam(e->function, parameter), offset + d * sizeof(uint64_t));
}

static LLVMValueRef local_pointer(const entry *e, LLVMValueRef offset) {
    LLVMValueRef address = lw_byte_offset(e->builder, LLVMGetParam(e->function, LW_ENTRY_SCRATCH), offset);
    return LLVMBuildPointerCast(e->builder, address, lw_pointer_type(LW_LOCAL), "");
}

static LLVMValueRef read_argument(const entry *e, unsigned index) {
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(e->unit->root, LW_INPUT_ARGUMENTS + index));
    LLVMValueRef arguments = LLVMGetParam(e->function, LW_ENTRY_ARGUMENTS);
    LLVMValueRef address = lw_byte_offset(e->builder, arguments, lw_int64(e->unit->info->arguments[index].offset));
    if (e->cpu->copied_types[index])
        return address;
    if (type == lw_pointer_type(LW_LOCAL))
        return local_pointer(e, LLVMBuildLoad2(e->builder, lw_int_type(64), address, ""));
    return LLVMBuildLoad2(e->builder, type, address, "");
}

static void gather_inputs(entry *e) {
    const lw_cpu_state *cpu = e->cpu;
    size_t most_own = 0;
    lw_each (lw_region *, region, &cpu->regions)
        most_own = LW_MAX(most_own, region->inputs.count);
    e->input_count = LLVMCountParams(e->unit->root);
    e->inputs = lw_new(LLVMValueRef, e->input_count + most_own + 3);
    for (unsigned i = 0; i < LW_INPUT_LAUNCH; i++)
        e->inputs[i] = lw_int64(0);
    e->inputs[LW_INPUT_LAUNCH] = LLVMGetParam(e->function, LW_ENTRY_LAUNCH);
    e->inputs[LW_INPUT_SCRATCH] = LLVMGetParam(e->function, LW_ENTRY_SCRATCH);
    e->inputs[LW_INPUT_CARRIED] = lw_variable(e->function, LLVMArrayType2(lw_int_type(8), cpu->carried_size));
    LLVMSetAlignment(e->inputs[LW_INPUT_CARRIED], LW_CPU_SCRATCH_ALIGNMENT);
    for (unsigned i = 0; i < cpu->argument_count; i++)
        e->inputs[LW_INPUT_ARGUMENTS + i] = read_argument(e, i);
    for (size_t i = 0; i < cpu->local_variables.count; i++)
        e->inputs[LW_INPUT_ARGUMENTS + cpu->argument_count + i] =
            local_pointer(e, lw_int64(cpu->local_start + cpu->local_offsets[i]));
}

static LLVMValueRef call(entry *e, LLVMValueRef function, const lw_loop ids[3]) {
    e->inputs[LW_INPUT_SLOT] = lw_int64(0);
    for (unsigned d = 0; d < 3; d++) {
        e->inputs[LW_INPUT_ID + d] = ids[d].counter;
        LLVMValueRef slots = LLVMBuildNUWMul(e->builder, ids[d].counter, lw_int64(e->cpu->slot_stride[d]), "");
        e->inputs[LW_INPUT_SLOT] = LLVMBuildNUWAdd(e->builder, e->inputs[LW_INPUT_SLOT], slots, "");
    }
    return lw_call(e->builder, function, e->inputs, LLVMCountParams(function));
}

/* A NULL end, or a single step, needs no loop. */
static void begin_loops(const entry *e, lw_loop loops[3], const LLVMValueRef *begin, const LLVMValueRef *end,
                        const uint64_t *step) {
    for (unsigned d = 3; d-- > 0;) {
        int64_t last;
        bool runs_once = !end[d] || (lw_is_constant(end[d], &last) && (uint64_t)last <= step[d]);
        loops[d] = runs_once ? (lw_loop){.counter = begin[d]} : lw_begin_loop(e->builder, begin[d], end[d], step[d]);
    }
}

static void end_loops(const entry *e, const lw_loop loops[3]) {
    for (unsigned d = 0; d < 3; d++)
        if (loops[d].header)
            lw_end_loop(e->builder, &loops[d]);
}

/* How many steps along y a band has, where each covers so many rows; 1 without bands. */
static uint64_t steps_in_band(const entry *e, uint64_t rows) {
    bool has_bands = e->cpu->tactic.walks_in_bands && e->cpu->variant.work_dim > 1;
    return has_bands ? LW_MAX(ROWS_IN_BAND / rows, (uint64_t)FEWEST_STEPS_IN_BAND) : 1;
}

/* The outermost loops, over the box. In a band, y moves fastest, so that neighbouring rows find each other's lines
 * still in the cache. */
typedef struct {
    lw_loop loops[3], down_band;
    lw_loop ids[3]; /* only their counters */
} walk;

static walk begin_walk(const entry *e, const LLVMValueRef *begin, const LLVMValueRef *end, const uint64_t *step,
                       uint64_t band_steps) {
    walk w = {0};
    uint64_t band = step[1] * band_steps;
    begin_loops(e, w.loops, begin, end, (uint64_t[]){step[0], band, step[2]});
    memcpy(w.ids, w.loops, sizeof w.ids);
    if (band_steps > 1 && end[1]) {
        LLVMValueRef past_band = LLVMBuildNUWAdd(e->builder, w.loops[1].counter, lw_int64(band), "");
        LLVMValueRef last = pick(e, "llvm.umin", past_band, end[1]);
        w.ids[1] = w.down_band = lw_begin_loop(e->builder, w.loops[1].counter, last, step[1]);
    }
    return w;
}

static void end_walk(const entry *e, const walk *w) {
    if (w->down_band.header)
        lw_end_loop(e->builder, &w->down_band);
    end_loops(e, w->loops);
}

static uint64_t tile_size(const lw_region *region, unsigned d) {
    if (region->sieve.function && d == 0)
        return region->sieve.width;
    if (region->batch.size && d == 0)
        return region->batch.size;
    return UINT64_C(1) << (region->lanes.vector[d] + region->lanes.parts[d]);
}

static LLVMValueRef carried_address(const entry *e, uint64_t offset) {
    return lw_byte_offset(e->builder, e->inputs[LW_INPUT_CARRIED], lw_int64(offset));
}

/* Each run of busy neighbours is one plain loop, so a full tile costs little more than it would without a sieve. */
static void run_sieved(entry *e, const lw_region *region, const lw_loop tile[3]) {
    LLVMBuilderRef builder = e->builder;
    LLVMTypeRef word = lw_int_type(64);
    LLVMValueRef place = carried_address(e, region->sieve.offset);
    LLVMBasicBlockRef next_run = lw_next_block(builder, "next_run"), done = lw_next_block(builder, "");
    call(e, region->sieve.function, tile);
    lw_continue_in(builder, next_run);
    LLVMValueRef busy = LLVMBuildLoad2(builder, word, place, "");
    lw_continue_if(builder, LLVMBuildIsNotNull(builder, busy, ""), done, false);

    /* Adding the lowest bit clears its run, and sets the bit behind it. */
    LLVMValueRef lowest = LLVMBuildAnd(builder, busy, LLVMBuildNeg(builder, busy, ""), "");
    LLVMValueRef carried = LLVMBuildAdd(builder, busy, lowest, "");
    LLVMBuildStore(builder, LLVMBuildAnd(builder, busy, carried, ""), place);
    LLVMValueRef first = LLVMBuildAdd(builder, tile[0].counter, lw_lowest_set_bit(builder, busy), "");
    LLVMValueRef past = LLVMBuildAdd(builder, tile[0].counter, lw_lowest_set_bit(builder, carried), "");
    lw_loop ids[3] = {lw_begin_loop(builder, first, past, 1), tile[1], tile[2]};
    call(e, region->function, ids);
    lw_end_loop(builder, &ids[0]);
    LLVMBuildBr(builder, next_run);
    LLVMPositionBuilderAtEnd(builder, done);
}

static void open_batch(const entry *e, const lw_batch *batch, LLVMValueRef first, LLVMValueRef end_of_row) {
    LLVMValueRef past = LLVMBuildNUWAdd(e->builder, first, lw_int64(batch->size), "");
    LLVMValueRef ids[] = {first, pick(e, "llvm.umin", past, end_of_row)};
    for (size_t i = 0; i < LW_COUNT(ids); i++)
        LLVMBuildStore(e->builder, LLVMBuildTrunc(e->builder, ids[i], lw_int_type(32), ""),
                       carried_address(e, batch->offset + i * sizeof(uint32_t)));
}

static void run_tile(entry *e, const lw_region *region, const lw_loop tile[3], const LLVMValueRef *end) {
    LLVMBuilderRef builder = e->builder;
    if (region->sieve.function) {
        run_sieved(e, region, tile);
        return;
    }
    if (region->batch.size)
        open_batch(e, &region->batch, tile[0].counter, end[0]);
    if (!region->general) {
        call(e, region->full ? region->full : region->function, tile);
        return;
    }
    LLVMValueRef is_whole = lw_integer(lw_int_type(1), 1), first[3], past[3], last[3];
    lw_lanes piece = lw_general_lanes(region);
    uint64_t step[3];
    for (unsigned d = 0; d < 3; d++) {
        past[d] = LLVMBuildNUWAdd(builder, tile[d].counter, lw_int64(tile_size(region, d)), "");
        bool may_pass_end = !region->extent[d] || region->extent[d] % tile_size(region, d);
        if (may_pass_end) {
            LLVMValueRef is_inside = LLVMBuildICmp(builder, LLVMIntULE, past[d], end[d], "");
            is_whole = LLVMBuildAnd(builder, is_inside, is_whole, "");
        }
        first[d] = tile[d].counter;
        step[d] = UINT64_C(1) << (piece.vector[d] + piece.parts[d]);
    }
    LLVMBasicBlockRef general = lw_next_block(builder, "general"), done = lw_next_block(builder, "");
    if (region->full) {
        lw_continue_if(builder, is_whole, general, true);
        lw_continue_if(builder, call(e, region->full, tile), general, true);
    }
    LLVMBuildBr(builder, region->full ? done : general);
    LLVMPositionBuilderAtEnd(builder, general);
    for (unsigned d = 0; d < 3; d++)
        last[d] = step[d] < tile_size(region, d) ? pick(e, "llvm.umin", past[d], end[d]) : NULL;
    lw_loop vectors[3];
    begin_loops(e, vectors, first, last, step);
    call(e, region->general, vectors);
    end_loops(e, vectors);
    lw_continue_in(builder, done);
}

/* The first tile always runs, limit or not, as it works out the values that the group shares. */
static void run_region(entry *e, const lw_region *region) {
    unsigned count = e->input_count;
    lw_each (lw_carried *, input, &region->inputs)
        e->inputs[count++] = LLVMBuildLoad2(e->builder, input->type, carried_address(e, input->offset), "");
    LLVMValueRef *end = &e->inputs[count], stop[3];
    uint64_t step[3];
    for (unsigned d = 0; d < 3; d++) {
        end[d] = region->extent[d] ? lw_int64(region->extent[d]) : e->end[d];
        stop[d] = region->runs_once ? NULL : end[d];
        step[d] = tile_size(region, d);
    }
    lw_loop tile[3] = {{.counter = e->begin[0]}, {.counter = e->begin[1]}, {.counter = e->begin[2]}};
    if (region->limit) {
        LLVMValueRef limit = call(e, region->limit, tile);
        limit = pick(e, "llvm.smax", limit, lw_int64(0));
        stop[0] = pick(e, "llvm.umin", limit, end[0]);
    }
    walk tiles = begin_walk(e, e->begin, stop, step, lw_walks_groups(e->cpu) ? 1 : steps_in_band(e, step[1]));
    run_tile(e, region, tiles.ids, end);
    end_walk(e, &tiles);
}

static void go_if_flagged(const entry *e, const lw_region *region, const LLVMBasicBlockRef *starts) {
    LLVMValueRef flag = LLVMBuildLoad2(e->builder, lw_int_type(8), carried_address(e, region->index), "");
    lw_continue_if(e->builder, LLVMBuildIsNull(e->builder, flag, ""), starts[region->index], false);
}

/* Where all work-items leave the region by the same way. The last choice needs no test. */
static void go_to_successor(const entry *e, const lw_region *region, const LLVMBasicBlockRef *starts,
                            LLVMBasicBlockRef done) {
    LLVMBasicBlockRef last_choice = done;
    size_t tested = region->successors.count;
    if (!region->may_return && tested > 0) {
        const lw_region *last = region->successors.items[--tested];
        last_choice = starts[last->index];
    }
    for (size_t i = 0; i < tested; i++)
        go_if_flagged(e, region->successors.items[i], starts);
    LLVMBuildBr(e->builder, last_choice);
}

static void run_regions(entry *e) {
    const lw_list *regions = &e->cpu->regions;
    LLVMBasicBlockRef *starts = lw_new(LLVMBasicBlockRef, regions->count);
    LLVMBasicBlockRef done = lw_next_block(e->builder, "group_done");
    LLVMBasicBlockRef dispatch = lw_next_block(e->builder, "dispatch");
    LLVMValueRef lowered = lw_integer(lw_int_type(8), 0);
    for (size_t i = 0; i < regions->count; i++) {
        starts[i] = lw_next_block(e->builder, "region");
        if (i > 0)
            LLVMBuildStore(e->builder, lowered, carried_address(e, i));
    }
    LLVMBuildBr(e->builder, starts[0]);
    lw_each (lw_region *, region, regions) {
        LLVMPositionBuilderAtEnd(e->builder, starts[region->index]);
        if (region->index > 0)
            LLVMBuildStore(e->builder, lowered, carried_address(e, region->index));
        run_region(e, region);
        if (e->cpu->barriers_diverge)
            LLVMBuildBr(e->builder, dispatch);
        else
            go_to_successor(e, region, starts, done);
    }
    LLVMPositionBuilderAtEnd(e->builder, dispatch);
    for (size_t i = 1; e->cpu->barriers_diverge && i < regions->count; i++)
        go_if_flagged(e, regions->items[i], starts);
    lw_continue_in(e->builder, done);
}

static void run_groups(entry *e, const LLVMValueRef *begin, const LLVMValueRef *end) {
    LLVMBuilderRef builder = e->builder;
    walk over_groups = begin_walk(e, begin, end, (uint64_t[]){1, 1, 1}, steps_in_band(e, ROWS_IN_BAND));
    const lw_loop *groups = over_groups.ids;
    LLVMValueRef total = lw_int64(1);
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef size = read_field(e, LW_ENTRY_LAUNCH, offsetof(lw_cpu_launch, local_size), d);
        LLVMValueRef first = LLVMBuildMul(builder, groups[d].counter, size, "");
        LLVMValueRef global_size = read_field(e, LW_ENTRY_LAUNCH, offsetof(lw_cpu_launch, global_size), d);
        LLVMValueRef left = LLVMBuildSub(builder, global_size, first, "");
        e->inputs[LW_INPUT_GROUP + d] = groups[d].counter;
        e->inputs[LW_INPUT_LOCAL_SIZE + d] = e->end[d] = pick(e, "llvm.umin", size, left);
        e->begin[d] = lw_int64(0);
        total = LLVMBuildMul(builder, total, e->end[d], "");
    }
    if (e->cpu->traversal == LW_FLAT_GROUPS)
        e->end[0] = total;
    run_regions(e);
    end_walk(e, &over_groups);
}

/* The work-items in each of the box's units. */
static uint64_t box_unit(const entry *e, unsigned d) {
    return e->cpu->traversal == LW_MERGED_GROUPS ? lw_cpu(e->unit)->variant.size[d] : 1;
}

/* The box's begin or end, in ids. */
static LLVMValueRef read_box_edge(const entry *e, size_t field, unsigned d) {
    LLVMValueRef in_units = read_field(e, LW_ENTRY_BOX, field, d);
    return LLVMBuildMul(e->builder, in_units, lw_int64(box_unit(e, d)), "");
}

static void run_box(entry *e) {
    LLVMValueRef begin[3], end[3];
    for (unsigned d = 0; d < 3; d++) {
        bool is_used = d < lw_cpu(e->unit)->variant.work_dim;
        e->begin[d] = begin[d] = is_used ? read_box_edge(e, offsetof(lw_cpu_box, begin), d) : lw_int64(0);
        e->end[d] = end[d] = is_used ? read_box_edge(e, offsetof(lw_cpu_box, end), d) : lw_int64(1);
    }
    if (lw_walks_groups(e->cpu))
        run_groups(e, begin, end);
    else
        run_region(e, e->cpu->regions.items[0]);
}

/* How many of the box's units a tile covers, or a band. */
static uint64_t units_in_tile(const entry *e, unsigned d) {
    if (lw_walks_groups(e->cpu))
        return d == 1 ? steps_in_band(e, ROWS_IN_BAND) : 1;
    uint64_t ids = tile_size(e->cpu->regions.items[0], d);
    if (d == 1)
        ids *= steps_in_band(e, ids);
    return LW_MAX(ids / box_unit(e, d), 1);
}

static void publish_layout(const entry *e) {
    const lw_cpu_state *cpu = e->cpu;
    uint64_t scratch_size = LW_ROUND_UP(cpu->local_start + cpu->local_size, LW_CPU_SCRATCH_ALIGNMENT);
    LLVMValueRef fields[4] = {lw_int64(scratch_size)};
    for (unsigned d = 0; d < 3; d++)
        fields[1 + d] = lw_int64(units_in_tile(e, d));
    LLVMValueRef contents = LLVMConstArray2(lw_int_type(64), fields, LW_COUNT(fields));
    LLVMValueRef layout = LLVMAddGlobal(e->unit->module, LLVMTypeOf(contents), LW_CPU_LAYOUT_SYMBOL);
    LLVMSetInitializer(layout, contents);
    LLVMSetGlobalConstant(layout, true);
}

void lw_add_group_loops(lw_unit *unit) {
    const lw_cpu_state *cpu = lw_cpu(unit);
    LLVMTypeRef pointer = lw_pointer_type(LW_PRIVATE);
    LLVMTypeRef type = LLVMFunctionType(lw_void_type(), LW_TYPES(pointer, pointer, pointer, pointer), false);
    entry e = {.unit = unit, .cpu = cpu};
    e.function = lw_sibling_function(unit->root, LW_CPU_ENTRY_SYMBOL, type);
    LLVMSetLinkage(e.function, LLVMExternalLinkage);
    e.builder = lw_builder_at_end(lw_new_block(e.function, ""));
    gather_inputs(&e);
    run_box(&e);
    /* Stores that bypass the caches are ordered by nothing else. */
    if (lw_cpu(unit)->variant.facts & LW_CPU_OUTGROWS_CACHE)
        lw_build_streaming_fence(e.builder);
    LLVMBuildRetVoid(e.builder);
    publish_layout(&e);
    LLVMSetLinkage(unit->root, LLVMInternalLinkage);
    /* The time to compile one function grows faster than the number of its loops. */
    lw_each (lw_region *, region, &cpu->regions)
        if (cpu->regions.count > MOST_INLINED_REGIONS && region->full)
            lw_add_attribute(region->full, LLVMAttributeFunctionIndex, "noinline");
    lw_each_function (function, unit->module)
        if (function != e.function && !LLVMIsDeclaration(function) &&
            !lw_find_attribute(function, LLVMAttributeFunctionIndex, "noinline"))
            lw_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
}
