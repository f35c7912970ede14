/* Chooses a launch's group size and the variant of its code, and covers its range with grids. */
#include "driver/cuda/launch.h"

#include "driver/cuda/code.h"
#include "driver/cuda/textures.h"
#include "driver/runtime/copies.h"
#include "driver/runtime/error.h"
#include "driver/runtime/launch_facts.h"

enum {
    CHOSEN_GROUP = 256, /* code with any number of registers can launch this many */
    SMALLEST_GOOD_GROUP = 2 * LW_CUDA_WARP_SIZE,
    MOST_PRIVATE_BYTES = 512 << 10,
};

static const uint64_t largest_grid[3] = {INT32_MAX, UINT16_MAX, UINT16_MAX};

lw_kernel_limits lw_cuda_kernel_limits(cl_device_id device, cl_kernel kernel) {
    (void)device;
    size_t sub_group_size = lw_cuda_sub_group_size(kernel->info->required_sub_group_size);
    return (lw_kernel_limits){LW_CUDA_MAX_GROUP_SIZE, LW_CUDA_WARP_SIZE, sub_group_size};
}

void lw_cuda_choose_group_size(cl_device_id device, cl_kernel kernel, lw_range *range) {
    const size_t *global = range->global, *limits = device->facts.max_group_sizes;
    size_t *local = range->local, items = 1;
    for (unsigned d = 0; d < 3; d++) {
        size_t most = LW_MIN(CHOSEN_GROUP / items, limits[d]);
        local[d] = lw_best_divisor(global[d], most, d == 0 ? LW_CUDA_WARP_SIZE : 1);
        items *= local[d];
    }
    uint32_t flags = lw_kernel_build_for(kernel, device)->info->flags;
    bool must_divide =
        flags & LW_KERNEL_UNIFORM_GROUPS && flags & (LW_KERNEL_OBSERVES_GROUP | LW_KERNEL_USES_SUB_GROUPS);
    if (must_divide || items >= SMALLEST_GOOD_GROUP)
        return;
    /* Smaller groups at the edges cost less than warps that are mostly empty. */
    items = 1;
    for (unsigned d = 0; d < 3; d++) {
        local[d] = LW_MIN(global[d], LW_MIN(CHOSEN_GROUP / items, limits[d]));
        items *= local[d];
    }
}

bool lw_cuda_is_one_grid(const lw_range *range) {
    for (unsigned d = 0; d < range->dimensions; d++)
        if (range->global[d] > largest_grid[d] * range->local[d])
            return false;
    return lw_range_is_uniform(range);
}

bool lw_cuda_reads_textures(const lw_work *work) {
    const lw_cuda_code *code = work->launch.code;
    return code->reads_textures;
}

static void describe_range(lw_launch_key *key, const lw_range *range) {
    key->dimensions = range->dimensions;
    if (!lw_range_is_uniform(range))
        return;
    bool is_plain = lw_cuda_is_one_grid(range);
    for (unsigned d = 0; d < 3; d++) {
        key->group[d] = range->local[d];
        is_plain &= !range->offset[d] && range->global[d] <= INT32_MAX;
    }
    if (is_plain)
        key->facts |= LW_CUDA_PLAIN_RANGE;
}

static lw_launch_key key_of(cl_kernel kernel, const lw_launch *launch) {
    lw_launch_key key = {0};
    if (lw_kernel_buffers_are_distinct(kernel, launch->kernel))
        key.facts = LW_CUDA_DISTINCT_BUFFERS;
    describe_range(&key, &launch->range);
    key.known_count = lw_kernel_known_arguments(kernel, launch->kernel, key.known);
    return key;
}

static cl_int choose_code(cl_kernel kernel, lw_work *work, const lw_launch_key *key) {
    const lw_launch *launch = &work->launch;
    cl_int error = lw_work_choose_code(work, &lw_cuda_code_maker, key);
    if (error)
        return error;
    const lw_cuda_code *code = launch->code;
    size_t group_items = lw_cuda_group_items(&launch->range);
    if (code->max_group_size < group_items)
        return lw_fail(kernel->context, CL_OUT_OF_RESOURCES,
                       "kernel '%s' has registers for %zu work-items in each group of this range, not %zu",
                       kernel->info->name, code->max_group_size, group_items);
    return CL_SUCCESS;
}

