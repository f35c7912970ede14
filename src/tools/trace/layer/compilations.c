/* Lanework's driver tells of each run of its compiler, also of those outside any call. No other driver does. */
#include "base/compile_listener.h"
#include "tools/trace/layer/layer.h"

#include <stdio.h>
#include <string.h>

static void send_compilation(const lw_compilation *done) {
    const char *kernel = done->kernel ? done->kernel : "";
    lw_traced_compilation traced = {.is_background = done->is_background,
                                    .is_optional = done->is_optional,
                                    .is_cached = done->is_cached,
                                    .is_quick = done->is_quick,
                                    .has_failed = done->has_failed};
    lw_shorten_name(kernel, strlen(kernel), traced.kernel);
    snprintf(traced.reason, sizeof traced.reason, "%s", done->reason);
    if (done->trial_result)
        snprintf(traced.trial_result, sizeof traced.trial_result, "%s", done->trial_result);
    lw_send(&(lw_record){.kind = LW_RECORD_COMPILATION, .begin = done->start, .end = done->end}, &traced,
            sizeof traced);
}

void lw_listen_for_compilations(cl_context context) {
    lw_text devices = {0};
    cl_platform_id platform = NULL;
    LW_QUERY_BYTES(&devices, clGetContextInfo, context, CL_CONTEXT_DEVICES);
    if (devices.size)
        LW_ASK(clGetDeviceInfo, *(cl_device_id *)devices.data, CL_DEVICE_PLATFORM, platform);
    lw_text_free(&devices);
    lw_compile_listener_setter *set_listener =
        platform ? clGetExtensionFunctionAddressForPlatform(platform, LW_SET_COMPILE_LISTENER_NAME) : NULL;
    if (set_listener)
        set_listener(send_compilation);
}
