/* A command's work names all that it can touch, unless it makes pointers of its own. */
#include "driver/runtime/users.h"

#include "driver/runtime/error.h"
#include "driver/runtime/fork.h"
#include "driver/runtime/memory.h"

#include <string.h>

/* A pointer just past the end counts, since a kernel may index backwards from it. */
static bool points_into(const void *pointer, const lw_allocation *allocation) {
    return (uintptr_t)pointer - (uintptr_t)allocation->block.data <= allocation->size;
}

static bool launch_can_use(const lw_work *work, const lw_allocation *allocation) {
    const lw_kernel_info *kernel = work->launch.kernel;
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        if (kernel->arguments[i].kind != LW_ARGUMENT_BUFFER)
            continue;
        const void *pointer;
        memcpy(&pointer, (char *)work->payload + kernel->arguments[i].offset, sizeof pointer);
        if (points_into(pointer, allocation))
            return true;
    }
    return kernel->flags & LW_KERNEL_INDIRECT_ACCESS;
}

static bool can_use(const lw_work *work, const lw_allocation *allocation) {
    for (unsigned i = 0; i < work->use_count; i++)
        if (points_into(work->uses[i].memory->data, allocation))
            return true;
    switch (work->kind) {
    case LW_COPY:
    case LW_FILL:
        return points_into(lw_place_address(&work->transfer.to), allocation) ||
               points_into(lw_place_address(&work->transfer.from), allocation);
    case LW_LAUNCH:
        return launch_can_use(work, allocation);
    case LW_REPLAY:
        for (size_t i = 0; i < work->replay.count; i++)
            if (can_use(work->replay.steps[i], allocation))
                return true;
        return false;
    default:
        return work->kind == LW_CALL;
    }
}

/* Each is held. A command that has no work left is about to finish, and may have been a user. */
static void list_users(cl_context context, const lw_allocation *allocation, lw_text *list) {
    context->work_readers++;
    lw_lock_acquire(&lw_graph_lock);
    for (cl_command_queue queue = context->busy_queues; queue; queue = queue->next_busy) {
        for (cl_event command = queue->first; command; command = command->next) {
            const lw_work *work = command->work;
            if (work && !can_use(work, allocation))
                continue;
            lw_text_append(list, &command, sizeof(cl_event));
            if (!list->failed)
                lw_hold(command);
        }
    }
    lw_lock_release(&lw_graph_lock);
    context->work_readers--;
}

cl_int lw_await_users(cl_context context, const lw_allocation *allocation) {
    lw_text list = {0};
    lw_context_check_fork(context);
    list_users(context, allocation, &list);
    cl_event *users = (cl_event *)list.data;
    for (size_t i = 0; i < list.size / sizeof(cl_event); i++) {
        lw_event_wait(users[i]);
        lw_drop(users[i]);
    }
    cl_int error = list.failed ? lw_no_host_memory(context) : CL_SUCCESS;
    lw_text_free(&list);
    return error;
}
