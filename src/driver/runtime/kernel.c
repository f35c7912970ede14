/* Kernel objects, and the launches that are made from them. */
#include "driver/runtime/kernel.h"

#include "driver/runtime/copies.h"
#include "driver/runtime/error.h"
#include "driver/runtime/program.h"
#include "driver/runtime/queue.h"

#include <stdlib.h>
#include <string.h>

static void finalize(void *object) {
    cl_kernel kernel = object;
    free(kernel->values);
    free(kernel->arguments);
    free(kernel->declared_pointers);
    lw_program_detach_kernel(kernel->program);
    lw_drop(kernel->program);
}

static bool same_arguments(const lw_kernel_info *a, const lw_kernel_info *b) {
    if (a->argument_count != b->argument_count)
        return false;
    for (uint32_t i = 0; i < a->argument_count; i++) {
        const lw_argument_info *left = &a->arguments[i], *right = &b->arguments[i];
        if (left->kind != right->kind || left->size != right->size || left->offset != right->offset)
            return false;
    }
    return true;
}

bool lw_kernel_is_common(cl_program program, const lw_kernel_info *info) {
    for (cl_uint i = 0; i < program->device_count; i++) {
        const lw_module *module = lw_build_executable(&program->builds[i]);
        const lw_kernel_info *other = module ? lw_binary_find_kernel(&module->binary, info->name) : info;
        if (!other || !same_arguments(info, other))
            return false;
    }
    return true;
}

