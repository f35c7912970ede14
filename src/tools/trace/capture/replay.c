/* Sets a capture up on a device, and runs it. */
#include "tools/trace/capture/replay.h"

#include "base/os/clock.h"
#include "base/why.h"
#include "tools/trace/query.h"
#include "tools/trace/session.h"

#include <string.h>

enum { MAX_AUTOMATIC_RUNS = 100 };

static cl_image_desc describe_image(const lw_saved_memory *memory) {
    cl_image_desc image = {.image_type = memory->type, .image_width = memory->region[0]};
    if (memory->type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        image.image_array_size = memory->region[1];
    else if (memory->type != CL_MEM_OBJECT_IMAGE1D && memory->type != CL_MEM_OBJECT_IMAGE1D_BUFFER)
        image.image_height = memory->region[1];
    if (memory->type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        image.image_array_size = memory->region[2];
    else if (memory->type == CL_MEM_OBJECT_IMAGE3D)
        image.image_depth = memory->region[2];
    return image;
}

/* What the image is made from, if anything. The caller releases it. Where the launch changed nothing, a copy does as
 * well as a view, and more devices take it. */
static cl_mem create_backing(const lw_replay *replay, const lw_saved_memory *memory, size_t *row_pitch,
                             cl_int *status) {
    const lw_saved_memory *owner = memory->is_view ? &replay->capture->memories[memory->owner] : NULL;
    if (!owner || (replay->capture->has_results && !owner->after.size))
        return memory->type == CL_MEM_OBJECT_IMAGE1D_BUFFER
                   ? clCreateBuffer(replay->player->context, CL_MEM_READ_WRITE, memory->before.size, NULL, status)
                   : NULL;
    cl_mem whole = replay->memories[memory->owner];
    *row_pitch = memory->type == CL_MEM_OBJECT_IMAGE2D && !lw_is_saved_image(owner) ? memory->row_pitch : 0;
    cl_buffer_region rest = {memory->offset, owner->before.size - memory->offset};
    if (memory->offset)
        return clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &rest, status);
    clRetainMemObject(whole);
    return whole;
}

static bool create_image(const lw_replay *replay, const lw_saved_memory *memory, void **handle, lw_text *why) {
    cl_int status = CL_SUCCESS;
    cl_image_desc image = describe_image(memory);
    image.buffer = create_backing(replay, memory, &image.image_row_pitch, &status);
    if (status == CL_SUCCESS)
        *handle = clCreateImage(replay->player->context, memory->flags, &memory->format, &image, NULL, &status);
    if (image.buffer)
        clReleaseMemObject(image.buffer);
    size_t texel_size = 0;
    if (status == CL_SUCCESS)
        status = clGetImageInfo(*handle, CL_IMAGE_ELEMENT_SIZE, sizeof texel_size, &texel_size, NULL);
    return lw_succeeded(status, memory->is_view ? "create an image over another argument" : "create an image", why) &&
           (texel_size * memory->region[0] * memory->region[1] * memory->region[2] == memory->before.size ||
            lw_refuse(why, "an image's saved contents do not fit its size"));
}

static bool create_memory(const lw_replay *replay, const lw_saved_memory *memory, void **handle, lw_text *why) {
    const lw_player *player = replay->player;
    if (lw_is_saved_image(memory))
        return create_image(replay, memory, handle, why);
    if (memory->type == LW_SVM_TYPE) {
        if (!lw_device_number(player->device.id, CL_DEVICE_SVM_CAPABILITIES))
            return lw_refuse(why, "the launch uses shared virtual memory, which this device lacks");
        *handle = clSVMAlloc(player->context, CL_MEM_READ_WRITE, memory->before.size, 0);
        return *handle || lw_refuse(why, "cannot allocate %zu bytes of shared virtual memory", memory->before.size);
    }
    cl_int status;
    *handle = clCreateBuffer(player->context, memory->flags, memory->before.size, NULL, &status);
    return lw_succeeded(status, "create a buffer", why);
}

void lw_describe_argument(const lw_replay *replay, uint32_t index, lw_text *text) {
    lw_text type = {0};
    lw_text_format(text, "argument %u", index);
    LW_QUERY_TEXT(&type, clGetKernelArgInfo, replay->kernel, index, CL_KERNEL_ARG_TYPE_NAME);
    if (type.size) {
        lw_text_format(text, " (%s ", type.data);
        LW_QUERY_TEXT(text, clGetKernelArgInfo, replay->kernel, index, CL_KERNEL_ARG_NAME);
        lw_text_add(text, ")");
    }
    lw_text_free(&type);
}

/* An edited kernel may want an object where plain bytes were saved, and drivers would take those for a pointer. */
static bool would_be_misread(cl_kernel kernel, uint32_t index, const lw_text *value) {
    cl_kernel_arg_address_qualifier space = CL_KERNEL_ARG_ADDRESS_PRIVATE;
    clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL);
    bool is_null = value->size == sizeof(cl_mem) && memcmp(value->data, &(cl_mem){NULL}, value->size) == 0;
    return space != CL_KERNEL_ARG_ADDRESS_PRIVATE && !is_null;
}

