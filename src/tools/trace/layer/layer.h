/* The layer, which the loader puts between a program and its driver.
 *
 *     program -> calls.c -> commands.c -> changes.c -> sources.c -> launches.c -> driver
 *
 * calls.c sees every call in one generic form. Each part after it replaces a few entries of the dispatch table, and
 * is left out unless the plan needs it. Within the layer a plain call such as clFinish(queue) goes straight to the
 * driver. Any thread may call anything here, and no lock is held during a call that may reach the program. */
#pragma once

#include "base/icd_table.h"
#include "libraries/client/device.h"
#include "tools/trace/functions.h"
#include "tools/trace/query.h"
#include "tools/trace/session.h"

/* The call that a thread is in. */
typedef struct {
    uint64_t begin; /* 0 for none */
    lw_function_id function;
} lw_doing;

/* Every argument and result of OpenCL's functions is an integer or a pointer, so each fits a word. */
typedef struct {
    lw_function_id id;
    uintptr_t arguments[LW_MAX_FUNCTION_PARAMETERS];
    uintptr_t result;
    cl_int status;
    bool forced;     /* the failure is the user's own doing */
    bool lent_event; /* the program wanted no event, so the driver is given `event` */
    cl_event event;
    uint64_t begin, end;
    lw_doing outer; /* whose callback makes this call */
} lw_traced_call;

#define LW_ARGUMENT(call, index, type) ((type)(call)->arguments[index])

static inline bool lw_fetches_binaries(const lw_traced_call *call) {
    return call->id == LW_clGetProgramInfo && call->status == CL_SUCCESS &&
           LW_ARGUMENT(call, 1, cl_program_info) == CL_PROGRAM_BINARIES && call->arguments[3];
}

/* layer.c */
extern lw_session *lw_layer_session;
extern lw_plan *lw_layer_plan;
typedef struct {
    uint32_t process, thread;
    lw_seat *seat;
    lw_doing doing;
} lw_caller;
lw_caller *lw_this_caller(void);
void lw_send(lw_record *record, const void *extra, size_t extra_size);
/* Tells the user, but never the same thing twice. */
void lw_note(const char *format, ...) LW_PRINTF(1, 2);
/* Guards every table of the layer. */
void lw_lock_layer(void);
void lw_unlock_layer(void);
/* Answers a query with these bytes. */
cl_int lw_give_answer(const void *answer, size_t answer_size, size_t capacity, void *value, size_t *size);
void lw_kernel_name(cl_kernel kernel, char name[LW_NAME_SIZE]);

/* Each of these puts its part in front of what `table` holds. */
void lw_install_calls(lw_icd_table *table);
void lw_install_commands(cl_icd_dispatch *table);
void lw_install_changes(cl_icd_dispatch *table);
void lw_install_sources(cl_icd_dispatch *table);
void lw_install_launches(cl_icd_dispatch *table);

/* calls.c. While a user event is unset, waiting for a queue could wait for the very thread that waits. */
bool lw_may_wait(void);

/* How many kernels a call of clCreateKernelsInProgram gave. */
size_t lw_count_created_kernels(const lw_traced_call *call);

/* commands.c. It takes over one reference to the event. */
void lw_follow_command(cl_command_queue handle, cl_event event, uint64_t command);
void lw_collect_commands(void);
/* Any failure of the queue's ended commands is owed when this returns, whichever thread has found it. */
void lw_look_for_failures(cl_command_queue handle);
void lw_forget_commands(void);

/* compilations.c. For each new context. */
void lw_listen_for_compilations(cl_context context);

/* failures.c. The queue's next clFinish or blocking command is to return this status. */
void lw_owe_failure(cl_command_queue queue, cl_int status);
/* A clFinish of the layer's own, whose failure the program will hear of too. */
cl_int lw_finish_unasked(cl_command_queue queue);
/* For each call that has returned from the driver. */
void lw_pass_on_failure(lw_traced_call *call);

/* changes.c. NULL where the kernel keeps its own group size. */
lw_group_change *lw_group_change_for(const char *kernel);

/* sources.c */
void lw_report_build(const lw_traced_call *call);
lw_text lw_with_added_options(const char *options);
/* Empty if it has none. */
lw_text lw_program_source(cl_program program);
/* The handles of the devices that a build, a compilation or a link is for; without a call, all of the program's. */
lw_text lw_devices_of_build(const lw_traced_call *call, cl_program program);

/* log.c */
void lw_log_call(const lw_traced_call *call);
