/* Walks a checked launch's groups, and judges each access that its code is about to make. */
#include "driver/cpu/check/check.h"

#include "base/os/mutex.h"
#include "base/os/process.h"
#include "driver/cpu/check/checker.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

lw_checker lw_the_checker;
static lw_mutex turn;

static bool is_inside(const lw_checked_object *object, const char *address, size_t size) {
    size_t offset = (uintptr_t)address - (uintptr_t)object->start;
    if (object->is_foreign)
        return lw_is_mapped(address, size);
    return offset <= object->size && size <= object->size - offset;
}

/* Alignment counts from the object's start, so that a finding does not depend on where the object happens to lie. */
static bool is_allowed(const lw_checked_access *access) {
    const lw_checked_object *object = access->object;
    cl_mem_flags forbidden = (access->flags & LW_SITE_WRITES ? CL_MEM_READ_ONLY : 0) |
                             (access->flags & LW_SITE_READS ? CL_MEM_WRITE_ONLY : 0);
    lw_fault fault;
    if (!is_inside(object, access->address, access->size))
        fault = LW_OUT_OF_BOUNDS;
    else if (((uintptr_t)access->address - (uintptr_t)object->start) & (access->site->alignment - 1))
        fault = LW_MISALIGNED;
    else if (object->flags & forbidden)
        fault = LW_FORBIDDEN;
    else
        return true;
    lw_report_finding(fault, access, NULL, NULL);
    return false;
}

/* Returns whether the access may go ahead. */
static bool admit(const lw_checked_access *access) {
    if (!access->object)
        return true;
    if (!is_allowed(access))
        return false;
    if (access->object->history)
        lw_look_for_race(access);
    return true;
}

static char *flags_of(const lw_checked_access *access) {
    const lw_checked_object *object = access->object;
    return object && object->written ? object->written + (access->address - object->start) : NULL;
}

static bool reads_unwritten(const lw_checked_access *access, const char *flags) {
    if (access->size == sizeof(uint32_t) && memcmp(flags, "\1\1\1\1", sizeof(uint32_t)) == 0)
        return false;
    return access->flags & LW_SITE_AGGREGATE ? !memchr(flags, 1, access->size) : memchr(flags, 0, access->size) != NULL;
}

static void *nowhere(size_t size) {
    static alignas(LW_CPU_SCRATCH_ALIGNMENT) char bytes[LW_LARGEST_CHECKED_VALUE];
    return memset(bytes, 0, size);
}

void *lw_check_access(const lw_check_site *site, uint64_t item, const lw_check_origin *origin, char *base,
                      char *address) {
    lw_checked_object spare;
    lw_checked_access access = {site,    item,      site->flags, lw_find_object(origin, base, address, &spare),
                                address, site->size};
    if (!admit(&access))
        return nowhere(access.size);
    char *flags = flags_of(&access);
    if (flags && site->flags & LW_SITE_READS && reads_unwritten(&access, flags)) {
        lw_report_finding(LW_UNINITIALIZED, &access, NULL, NULL);
        /* An atomic must still take effect, or a loop around it would never end. */
        if (!(site->flags & LW_SITE_WRITES))
            return nowhere(access.size);
        memset(address, 0, access.size);
    }
    if (flags && site->flags & LW_SITE_WRITES)
        memset(flags, 1, access.size);
    return address;
}

void lw_check_fill(const lw_check_site *site, uint64_t item, const lw_check_origin *origin, char *base, char *address,
                   uint64_t value, uint64_t size) {
    lw_checked_object spare;
    lw_checked_access to = {site,    item, site->flags | LW_SITE_WRITES, lw_find_object(origin, base, address, &spare),
                            address, size};
    if (!size || !admit(&to))
        return;
    memset(address, (int)value, size);
    if (flags_of(&to))
        memset(flags_of(&to), 1, size);
}

