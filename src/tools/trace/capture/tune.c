/* Tries group sizes in a child process, and starts another child past the size that killed it. */
#include "tools/trace/capture/tune.h"

#include "base/os/confine.h"
#include "base/os/isolation.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { MAX_EXTENTS = 16, SMALLEST_USEFUL_GROUP = 8, PATIENCE_SECONDS = 20, PATIENCE_FACTOR = 100 };
static const double seconds_per_trial = 0.05;

static void add_trial(lw_tuning *tuning, const size_t local[3], size_t dimensions) {
    for (size_t i = 0; i < tuning->count; i++)
        if (memcmp(tuning->trials[i].local, local, dimensions * sizeof *local) == 0)
            return;
    if (tuning->count < LW_MAX_TRIALS)
        memcpy(tuning->trials[tuning->count++].local, local, 3 * sizeof *local);
}

/* The least divisor in each octave, which is the power of two where that divides. The list ends with 0. */
static void list_extents(size_t global, size_t most, size_t extents[MAX_EXTENTS]) {
    size_t count = 0;
    for (size_t extent = 1, octave = 1; extent <= LW_MIN(global, most) && count < MAX_EXTENTS - 1; extent++) {
        if (extent >= octave && global % extent == 0) {
            extents[count++] = extent;
            while (octave <= extent)
                octave *= 2;
        }
    }
    extents[count] = 0;
}

static void list_trials(const lw_replay *replay, lw_tuning *tuning) {
    const lw_traced_range *range = &replay->capture->range;
    cl_device_id device = replay->player->device.id;
    size_t most = 1, required[3] = {0}, extents[3][MAX_EXTENTS], items = 1;
    clGetKernelWorkGroupInfo(replay->kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
    clGetKernelWorkGroupInfo(replay->kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required,
                             NULL);
    add_trial(tuning, required[0] ? required : range->local, range->dimensions);
    if (required[0])
        return;
    add_trial(tuning, (size_t[3]){0}, range->dimensions);
    for (size_t i = 0; i < 3; i++) {
        list_extents(i < range->dimensions ? range->global[i] : 1, most, extents[i]);
        items *= i < range->dimensions ? range->global[i] : 1;
    }
    size_t least = range->dimensions > 1 && items > most ? SMALLEST_USEFUL_GROUP : 1;
    for (const size_t *z = extents[2]; *z; z++)
        for (const size_t *y = extents[1]; *y; y++)
            for (const size_t *x = extents[0]; *x; x++)
                if (*x * *y * *z >= least && *x * *y * *z <= most)
                    add_trial(tuning, (size_t[]){*x, *y, *z}, range->dimensions);
}

static lw_size_trial_result try_size(lw_replay *replay, lw_size_trial *trial, size_t runs, double tolerance) {
    lw_text ignored = {0};
    uint64_t first_time;
    lw_size_trial_result result = LW_TRIAL_REFUSED;
    if (lw_replay_run(replay, trial->local, &first_time, &ignored)) {
        if (lw_replay_compare(replay, &(lw_comparison){tolerance, "", .actual_on = ""}, &ignored) == LW_DIFFERENT)
            result = LW_TRIAL_DIFFERS;
        lw_end_after(0);
        if (result != LW_TRIAL_DIFFERS &&
            lw_replay_time(replay, trial->local, runs, seconds_per_trial, &trial->timing, &ignored))
            result = LW_TRIAL_TIMED;
    }
    lw_text_free(&ignored);
    return result;
}

/* The first sizes were timed on a device that had just been idle, which would make the others look better. */
static void time_again(lw_replay *replay, size_t runs, lw_tuning *tuning) {
    lw_text ignored = {0};
    for (lw_size_trial *trial = tuning->trials; trial < tuning->trials + tuning->count; trial++) {
        lw_timing timing;
        if (trial->result == LW_TRIAL_TIMED &&
            lw_replay_time(replay, trial->local, runs, seconds_per_trial, &timing, &ignored) &&
            timing.best < trial->timing.best)
            trial->timing = timing;
    }
    lw_text_free(&ignored);
}

typedef struct {
    lw_replay_opener *open_replay;
    size_t runs;
    double tolerance;
    lw_tuning *tuning;
} assignment;

static void run_trials(void *context) {
    const assignment *given = context;
    lw_tuning *tuning = given->tuning;
    lw_forbid_core_dumps();
    lw_replay replay;
    lw_text why = {0};
    if (!given->open_replay(&replay, &why)) {
        snprintf(tuning->failure, sizeof tuning->failure, "%s", lw_text_string(&why));
        return;
    }
    const lw_client_device *device = &replay.player->device;
    snprintf(tuning->device, sizeof tuning->device, "%s: %s", device->platform_name, device->name);
    list_trials(&replay, tuning);
    uint64_t standard_time = 0;
    if (lw_replay_run(&replay, tuning->trials[0].local, &standard_time, &why))
        lw_fetch_results(replay.capture, replay.player->queue, replay.memories);
    for (lw_size_trial *trial = tuning->trials; trial < tuning->trials + tuning->count; trial++) {
        if (trial->result == LW_TRIAL_UNTRIED) {
            trial->result = LW_TRIAL_CRASHED;
            lw_end_after(PATIENCE_SECONDS + PATIENCE_FACTOR * standard_time / 1000000000);
            trial->result = try_size(&replay, trial, given->runs, given->tolerance);
        }
    }
    lw_end_after(0);
    time_again(&replay, given->runs, tuning);
}

static size_t count_tried(const lw_tuning *tuning) {
    size_t count = 0;
    while (count < tuning->count && tuning->trials[count].result != LW_TRIAL_UNTRIED)
        count++;
    return count;
}

static void explain_lack_of_progress(lw_tuning *tuning, const lw_ending *ending) {
    if (ending && ending->signal)
        snprintf(tuning->failure, sizeof tuning->failure, "the launch crashes as it was captured, with signal %d (%s)",
                 ending->signal, lw_describe_signal(ending->signal));
    else
        strcpy(tuning->failure, ending ? "the launch crashes as it was captured" : "cannot start a process");
}

bool lw_tune(lw_replay_opener *open_replay, size_t runs, double tolerance, lw_tuning *tuning) {
    lw_tuning *shared = lw_share_memory(sizeof *shared);
    if (!shared) {
        snprintf(tuning->failure, sizeof tuning->failure, "%s", strerror(errno));
        return false;
    }
    assignment given = {open_replay, runs, tolerance, shared};
    do {
        size_t tried = count_tried(shared);
        lw_ending ending;
        bool started = lw_run_isolated(&(lw_isolated_work){.run = run_trials, .argument = &given}, &ending);
        if (count_tried(shared) == tried && !*shared->failure)
            explain_lack_of_progress(shared, started ? &ending : NULL);
    } while (!*shared->failure && count_tried(shared) < shared->count);
    *tuning = *shared;
    lw_unshare_memory(shared, sizeof *shared);
    return !*tuning->failure;
}
