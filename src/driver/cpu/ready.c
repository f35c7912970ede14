/* The ready jobs of a queue are a skew heap, ordered as their commands were enqueued. Its root is the queue's `state`.
 */
#include "driver/cpu/ready.h"

void lw_append_job(lw_job_list *list, lw_job *job) {
    job->next = NULL;
    job->link = list->end;
    *list->end = job;
    list->end = &job->next;
}

void lw_remove_job(lw_job_list *list, lw_job *job) {
    *job->link = job->next;
    if (job->next)
        job->next->link = job->link;
    else
        list->end = job->link;
}

/* Goes down the right edges of both heaps, and swaps the children on its way, which keeps those edges short. */
static lw_job *merge(lw_job *one, lw_job *other) {
    lw_job *root, **place = &root;
    while (one && other) {
        bool is_earlier = one->command->sequence < other->command->sequence;
        lw_job *earlier = is_earlier ? one : other;
        other = is_earlier ? other : one;
        one = earlier->right;
        earlier->right = earlier->left;
        *place = earlier;
        place = &earlier->left;
    }
    *place = one ? one : other;
    return root;
}

void lw_add_ready_job(lw_job_list *ready, lw_job *job) {
    cl_command_queue queue = job->command->queue;
    lw_job *root = queue->state;
    queue->state = merge(root, job);
    if (queue->state == root)
        return;
    if (root)
        lw_remove_job(ready, root);
    lw_append_job(ready, job);
}

void lw_take_ready_job(lw_job_list *ready, lw_job *job) {
    lw_job *root = merge(job->left, job->right);
    job->command->queue->state = root;
    lw_remove_job(ready, job);
    if (root)
        lw_append_job(ready, root);
}

void lw_forget_ready_jobs(cl_command_queue queue) {
    queue->state = NULL;
}
