/* NVIDIA's driver makes machine code of PTX as it loads it. */
#include "driver/cuda/module.h"

#include "abi/cuda.h"

#include <stdlib.h>

void lw_cuda_unload(void *pointer) {
    lw_cuda_code *code = pointer;
    if (code && code->module && !lw_card_enter(code->card)) {
        lw_cu.ModuleUnload(code->module);
        lw_card_leave();
    }
    free(code);
}

/* Otherwise the first launch would enlarge the threads' stacks, which takes most of a millisecond of its event's time.
 * If this fails, the launch says why. */
static void make_room_for_stacks(lw_cu_function function) {
    int needed;
    size_t present;
    if (!lw_cu.FuncGetAttribute(&needed, LW_CU_FUNCTION_STACK_SIZE, function) &&
        !lw_cu.CtxGetLimit(&present, LW_CU_LIMIT_STACK_SIZE) && (size_t)needed > present)
        lw_cu.CtxSetLimit(LW_CU_LIMIT_STACK_SIZE, needed);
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
    make_room_for_stacks(code->function);
    code->starts_early = code->card->sm >= LW_CUDA_FIRST_EARLY_SM;
    code->max_group_size = threads;
    code->most_local_size = code->card->device.facts.local_memory_size - static_size;
    return lw_cu.FuncSetAttribute(code->function, LW_CU_FUNCTION_MAX_DYNAMIC_SHARED, (int)code->most_local_size);
}

/* A kernel that names no variable has no link entry. */
static lw_cu_result link_to_variables(const lw_cuda_code *code, lw_cu_address table) {
    lw_cu_function entry;
    lw_cu_stream stream;
    lw_cu_result result = lw_cu.ModuleGetFunction(&entry, code->module, LW_CUDA_LINK_ENTRY);
    if (!result)
        result = lw_card_borrow_stream(code->card, &stream);
    if (result)
        return result == LW_CU_NOT_FOUND ? 0 : result;
    result = lw_cu.LaunchKernel(entry, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&table}, NULL);
    return lw_card_return_stream(code->card, stream, result);
}

/* Without a kernel, it is the module that holds the variables and their table. */
static lw_cu_result prepare(lw_cuda_code *code, const char *kernel, lw_cu_address *table) {
    lw_cu_result result =
        kernel ? find_function(code, kernel) : lw_cu.ModuleGetGlobal(table, NULL, code->module, LW_CUDA_VARIABLE_TABLE);
    return result || !*table ? result : link_to_variables(code, *table);
}

static lw_cuda_code *load_module(lw_card *card, const lw_reply *reply, const char *kernel, lw_cu_address *table,
                                 lw_text *log) {
    lw_cuda_code *code = calloc(1, sizeof *code);
    if (!code) {
        lw_text_add(log, "out of memory");
        return NULL;
    }
    *code = (lw_cuda_code){.card = card, .own_local_size = reply->local_size};
    char complaint[2048] = "";
    int options[] = {LW_CU_JIT_ERROR_LOG, LW_CU_JIT_ERROR_LOG_SIZE};
    void *values[] = {complaint, (void *)(sizeof complaint - 1)};
    lw_cu_result result = lw_card_enter(card);
    if (!result) {
        result = lw_cu.ModuleLoadDataEx(&code->module, reply->output.data, LW_COUNT(options), options, values);
        if (!result)
            result = prepare(code, kernel, table);
        lw_card_leave();
    }
    if (!result)
        return code;
    lw_text_format(log, "%s%s%s", lw_cu_reason(result), *complaint ? ": " : "", complaint);
    lw_cuda_unload(code);
    return NULL;
}

lw_cuda_code *lw_cuda_load_kernel(lw_card *card, const lw_reply *reply, const char *kernel, lw_cu_address table,
                                  lw_text *log) {
    return load_module(card, reply, kernel, &table, log);
}

lw_cuda_code *lw_cuda_load_variables(lw_card *card, const lw_reply *reply, lw_cu_address *table, lw_text *log) {
    return load_module(card, reply, NULL, table, log);
}
