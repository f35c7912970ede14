/* Saves a kernel's program, its arguments and the memory that they reach. */
#include "tools/trace/layer/snapshot.h"

#include "base/why.h"

#include <string.h>

/* Returns the image's size without padding. */
static size_t describe_image(cl_mem image, lw_saved_memory *memory) {
    size_t texel_size = 0, height = 0, depth = 0, layers = 0;
    LW_ASK(clGetImageInfo, image, CL_IMAGE_FORMAT, memory->format);
    LW_ASK(clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE, texel_size);
    LW_ASK(clGetImageInfo, image, CL_IMAGE_WIDTH, memory->region[0]);
    LW_ASK(clGetImageInfo, image, CL_IMAGE_HEIGHT, height);
    LW_ASK(clGetImageInfo, image, CL_IMAGE_DEPTH, depth);
    LW_ASK(clGetImageInfo, image, CL_IMAGE_ARRAY_SIZE, layers);
    memory->region[1] = memory->type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? layers : LW_MAX(height, 1);
    memory->region[2] = memory->type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? layers : LW_MAX(depth, 1);
    return texel_size * memory->region[0] * memory->region[1] * memory->region[2];
}

/* Returns its size. */
static size_t describe_object(cl_mem object, lw_saved_memory *memory) {
    cl_mem_flags flags = 0;
    size_t size = 0;
    LW_ASK(clGetMemObjectInfo, object, CL_MEM_TYPE, memory->type);
    LW_ASK(clGetMemObjectInfo, object, CL_MEM_FLAGS, flags);
    LW_ASK(clGetMemObjectInfo, object, CL_MEM_SIZE, size);
    memory->flags = flags & (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY);
    return lw_is_saved_image(memory) && memory->type != CL_MEM_OBJECT_PIPE ? describe_image(object, memory) : size;
}

static bool save_memory(lw_snapshot *snapshot, lw_saved_memory memory, void *handle, size_t size, uint32_t *index,
                        lw_text *why) {
    lw_capture *capture = &snapshot->capture;
    for (*index = 0; *index < capture->memory_count; ++*index)
        if (snapshot->handles[*index] == handle)
            return true;
    snapshot->handles[capture->memory_count] = handle;
    lw_saved_memory *saved = &capture->memories[capture->memory_count++];
    *saved = memory;
    return lw_succeeded(lw_fetch_memory(snapshot->queue, saved, handle, size, &saved->before), "read an argument", why);
}

static bool save_svm(lw_snapshot *snapshot, const lw_argument_place *place, lw_saved_argument *argument, lw_text *why) {
    return save_memory(snapshot, (lw_saved_memory){.type = LW_SVM_TYPE}, place->handle, place->size, &argument->memory,
                       why);
}

static bool save_owner(lw_snapshot *snapshot, const lw_argument_place *place, uint32_t *index, lw_text *why) {
    lw_saved_memory memory = {0};
    size_t size = describe_object(place->owner, &memory);
    return save_memory(snapshot, memory, place->owner, size, index, why);
}

/* A buffer is saved as a part of what owns its bytes, so that arguments which overlap still do. */
static bool save_buffer(lw_snapshot *snapshot, const lw_argument_place *place, lw_saved_argument *argument,
                        lw_text *why) {
    for (const lw_argument_place *svm = snapshot->places; svm < snapshot->places + snapshot->capture.argument_count;
         svm++) {
        argument->offset = place->address - svm->address;
        if (svm->is_svm && argument->offset < svm->size && argument->size <= svm->size - argument->offset)
            return save_svm(snapshot, svm, argument, why);
    }
    argument->offset = place->offset;
    return save_owner(snapshot, place, &argument->memory, why);
}

static bool save_object(lw_snapshot *snapshot, const lw_argument_place *place, lw_saved_argument *argument,
                        lw_text *why) {
    lw_saved_memory memory = {0};
    argument->size = describe_object(place->handle, &memory);
    if (memory.type == CL_MEM_OBJECT_PIPE)
        return lw_refuse(why, "the contents of a pipe cannot be read");
    if (!lw_is_saved_image(&memory))
        return save_buffer(snapshot, place, argument, why);
    for (uint32_t i = 0; place->owner != place->handle && i < snapshot->capture.argument_count; i++)
        memory.is_view |= lw_places_overlap(place, &snapshot->places[i]);
    if (memory.is_view) {
        memory.offset = place->offset;
        LW_ASK(clGetImageInfo, place->handle, CL_IMAGE_ROW_PITCH, memory.row_pitch);
    }
    return (!memory.is_view || save_owner(snapshot, place, &memory.owner, why)) &&
           save_memory(snapshot, memory, place->handle, argument->size, &argument->memory, why);
}

static void save_sampler(cl_sampler sampler, lw_saved_argument *argument) {
    lw_saved_sampler saved = {0};
    LW_ASK(clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS, saved.normalized);
    LW_ASK(clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE, saved.addressing);
    LW_ASK(clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE, saved.filter);
    argument->kind = LW_SAVED_SAMPLER;
    lw_text_append(&argument->value, &saved, sizeof saved);
}

