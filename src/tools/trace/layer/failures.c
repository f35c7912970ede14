/* A driver may tell of a command's failure only once, in the next call that waits for its queue. Where the layer has
 * got in the way of that, it owes the program the failure, and gives it to the next such call. */
#include "base/map.h"
#include "tools/trace/layer/layer.h"

static lw_map owed; /* a status for each queue */
static atomic_bool has_owed;

void lw_owe_failure(cl_command_queue queue, cl_int status) {
    lw_lock_layer();
    cl_int *kept = lw_map_obtain(&owed, (uintptr_t)queue, sizeof *kept);
    if (kept)
        *kept = status;
    has_owed = true;
    lw_unlock_layer();
}

cl_int lw_finish_unasked(cl_command_queue queue) {
    cl_int status = clFinish(queue);
    if (status != CL_SUCCESS)
        lw_owe_failure(queue, status);
    return status;
}

static cl_int take_failure(uintptr_t queue) {
    if (!has_owed)
        return CL_SUCCESS;
    lw_lock_layer();
    const cl_int *kept = lw_map_get(&owed, queue);
    cl_int status = kept ? *kept : CL_SUCCESS;
    lw_map_delete(&owed, queue);
    lw_unlock_layer();
    return status;
}

/* A call that fails leaves no event and no mapping. */
static void turn_into_failure(lw_traced_call *call, const lw_function *function, cl_int status) {
    cl_event *event = function->event != LW_ABSENT ? LW_ARGUMENT(call, function->event, cl_event *) : NULL;
    if (event) {
        clReleaseEvent(*event);
        *event = NULL;
    }
    if (!function->returns_status) {
        cl_command_queue queue = LW_ARGUMENT(call, 0, cl_command_queue);
        clEnqueueUnmapMemObject(queue, LW_ARGUMENT(call, 1, cl_mem), (void *)call->result, 0, NULL, NULL);
        *LW_ARGUMENT(call, function->errcode_ret, cl_int *) = status;
    }
    call->result = function->returns_status ? status : 0;
    call->status = status;
}

void lw_pass_on_failure(lw_traced_call *call) {
    const lw_function *function = &lw_functions[call->id];
    if (call->id == LW_clCreateCommandQueue || call->id == LW_clCreateCommandQueueWithProperties)
        take_failure(call->result); /* of an earlier queue at this address */
    bool has_waited = function->blocking != LW_ABSENT
                          ? call->arguments[function->blocking] && call->status == CL_SUCCESS
                          : call->id == LW_clFinish && !call->forced;
    if (!has_waited)
        return;
    lw_look_for_failures(LW_ARGUMENT(call, 0, cl_command_queue));
    cl_int status = take_failure(call->arguments[0]);
    if (status != CL_SUCCESS && call->status == CL_SUCCESS)
        turn_into_failure(call, function, status);
}
