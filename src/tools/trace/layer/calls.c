/* Wraps every entry point: times the call, makes it fail if the user asked for that, and reports it. */
#include "base/os/clock.h"
#include "base/status.h"
#include "tools/trace/layer/layer.h"
#include "tools/trace/layer/shadow.h"

#include <string.h>

static atomic_int unset_user_events;

bool lw_may_wait(void) {
    return unset_user_events <= 0;
}

static bool is_command(const lw_function *function) {
    return function->role == LW_ROLE_LAUNCHES || function->role == LW_ROLE_TRANSFERS;
}

static void force_failures(lw_traced_call *call) {
    for (uint32_t i = 0; i < lw_layer_plan->failure_count; i++) {
        lw_forced_failure *failure = &lw_layer_plan->failures[i];
        if (failure->function == call->id && (++failure->calls == failure->ordinal || !failure->ordinal)) {
            call->forced = true;
            call->status = failure->status;
        }
    }
    const lw_function *function = &lw_functions[call->id];
    if (call->forced && function->returns_status)
        call->result = call->status;
    else if (call->forced && function->errcode_ret != LW_ABSENT)
        *LW_ARGUMENT(call, function->errcode_ret, cl_int *) = call->status;
}

/* Another thread may have been given the seat meanwhile, so all of it is written. */
static void show_call(lw_caller *caller, lw_doing doing) {
    lw_seat *seat = caller->seat;
    caller->doing = doing;
    seat->process = caller->process;
    seat->thread = caller->thread;
    seat->function = doing.function;
    seat->begin = doing.begin;
}

/* After a crash, the kernels that have not been reported as ended are the suspects. */
static void show_launch(const lw_traced_call *call, lw_seat *seat) {
    lw_look_for_failures(LW_ARGUMENT(call, 0, cl_command_queue));
    *seat->kernel = '\0';
    if (call->arguments[1])
        lw_kernel_name(LW_ARGUMENT(call, 1, cl_kernel), seat->kernel);
}

/* Returns whether the driver is to be called. */
static bool begin_call(lw_traced_call *call) {
    const lw_function *function = &lw_functions[call->id];
    if (function->errcode_ret != LW_ABSENT && !call->arguments[function->errcode_ret])
        call->arguments[function->errcode_ret] = (uintptr_t)&call->status;
    call->lent_event = lw_layer_plan->record && is_command(function) && !call->arguments[function->event];
    if (call->lent_event)
        call->arguments[function->event] = (uintptr_t)&call->event;
    force_failures(call);
    lw_caller *caller = lw_this_caller();
    if (function->role == LW_ROLE_LAUNCHES && lw_layer_plan->record)
        show_launch(call, caller->seat);
    call->outer = caller->doing;
    call->begin = lw_nanoseconds();
    show_call(caller, (lw_doing){call->begin, call->id});
    return !call->forced;
}

static uint64_t bytes_of(const lw_traced_call *call, const lw_function *function) {
    if (function->size != LW_ABSENT)
        return call->arguments[function->size];
    size_t size = 1;
    if (function->role == LW_ROLE_CREATES && strcmp(function->result_type, "cl_mem") == 0) {
        cl_mem parent = NULL;
        LW_ASK(clGetMemObjectInfo, (cl_mem)call->result, CL_MEM_ASSOCIATED_MEMOBJECT, parent);
        return parent || LW_ASK(clGetMemObjectInfo, (cl_mem)call->result, CL_MEM_SIZE, size) ? 0 : size;
    }
    if (function->region == LW_ABSENT)
        return 0;
    if (function->image != LW_ABSENT)
        clGetImageInfo(LW_ARGUMENT(call, function->image, cl_mem), CL_IMAGE_ELEMENT_SIZE, sizeof size, &size, NULL);
    const size_t *region = LW_ARGUMENT(call, function->region, const size_t *);
    return size * region[0] * region[1] * region[2];
}

static void send_launch(const lw_traced_call *call, lw_record *record) {
    cl_kernel kernel = LW_ARGUMENT(call, 1, cl_kernel);
    cl_program program = NULL;
    LW_ASK(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM, program);
    lw_traced_launch launch;
    launch.range = (lw_traced_range){1, {1}, {1}};
    launch.program = (uintptr_t)program;
    lw_kernel_name(kernel, launch.kernel);
    if (call->id == LW_clEnqueueNDRangeKernel) {
        const lw_group_change *change = lw_group_change_for(launch.kernel);
        launch.range = lw_make_range(call->arguments[2], LW_ARGUMENT(call, 4, const size_t *),
                                     change ? change->size : LW_ARGUMENT(call, 5, const size_t *));
    }
    lw_send(record, &launch, offsetof(lw_traced_launch, kernel) + strlen(launch.kernel) + 1);
}

