/* Child processes for what may crash or hang: drivers, and the user's function. */
#include "base/os/file.h"
#include "base/why.h"
#include "tools/bench/internal.h"

#include <errno.h>
#include <string.h>

typedef struct {
    const lw_bench *bench;
    void (*work)(const lw_bench *, void *);
    void *argument;
} task;

static void run_task(void *context) {
    const task *given = context;
    lw_send_output_to_errors(); /* a driver's chatter stays out of the report */
    given->work(given->bench, given->argument);
}

bool lw_bench_in_child(const lw_bench *bench, void (*work)(const lw_bench *, void *), void *argument, lw_text *ending) {
    task given = {bench, work, argument};
    lw_isolated_work isolated = {run_task, &given, .seconds = bench->options.seconds, .folder = bench->folder.data};
    lw_ending end;
    if (!lw_run_isolated(&isolated, &end))
        return lw_refuse(ending, "could not be given a process (%s)", strerror(errno));
    if (end.timed_out)
        return lw_refuse(ending, "did not finish in %lld s (see --timeout and --size)", bench->options.seconds);
    if (end.signal)
        return lw_refuse(ending, "crashed (%s)", lw_describe_signal(end.signal));
    return end.exit_code == LW_WORK_RETURNED || lw_refuse(ending, "ended the process with status %d", end.exit_code);
}
