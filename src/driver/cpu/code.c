/* Has code compiled, and loads it. A module's variables are loaded and constructed before the first of its kernels. */
#include "driver/cpu/code.h"

#include "abi/cpu_choice.h"
#include "base/os/mutex.h"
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

typedef struct {
    lw_cpu_code code; /* first, since launches point to it */
    lw_elf object;
    lw_debugger_entry debugger_entry;
} loaded_code;

typedef struct {
    lw_elf object;
    loaded_code *constructor; /* kept, since the variables may point to its constants */
} module_variables;

static void unload_code(void *code) {
    loaded_code *loaded = code;
    lw_hide_from_debugger(&loaded->debugger_entry);
    lw_elf_unload(&loaded->object);
    free(loaded);
}

static void free_variables(void *pointer) {
    module_variables *variables = pointer;
    if (variables->constructor)
        unload_code(variables->constructor);
    lw_elf_unload(&variables->object);
    free(variables);
}

static bool find_entry(loaded_code *loaded, const lw_cpu_variant *variant, lw_text *log) {
    lw_cpu_code *code = &loaded->code;
    size_t size = 0;
    const void *layout = lw_elf_symbol(&loaded->object, LW_CPU_LAYOUT_SYMBOL, &size);
    code->entry = (lw_cpu_entry *)lw_elf_symbol(&loaded->object, LW_CPU_ENTRY_SYMBOL, NULL);
    if (!code->entry || size != sizeof code->layout) {
        lw_text_add(log, "the kernel's code has no entry point");
        return false;
    }
    memcpy(&code->layout, layout, size);
    size_t frames = lw_elf_stack_size(&loaded->object);
    size_t callees = variant->facts & LW_CPU_CHECKED ? CHECKER_STACK_SIZE : 0;
    code->stack_size = frames ? frames + callees : UNKNOWN_STACK_SIZE;
    return true;
}

static void show_to_tools(loaded_code *loaded, const lw_module *module, const char *kernel) {
    bool is_for_debugging = module->binary.flags & LW_BINARY_DEBUG;
    if (is_for_debugging)
        lw_show_to_debugger(&loaded->debugger_entry, &loaded->object);
    if (is_for_debugging || lw_setting_number(LW_SETTING_PERF_MAP))
        lw_show_to_profiler(&loaded->object, kernel);
}

static loaded_code *load_code(const lw_module *module, const lw_elf *variables, const char *kernel,
                              const lw_cpu_variant *variant, lw_text *log) {
    loaded_code *loaded = calloc(1, sizeof *loaded);
    if (!loaded) {
        lw_text_add(log, "out of memory");
        return NULL;
    }
    loaded->code.flushes_denormals = module->binary.flags & LW_BINARY_FLUSHES_DENORMALS;
    lw_request request = {.kind = LW_REQUEST_CODE, .kernel = kernel, .variant = *variant};
    lw_outcome outcome = {0};
    bool done = lw_compile_module(module, request, &outcome, log) &&
                lw_elf_load(outcome.reply.output, variables, &loaded->object, log) && find_entry(loaded, variant, log);
    if (done) {
        show_to_tools(loaded, module, kernel);
        lw_log_info("kernel %s: code of width %u for the size %u x %u x %u", kernel, outcome.reply.width,
                    variant->size[0], variant->size[1], variant->size[2]);
    } else {
        unload_code(loaded);
    }
    lw_outcome_free(&outcome);
    return done ? loaded : NULL;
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

static bool construct_variables(const lw_module *module, module_variables *variables, lw_text *log) {
    if (!(module->binary.flags & LW_BINARY_HAS_CONSTRUCTORS))
        return true;
    lw_cpu_variant plain = {.isa = lw_cpu_usable_isa(), .width = 1, .work_dim = 1, .size = {1, 1, 1}};
    variables->constructor = load_code(module, &variables->object, LW_CONSTRUCTOR_KERNEL, &plain, log);
    if (!variables->constructor)
        return false;
    if (lw_run_on_thread(run_constructor, &variables->constructor->code))
        return true;
    lw_text_add(log, "out of memory");
    return false;
}

static bool load_variables(const lw_module *module, lw_elf *variables, lw_text *log) {
    if (!(module->binary.flags & LW_BINARY_HAS_VARIABLES))
        return true;
    lw_outcome outcome = {0};
    bool done = lw_compile_module(module, (lw_request){.kind = LW_REQUEST_VARIABLES}, &outcome, log) &&
                lw_elf_load(outcome.reply.output, NULL, variables, log);
    lw_outcome_free(&outcome);
    return done;
}

static module_variables *make_variables(const lw_module *module, lw_text *log) {
    module_variables *variables = calloc(1, sizeof *variables);
    if (!variables) {
        lw_text_add(log, "out of memory");
        return NULL;
    }
    if (load_variables(module, &variables->object, log) && construct_variables(module, variables, log))
        return variables;
    free_variables(variables);
    return NULL;
}

static const module_variables *obtain_variables(lw_module *module, lw_text *log) {
    lw_mutex_lock(&module->lock);
    module->free_variables = free_variables;
    if (!module->variables)
        module->variables = make_variables(module, log);
    const module_variables *variables = module->variables;
    lw_mutex_unlock(&module->lock);
    return variables;
}

static void *make_code(cl_device_id device, const lw_launch *launch, const void *key, lw_text *log) {
    (void)device;
    const module_variables *variables = obtain_variables(launch->module, log);
    return variables ? load_code(launch->module, &variables->object, launch->kernel->name, key, log) : NULL;
}

/* For a kernel that does not observe its group, the size is a coarse hint, which stays. */
static void forget_group_size(void *key, const lw_kernel_info *kernel) {
    lw_cpu_variant *variant = key;
    if (kernel->flags & LW_KERNEL_OBSERVES_GROUP)
        memset(variant->size, 0, sizeof variant->size);
}

static void forget_known_arguments(void *key) {
    lw_cpu_variant *variant = key;
    variant->known_count = 0;
    memset(variant->known, 0, sizeof variant->known);
}

const lw_code_maker lw_cpu_code_maker = {
    .product = "machine code",
    .key_size = sizeof(lw_cpu_variant),
    .make = make_code,
    .free = unload_code,
    .forget_group_size = forget_group_size,
    .forget_known_arguments = forget_known_arguments,
};