static cl_int set_memory(lw_replay *replay, uint32_t index, const lw_saved_argument *argument) {
    const lw_saved_memory *memory = &replay->capture->memories[argument->memory];
    void *handle = replay->memories[argument->memory];
    if (memory->type == LW_SVM_TYPE)
        return clSetKernelArgSVMPointer(replay->kernel, index, (char *)handle + argument->offset);
    cl_int status = CL_SUCCESS;
    if (argument->size != memory->before.size) {
        cl_buffer_region region = {argument->offset, argument->size};
        handle = replay->arguments[index] =
            clCreateSubBuffer(handle, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    }
    return handle ? clSetKernelArg(replay->kernel, index, sizeof handle, &handle) : status;
}

static cl_int set_argument(lw_replay *replay, uint32_t index) {
    const lw_saved_argument *argument = &replay->capture->arguments[index];
    if (argument->kind == LW_SAVED_MEMORY)
        return set_memory(replay, index, argument);
    if (argument->kind == LW_SAVED_SIZE)
        return clSetKernelArg(replay->kernel, index, argument->size, NULL);
    if (argument->kind == LW_SAVED_VALUE)
        return would_be_misread(replay->kernel, index, &argument->value)
                   ? CL_INVALID_ARG_VALUE
                   : clSetKernelArg(replay->kernel, index, argument->value.size, argument->value.data);
    const lw_saved_sampler *saved = (const lw_saved_sampler *)argument->value.data;
    cl_int status;
    void **sampler = &replay->arguments[index];
    *sampler = clCreateSampler(replay->player->context, saved->normalized, saved->addressing, saved->filter, &status);
    return *sampler ? clSetKernelArg(replay->kernel, index, sizeof *sampler, sampler) : status;
}

static bool set_arguments(lw_replay *replay, lw_text *why) {
    cl_uint count = 0;
    clGetKernelInfo(replay->kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (count != replay->capture->argument_count)
        return lw_refuse(why, "the kernel takes %u arguments, and %u were captured", count,
                         replay->capture->argument_count);
    for (uint32_t i = 0; i < count; i++) {
        cl_int status = set_argument(replay, i);
        if (status != CL_SUCCESS) {
            lw_describe_argument(replay, i, why);
            return lw_refuse(why, " does not take what was captured: %s", lw_status_name(status));
        }
    }
    return true;
}

bool lw_replay_open(lw_replay *replay, lw_player *player, lw_capture *capture, lw_text *why) {
    *replay = (lw_replay){.player = player, .capture = capture};
    cl_program program = lw_player_build(player, capture, "", why);
    if (!program)
        return false;
    cl_int status;
    replay->kernel = clCreateKernel(program, lw_text_string(&capture->kernel), &status);
    if (!replay->kernel)
        return lw_refuse(why, "cannot create the kernel %s: %s", lw_text_string(&capture->kernel),
                         lw_status_name(status));
    replay->memories = calloc(capture->memory_count + 1, sizeof(void *));
    replay->arguments = calloc(capture->argument_count + 1, sizeof(void *));
    if (!replay->memories || !replay->arguments)
        return lw_refuse(why, "out of memory");
    for (uint32_t i = 0; i < capture->memory_count; i++)
        if (!create_memory(replay, &capture->memories[i], &replay->memories[i], why))
            return false;
    return set_arguments(replay, why);
}

void lw_replay_close(lw_replay *replay) {
    const lw_capture *capture = replay->capture;
    for (uint32_t i = 0; replay->arguments && i < capture->argument_count; i++) {
        if (replay->arguments[i] && capture->arguments[i].kind == LW_SAVED_SAMPLER)
            clReleaseSampler(replay->arguments[i]);
        else if (replay->arguments[i])
            clReleaseMemObject(replay->arguments[i]);
    }
    for (uint32_t i = 0; replay->memories && i < capture->memory_count; i++) {
        if (replay->memories[i] && capture->memories[i].type == LW_SVM_TYPE)
            clSVMFree(replay->player->context, replay->memories[i]);
        else if (replay->memories[i])
            clReleaseMemObject(replay->memories[i]);
    }
    if (replay->kernel)
        clReleaseKernel(replay->kernel);
    free(replay->arguments);
    free(replay->memories);
}

static cl_int restore(cl_command_queue queue, const lw_saved_memory *memory, void *handle) {
    const lw_text *bytes = &memory->before;
    if (memory->type == LW_SVM_TYPE)
        return clEnqueueSVMMemcpy(queue, CL_TRUE, handle, bytes->data, bytes->size, 0, NULL, NULL);
    if (lw_is_saved_image(memory))
        return clEnqueueWriteImage(queue, handle, CL_TRUE, (size_t[3]){0}, memory->region, 0, 0, bytes->data, 0, NULL,
                                   NULL);
    return clEnqueueWriteBuffer(queue, handle, CL_TRUE, 0, bytes->size, bytes->data, 0, NULL, NULL);
}

/* Local memory is usually sized by the group, so a larger group than the captured one gets more of it. */
static void scale_local_memory(const lw_replay *replay, const size_t local[3]) {
    const lw_traced_range *range = &replay->capture->range;
    size_t items = 1, captured_items = 1;
    for (size_t i = 0; local[0] && range->local[0] && i < range->dimensions; i++) {
        items *= local[i];
        captured_items *= LW_MAX(range->local[i], 1);
    }
    for (uint32_t i = 0; i < replay->capture->argument_count; i++) {
        const lw_saved_argument *argument = &replay->capture->arguments[i];
        if (argument->kind == LW_SAVED_SIZE)
            clSetKernelArg(replay->kernel, i, argument->size * LW_DIVIDE_UP(items, LW_MAX(captured_items, 1)), NULL);
    }
}

bool lw_replay_run(lw_replay *replay, const size_t local[3], uint64_t *nanoseconds, lw_text *why) {
    const lw_capture *capture = replay->capture;
    cl_command_queue queue = replay->player->queue;
    for (uint32_t i = 0; i < capture->memory_count; i++)
        if (!lw_succeeded(restore(queue, &capture->memories[i], replay->memories[i]), "write the inputs", why))
            return false;
    scale_local_memory(replay, local);
    cl_event event;
    cl_int status = clEnqueueNDRangeKernel(queue, replay->kernel, capture->range.dimensions, capture->offset,
                                           capture->range.global, local[0] ? local : NULL, 0, NULL, &event);
    if (!lw_succeeded(status, "launch the kernel", why))
        return false;
    status = clWaitForEvents(1, &event);
    cl_ulong start = 0, end = 0;
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    clReleaseEvent(event);
    *nanoseconds = end - start;
    return lw_succeeded(status, "finish the kernel", why);
}

static int by_time(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

bool lw_replay_time(lw_replay *replay, const size_t local[3], size_t runs, double seconds, lw_timing *timing,
                    lw_text *why) {
    size_t most = runs ? runs : MAX_AUTOMATIC_RUNS, count = 0;
    uint64_t *times = calloc(most, sizeof *times), deadline = lw_nanoseconds() + (uint64_t)(seconds * 1e9);
    if (!times)
        return lw_refuse(why, "out of memory");
    bool ran;
    do
        ran = lw_replay_run(replay, local, &times[count++], why);
    while (ran && count < most && (runs || lw_nanoseconds() < deadline));
    qsort(times, count, sizeof *times, by_time);
    *timing = (lw_timing){times[0], times[count / 2]};
    free(times);
    return ran;
}