static void send_objects(const lw_traced_call *call, lw_record_kind kind, const uintptr_t *objects, size_t count) {
    for (size_t i = 0; objects && i < count; i++)
        lw_send(&(lw_record){.kind = kind, .function = call->id, .subject = objects[i]}, NULL, 0);
}

size_t lw_count_created_kernels(const lw_traced_call *call) {
    size_t count = 0;
    LW_ASK(clGetProgramInfo, LW_ARGUMENT(call, 0, cl_program), CL_PROGRAM_NUM_KERNELS, count);
    return call->arguments[2] ? LW_MIN(count, call->arguments[1]) : 0;
}

/* The objects that come and go by other ways than a call's result or its first argument. */
static void send_other_objects(const lw_traced_call *call) {
    const uintptr_t *third = LW_ARGUMENT(call, 2, const uintptr_t *);
    if (call->id == LW_clCreateKernelsInProgram) {
        send_objects(call, LW_RECORD_CREATED, third, lw_count_created_kernels(call));
    } else if (call->id == LW_clCreateSubDevices && call->arguments[3]) {
        cl_uint device_count = 0;
        clCreateSubDevices(LW_ARGUMENT(call, 0, cl_device_id), LW_ARGUMENT(call, 1, void *), 0, NULL, &device_count);
        send_objects(call, LW_RECORD_CREATED, LW_ARGUMENT(call, 3, const uintptr_t *), device_count);
    } else if (call->id == LW_clSVMFree) {
        send_objects(call, LW_RECORD_RELEASED, &call->arguments[1], 1);
    } else if (call->id == LW_clEnqueueSVMFree && !call->arguments[3]) {
        send_objects(call, LW_RECORD_RELEASED, third, call->arguments[1]);
    }
}

static bool finish_command(const lw_traced_call *call) {
    if (!lw_may_wait()) {
        lw_note("commands are not finished one by one while a user event is unset");
        return false;
    }
    cl_int status = lw_finish_unasked(LW_ARGUMENT(call, 0, cl_command_queue));
    if (status != CL_SUCCESS)
        lw_note("finishing %s gave %s", lw_functions[call->id].name, lw_status_name(status));
    return true;
}

static void record_success(const lw_traced_call *call, const lw_function *function, lw_record *record) {
    cl_event *event = function->event != LW_ABSENT ? LW_ARGUMENT(call, function->event, cl_event *) : NULL;
    if (function->role == LW_ROLE_CREATES)
        record->created = call->result;
    else if (event && !call->lent_event)
        record->created = (uintptr_t)*event;
    record->amount = bytes_of(call, function);
    record->blocking = function->blocking != LW_ABSENT && call->arguments[function->blocking];
    if (is_command(function) && event && *event)
        record->command = ++lw_layer_session->commands;

    if (function->role == LW_ROLE_LAUNCHES)
        send_launch(call, record);
    else
        lw_send(record, NULL, 0);
    send_other_objects(call);
    if (call->id == LW_clCreateContext || call->id == LW_clCreateContextFromType)
        lw_listen_for_compilations((cl_context)call->result);

    if (record->command && (call->lent_event || clRetainEvent(*event) == CL_SUCCESS))
        lw_follow_command(LW_ARGUMENT(call, 0, cl_command_queue), *event, record->command);
    bool finished = lw_layer_plan->finish && record->command && finish_command(call);
    if (finished || record->blocking || function->role == LW_ROLE_WAITS || call->id == LW_clReleaseCommandQueue ||
        call->id == LW_clReleaseContext)
        lw_collect_commands();
}

static void record_call(const lw_traced_call *call, const lw_function *function) {
    lw_record record = {.kind = LW_RECORD_CALL,
                        .function = call->id,
                        .status = call->status,
                        .begin = call->begin,
                        .end = call->end,
                        .subject = call->arguments[0]};
    if (call->status == CL_DEVICE_NOT_FOUND)
        record.subject =
            call->id == LW_clGetDeviceIDs || call->id == LW_clCreateContextFromType ? call->arguments[1] : 0;
    if (call->status == CL_SUCCESS)
        record_success(call, function, &record);
    else
        lw_send(&record, NULL, 0);
    if (call->id == LW_clBuildProgram || call->id == LW_clCompileProgram || call->id == LW_clLinkProgram)
        lw_report_build(call);
}

