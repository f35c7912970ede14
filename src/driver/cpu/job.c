/* Pieces start large and shrink, so that there are few claims and yet all threads finish together. */
#include "driver/cpu/job.h"

#include <stdlib.h>

enum {
    /* A thread is worth inviting for this much work, and a piece worth claiming. */
    SHORTEST_SHARE_NS = 2000,
    SHORTEST_PIECE_NS = 1000,
    PIECES_OF_REST = 4,
};

lw_job *lw_job_new(cl_event command, size_t step) {
    lw_task task;
    lw_task_init(&task, command->work->kind == LW_REPLAY ? command->work->replay.steps[step] : command->work);
    uint64_t units = task.unit_count;
    unsigned seats = LW_MIN(command->queue->device->facts.compute_units, units);
    unsigned slice_count = LW_MAX(LW_MIN(seats, task.nanoseconds / SHORTEST_SHARE_NS), 1);
    lw_job *job = malloc(sizeof *job + slice_count * sizeof(lw_job_slice));
    if (!job)
        return NULL;
    /* Field by field, since to clear it all first would be a twentieth of a short command's cost. */
    job->command = command;
    job->step = step;
    job->task = task;
    job->seats = seats;
    job->slice_count = slice_count;
    job->left = job->right = NULL;
    job->is_shared = false;
    job->start = 0;
    atomic_init(&job->status, CL_SUCCESS);
    atomic_init(&job->is_full, false);
    atomic_init(&job->members, 0);
    /* Even what is expected to be short has a piece for each thread, in case it is not. */
    job->grain = units / seats;
    if (task.nanoseconds > (uint64_t)SHORTEST_PIECE_NS * seats)
        job->grain = LW_MAX(units / (task.nanoseconds / SHORTEST_PIECE_NS), 1);
    for (uint64_t i = 0, start = 0; i < slice_count; i++) {
        atomic_init(&job->slices[i].next, start);
        start += (units - start) / (slice_count - i);
        job->slices[i].end = start;
    }
    return job;
}

bool lw_job_has_units(const lw_job *job) {
    for (unsigned i = 0; !job->is_full && i < job->slice_count; i++)
        if (atomic_load_explicit(&job->slices[i].next, memory_order_relaxed) < job->slices[i].end)
            return true;
    return false;
}

static uint64_t claim(const lw_job *job, lw_job_slice *slice, uint64_t *first) {
    unsigned pieces = job->slice_count == job->seats ? PIECES_OF_REST : LW_MAX(job->seats, PIECES_OF_REST);
    *first = atomic_load_explicit(&slice->next, memory_order_relaxed);
    for (;;) {
        uint64_t rest = slice->end - *first;
        uint64_t piece = LW_MAX(rest / pieces, job->grain);
        uint64_t count = job->seats == 1 ? rest : LW_MIN(piece, rest);
        if (!count || atomic_compare_exchange_weak_explicit(&slice->next, first, *first + count, memory_order_relaxed,
                                                            memory_order_relaxed))
            return count;
    }
}

uint64_t lw_job_run_piece(lw_job *job, lw_workbench *workbench, unsigned *slice) {
    for (unsigned tried = 0; tried < job->slice_count; tried++, ++*slice) {
        if (*slice >= job->slice_count)
            *slice %= job->slice_count;
        uint64_t first, count = claim(job, &job->slices[*slice], &first);
        if (!count)
            continue;
        cl_int error = job->status ? CL_SUCCESS : lw_task_run(&job->task, workbench, first, first + count);
        if (error)
            job->status = error;
        return count;
    }
    return 0;
}
