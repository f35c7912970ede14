/* Our compiler makes PTX, and NVIDIA's driver makes machine code of that. */
#include "driver/cuda/code.h"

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

static bool load_module(lw_cuda_code *code, const char *kernel, const void *ptx, lw_text *log) {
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

static bool compile(const lw_variant *variant, const lw_compile_terms *terms, lw_outcome *outcome) {
    const lw_card *card = variant->device_state;
    const lw_launch_key *key = &variant->key;
    lw_cuda_variant wanted = {card->sm, key->facts, key->dimensions, .known_count = key->known_count};
    memcpy(wanted.size, key->group, sizeof wanted.size);
    memcpy(wanted.known, key->known, sizeof wanted.known);
    lw_request request = {.kind = LW_REQUEST_CODE, .kernel = variant->kernel->name, .cuda_variant = wanted};
    return lw_compile_module(variant->module, request, terms, outcome);
}

static void *load(const lw_variant *variant, const lw_reply *reply, lw_text *description, lw_text *log) {
    lw_cuda_code *code = calloc(1, sizeof *code);
    if (!code) {
        lw_text_add(log, "out of memory");
        return NULL;
    }
    code->card = variant->device->state;
    code->own_local_size = reply->local_size;
    if (!load_module(code, variant->kernel->name, reply->output.data, log)) {
        unload(code);
        return NULL;
    }
    const uint32_t *size = variant->key.group;
    lw_text_format(description, "GPU code for the size %u x %u x %u", size[0], size[1], size[2]);
    return code;
}

static bool has_registers_for_group(const void *pointer, cl_device_id device, const lw_range *range) {
    (void)device;
    const lw_cuda_code *code = pointer;
    return code->max_group_size >= lw_cuda_group_items(range);
}

/* NVIDIA's assembler runs in this process, and must not be at work while the process exits. So only enqueues load. */
const lw_code_maker lw_cuda_code_maker = {
    .product = "GPU code",
    .buffer_facts = LW_CUDA_DISTINCT_BUFFERS,
    .compile = compile,
    .load = load,
    .free = unload,
    .fits = has_registers_for_group,
};