static uintptr_t end_call(lw_traced_call *call) {
    call->end = lw_nanoseconds();
    const lw_function *function = &lw_functions[call->id];
    if (function->returns_status)
        call->status = (cl_int)call->result;
    else if (function->errcode_ret != LW_ABSENT)
        call->status = *LW_ARGUMENT(call, function->errcode_ret, cl_int *);
    else if (call->id == LW_clSVMAlloc && !call->result && !call->forced)
        call->status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    lw_pass_on_failure(call);
    if (call->status == CL_SUCCESS && (call->id == LW_clCreateUserEvent || call->id == LW_clSetUserEventStatus))
        unset_user_events += call->id == LW_clCreateUserEvent ? 1 : -1;
    if (call->status == CL_SUCCESS && (*lw_layer_plan->capture.kernel || lw_layer_plan->diff.enabled))
        lw_shadow_call(call);
    if (lw_fetches_binaries(call))
        lw_layer_plan->fetched_binaries++;
    if (lw_layer_plan->log)
        lw_log_call(call);
    if (lw_layer_plan->record)
        record_call(call, function);
    show_call(lw_this_caller(), call->outer);
    return call->result;
}

/* MAP(f, (a, b, c)) is f(0, a), f(0 + 1, b), f(0 + 1 + 1, c). */
// clang-format off
#define MAP(f, list) APPLY(MAP1, f, 0, UNWRAP list)
#define UNWRAP(...) __VA_ARGS__
#define APPLY(macro, f, i, ...) __VA_OPT__(macro(f, i, __VA_ARGS__))
#define MAP1(f, i, x, ...) f(i, x) __VA_OPT__(, MAP2(f, (i) + 1, __VA_ARGS__))
#define MAP2(f, i, x, ...) f(i, x) __VA_OPT__(, MAP3(f, (i) + 1, __VA_ARGS__))
#define MAP3(f, i, x, ...) f(i, x) __VA_OPT__(, MAP4(f, (i) + 1, __VA_ARGS__))
#define MAP4(f, i, x, ...) f(i, x) __VA_OPT__(, MAP5(f, (i) + 1, __VA_ARGS__))
#define MAP5(f, i, x, ...) f(i, x) __VA_OPT__(, MAP6(f, (i) + 1, __VA_ARGS__))
#define MAP6(f, i, x, ...) f(i, x) __VA_OPT__(, MAP7(f, (i) + 1, __VA_ARGS__))
#define MAP7(f, i, x, ...) f(i, x) __VA_OPT__(, MAP8(f, (i) + 1, __VA_ARGS__))
#define MAP8(f, i, x, ...) f(i, x) __VA_OPT__(, MAP9(f, (i) + 1, __VA_ARGS__))
#define MAP9(f, i, x, ...) f(i, x) __VA_OPT__(, MAP10(f, (i) + 1, __VA_ARGS__))
#define MAP10(f, i, x, ...) f(i, x) __VA_OPT__(, MAP11(f, (i) + 1, __VA_ARGS__))
#define MAP11(f, i, x, ...) f(i, x) __VA_OPT__(, MAP12(f, (i) + 1, __VA_ARGS__))
#define MAP12(f, i, x, ...) f(i, x) __VA_OPT__(, MAP13(f, (i) + 1, __VA_ARGS__))
#define MAP13(f, i, x, ...) f(i, x) __VA_OPT__(, f((i) + 1, __VA_ARGS__))
// clang-format on

#define TO_WORD(index, argument) .arguments[index] = (uintptr_t)(argument)
#define FROM_WORD(index, argument) (__typeof__(argument))call.arguments[index]

/* The result as a word. A function without one gives 0. */
#define RESULT_OF(type, expression) \
    (uintptr_t)__builtin_choose_expr(__builtin_types_compatible_p(type, void), ((expression), 0), (expression))

#define LW_TRACED(type, name, parameters, arguments)                               \
    static type wrap_##name parameters;                                            \
    static __typeof__(wrap_##name) *next_##name;                                   \
    static type wrap_##name parameters {                                           \
        lw_traced_call call = {.id = LW_##name, MAP(TO_WORD, arguments)};          \
        if (begin_call(&call))                                                     \
            call.result = RESULT_OF(type, next_##name(MAP(FROM_WORD, arguments))); \
        return (type)end_call(&call);                                              \
    }
#include "tools/trace/functions.def"

#define WRAP(slot, name)  \
    next_##name = (slot); \
    (slot) = next_##name ? wrap_##name : NULL;
#define WRAP_NAMED(type, name, parameters, arguments) WRAP(table->named.name, name)

void lw_install_calls(lw_icd_table *table) {
#define LW_CORE_ENTRY WRAP_NAMED
#define LW_SHARING_ENTRY WRAP_NAMED
#include "base/entry_points.def"
#define LW_CORE_ENTRY WRAP_NAMED
#include "base/ocl_icd_entry_points.def"
    WRAP(table->suggest_local_work_size, clGetKernelSuggestedLocalWorkSize)
}
