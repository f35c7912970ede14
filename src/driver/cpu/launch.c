/* Chooses a launch's group size and the variant of its code. */
#include "driver/cpu/launch.h"

#include "driver/cpu/check/check.h"
#include "driver/cpu/code.h"
#include "driver/runtime/error.h"
#include "driver/runtime/launch_facts.h"

#include <inttypes.h>
#include <string.h>

enum {
    LARGEST_CHOSEN_GROUP = 256,
    GROUPS_PER_THREAD = 4,
    VERY_FEW_PER_THREAD = 2,
    FEW_PER_THREAD = 128,
    BYTES_PER_ITEM = 16,
    LARGE_PROGRAM = 1 << 17, /* bytes of bitcode */
};

lw_kernel_limits lw_cpu_kernel_limits(cl_device_id device, cl_kernel kernel) {
    const lw_kernel_info *info = lw_kernel_build_for(kernel, device)->info;
    const lw_cpu_device_state *state = device->state;
    return (lw_kernel_limits){
        .max_group_size = device->facts.max_group_size,
        .group_size_multiple = device->facts.group_size_multiple,
        .sub_group_size = lw_cpu_sub_group_size(state->isa, info->required_sub_group_size),
    };
}

void lw_cpu_choose_group_size(cl_device_id device, cl_kernel kernel, lw_range *range) {
    uint32_t flags = lw_kernel_build_for(kernel, device)->info->flags;
    size_t *local = range->local, *global = range->global;
    local[0] = local[1] = local[2] = 1;
    if (!(flags & LW_KERNEL_OBSERVES_GROUP))
        return;
    size_t lanes = device->facts.group_size_multiple, items = lw_range_items(range);
    size_t share = items / device->facts.compute_units / GROUPS_PER_THREAD;
    size_t whole_vectors = LW_MAX(share / lanes, 1);
    size_t limit = LW_MIN(whole_vectors * lanes, (size_t)LARGEST_CHOSEN_GROUP);
    local[0] = lw_best_divisor(global[0], limit, lanes);
    if (local[0] < lanes && global[0] > limit && !(flags & LW_KERNEL_UNIFORM_GROUPS))
        local[0] = limit;
    if (local[0] < lanes) {
        local[1] = lw_best_divisor(global[1], limit / local[0], 1);
        local[2] = lw_best_divisor(global[2], limit / (local[0] * local[1]), 1);
    }
}

static uint32_t facts_of_objects(cl_kernel kernel, const lw_launch *launch) {
    const lw_kernel_info *info = launch->kernel;
    if (info->flags & LW_KERNEL_INDIRECT_ACCESS)
        return 0;
    uint32_t facts = lw_kernel_buffers_are_distinct(kernel, info) ? LW_CPU_DISTINCT_BUFFERS : 0;
    uint64_t largest = launch->module->binary.largest_object;
    for (uint32_t i = 0; i < info->argument_count; i++)
        largest = LW_MAX(largest, lw_argument_reach(&kernel->arguments[i]));
    return facts | (largest < LW_CPU_SMALL_OBJECT_LIMIT ? LW_CPU_SMALL_OBJECTS : 0);
}

static void describe_range(lw_launch_key *key, const lw_range *range, bool observes_group) {
    bool has_one_group_size = observes_group && lw_range_is_uniform(range);
    key->dimensions = range->dimensions;
    key->facts |= LW_CPU_ZERO_OFFSET | LW_CPU_SMALL_RANGE;
    for (unsigned d = 0; d < 3; d++) {
        if (range->offset[d])
            key->facts &= ~LW_CPU_ZERO_OFFSET;
        if (range->offset[d] + range->global[d] >= LW_CPU_SMALL_OBJECT_LIMIT)
            key->facts &= ~LW_CPU_SMALL_RANGE;
        if (has_one_group_size)
            key->group[d] = range->local[d];
        if (!observes_group)
            key->hints[LW_CPU_HINT_EXTENTS + d] = lw_cpu_extent_class(range->global[d]);
    }
}

/* A work-item is taken to move one vector of each buffer at most, so that a small launch on large buffers stays in the
 * cache. */
static uint32_t hints_of(cl_device_id device, cl_kernel kernel, const lw_launch *launch) {
    const size_t *global = launch->range.global;
    double items = (double)global[0] * global[1] * global[2], bytes = 0, threads = device->facts.compute_units;
    /* Such a program tests and tunes itself on small launches, and each variant would cost it seconds. */
    bool is_large = launch->module->binary.bitcode.size > LARGE_PROGRAM;
    if (items < FEW_PER_THREAD * threads && !is_large)
        return items < VERY_FEW_PER_THREAD * threads ? LW_CPU_VERY_FEW_ITEMS : LW_CPU_FEW_ITEMS;
    for (uint32_t i = 0; i < launch->kernel->argument_count; i++)
        bytes += LW_MIN(lw_argument_reach(&kernel->arguments[i]), items * BYTES_PER_ITEM);
    bool fills_three_quarters = 4 * bytes > 3 * device->facts.cache_size;
    return fills_three_quarters ? LW_CPU_OUTGROWS_CACHE : 0;
}

cl_int lw_cpu_prepare_launch(cl_device_id device, cl_kernel kernel, lw_work *work) {
    const lw_cpu_device_state *state = device->state;
    lw_launch *launch = &work->launch;
    if (state->checks && !lw_prepare_checks(kernel, launch))
        return lw_no_host_memory(kernel->context);
    lw_launch_key key = {.facts = state->checks ? LW_CPU_CHECKED : facts_of_objects(kernel, launch)};
    key.hints[LW_CPU_HINT_FACTS] = hints_of(device, kernel, launch);
    describe_range(&key, &launch->range, launch->kernel->flags & LW_KERNEL_OBSERVES_GROUP);
    key.known_count = lw_kernel_known_arguments(kernel, launch->kernel, key.known);

    cl_int error = lw_work_choose_code(work, &lw_cpu_code_maker, &key);
    if (error)
        return error;
    const lw_cpu_code *code = launch->code;
    uint64_t scratch_size = code ? code->layout.scratch_size : 0, limit = lw_cpu_most_scratch(device);
    if (scratch_size > limit)
        return lw_fail(kernel->context, CL_OUT_OF_RESOURCES,
                       "kernel '%s' needs %" PRIu64 " bytes of private memory in each thread, and may have %" PRIu64,
                       kernel->info->name, scratch_size, limit);
    return lw_kernel_bind_arguments(kernel, work, scratch_size, LW_CPU_SCRATCH_ALIGNMENT);
}
