/* Facts about a launch's range and arguments. */
#include "driver/runtime/launch_facts.h"

#include "base/macros.h"

size_t lw_best_divisor(size_t extent, size_t limit, size_t lanes) {
    for (size_t size = LW_MIN(extent, limit) / lanes * lanes; size; size -= lanes)
        if (extent % size == 0)
            return size;
    return lw_best_divisor(extent, limit, 1);
}

/* The bytes that an argument can reach. */
typedef struct {
    uintptr_t start;
    size_t size;
} reach;

static reach reach_of(const lw_argument *argument) {
    if (argument->memory)
        return (reach){(uintptr_t)argument->memory->data, argument->memory->size};
    return (reach){(uintptr_t)argument->base, argument->reach};
}

static bool overlap(reach one, reach other) {
    return one.start - other.start < other.size || other.start - one.start < one.size;
}

static bool overlaps_earlier_argument(cl_kernel kernel, const lw_kernel_info *info, uint32_t index, reach own) {
    for (uint32_t i = 0; i < index; i++) {
        reach other = reach_of(&kernel->arguments[i]);
        if (!other.size || !overlap(own, other))
            continue;
        if (lw_argument_is_writable(&info->arguments[i]) || lw_argument_is_writable(&info->arguments[index]))
            return true;
    }
    return false;
}

bool lw_kernel_buffers_are_distinct(cl_kernel kernel, const lw_kernel_info *info) {
    for (uint32_t i = 0; i < info->argument_count; i++) {
        reach own = reach_of(&kernel->arguments[i]);
        if (own.size && overlaps_earlier_argument(kernel, info, i, own))
            return false;
    }
    return !(info->flags & LW_KERNEL_INDIRECT_ACCESS);
}

uint32_t lw_kernel_known_arguments(cl_kernel kernel, const lw_kernel_info *info,
                                   lw_known_argument known[LW_MAX_KNOWN_ARGUMENTS]) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < info->argument_count && count < LW_MAX_KNOWN_ARGUMENTS; i++) {
        if (info->arguments[i].kind == LW_ARGUMENT_IMAGE)
            known[count++] = (lw_known_argument){i, kernel->arguments[i].memory->image.layout.format};
        if (info->arguments[i].kind == LW_ARGUMENT_SAMPLER)
            known[count++] = (lw_known_argument){i, lw_kernel_word(kernel, i)};
    }
    return count;
}
