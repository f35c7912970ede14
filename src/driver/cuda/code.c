/* Our compiler makes PTX, and NVIDIA's driver makes machine code of that. A module's list of functions only grows, so
 * launches read it without a lock. */
#include "driver/cuda/code.h"

#include "driver/runtime/compiler.h"
#include "driver/runtime/error.h"

#include <stdlib.h>

typedef struct loaded {
    struct loaded *next;
    lw_card *card;
    const lw_kernel_info *kernel;
    lw_cuda_variant variant;
    lw_cu_module module;
    lw_cuda_code code;
} loaded;

static void unload(void *list) {
    for (loaded *item = list, *next; item; item = next) {
        next = item->next;
        if (item->module && !lw_card_enter(item->card)) {
            lw_cu.ModuleUnload(item->module);
            lw_card_leave();
        }
        free(item);
    }
}

static lw_cu_result find_function(loaded *item) {
    lw_cuda_code *code = &item->code;
    int threads, static_size;
    lw_cuda_name name = lw_cuda_entry_name(item->kernel->name);
    lw_cu_result result;
    if ((result = lw_cu.ModuleGetFunction(&code->function, item->module, name.text)) ||
        (result = lw_cu.FuncGetAttribute(&threads, LW_CU_FUNCTION_MAX_THREADS, code->function)) ||
        (result = lw_cu.FuncGetAttribute(&static_size, LW_CU_FUNCTION_STATIC_SHARED, code->function)))
        return result;
    code->starts_early = item->card->sm >= LW_CUDA_FIRST_EARLY_SM && lw_cu.LaunchKernelEx;
    code->max_group_size = threads;
    code->most_local_size = item->card->device.facts.local_memory_size - static_size;
    return lw_cu.FuncSetAttribute(code->function, LW_CU_FUNCTION_MAX_DYNAMIC_SHARED, (int)code->most_local_size);
}

static bool load(loaded *item, const void *ptx, lw_text *log) {
    char complaint[2048] = "";
    int options[] = {LW_CU_JIT_ERROR_LOG, LW_CU_JIT_ERROR_LOG_SIZE};
    void *values[] = {complaint, (void *)(sizeof complaint - 1)};
    lw_cu_result result = lw_card_enter(item->card);
    if (!result) {
        if (!(result = lw_cu.ModuleLoadDataEx(&item->module, ptx, LW_COUNT(options), options, values)))
            result = find_function(item);
        lw_card_leave();
    }
    if (result)
        lw_text_format(log, "%s%s%s", lw_cu_reason(result), *complaint ? ": " : "", complaint);
    return !result;
}

static bool compile(loaded *item, const lw_module *module, lw_text *log) {
    lw_request request = {.kind = LW_REQUEST_CODE, .kernel = item->kernel->name, .cuda_variant = item->variant};
    lw_outcome outcome = {0};
    bool done = lw_compile_module(module, request, &outcome, log) && load(item, outcome.reply.output.data, log);
    item->code.own_local_size = outcome.reply.local_size;
    lw_outcome_free(&outcome);
    const uint32_t *size = item->variant.size;
    if (done)
        lw_log_info("kernel %s: GPU code for the size %u x %u x %u", item->kernel->name, size[0], size[1], size[2]);
    return done;
}

lw_cuda_code *lw_cuda_find_code(lw_card *card, lw_module *module, const lw_kernel_info *kernel,
                                const lw_cuda_variant *variant, unsigned *count) {
    *count = 0;
    for (loaded *item = module->code; item; item = item->next) {
        if (item->kernel != kernel || item->card != card)
            continue;
        if (!memcmp(&item->variant, variant, sizeof *variant))
            return &item->code;
        ++*count;
    }
    return NULL;
}

/* Threads that want one variant at once each make it, so that those which want different ones need not wait. */
lw_cuda_code *lw_cuda_get_code(lw_card *card, lw_module *module, const lw_kernel_info *kernel,
                               const lw_cuda_variant *variant, lw_text *log) {
    lw_cuda_code *found = lw_cuda_find_code(card, module, kernel, variant, &(unsigned){0});
    if (found)
        return found;
    loaded *item = malloc(sizeof *item);
    if (!item) {
        lw_text_add(log, "out of memory");
        return NULL;
    }
    *item = (loaded){.card = card, .kernel = kernel, .variant = *variant};
    if (!compile(item, module, log)) {
        unload(item);
        return NULL;
    }
    pthread_mutex_lock(&module->lock);
    module->free_code = unload;
    item->next = module->code;
    module->code = item;
    pthread_mutex_unlock(&module->lock);
    return &item->code;
}
