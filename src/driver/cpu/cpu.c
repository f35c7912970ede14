/* What the CPU device says of itself. */
#include "driver/cpu/cpu.h"

#include "abi/cpu_choice.h"
#include "base/hash.h"
#include "base/os/limits.h"
#include "base/processor.h"
#include "base/settings.h"
#include "driver/cpu/call.h"
#include "driver/cpu/launch.h"
#include "driver/cpu/pool.h"
#include "driver/cpu/ready.h"
#include "driver/runtime/error.h"

#include <stdio.h>
#include <string.h>

enum {
    LARGEST_GROUP_AS_GPU = 1024, /* as on most GPUs, since some programs take that for granted */
    ADVISED_GROUP_AS_GPU = 256,  /* Programs pad their ranges to it, and size their tiles by it. */
};

static const lw_device_operations operations = {
    .kernel_limits = lw_cpu_kernel_limits,
    .choose_group_size = lw_cpu_choose_group_size,
    .prepare_launch = lw_cpu_prepare_launch,
    .submit = lw_pool_submit,
    .flush = lw_pool_flush,
    .wait = lw_pool_wait,
    .forget_commands = lw_forget_ready_jobs,
};

/* What does not depend on the machine. */
static const lw_device_facts fixed_facts = {
    .type = CL_DEVICE_TYPE_CPU,
    .max_group_size = LW_CPU_MAX_GROUP_SIZE,
    .max_group_sizes = {LW_CPU_MAX_GROUP_SIZE, LW_CPU_MAX_GROUP_SIZE, LW_CPU_MAX_GROUP_SIZE},
    .max_constant_size = 16 << 20,
    .local_memory_size = 256 << 10,
    .local_memory_type = CL_GLOBAL,
    .cache_line_size = 64,
    .shares_host_memory = CL_TRUE,
    .can_partition = true,
    LW_LIBRARY_FACTS,
    .max_parameter_size = 4096,
    .printf_buffer_size = LW_CPU_PRINTF_SIZE,
    .timer_resolution = 1,
    .execution = CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL,
    .svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM |
           CL_DEVICE_SVM_ATOMICS,
    .group_size_multiple = LW_CPU_GROUP_SIZE_MULTIPLE,
    .sub_group_sizes = {4, 8, 16, 32, LW_CPU_WIDEST_SUB_GROUP},
};

static lw_device_facts describe(const lw_resources *machine, const lw_instruction_set *instructions) {
    const lw_processor *processor = lw_host_processor();
    lw_device_facts facts = fixed_facts;
    snprintf(facts.name, sizeof facts.name, "%s (%s)", processor->name, instructions->title);
    snprintf(facts.vendor, sizeof facts.vendor, "%s", processor->vendor);
    facts.vendor_id = processor->vendor_id;
    lw_hash identity = lw_hash_of(facts.name, strlen(facts.name));
    memcpy(facts.uuid, &identity, sizeof facts.uuid);
    facts.compute_units = machine->thread_count;
    facts.clock_mhz = machine->clock_mhz;
    facts.vector_bytes = instructions->vector_bytes;
    facts.memory_size = machine->memory_size;
    facts.max_allocation = machine->memory_size / 2 & -(cl_ulong)4096;
    facts.cache_size = machine->cache_size;
    return facts;
}

/* Programs choose their kernels by these answers, so each is the one that leads to the faster kernels here. Features
 * stay as they are. */
static void answer_as_gpu(lw_device_facts *facts, const lw_instruction_set *instructions) {
    facts->type = CL_DEVICE_TYPE_GPU;
    /* The processor's maker would be taken for that of a GPU, with its sub-groups and its own instructions. */
    snprintf(facts->name, sizeof facts->name, "Lanework (%s)", instructions->title);
    snprintf(facts->vendor, sizeof facts->vendor, "Lanework");
    facts->vendor_id = LW_CPU_AS_GPU_VENDOR_ID;
    facts->max_group_size = LARGEST_GROUP_AS_GPU;
    for (size_t d = 0; d < LW_COUNT(facts->max_group_sizes); d++)
        facts->max_group_sizes[d] = facts->max_group_size;
    facts->advised_group_size = ADVISED_GROUP_AS_GPU;
    facts->vector_bytes = 0;
}

/* Half of a limit on address space is left to the application. */
static uint64_t most_threads(void) {
    const uint64_t per_thread = (8 + 64) << 20; /* its stack, and the arena that malloc reserves for it */
    return LW_MAX(lw_address_limit() / 2 / per_thread, 1);
}

static void open_cpu(void) {
    static struct _cl_device_id device;
    static lw_cpu_device_state state;
    lw_resources machine = lw_find_resources();
    state = (lw_cpu_device_state){lw_cpu_usable_isa(), lw_cpu_wanted_width(), lw_setting_number(LW_SETTING_CHECK)};
    uint64_t threads = lw_setting_number(LW_SETTING_THREADS);
    machine.thread_count = threads ? threads : LW_MIN(machine.thread_count, most_threads());
    lw_pool_open(machine.thread_count);

    lw_object_init(&device.object, LW_DEVICE, NULL);
    device.operations = &operations;
    device.target = LW_TARGET_CPU;
    device.facts = describe(&machine, &lw_instruction_sets[state.isa]);
    if (lw_cpu_kind.answers_as_gpu)
        answer_as_gpu(&device.facts, &lw_instruction_sets[state.isa]);
    device.state = &state;
    lw_log_info("the CPU device is %s, with %u threads", device.facts.name, machine.thread_count);
    lw_cpu_kind.devices[lw_cpu_kind.device_count++] = &device;
}

lw_device_kind lw_cpu_kind = {.type = CL_DEVICE_TYPE_CPU, .open = open_cpu};
