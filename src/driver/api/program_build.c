/* Building, compiling and linking programs. Each is over when its call returns. */
#include "driver/api/program.h"
#include "driver/runtime/messenger.h"

#include <stdlib.h>

typedef void(CL_CALLBACK *build_callback)(cl_program program, void *user_data);

static cl_int check_callback(cl_context context, build_callback notify, const void *user_data) {
    if (!notify && user_data)
        return lw_fail(context, CL_INVALID_VALUE, "there is user data, but no callback");
    return CL_SUCCESS;
}

static cl_int check_build(cl_program program, const lw_build_order *order, build_callback notify, void *user_data) {
    if (!lw_is(program, LW_PROGRAM))
        return lw_bad_handle(program, CL_INVALID_PROGRAM);
    cl_int code = lw_check_program_devices(program->context, order->device_count, order->devices);
    for (cl_uint i = 0; !code && i < order->device_count; i++)
        if (!lw_program_build_for(program, order->devices[i]))
            code = lw_fail(program->context, CL_INVALID_DEVICE, "entry %u of the list is no device of the program", i);
    return code ? code : check_callback(program->context, notify, user_data);
}

typedef struct {
    lw_notice notice;
    build_callback notify;
    void *user_data;
} build_notice;

static void call_back(lw_notice *notice) {
    const build_notice *own = (build_notice *)notice;
    own->notify(notice->held, own->user_data);
}

/* Leaves `*made` as it is if there is no callback. */
static cl_int prepare_notice(cl_context context, build_callback notify, void *user_data, build_notice **made) {
    static atomic_int backlog;
    cl_int code = CL_SUCCESS;
    if (notify && (*made = lw_notice_new(context, sizeof **made, &code)))
        **made = (build_notice){{.deliver = call_back, .backlog = &backlog}, notify, user_data};
    return code;
}

/* Takes the notice, which may be NULL. */
static void announce(cl_program program, build_notice *ending) {
    if (!ending)
        return;
    atomic_int *backlog = ending->notice.backlog;
    ending->notice.held = lw_hold(program);
    lw_notice_post(&ending->notice);
    lw_backlog_await(backlog, LW_AFTER_CALL);
}

static cl_int build(cl_program program, const lw_build_order *order, build_callback notify, void *user_data) {
    build_notice *ending = NULL;
    cl_int code = prepare_notice(program->context, notify, user_data, &ending);
    if (code)
        return code;
    bool began;
    lw_hold(program);
    code = lw_program_build(program, order, &began);
    if (began)
        announce(program, ending);
    else
        free(ending);
    lw_drop(program);
    return code;
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list, const char *options,
                      build_callback pfn_notify, void *user_data) {
    lw_build_order order = {LW_REQUEST_BUILD, options ? options : "", device_list, num_devices, NULL, NULL, 0};
    cl_int code = check_build(program, &order, pfn_notify, user_data);
    if (!code && program->origin == LW_FROM_LINK)
        code = lw_fail(program->context, CL_INVALID_OPERATION, "a program from clLinkProgram cannot be built again");
    return code ? code : build(program, &order, pfn_notify, user_data);
}

static cl_int check_headers(cl_context context, const lw_build_order *order) {
    if (!order->inputs != !order->input_count || !order->header_names != !order->input_count)
        return lw_fail(context, CL_INVALID_VALUE, "the headers, their names and their number do not agree");
    for (cl_uint i = 0; i < order->input_count; i++) {
        if (!lw_is(order->inputs[i], LW_PROGRAM) || order->inputs[i]->origin != LW_FROM_SOURCE)
            return lw_fail(context, CL_INVALID_PROGRAM, "header %u is no program made from source", i);
        if (order->inputs[i]->context != context)
            return lw_fail(context, CL_INVALID_CONTEXT, "header %u belongs to another context", i);
        if (!order->header_names[i])
            return lw_fail(context, CL_INVALID_VALUE, "header %u has no name", i);
    }
    return CL_SUCCESS;
}

