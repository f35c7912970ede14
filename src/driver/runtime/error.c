/* Where reasons go. */
#include "driver/runtime/error.h"

#include "base/settings.h"
#include "base/status.h"
#include "driver/runtime/messenger.h"
#include "driver/runtime/queue.h"

#include <stdio.h>
#include <string.h>

static bool logs(lw_log_level level) {
    static atomic_int chosen = -1;
    if (chosen < 0)
        chosen = (int)lw_setting_number(LW_SETTING_LOG);
    return chosen >= (int)level;
}

/* Returns the reason, which lives as long as `message`. */
static const char *compose_and_log(lw_text *message, cl_int code, const char *format, va_list arguments) {
    lw_text_format(message, "%s: ", lw_status_name(code));
    lw_text_vformat(message, format, arguments);
    const char *reason = message->failed ? lw_status_name(code) : lw_text_string(message);
    if (logs(LW_LOG_ERRORS))
        fprintf(stderr, "lanework: %s\n", reason);
    return reason;
}

cl_int lw_fail(cl_context context, cl_int code, const char *format, ...) {
    bool notifies = context && context->notify;
    if (!notifies && !logs(LW_LOG_ERRORS))
        return code;
    lw_text message = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *reason = compose_and_log(&message, code, format, arguments);
    va_end(arguments);
    if (notifies)
        context->notify(reason, NULL, 0, context->user_data);
    lw_text_free(&message);
    return code;
}

typedef struct {
    lw_notice notice;
    char reason[];
} late_failure;

static void tell_context(lw_notice *notice) {
    cl_command_queue queue = notice->held;
    queue->context->notify(((late_failure *)notice)->reason, NULL, 0, queue->context->user_data);
}

static void post_reason(cl_command_queue queue, const char *reason) {
    size_t size = strlen(reason) + 1;
    late_failure *failure = lw_notice_new(NULL, sizeof *failure + size, &(cl_int){0});
    if (!failure)
        return;
    failure->notice = (lw_notice){.deliver = tell_context, .held = lw_hold(queue), .backlog = &queue->backlog};
    memcpy(failure->reason, reason, size);
    lw_notice_post(&failure->notice);
}

void lw_fail_late(cl_command_queue queue, cl_int code, const char *format, ...) {
    lw_text message = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *reason = compose_and_log(&message, code, format, arguments);
    va_end(arguments);
    if (queue && queue->context->notify)
        post_reason(queue, reason);
    lw_text_free(&message);
}

static const char *describe(const lw_object *object) {
    static const char *const names[] = {"a platform", "a device",  "a context", "a queue",  "a memory object",
                                        "a sampler",  "a program", "a kernel",  "an event", "a command buffer"};
    if (!object)
        return "NULL";
    if (object->dispatch == lw_dispatch && object->type == LW_DESTROYED)
        return "an object that has been released";
    if (object->dispatch != lw_dispatch || object->type - LW_PLATFORM >= LW_COUNT(names))
        return "no object of Lanework's";
    return names[object->type - LW_PLATFORM];
}

cl_int lw_bad_argument(cl_context context, const void *handle, cl_int code) {
    return lw_fail(context, code, "the handle is %s", describe(handle));
}

cl_int lw_bad_handle(const void *handle, cl_int code) {
    return lw_bad_argument(NULL, handle, code);
}

cl_int lw_no_host_memory(cl_context context) {
    return lw_fail(context, CL_OUT_OF_HOST_MEMORY, "the driver could not allocate memory");
}

void lw_log_info(const char *format, ...) {
    if (!logs(LW_LOG_INFO))
        return;
    lw_text message = {0};
    va_list arguments;
    va_start(arguments, format);
    lw_text_vformat(&message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "lanework: %s\n", lw_text_string(&message));
    lw_text_free(&message);
}

void lw_log_warning(const char *lines) {
    if (logs(LW_LOG_ERRORS))
        fprintf(stderr, "lanework: %s", lines);
}