static cl_int find_builds(cl_kernel kernel, const char *name) {
    cl_program program = kernel->program;
    bool is_missing = false;
    for (cl_uint i = 0; i < program->device_count; i++) {
        lw_kernel_build build = {.device = program->builds[i].device};
        build.module = lw_program_executable(program, build.device);
        if (!build.module)
            continue;
        build.info = lw_binary_find_kernel(&build.module->binary, name);
        if (!build.info) {
            is_missing = true;
            continue;
        }
        if (kernel->info && !same_arguments(kernel->info, build.info))
            return lw_fail(kernel->context, CL_INVALID_KERNEL_DEFINITION,
                           "kernel '%s' has different arguments on different devices", name);
        kernel->info = build.info;
        kernel->builds[kernel->build_count++] = build;
    }
    if (is_missing && kernel->info)
        return lw_fail(kernel->context, CL_INVALID_KERNEL_DEFINITION, "kernel '%s' is missing on some device", name);
    if (is_missing)
        return lw_fail(kernel->context, CL_INVALID_KERNEL_NAME, "the program has no kernel named '%s'", name);
    if (!kernel->info)
        return lw_fail(kernel->context, CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
    return CL_SUCCESS;
}

cl_int lw_kernel_create(cl_program program, const char *name, cl_kernel *made) {
    cl_kernel kernel =
        lw_object_new(LW_KERNEL, sizeof *kernel + program->device_count * sizeof(lw_kernel_build), finalize);
    if (!kernel)
        return lw_no_host_memory(program->context);
    kernel->context = program->context;
    kernel->program = lw_hold(program);
    lw_program_attach_kernel(program);
    cl_int error = find_builds(kernel, name);
    if (!error) {
        kernel->values = calloc((size_t)kernel->info->arguments_size + 1, 1);
        kernel->arguments = calloc((size_t)kernel->info->argument_count + 1, sizeof *kernel->arguments);
        if (!kernel->values || !kernel->arguments)
            error = lw_no_host_memory(program->context);
    }
    if (error)
        lw_release(kernel);
    else
        *made = kernel;
    return error;
}

cl_int lw_kernel_clone(cl_kernel kernel, cl_kernel *made) {
    cl_int error = lw_kernel_create(kernel->program, kernel->info->name, made);
    if (error)
        return error;
    memcpy((*made)->values, kernel->values, kernel->info->arguments_size);
    memcpy((*made)->arguments, kernel->arguments, kernel->info->argument_count * sizeof *kernel->arguments);
    (*made)->system_use = kernel->system_use;
    error = lw_kernel_declare_pointers(*made, kernel->declared_pointers, kernel->declared_count);
    if (error) {
        lw_release(*made);
        *made = NULL;
    }
    return error;
}

cl_int lw_kernel_declare_pointers(cl_kernel kernel, const void *addresses, size_t count) {
    uint64_t *copy = NULL;
    if (count) {
        copy = malloc(count * sizeof *copy);
        if (!copy)
            return lw_no_host_memory(kernel->context);
        memcpy(copy, addresses, count * sizeof *copy);
    }
    free(kernel->declared_pointers);
    kernel->declared_pointers = copy;
    kernel->declared_count = count;
    return CL_SUCCESS;
}

const lw_kernel_build *lw_kernel_build_for(cl_kernel kernel, cl_device_id device) {
    for (; device; device = device->parent)
        for (cl_uint i = 0; i < kernel->build_count; i++)
            if (kernel->builds[i].device == device)
                return &kernel->builds[i];
    return NULL;
}

uint64_t lw_kernel_word(cl_kernel kernel, cl_uint index) {
    uint64_t word;
    memcpy(&word, kernel->values + kernel->info->arguments[index].offset, sizeof word);
    return word;
}

uint64_t lw_kernel_local_size(cl_kernel kernel, const lw_kernel_info *info) {
    uint64_t size = info->local_size;
    for (cl_uint i = 0; i < info->argument_count; i++)
        if (info->arguments[i].kind == LW_ARGUMENT_LOCAL &&
            __builtin_add_overflow(size, lw_kernel_word(kernel, i), &size))
            return UINT64_MAX;
    return size;
}

bool lw_argument_is_writable(const lw_argument_info *argument) {
    if (argument->kind == LW_ARGUMENT_IMAGE)
        return argument->access_qualifier != CL_KERNEL_ARG_ACCESS_READ_ONLY;
    return argument->address_qualifier != CL_KERNEL_ARG_ADDRESS_CONSTANT && !(argument->flags & LW_ARGUMENT_ONLY_READ);
}

cl_int lw_kernel_bind_arguments(cl_kernel kernel, lw_work *work, size_t own_size, size_t local_alignment) {
    lw_launch *launch = &work->launch;
    lw_store *store = launch->queue->device->store;
    launch->local_size = own_size;
    for (uint32_t i = 0; i < launch->kernel->argument_count; i++) {
        const lw_argument_info *argument = &launch->kernel->arguments[i];
        cl_mem memory = kernel->arguments[i].memory;
        uint64_t word;
        if (memory) {
            cl_int error = store ? lw_memory_reserve(store, memory) : CL_SUCCESS;
            if (error)
                return error;
            word = lw_memory_argument(store, memory);
        } else if (argument->kind == LW_ARGUMENT_LOCAL) {
            word = LW_ROUND_UP(launch->local_size, local_alignment);
            launch->local_size = word + lw_kernel_word(kernel, i);
        } else {
            continue;
        }
        memcpy((char *)work->payload + argument->offset, &word, sizeof word);
    }
    return CL_SUCCESS;
}

static void use_buffer_at(lw_work *work, cl_context context, uint64_t address, bool writes) {
    cl_mem buffer = lw_addressed_find(context, address);
    if (!buffer) /* it may point to the end of one */
        buffer = lw_addressed_find(context, address - 1);
    lw_work_use(work, buffer, writes);
    lw_drop(buffer);
}

/* The memory objects among the arguments come first, in their order. */
static cl_int list_uses(cl_kernel kernel, cl_device_id device, lw_work *work) {
    const lw_kernel_info *info = work->launch.kernel;
    for (cl_uint i = 0; i < info->argument_count; i++)
        if (kernel->arguments[i].memory)
            lw_work_use(work, kernel->arguments[i].memory, lw_argument_is_writable(&info->arguments[i]));
    for (size_t i = 0; i < kernel->declared_count; i++)
        use_buffer_at(work, kernel->context, kernel->declared_pointers[i], true);
    cl_int error = CL_SUCCESS;
    for (cl_uint i = 0; i < info->argument_count && !error; i++) {
        const lw_argument *argument = &kernel->arguments[i];
        if (argument->is_device_pointer)
            use_buffer_at(work, kernel->context, lw_kernel_word(kernel, i),
                          lw_argument_is_writable(&info->arguments[i]));
        else if (argument->home)
            error = lw_check_home(kernel->context, device, argument->home);
    }
    return error;
}

cl_int lw_kernel_launch_work(cl_kernel kernel, cl_command_queue queue, const lw_range *range, bool is_recorded,
                             lw_work **made) {
    cl_device_id device = queue->device;
    const lw_kernel_build *build = lw_kernel_build_for(kernel, device);
    const lw_kernel_info *info = build->info;
    lw_work *work = lw_work_new(LW_LAUNCH, info->argument_count + kernel->declared_count, info->arguments_size);
    if (!work)
        return lw_no_host_memory(kernel->context);
    work->launch =
        (lw_launch){.queue = queue, .module = lw_module_retain(build->module), .kernel = info, .range = *range};
    work->launch.is_recorded = is_recorded;
    if (info->arguments_size)
        memcpy(work->payload, kernel->values, info->arguments_size);
    cl_int error = list_uses(kernel, device, work);
    if (!error)
        error = device->operations->prepare_launch(device, kernel, work);
    if (error)
        lw_work_free(work);
    else
        *made = work;
    return error;
}
