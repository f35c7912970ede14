/* The threads that ran a parent's commands are not in its child, so those commands fail there. What they hold is never
 * freed: a thread may have been in the middle of using it. */
#include "driver/runtime/fork.h"

#include "driver/runtime/callback.h"
#include "driver/runtime/error.h"

#include <limits.h>

static void fail_commands(cl_command_queue queue, lw_notices *due) {
    for (cl_event command = queue->first; command; command = command->next) {
        command->obstacles = UINT_MAX; /* so that no user event makes it ready */
        if (command->callbacks)
            lw_event_collect_callbacks(command, CL_OUT_OF_RESOURCES, due);
        command->status = CL_OUT_OF_RESOURCES;
    }
    queue->first = queue->last = queue->barrier = NULL;
    queue->unseen_failure = CL_OUT_OF_RESOURCES;
    if (queue->device->operations->forget_commands)
        queue->device->operations->forget_commands(queue);
}

void lw_context_fail_inherited(cl_context context) {
    lw_notices due = {0};
    lw_lock_acquire(&lw_graph_lock);
    bool has_any = context->fork_count != lw_fork_count && context->busy_queues;
    if (has_any) {
        for (cl_command_queue queue = context->busy_queues; queue; queue = queue->next_busy)
            fail_commands(queue, &due);
        context->busy_queues = NULL;
    }
    context->fork_count = lw_fork_count;
    lw_lock_release(&lw_graph_lock);
    lw_notices_post(due);
    if (has_any)
        lw_fail(context, CL_OUT_OF_RESOURCES, "the commands that were unfinished at the fork fail in this process");
}
