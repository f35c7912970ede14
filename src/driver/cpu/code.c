/* Each kernel has a list of variants that only grows, so launches read it without a lock. */
#include "driver/cpu/code.h"

#include "abi/cpu_choice.h"
#include "base/os/thread.h"
#include "base/settings.h"
#include "driver/cpu/call.h"
#include "driver/cpu/tools.h"
#include "driver/runtime/compiler.h"
#include "driver/runtime/error.h"

#include <stdlib.h>
#include <string.h>

enum {
    CHECKER_STACK_SIZE = 256 << 10,
    UNKNOWN_STACK_SIZE = 64 << 20, /* for a frame whose size varies; only what is touched takes memory */
};

typedef struct variant_code {
    struct variant_code *next;
    unsigned older_count;
    lw_cpu_variant variant;
    lw_cpu_code code;
    lw_elf object;
    lw_debugger_entry debugger_entry;
} variant_code;

typedef struct {
    pthread_mutex_t compiling; /* so that threads which want one variant make it once */
    variant_code *_Atomic newest;
} kernel_code;

typedef struct {
    lw_elf variables;
    variant_code *constructor; /* kept, since the variables may point to its constants */
    uint32_t kernel_count;
    kernel_code kernels[];
} module_code;

static void free_variant(variant_code *variant) {
    lw_hide_from_debugger(&variant->debugger_entry);
    lw_elf_unload(&variant->object);
    free(variant);
}

static void free_module_code(void *pointer) {
    module_code *code = pointer;
    for (kernel_code *kernel = code->kernels; kernel < code->kernels + code->kernel_count; kernel++) {
        for (variant_code *variant = kernel->newest, *next; variant; variant = next) {
            next = variant->next;
            free_variant(variant);
        }
        pthread_mutex_destroy(&kernel->compiling);
    }
    if (code->constructor)
        free_variant(code->constructor);
    lw_elf_unload(&code->variables);
    free(code);
}

static bool find_entry(variant_code *variant, lw_text *log) {
    size_t size = 0;
    const void *layout = lw_elf_symbol(&variant->object, LW_CPU_LAYOUT_SYMBOL, &size);
    variant->code.entry = (lw_cpu_entry *)lw_elf_symbol(&variant->object, LW_CPU_ENTRY_SYMBOL, NULL);
    if (!variant->code.entry || size != sizeof variant->code.layout) {
        lw_text_add(log, "the kernel's code has no entry point");
        return false;
    }
    memcpy(&variant->code.layout, layout, size);
    size_t frames = lw_elf_stack_size(&variant->object);
    size_t callees = variant->variant.facts & LW_CPU_CHECKED ? CHECKER_STACK_SIZE : 0;
    variant->code.stack_size = frames ? frames + callees : UNKNOWN_STACK_SIZE;
    return true;
}

static void announce(variant_code *variant, const lw_module *module, const char *kernel, unsigned width) {
    bool is_for_debugging = module->binary.flags & LW_BINARY_DEBUG;
    if (is_for_debugging)
        lw_show_to_debugger(&variant->debugger_entry, &variant->object);
    if (is_for_debugging || lw_setting_number(LW_SETTING_PERF_MAP))
        lw_show_to_profiler(&variant->object, kernel);
    const uint32_t *size = variant->variant.size;
    lw_log_info("kernel %s: code of width %u for the size %u x %u x %u", kernel, width, size[0], size[1], size[2]);
}

static variant_code *make_variant(const lw_module *module, const lw_elf *variables, const char *kernel,
                                  const lw_cpu_variant *wanted, lw_text *log) {
    variant_code *variant = calloc(1, sizeof *variant);
    if (!variant) {
        lw_text_add(log, "out of memory");
        return NULL;
    }
    variant->variant = *wanted;
    variant->code.flushes_denormals = module->binary.flags & LW_BINARY_FLUSHES_DENORMALS;
    lw_request request = {.kind = LW_REQUEST_CODE, .kernel = kernel, .variant = *wanted};
    lw_outcome outcome = {0};
    bool done = lw_compile_module(module, request, &outcome, log) &&
                lw_elf_load(outcome.reply.output, variables, &variant->object, log) && find_entry(variant, log);
    if (done)
        announce(variant, module, kernel, outcome.reply.width);
    else
        free_variant(variant);
    lw_outcome_free(&outcome);
    return done ? variant : NULL;
}