cl_int clCompileProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list, const char *options,
                        cl_uint num_input_headers, const cl_program *input_headers, const char **header_include_names,
                        build_callback pfn_notify, void *user_data) {
    lw_build_order order = {LW_REQUEST_COMPILE, options ? options : "", device_list, num_devices, NULL, NULL, 0};
    cl_int code = check_build(program, &order, pfn_notify, user_data);
    if (code)
        return code;
    if (program->origin != LW_FROM_IL) {
        order.inputs = input_headers;
        order.header_names = header_include_names;
        order.input_count = num_input_headers;
        code = check_headers(program->context, &order);
    }
    if (!code && program->origin != LW_FROM_SOURCE && program->origin != LW_FROM_IL)
        code = lw_fail(program->context, CL_INVALID_OPERATION, "the program has neither source nor IL to compile");
    return code ? code : build(program, &order, pfn_notify, user_data);
}

static cl_uint count_linkable(const lw_build_order *order, cl_device_id device) {
    cl_uint count = 0;
    for (cl_uint i = 0; i < order->input_count; i++) {
        lw_module *module = lw_program_module(order->inputs[i], device);
        count += module && module->binary.type != LW_BINARY_EXECUTABLE;
        lw_module_release(module);
    }
    return count;
}

static cl_int check_inputs(cl_context context, const lw_build_order *order, const cl_device_id *devices,
                           cl_uint count) {
    if (!order->inputs || !order->input_count)
        return lw_fail(context, CL_INVALID_VALUE, "there is no program to link");
    for (cl_uint i = 0; i < order->input_count; i++) {
        if (!lw_is(order->inputs[i], LW_PROGRAM))
            return lw_fail(context, CL_INVALID_PROGRAM, "input %u is no program", i);
        if (order->inputs[i]->context != context)
            return lw_fail(context, CL_INVALID_CONTEXT, "input %u belongs to another context", i);
    }
    bool has_any = false;
    for (cl_uint i = 0; i < count; i++) {
        cl_uint linkable = count_linkable(order, devices[i]);
        has_any |= linkable > 0;
        if (linkable && linkable < order->input_count)
            return lw_fail(context, CL_INVALID_OPERATION, "only %u of the %u inputs are compiled objects or libraries",
                           linkable, order->input_count);
    }
    return has_any ? CL_SUCCESS : lw_fail(context, CL_INVALID_OPERATION, "no input is a compiled object or a library");
}

cl_program clLinkProgram(cl_context context, cl_uint num_devices, const cl_device_id *device_list, const char *options,
                         cl_uint num_input_programs, const cl_program *input_programs, build_callback pfn_notify,
                         void *user_data, cl_int *errcode_ret) {
    if (!lw_is(context, LW_CONTEXT))
        return lw_result(NULL, lw_bad_handle(context, CL_INVALID_CONTEXT), errcode_ret);
    lw_build_order order = {LW_REQUEST_LINK, options ? options : "", NULL, 0, input_programs, NULL, num_input_programs};
    const cl_device_id *devices = device_list ? device_list : context->devices;
    cl_uint count = device_list ? num_devices : context->device_count;
    cl_int code = lw_check_program_devices(context, num_devices, device_list);
    code = code ? code : check_callback(context, pfn_notify, user_data);
    code = code ? code : check_inputs(context, &order, devices, count);
    build_notice *ending = NULL;
    code = code ? code : prepare_notice(context, pfn_notify, user_data, &ending);
    cl_program program = code ? NULL : lw_program_create(context, LW_FROM_LINK, devices, count);
    if (!program) {
        free(ending);
        return lw_result(NULL, code ? code : lw_no_host_memory(context), errcode_ret);
    }

    bool began;
    code = lw_program_build(program, &order, &began);
    if (errcode_ret)
        *errcode_ret = code;
    /* A link that failed still gives its program, which holds the log. */
    if (code && code != CL_LINK_PROGRAM_FAILURE) {
        free(ending);
        lw_release(program);
        return NULL;
    }
    announce(program, ending);
    return program;
}

/* The compiler is a process that ends with each request, so there is nothing to unload. */
cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
    return lw_is(platform, LW_PLATFORM) ? CL_SUCCESS : lw_bad_handle(platform, CL_INVALID_PLATFORM);
}

cl_int clUnloadCompiler(void) {
    return CL_SUCCESS;
}
