/* Our compiler makes PTX, and NVIDIA's driver makes machine code of that. */
#include "driver/cuda/code.h"

#include "driver/runtime/compiler.h"
#include "driver/runtime/error.h"

#include <stdlib.h>

static void unload(void *pointer) {
    lw_cuda_code *code = pointer;
    if (code->module && !lw_card_enter(code->card)) {
        lw_cu.ModuleUnload(code->module);
        lw_card_leave();
    }
    free(code);
}

static lw_cu_result find_function(lw_cuda_code *code, const char *kernel) {
    int threads, static_size;
    lw_cuda_name name = lw_cuda_entry_name(kernel);
    lw_cu_result result = lw_cu.ModuleGetFunction(&code->function, code->module, name.text);
    if (!result)
        result = lw_cu.FuncGetAttribute(&threads, LW_CU_FUNCTION_MAX_THREADS, code->function);
    if (!result)
        result = lw_cu.FuncGetAttribute(&static_size, LW_CU_FUNCTION_STATIC_SHARED, code->function);
    if (result)
        return result;
    code->starts_early = code->card->sm >= LW_CUDA_FIRST_EARLY_SM;
    code->max_group_size = threads;
    code->most_local_size = code->card->device.facts.local_memory_size - static_size;
    return lw_cu.FuncSetAttribute(code->function, LW_CU_FUNCTION_MAX_DYNAMIC_SHARED, (int)code->most_local_size);
}

static bool load(lw_cuda_code *code, const char *kernel, const void *ptx, lw_text *log) {
    char complaint[2048] = "";
    int options[] = {LW_CU_JIT_ERROR_LOG, LW_CU_JIT_ERROR_LOG_SIZE};
    void *values[] = {complaint, (void *)(sizeof complaint - 1)};
    lw_cu_result result = lw_card_enter(code->card);
    if (!result) {
        result = lw_cu.ModuleLoadDataEx(&code->module, ptx, LW_COUNT(options), options, values);
        if (!result)
            result = find_function(code, kernel);
        lw_card_leave();
    }
    if (result)
        lw_text_format(log, "%s%s%s", lw_cu_reason(result), *complaint ? ": " : "", complaint);
    return !result;
}

static void *make_code(cl_device_id device, const lw_launch *launch, const void *key, lw_text *log) {
    lw_cuda_code *code = calloc(1, sizeof *code);
    if (!code) {
        lw_text_add(log, "out of memory");
        return NULL;
    }
    code->card = device->state;
    const lw_cuda_variant *variant = key;
    const char *kernel = launch->kernel->name;
    lw_request request = {.kind = LW_REQUEST_CODE, .kernel = kernel, .cuda_variant = *variant};
    lw_outcome outcome = {0};
    bool done =
        lw_compile_module(launch->module, request, &outcome, log) && load(code, kernel, outcome.reply.output.data, log);
    code->own_local_size = outcome.reply.local_size;
    lw_outcome_free(&outcome);
    if (!done) {
        unload(code);
        return NULL;
    }
    const uint32_t *size = variant->size;
    lw_log_info("kernel %s: GPU code for the size %u x %u x %u", kernel, size[0], size[1], size[2]);
    return code;
}

static void forget_group_size(void *key, const lw_kernel_info *kernel) {
    (void)kernel;
    lw_cuda_variant *variant = key;
    memset(variant->size, 0, sizeof variant->size);
}

static void forget_known_arguments(void *key) {
    lw_cuda_variant *variant = key;
    variant->known_count = 0;
    memset(variant->known, 0, sizeof variant->known);
}

static bool has_registers_for_group(const void *pointer, const lw_launch *launch) {
    const lw_cuda_code *code = pointer;
    return code->max_group_size >= lw_cuda_group_items(&launch->range);
}

const lw_code_maker lw_cuda_code_maker = {
    .product = "GPU code",
    .key_size = sizeof(lw_cuda_variant),
    .make = make_code,
    .free = unload,
    .forget_group_size = forget_group_size,
    .forget_known_arguments = forget_known_arguments,
    .fits_group = has_registers_for_group,
};