/* Returns NULL if memory ran out. */
static void *run_constructor(void *argument) {
    const lw_cpu_code *code = argument;
    lw_cpu_launch launch = {.global_size = {1, 1, 1},
                            .local_size = {1, 1, 1},
                            .group_count = {1, 1, 1},
                            .scratch_size = code->layout.scratch_size};
    lw_workbench *workbench = lw_workbench_take(launch.scratch_size, code->stack_size);
    bool runs = workbench && lw_open_printf(&launch);
    if (runs) {
        lw_call_kernel(workbench, code, NULL, &launch, &(lw_cpu_box){.end = {1, 1, 1}});
        lw_close_printf(&launch, NULL, LW_CONSTRUCTOR_KERNEL);
    }
    lw_workbench_return(workbench);
    return runs ? argument : NULL;
}

static bool construct_variables(const lw_module *module, module_code *code, lw_text *log) {
    lw_cpu_variant plain = {.isa = lw_cpu_usable_isa(), .width = 1, .work_dim = 1, .size = {1, 1, 1}};
    variant_code *variant = code->constructor =
        make_variant(module, &code->variables, LW_CONSTRUCTOR_KERNEL, &plain, log);
    if (!variant)
        return false;
    if (lw_run_on_thread(run_constructor, &variant->code))
        return true;
    lw_text_add(log, "out of memory");
    return false;
}

static bool load_variables(const lw_module *module, lw_elf *variables, lw_text *log) {
    lw_outcome outcome = {0};
    bool done = lw_compile_module(module, (lw_request){.kind = LW_REQUEST_VARIABLES}, &outcome, log) &&
                lw_elf_load(outcome.reply.output, NULL, variables, log);
    lw_outcome_free(&outcome);
    return done;
}

static module_code *make_module_code(const lw_module *module, lw_text *log) {
    module_code *code = calloc(1, sizeof *code + module->binary.kernel_count * sizeof(kernel_code));
    if (!code) {
        lw_text_add(log, "out of memory");
        return NULL;
    }
    while (code->kernel_count < module->binary.kernel_count)
        pthread_mutex_init(&code->kernels[code->kernel_count++].compiling, NULL);
    uint32_t flags = module->binary.flags;
    if ((!(flags & LW_BINARY_HAS_VARIABLES) || load_variables(module, &code->variables, log)) &&
        (!(flags & LW_BINARY_HAS_CONSTRUCTORS) || construct_variables(module, code, log)))
        return code;
    free_module_code(code);
    return NULL;
}

static module_code *get_module_code(lw_module *module, lw_text *log) {
    pthread_mutex_lock(&module->lock);
    module->free_code = free_module_code;
    if (!module->code)
        module->code = make_module_code(module, log);
    pthread_mutex_unlock(&module->lock);
    return module->code;
}

static variant_code *newest_variant(lw_module *module, const lw_kernel_info *kernel) {
    module_code *code = module->code;
    return code ? code->kernels[kernel - module->binary.kernels].newest : NULL;
}

lw_cpu_code *lw_cpu_find_code(lw_module *module, const lw_kernel_info *kernel, const lw_cpu_variant *wanted) {
    for (variant_code *variant = newest_variant(module, kernel); variant; variant = variant->next)
        if (memcmp(&variant->variant, wanted, sizeof *wanted) == 0)
            return &variant->code;
    return NULL;
}

lw_cpu_code *lw_cpu_get_code(lw_module *module, const lw_kernel_info *kernel, const lw_cpu_variant *wanted,
                             lw_text *log) {
    lw_cpu_code *found = lw_cpu_find_code(module, kernel, wanted);
    module_code *code = found ? NULL : get_module_code(module, log);
    if (!code)
        return found;
    kernel_code *list = &code->kernels[kernel - module->binary.kernels];
    pthread_mutex_lock(&list->compiling);
    found = lw_cpu_find_code(module, kernel, wanted);
    variant_code *made = found ? NULL : make_variant(module, &code->variables, kernel->name, wanted, log);
    if (made) {
        made->next = list->newest;
        made->older_count = lw_cpu_variant_count(module, kernel);
        list->newest = made;
    }
    pthread_mutex_unlock(&list->compiling);
    return made ? &made->code : found;
}

unsigned lw_cpu_variant_count(lw_module *module, const lw_kernel_info *kernel) {
    const variant_code *newest = newest_variant(module, kernel);
    return newest ? newest->older_count + 1 : 0;
}
