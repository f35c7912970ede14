/* Finds the GPUs, and what each says of itself. None of this makes a CUDA context. */
#include "driver/cuda/cuda.h"

#include "abi/cuda.h"
#include "base/settings.h"
#include "driver/cuda/launch.h"
#include "driver/cuda/memory.h"
#include "driver/cuda/stream.h"
#include "driver/cuda/work.h"
#include "driver/runtime/error.h"

enum {
    MOST_PARAMETER_BYTES = 4096,
    LEAST_SHARED_SIZE = 48 << 10,
    /* The largest buffer leaves this share of the card to CUDA's context and to code. */
    RESERVED_SHARE = 16,
};

static const lw_device_facts fixed_facts = {
    .type = CL_DEVICE_TYPE_GPU,
    .vendor = "NVIDIA Corporation",
    .vendor_id = 0x10de,
    .max_group_size = LW_CUDA_MAX_GROUP_SIZE,
    .max_group_sizes = {LW_CUDA_MAX_GROUP_SIZE, LW_CUDA_MAX_GROUP_SIZE, 64},
    .group_size_multiple = LW_CUDA_WARP_SIZE,
    .max_parameter_size = MOST_PARAMETER_BYTES - sizeof(lw_cuda_launch),
    .max_constant_size = 16 << 20,
    .local_memory_type = CL_LOCAL,
    .cache_line_size = 128,
    LW_LIBRARY_FACTS,
    .printf_buffer_size = LW_CUDA_PRINTF_SIZE,
    .timer_resolution = 1000,
    .execution = CL_EXEC_KERNEL,
    .svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER,
    .sub_group_sizes = {8, 16, LW_CUDA_WARP_SIZE},
};

static cl_uint attribute(const lw_card *card, lw_cu_device_attribute name) {
    int value = 0;
    return lw_cu.DeviceGetAttribute(&value, name, card->handle) ? 0 : value;
}

static const lw_device_operations operations = {
    .kernel_limits = lw_cuda_kernel_limits,
    .choose_group_size = lw_cuda_choose_group_size,
    .prepare_launch = lw_cuda_prepare_launch,
    .admit = lw_cuda_admit,
    .submit = lw_stream_submit,
    .flush = lw_stream_flush,
    .wait = lw_stream_wait,
    .open_queue = lw_stream_open,
    .close_queue = lw_stream_close,
    .allocate_shared = lw_cuda_allocate_shared,
    .free_shared = lw_cuda_free_shared,
    .orders_commands = true,
};

static bool describe(lw_card *card, lw_device_facts *facts) {
    size_t memory_size = 0;
    *facts = fixed_facts;
    if (lw_cu.DeviceGetName(facts->name, sizeof facts->name - 1, card->handle) ||
        lw_cu.DeviceGetUuid(facts->uuid, card->handle) || lw_cu.DeviceTotalMem(&memory_size, card->handle))
        return false;
    facts->memory_size = memory_size;
    facts->max_allocation = (memory_size - memory_size / RESERVED_SHARE) & -(cl_ulong)4096;
    facts->compute_units = attribute(card, LW_CU_MULTIPROCESSORS);
    facts->clock_mhz = attribute(card, LW_CU_CLOCK_KHZ) / 1000;
    facts->cache_size = attribute(card, LW_CU_CACHE_SIZE);
    facts->corrects_errors = attribute(card, LW_CU_CORRECTS_ERRORS);
    facts->local_memory_size = LW_MAX(attribute(card, LW_CU_MAX_SHARED_SIZE), (cl_uint)LEAST_SHARED_SIZE);
    facts->nvidia = (lw_nvidia_facts){
        .major = attribute(card, LW_CU_MAJOR),
        .minor = attribute(card, LW_CU_MINOR),
        .registers_per_block = attribute(card, LW_CU_MAX_REGISTERS_PER_BLOCK),
        .warp_size = LW_CUDA_WARP_SIZE,
        .overlaps_copies = attribute(card, LW_CU_OVERLAPS_COPIES),
        .has_watchdog = attribute(card, LW_CU_HAS_WATCHDOG),
        .is_integrated = attribute(card, LW_CU_IS_INTEGRATED),
        .copy_engines = attribute(card, LW_CU_COPY_ENGINES),
        .pci_bus = attribute(card, LW_CU_PCI_BUS),
        .pci_slot = attribute(card, LW_CU_PCI_DEVICE) << 3,
        .pci_domain = attribute(card, LW_CU_PCI_DOMAIN),
    };
    card->sm = 10 * facts->nvidia.major + facts->nvidia.minor;
    return card->sm >= LW_CUDA_OLDEST_SM && attribute(card, LW_CU_UNIFIED_ADDRESSING);
}

static bool open_card(lw_card *card, int ordinal) {
    cl_device_id device = &card->device;
    if (lw_cu.DeviceGet(&card->handle, ordinal) || !describe(card, &device->facts)) {
        lw_log_info("GPU %d is left out: it does not answer, or is older than Maxwell", ordinal);
        return false;
    }
    if (!lw_store_open(&card->store, &lw_cuda_store_operations, device)) {
        lw_log_info("GPU %d is left out: there are too many devices", ordinal);
        return false;
    }
    card->store.allows_mirrors = !device->facts.nvidia.is_integrated;
    lw_mutex_init(&card->context_lock, LW_MUTEX_PLAIN);
    lw_mutex_init(&card->clock_lock, LW_MUTEX_PLAIN);
    lw_object_init(&device->object, LW_DEVICE, NULL);
    device->operations = &operations;
    device->target = LW_TARGET_CUDA;
    device->state = card;
    lw_log_info("GPU %d is %s (sm_%u)", ordinal, device->facts.name, card->sm);
    return true;
}

static void open_cards(void) {
    static lw_card cards[LW_MOST_OF_A_KIND];
    int present = 0;
    if (!lw_setting_number(LW_SETTING_GPU) || !lw_cu_open() || !lw_cards_prepare() || lw_cu.DeviceGetCount(&present))
        return;
    lw_device_kind *kind = &lw_cuda_kind;
    for (int ordinal = 0; ordinal < present && kind->device_count < LW_COUNT(cards); ordinal++) {
        lw_card *card = &cards[kind->device_count];
        if (open_card(card, ordinal))
            kind->devices[kind->device_count++] = &card->device;
    }
}

lw_device_kind lw_cuda_kind = {.type = CL_DEVICE_TYPE_GPU, .open = open_cards};