static bool save_argument(lw_snapshot *snapshot, cl_kernel kernel, cl_uint index, lw_text *why) {
    lw_shadow_argument set = lw_recall_argument(kernel, index);
    lw_saved_argument *argument = &snapshot->capture.arguments[index];
    *argument =
        (lw_saved_argument){LW_SAVED_MEMORY, .offset = set.offset, .size = set.size - set.offset, .value = set.value};
    switch (set.way) {
    case LW_SET_VALUE:
    case LW_SET_SIZE:
        argument->kind = set.way == LW_SET_VALUE ? LW_SAVED_VALUE : LW_SAVED_SIZE;
        return true;
    case LW_SET_SAMPLER:
        save_sampler(set.handle, argument);
        return true;
    case LW_SET_MEMORY:
        return save_object(snapshot, &snapshot->places[index], argument, why);
    case LW_SET_SVM:
        if (!set.size)
            return lw_refuse(why, "argument %u points to memory that clSVMAlloc did not give", index);
        return save_svm(snapshot, &snapshot->places[index], argument, why);
    default:
        return lw_refuse(why, "argument %u is not set, or was set through an extension", index);
    }
}

static void name_device(lw_snapshot *snapshot) {
    lw_client_device device;
    cl_platform_id platform = NULL;
    LW_ASK(clGetDeviceInfo, snapshot->device, CL_DEVICE_PLATFORM, platform);
    lw_describe_device(platform, snapshot->device, &device);
    lw_text_add(&snapshot->capture.platform, device.platform_name);
    lw_text_add(&snapshot->capture.device, device.name);
}

bool lw_take_snapshot(lw_snapshot *snapshot, cl_command_queue queue, cl_kernel kernel, lw_text *why) {
    if (lw_reaches_further(kernel))
        return lw_refuse(why, "it follows pointers into shared virtual memory, which would be wrong elsewhere");
    lw_capture *capture = &snapshot->capture;
    cl_program program = NULL;
    cl_uint count = 0;
    LW_ASK(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM, program);
    LW_ASK(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, count);
    LW_ASK(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, snapshot->device);
    LW_QUERY_TEXT(&capture->kernel, clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
    name_device(snapshot);
    snapshot->queue = queue;
    clGetProgramBuildInfo(program, snapshot->device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
                          sizeof snapshot->variables_size, &snapshot->variables_size, NULL);
    size_t most_memories = 2 * (size_t)count + 1; /* a view brings its owner */
    capture->arguments = calloc(count + 1, sizeof *capture->arguments);
    capture->memories = calloc(most_memories, sizeof *capture->memories);
    snapshot->handles = calloc(most_memories, sizeof *snapshot->handles);
    snapshot->places = calloc(count + 1, sizeof *snapshot->places);
    if (!capture->arguments || !capture->memories || !snapshot->handles || !snapshot->places)
        return lw_refuse(why, "out of memory");
    capture->argument_count = count;
    for (cl_uint i = 0; i < count; i++)
        snapshot->places[i] = lw_place_of_argument(kernel, i);
    for (cl_uint i = 0; i < count; i++)
        if (!save_argument(snapshot, kernel, i, why))
            return false;
    return lw_recall_program(program, snapshot->device, capture, why);
}

/* The saved memory that has an argument's bytes in a replay. */
static const lw_saved_memory *home_of(const lw_capture *capture, uint32_t argument) {
    const lw_saved_memory *memory = &capture->memories[capture->arguments[argument].memory];
    return memory->is_view ? &capture->memories[memory->owner] : memory;
}

/* A low address cannot be told from an ordinary number. */
static bool points_into(const lw_text *bytes, const lw_argument_place *place) {
    for (size_t i = 0; place->address > UINT32_MAX && i < bytes->size / sizeof(uintptr_t); i++)
        if (((const uintptr_t *)bytes->data)[i] - place->address < place->size)
            return true;
    return false;
}

/* Pointers are looked for in the results, since an output may have held anything before. */
bool lw_is_faithful(const lw_snapshot *snapshot, lw_text *why) {
    const lw_capture *capture = &snapshot->capture;
    const lw_argument_place *places = snapshot->places;
    for (uint32_t i = 0; i < capture->argument_count; i++) {
        for (uint32_t j = 0; places[i].handle && j < capture->argument_count; j++) {
            const lw_saved_memory *own = home_of(capture, i), *other = home_of(capture, j);
            if (own != other && own->after.size && lw_places_overlap(&places[i], &places[j]))
                return lw_refuse(why, "arguments %u and %u overlap in the host's memory, and their copies do not",
                                 LW_MIN(i, j), LW_MAX(i, j));
            if (places[j].is_svm && points_into(own->after.size ? &own->after : &own->before, &places[j]))
                return lw_refuse(why, "argument %u holds a pointer into shared virtual memory", i);
        }
    }
    return true;
}

void lw_free_snapshot(lw_snapshot *snapshot) {
    lw_capture_free(&snapshot->capture);
    free(snapshot->handles);
    free(snapshot->places);
}