static cl_int bind_within_limit(cl_kernel kernel, lw_work *work) {
    const lw_launch *launch = &work->launch;
    const lw_cuda_code *code = launch->code;
    cl_int error = lw_kernel_bind_arguments(kernel, work, code->own_local_size, LW_CUDA_LOCAL_ALIGNMENT);
    if (error)
        return error;
    if (launch->local_size > code->most_local_size)
        return lw_fail(kernel->context, CL_OUT_OF_RESOURCES,
                       "kernel '%s' needs %zu bytes of local memory once its arguments are aligned, and may have %zu",
                       kernel->info->name, launch->local_size, code->most_local_size);
    return CL_SUCCESS;
}

static cl_int prepare_for_key(cl_kernel kernel, lw_work *work, const lw_launch_key *key) {
    cl_int error = choose_code(kernel, work, key);
    return error ? error : bind_within_limit(kernel, work);
}

static bool is_read_image(const lw_launch *launch, const lw_known_argument *known) {
    const lw_argument_info *argument = &launch->kernel->arguments[known->index];
    return argument->kind == LW_ARGUMENT_IMAGE && !lw_argument_is_writable(argument);
}

static cl_int offer_textures(lw_card *card, cl_kernel kernel, const lw_launch *launch, lw_launch_key *key) {
    for (lw_known_argument *known = key->known; known < key->known + key->known_count; known++) {
        if (!is_read_image(launch, known))
            continue;
        cl_mem image = kernel->arguments[known->index].memory;
        cl_int error = lw_memory_reserve(&card->store, image);
        if (error)
            return error;
        if (lw_cuda_suits_textures(card, image))
            known->value |= LW_IMAGE_HAS_TEXTURES;
    }
    return CL_SUCCESS;
}

/* Only code that takes up the offer gets them. False if an image could not have its textures after all. */
static bool bind_textures(lw_card *card, cl_kernel kernel, lw_work *work, const lw_launch_key *key) {
    const lw_launch *launch = &work->launch;
    const lw_cuda_code *code = launch->code;
    for (const lw_known_argument *known = key->known; known < key->known + key->known_count; known++) {
        unsigned wanted = code->wanted_textures[known - key->known];
        if (!wanted || !is_read_image(launch, known) || !(known->value & LW_IMAGE_HAS_TEXTURES))
            continue;
        lw_cu_address description = lw_cuda_obtain_textures(card, kernel->arguments[known->index].memory, wanted);
        if (!description)
            return false;
        memcpy((char *)work->payload + launch->kernel->arguments[known->index].offset, &description,
               sizeof description);
    }
    return true;
}

static cl_int prepare_to_filter(lw_card *card, cl_kernel kernel, lw_work *work, const lw_launch_key *plain_key) {
    lw_launch_key key = *plain_key;
    cl_int error = offer_textures(card, kernel, &work->launch, &key);
    if (!error)
        error = prepare_for_key(kernel, work, &key);
    if (error || bind_textures(card, kernel, work, &key))
        return error;
    work->launch.variant = NULL;
    return prepare_for_key(kernel, work, plain_key);
}

/* A kernel that followed any other pointer would fault, and the card would be lost. But a device pointer may be
 * anything, such as memory from cudaMalloc. */
static cl_int check_pointers(cl_device_id device, cl_kernel kernel) {
    const lw_kernel_info *info = kernel->info;
    for (uint32_t i = 0; i < info->argument_count; i++) {
        if (info->arguments[i].kind != LW_ARGUMENT_BUFFER || kernel->arguments[i].is_device_pointer)
            continue;
        const void *pointer = (const void *)lw_kernel_word(kernel, i);
        if (!lw_is_good_for_gpus(&kernel->context->allocations, pointer))
            return lw_fail(kernel->context, CL_INVALID_OPERATION,
                           "argument %u of kernel '%s' is %p, and %s can reach only buffers and its shared allocations",
                           i, info->name, pointer, device->facts.name);
    }
    lw_system_use use = kernel->system_use;
    if (use.by_flag || use.by_svm_list || use.by_usm_list)
        return lw_fail(kernel->context, CL_INVALID_OPERATION,
                       "clSetKernelExecInfo says that kernel '%s' uses memory that is no shared allocation, which %s "
                       "cannot reach",
                       info->name, device->facts.name);
    return CL_SUCCESS;
}

