/* Advice. Each rule speaks only when its pattern is frequent, and says what it saw. */
#include "tools/trace/report/summary.h"
#include "tools/trace/units.h"

#include <inttypes.h>

enum {
    MANY_REBUILDS = 2,
    MANY_LAUNCHES = 20,
    MANY_CALLS = 200,
    NOTABLE_PERCENT = 5,
    SHORT_KERNEL_NANOSECONDS = 1000000
};

typedef struct {
    const lw_tally *tally;
    uint64_t run_time;
    lw_sum launches;
    lw_text *lines;
} advisor;

static void add_cost(const advisor *advisor, uint64_t time, const char *remedy) {
    lw_text_add(advisor->lines, ", which took ");
    lw_format_time(advisor->lines, (double)time);
    lw_text_format(advisor->lines, ". %s\n", remedy);
}

static bool is_notable(const advisor *advisor, const lw_sum *sum) {
    return sum->count >= MANY_CALLS && sum->time * 100 >= advisor->run_time * NOTABLE_PERCENT;
}

static void on_rebuilds(const advisor *advisor) {
    size_t position = 0;
    for (const lw_build *build; (build = lw_map_next(&advisor->tally->builds, &position));) {
        if (build->repeats >= MANY_REBUILDS) {
            lw_text_format(advisor->lines, "%s was rebuilt %" PRIu64 " times with nothing changed",
                           build->activity.name, build->repeats);
            add_cost(advisor, build->repeat_time, "Build it once, and keep the program.");
        }
    }
}

static bool follows_most_launches(const advisor *advisor, const lw_sum *waits) {
    return waits->count >= MANY_LAUNCHES && 2 * waits->count > advisor->launches.count;
}

static void on_waits(const advisor *advisor) {
    const lw_sum *reads = &advisor->tally->reads_after_one_launch, *waits = &advisor->tally->waits_after_one_launch;
    const lw_sum *launches = &advisor->launches;
    if (follows_most_launches(advisor, reads))
        lw_text_format(advisor->lines,
                       "A blocking read follows %" PRIu64 " of %" PRIu64 " launches, so the device idles between "
                       "them. Read without blocking, or only at the end.\n",
                       reads->count, launches->count);
    if (follows_most_launches(advisor, waits) && launches->time < launches->timed * SHORT_KERNEL_NANOSECONDS)
        lw_text_format(advisor->lines,
                       "The host waits after %" PRIu64 " of %" PRIu64 " launches, and the kernels are short. A queue "
                       "keeps order by itself: wait only where the host needs a result.\n",
                       waits->count, launches->count);
}

static void on_small_transfers(const advisor *advisor) {
    const lw_sum *small = &advisor->tally->small_transfers;
    if (is_notable(advisor, small)) {
        lw_text_format(advisor->lines, "%" PRIu64 " transfers moved less than 4 KiB each", small->count);
        add_cost(advisor, small->time, "Gather them into fewer and larger ones.");
    }
}

static void on_churn(const advisor *advisor) {
    for (int id = 0; id < LW_FUNCTION_COUNT; id++) {
        const lw_activity *calls = &advisor->tally->calls[id];
        if (lw_functions[id].role == LW_ROLE_CREATES && id != LW_clLinkProgram && is_notable(advisor, &calls->sum)) {
            lw_text_format(advisor->lines, "%s was called %" PRIu64 " times", calls->name, calls->sum.count);
            add_cost(advisor, calls->sum.time, "Keep the objects, and use them again.");
        }
    }
}

static void on_absent_gpu(const advisor *advisor) {
    if (advisor->tally->absent_types & CL_DEVICE_TYPE_GPU && !advisor->tally->queue_count)
        lw_text_add(advisor->lines, "The program asked for a GPU, found none, and used no other device. With "
                                    "`lanework run --as-gpu --` in front, the CPU answers as a GPU.\n");
}

void lw_advise(const lw_tally *tally, uint64_t run_time, lw_text *lines) {
    advisor advisor = {.tally = tally, .run_time = run_time, .lines = lines};
    size_t position = 0;
    for (const lw_activity *kernel; (kernel = lw_map_next(&tally->kernels, &position));) {
        advisor.launches.count += kernel->sum.count;
        advisor.launches.timed += kernel->sum.timed;
        advisor.launches.time += kernel->sum.time;
        if (kernel->lone_launches)
            lw_text_format(lines,
                           "%s runs in groups of one work-item, which leaves most lanes of a device idle. "
                           "`lanework replay --tune` finds a better size.\n",
                           kernel->name);
    }
    on_absent_gpu(&advisor);
    on_rebuilds(&advisor);
    on_waits(&advisor);
    on_small_transfers(&advisor);
    on_churn(&advisor);
}
