/* The program object. */
#include "driver/runtime/program.h"

#include "driver/runtime/device.h"

static void finalize(void *object) {
    cl_program program = object;
    for (lw_device_build *build = program->builds; build < program->builds + program->device_count; build++) {
        lw_module_release(build->module);
        lw_text_free(&build->options);
        lw_text_free(&build->log);
        lw_drop(build->device);
    }
    lw_text_free(&program->specialized);
    lw_text_free(&program->source);
    lw_mutex_destroy(&program->lock);
    lw_drop(program->context);
}

cl_program lw_program_create(cl_context context, lw_program_origin origin, const cl_device_id *devices, cl_uint count) {
    cl_program program = lw_object_new(LW_PROGRAM, sizeof *program + count * sizeof(lw_device_build), finalize);
    if (!program)
        return NULL;
    program->context = lw_hold(context);
    program->origin = origin;
    lw_mutex_init(&program->lock, LW_MUTEX_PLAIN);
    program->device_count = count;
    for (cl_uint i = 0; i < count; i++)
        program->builds[i] = (lw_device_build){.device = lw_hold(devices[i]), .status = CL_BUILD_NONE};
    return program;
}

void lw_program_attach_kernel(cl_program program) {
    lw_mutex_lock(&program->lock);
    program->kernel_count++;
    lw_mutex_unlock(&program->lock);
}

void lw_program_detach_kernel(cl_program program) {
    lw_mutex_lock(&program->lock);
    program->kernel_count--;
    lw_mutex_unlock(&program->lock);
}

lw_device_build *lw_program_build_for(cl_program program, cl_device_id device) {
    for (; device; device = device->parent)
        for (cl_uint i = 0; i < program->device_count; i++)
            if (program->builds[i].device == device)
                return &program->builds[i];
    return NULL;
}

lw_device_build *lw_program_build_in_effect(cl_program program, cl_device_id device) {
    lw_device_build *own = lw_program_build_for(program, device), *build = own;
    while (build && build->status == CL_BUILD_NONE)
        build = lw_program_build_for(program, build->device->parent);
    return build ? build : own;
}

lw_module *lw_build_executable(const lw_device_build *build) {
    bool is_built = build && build->status == CL_BUILD_SUCCESS && build->module;
    return is_built && build->module->binary.type == LW_BINARY_EXECUTABLE ? build->module : NULL;
}

lw_module *lw_program_executable(cl_program program, cl_device_id device) {
    lw_mutex_lock(&program->lock);
    lw_module *module = lw_build_executable(lw_program_build_in_effect(program, device));
    for (cl_uint i = 0; !device && !module && i < program->device_count; i++)
        module = lw_build_executable(&program->builds[i]);
    lw_mutex_unlock(&program->lock);
    return module;
}

lw_module *lw_program_module(cl_program program, cl_device_id device) {
    lw_mutex_lock(&program->lock);
    const lw_device_build *own = lw_program_build_for(program, device);
    const lw_device_build *build = own && own->module ? own : lw_program_build_in_effect(program, device);
    lw_module *module = build && build->status != CL_BUILD_IN_PROGRESS ? lw_module_retain(build->module) : NULL;
    lw_mutex_unlock(&program->lock);
    return module;
}