cl_int lw_cuda_prepare_launch(cl_device_id device, cl_kernel kernel, lw_work *work) {
    const lw_kernel_info *info = work->launch.kernel;
    if (info->arguments_size > device->facts.max_parameter_size)
        return lw_fail(kernel->context, CL_OUT_OF_RESOURCES,
                       "the arguments of kernel '%s' take %u bytes, and the device allows %zu", info->name,
                       info->arguments_size, device->facts.max_parameter_size);
    if (info->private_size > MOST_PRIVATE_BYTES)
        return lw_fail(kernel->context, CL_OUT_OF_RESOURCES,
                       "kernel '%s' needs %zu bytes of private memory in each work-item, and may have %d", info->name,
                       (size_t)info->private_size, MOST_PRIVATE_BYTES);
    cl_int error = lw_device_check(device, kernel->context);
    if (!error)
        error = check_pointers(device, kernel);
    if (error)
        return error;
    lw_launch_key key = key_of(kernel, &work->launch);
    return info->flags & LW_KERNEL_MAY_FILTER ? prepare_to_filter(device->state, kernel, work, &key)
                                              : prepare_for_key(kernel, work, &key);
}

typedef struct {
    lw_grid_taker *take;
    void *state;
    lw_cu_grid grid;
    lw_cuda_launch told;
} cover;

/* Cuts each of the lowest `dimensions` into runs of whole groups and a last, smaller one. */
static lw_cu_result cut_dimensions(cover *part, unsigned dimensions) {
    if (!dimensions)
        return part->take(part->state, &part->grid);
    unsigned d = dimensions - 1;
    uint64_t global = part->told.global_size[d], local = part->told.local_size[d], whole = global / local;
    lw_cu_result result = 0;
    for (uint64_t first = 0; first < part->told.group_count[d] && !result; first += part->grid.size[d]) {
        part->told.first_group[d] = first;
        part->grid.size[d] = first < whole ? LW_MIN(whole - first, largest_grid[d]) : 1;
        part->grid.block[d] = first < whole ? local : global % local;
        result = cut_dimensions(part, d);
    }
    return result;
}

lw_cu_result lw_cuda_cut_into_grids(const lw_work *work, lw_cu_address printf_buffer, lw_grid_taker *take,
                                    void *state) {
    const lw_cuda_code *code = work->launch.code;
    const lw_kernel_info *info = work->launch.kernel;
    const lw_range *range = &work->launch.range;
    void *parameters[1 + info->argument_count];
    lw_cu_grid grid = {code->function, .shared_size = work->launch.local_size, parameters};
    cover whole = {take, state, grid, .told.printf_buffer = printf_buffer};
    parameters[0] = &whole.told;
    for (uint32_t i = 0; i < info->argument_count; i++)
        parameters[1 + i] = (char *)work->payload + info->arguments[i].offset;
    for (unsigned d = 0; d < 3; d++) {
        whole.told.global_offset[d] = range->offset[d];
        whole.told.global_size[d] = range->global[d];
        whole.told.local_size[d] = range->local[d];
        whole.told.group_count[d] = (range->global[d] - 1) / range->local[d] + 1;
    }
    return cut_dimensions(&whole, 3);
}

static lw_cu_result launch_in_turn(void *stream, const lw_cu_grid *grid) {
    return lw_cu.LaunchKernel(grid->function, grid->size[0], grid->size[1], grid->size[2], grid->block[0],
                              grid->block[1], grid->block[2], grid->shared_size, stream, grid->parameters, NULL);
}

static lw_cu_result launch_early(void *stream, const lw_cu_grid *grid) {
    static const lw_cu_launch_attribute early = {LW_CU_LAUNCH_MAY_START_EARLY, {true}};
    lw_cu_launch call = {.shared_size = grid->shared_size, stream, &early, 1};
    memcpy(call.grid, grid->size, sizeof call.grid);
    memcpy(call.block, grid->block, sizeof call.block);
    return lw_cu.LaunchKernelEx(&call, grid->function, grid->parameters, NULL);
}

lw_cu_result lw_cuda_launch_grids(const lw_work *work, lw_cu_address printf_buffer, lw_cu_stream stream) {
    const lw_cuda_code *code = work->launch.code;
    lw_cu_result result = code->reads_textures ? lw_cuda_renew_twins(code->card, work, stream) : 0;
    if (result)
        return result;
    return lw_cuda_cut_into_grids(work, printf_buffer, code->starts_early ? launch_early : launch_in_turn, stream);
}
