/* Has code compiled, and loads it. A module's variables are loaded and constructed before the first of its kernels. */
#include "driver/cpu/code.h"

#include "abi/cpu_choice.h"
#include "base/os/thread.h"
#include "base/settings.h"
#include "driver/cpu/call.h"
#include "driver/cpu/launch.h"
#include "driver/cpu/tools.h"
#include "driver/runtime/queue.h"
#include "driver/runtime/variables.h"

#include <stdlib.h>
#include <string.h>

enum {
    CARRIED_BYTES = 4 << 10, /* ample for the values that a work-item carries across barriers */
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

static bool find_entry(loaded_code *loaded, bool is_checked, lw_text *log) {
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
    size_t callees = is_checked ? CHECKER_STACK_SIZE : 0;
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

static loaded_code *load_code(const lw_module *module, const lw_elf *variables, const char *kernel, lw_bytes object,
                              bool is_checked, lw_text *log) {
    loaded_code *loaded = calloc(1, sizeof *loaded);
    if (!loaded) {
        lw_text_add(log, "out of memory");
        return NULL;
    }
    loaded->code.flushes_denormals = module->binary.flags & LW_BINARY_FLUSHES_DENORMALS;
    if (!lw_elf_load(object, variables, &loaded->object, log) || !find_entry(loaded, is_checked, log)) {
        unload_code(loaded);
        return NULL;
    }
    show_to_tools(loaded, module, kernel);
    return loaded;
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
    lw_request request = {.kind = LW_REQUEST_CODE, .kernel = LW_CONSTRUCTOR_KERNEL, .variant = plain};
    lw_outcome outcome = {0};
    if (lw_compile_for_variables(module, request, &outcome, log))
        variables->constructor =
            load_code(module, &variables->object, LW_CONSTRUCTOR_KERNEL, outcome.reply.output, false, log);
    lw_outcome_free(&outcome);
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
    bool done = lw_compile_for_variables(module, (lw_request){.kind = LW_REQUEST_VARIABLES}, &outcome, log) &&
                lw_elf_load(outcome.reply.output, NULL, variables, log);
    lw_outcome_free(&outcome);
    return done;
}

static void *make_variables(const lw_module *module, void *unused, lw_text *log) {
    (void)unused;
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
    static const module_variables none;
    return lw_module_has_variables(module) ? lw_obtain_variables(module, make_variables, free_variables, NULL, log)
                                           : &none;
}

static uint32_t size_in_dimension(const lw_variant *variant, unsigned d) {
    const lw_launch_key *key = &variant->key;
    if (variant->kernel->flags & LW_KERNEL_OBSERVES_GROUP)
        return key->group[d];
    uint32_t hint = key->hints[LW_CPU_HINT_EXTENTS + d];
    return hint ? hint : lw_cpu_extent_class(d < key->dimensions ? UINT64_MAX : 1);
}

static bool compile(const lw_variant *variant, const lw_compile_terms *terms, lw_outcome *outcome) {
    const lw_cpu_device_state *state = variant->device_state;
    const lw_launch_key *key = &variant->key;
    lw_cpu_variant wanted = {
        .isa = state->isa,
        .width = state->checks ? 1 : state->width,
        .facts = key->facts | key->hints[LW_CPU_HINT_FACTS],
        .work_dim = key->dimensions,
        .known_count = key->known_count,
    };
    for (unsigned d = 0; d < 3; d++)
        wanted.size[d] = size_in_dimension(variant, d);
    memcpy(wanted.known, key->known, sizeof wanted.known);
    lw_request request = {.kind = LW_REQUEST_CODE, .kernel = variant->kernel->name, .variant = wanted};
    return lw_compile_module(variant->module, request, terms, outcome);
}

static void *load(const lw_variant *variant, const lw_reply *reply, lw_text *description, lw_text *log) {
    const module_variables *variables = obtain_variables(variant->module, log);
    if (!variables)
        return NULL;
    lw_text_format(description, "code of width %u for the size %u x %u x %u", reply->width,
                   size_in_dimension(variant, 0), size_in_dimension(variant, 1), size_in_dimension(variant, 2));
    bool is_checked = variant->key.facts & LW_CPU_CHECKED;
    return load_code(variant->module, &variables->object, variant->kernel->name, reply->output, is_checked, log);
}

uint64_t lw_cpu_most_scratch(cl_device_id device) {
    uint64_t thread_share = device->facts.max_allocation / device->facts.compute_units;
    return LW_MIN(thread_share, LW_CPU_SMALL_OBJECT_LIMIT);
}

static bool has_room_for_scratch(const void *pointer, cl_device_id device, const lw_range *range) {
    (void)range;
    const lw_cpu_code *code = pointer;
    return code->layout.scratch_size <= lw_cpu_most_scratch(device);
}

/* Not where the code could give the enqueue cause to refuse: by its
 * need of private memory, or by a sub-group function in a place where the compiler cannot have one. */
static bool may_wait_for_code(const lw_launch *launch) {
    cl_device_id device = launch->queue->device;
    const lw_kernel_info *info = launch->kernel;
    uint64_t most_for_each_item = lw_cpu_most_scratch(device) / LW_CPU_MAX_GROUP_SIZE;
    bool may_be_refused =
        info->private_size + CARRIED_BYTES > most_for_each_item / 2 || info->flags & LW_KERNEL_USES_SUB_GROUPS;
    bool is_checked = launch->program;
    return device->facts.compute_units > 1 && !may_be_refused && !is_checked &&
           !lw_module_has_variables(launch->module);
}

const lw_code_maker lw_cpu_code_maker = {
    .product = "machine code",
    .buffer_facts = LW_CPU_SMALL_OBJECTS | LW_CPU_DISTINCT_BUFFERS,
    .loads_on_any_thread = true,
    .is_measured = true,
    .compile = compile,
    .load = load,
    .free = unload_code,
    .may_wait = may_wait_for_code,
    .fits = has_room_for_scratch,
};