/* A struct is copied with its padding, so unwritten bytes are no fault yet: they stay unwritten in the copy. */
void lw_check_copy(const lw_check_site *site, uint64_t item, const lw_check_origin *origin, char *base, char *address,
                   const lw_check_origin *source_origin, char *source_base, char *source, uint64_t size) {
    lw_checked_object spare, source_spare;
    const lw_checked_object *source_object = lw_find_object(source_origin, source_base, source, &source_spare);
    lw_checked_access from = {site, item, site->flags | LW_SITE_READS, source_object, source, size};
    if (!size || !admit(&from)) {
        lw_check_fill(site, item, origin, base, address, 0, size);
        return;
    }
    lw_checked_access to = {site,    item, site->flags | LW_SITE_WRITES, lw_find_object(origin, base, address, &spare),
                            address, size};
    if (!admit(&to))
        return;
    const char *source_flags = flags_of(&from);
    bool is_global = to.object && !to.object->is_local && to.object->origin.kind == LW_ORIGIN_ARGUMENT;
    if (is_global && source_flags && !memchr(source_flags, 1, size))
        lw_report_finding(LW_UNINITIALIZED, &from, NULL, NULL);
    memmove(address, source, size);
    if (flags_of(&to) && source_flags)
        memmove(flags_of(&to), source_flags, size);
    else if (flags_of(&to))
        memset(flags_of(&to), 1, size);
}

void lw_check_assigned(const lw_check_site *site, uint64_t item, uint64_t is_assigned) {
    if (!is_assigned)
        lw_report_finding(LW_UNINITIALIZED, &(lw_checked_access){.site = site, .item = item, .flags = LW_SITE_READS},
                          NULL, NULL);
}

/* A launch may last for ever, so a fork cannot wait for its turn. The child abandons the launch instead. */
static void reset_in_child(void) {
    lw_mutex_init(&turn, LW_MUTEX_PLAIN);
    lw_the_checker.found_objects = NULL;
    lw_drop_untallied();
}

static void watch_forks(void) {
    lw_watch_forks(NULL, NULL, reset_in_child);
}

bool lw_prepare_checks(cl_kernel kernel, lw_launch *launch) {
    static lw_once once;
    lw_run_once(&once, watch_forks);
    const lw_kernel_info *info = launch->kernel;
    launch->program = lw_hold(kernel->program);
    launch->argument_sizes = calloc(info->argument_count + 1, sizeof *launch->argument_sizes);
    for (uint32_t i = 0; launch->argument_sizes && i < info->argument_count; i++) {
        if (kernel->arguments[i].memory)
            launch->argument_sizes[i] = kernel->arguments[i].memory->size;
        else if (info->arguments[i].kind == LW_ARGUMENT_LOCAL)
            launch->argument_sizes[i] = lw_kernel_word(kernel, i);
    }
    return launch->argument_sizes;
}

static void run_group(const lw_box_runner *runner, uint64_t number) {
    const lw_checker *checker = &lw_the_checker;
    const lw_cpu_launch *launch = checker->launch;
    lw_cpu_box box;
    uint64_t size = 1, rest = number;
    for (int d = 0; d < 3; d++) {
        uint64_t group = rest % launch->group_count[d];
        uint64_t left = launch->global_size[d] - group * launch->local_size[d];
        rest /= launch->group_count[d];
        box.begin[d] = checker->has_groups ? group : 0;
        box.end[d] = checker->has_groups ? group + 1 : launch->global_size[d];
        size *= checker->has_groups ? LW_MIN(launch->local_size[d], left) : launch->global_size[d];
    }
    lw_clear_local_objects();
    lw_begin_group(number, size);
    runner->run_box(runner->state, &box);
    lw_end_group();
}

cl_int lw_run_checked(const lw_work *work, const lw_cpu_launch *launch, const lw_box_runner *runner) {
    lw_mutex_lock(&turn);
    lw_checker *checker = &lw_the_checker;
    checker->work = work;
    checker->launch = launch;
    checker->has_groups = work->launch.kernel->flags & LW_KERNEL_OBSERVES_GROUP;
    const uint64_t *extent = checker->has_groups ? launch->local_size : launch->global_size;
    checker->group_stride = extent[0] * extent[1] * extent[2];
    uint64_t groups =
        checker->has_groups ? launch->group_count[0] * launch->group_count[1] * launch->group_count[2] : 1;
    bool opened = lw_open_objects(runner->scratch);
    for (uint64_t number = 0; opened && number < groups; number++)
        run_group(runner, number);
    lw_close_findings();
    lw_close_objects();
    lw_mutex_unlock(&turn);
    return opened ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}
