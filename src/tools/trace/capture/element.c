/* Finds the type of an argument's elements. Drivers name a typedef and not what it stands for, so for such a name the
 * program is built again with a kernel that asks the compiler. */
#include "tools/trace/capture/element.h"

#include "tools/trace/query.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name, *extension;
    lw_element_kind kind;
    unsigned size;
} scalars[] = {
    {"char", NULL, LW_ELEMENT_SIGNED, 1},          {"uchar", NULL, LW_ELEMENT_UNSIGNED, 1},
    {"short", NULL, LW_ELEMENT_SIGNED, 2},         {"ushort", NULL, LW_ELEMENT_UNSIGNED, 2},
    {"int", NULL, LW_ELEMENT_SIGNED, 4},           {"uint", NULL, LW_ELEMENT_UNSIGNED, 4},
    {"long", NULL, LW_ELEMENT_SIGNED, 8},          {"ulong", NULL, LW_ELEMENT_UNSIGNED, 8},
    {"half", "cl_khr_fp16", LW_ELEMENT_REAL, 2},   {"float", NULL, LW_ELEMENT_REAL, 4},
    {"double", "cl_khr_fp64", LW_ELEMENT_REAL, 8},
};

static const unsigned widths[] = {1, 2, 3, 4, 8, 16};

/* Types are numbered by scalar, then by width. */
enum { TYPE_COUNT = LW_COUNT(scalars) * LW_COUNT(widths), NAME_SIZE = 16 };

static const struct {
    cl_channel_type type;
    lw_element_kind kind;
    unsigned size;
} channels[] = {
    {CL_SNORM_INT8, LW_ELEMENT_SIGNED_LEVEL, 1},   {CL_SNORM_INT16, LW_ELEMENT_SIGNED_LEVEL, 2},
    {CL_UNORM_INT8, LW_ELEMENT_UNSIGNED_LEVEL, 1}, {CL_UNORM_INT16, LW_ELEMENT_UNSIGNED_LEVEL, 2},
    {CL_SIGNED_INT8, LW_ELEMENT_SIGNED, 1},        {CL_SIGNED_INT16, LW_ELEMENT_SIGNED, 2},
    {CL_SIGNED_INT32, LW_ELEMENT_SIGNED, 4},       {CL_UNSIGNED_INT8, LW_ELEMENT_UNSIGNED, 1},
    {CL_UNSIGNED_INT16, LW_ELEMENT_UNSIGNED, 2},   {CL_UNSIGNED_INT32, LW_ELEMENT_UNSIGNED, 4},
    {CL_HALF_FLOAT, LW_ELEMENT_REAL, 2},           {CL_FLOAT, LW_ELEMENT_REAL, 4},
};

static void name_type(unsigned type, char name[NAME_SIZE]) {
    unsigned width = widths[type % LW_COUNT(widths)];
    snprintf(name, NAME_SIZE, "%s%.0u", scalars[type / LW_COUNT(widths)].name, width == 1 ? 0 : width);
}

static unsigned type_named(const char *wanted) {
    char name[NAME_SIZE];
    for (unsigned type = 0; type < TYPE_COUNT; type++) {
        name_type(type, name);
        if (strcmp(name, wanted) == 0)
            return type;
    }
    return TYPE_COUNT;
}

static lw_text probe_for(const lw_player *player, const char *wanted) {
    lw_text probe = {0}, choices = {0}, extensions = {0};
    lw_device_string(player->device.id, CL_DEVICE_EXTENSIONS, &extensions);
    for (unsigned type = 0; type < TYPE_COUNT; type++) {
        const char *extension = scalars[type / LW_COUNT(widths)].extension;
        if (extension && !strstr(lw_text_string(&extensions), extension))
            continue;
        if (extension)
            lw_text_format(&probe, "\n#pragma OPENCL EXTENSION %s : enable", extension);
        char name[NAME_SIZE];
        name_type(type, name);
        lw_text_format(&choices, "%s: %u, ", name, type);
    }
    lw_text_format(&probe, "\n__kernel void lw_probe(__global uint *lw_type) { %s lw_value; ", wanted);
    lw_text_format(&probe, "*lw_type = _Generic(lw_value, %sdefault: %d); }\n", lw_text_string(&choices), TYPE_COUNT);
    lw_text_free(&choices);
    lw_text_free(&extensions);
    return probe;
}

static unsigned ask_compiler(const lw_replay *replay, const char *wanted) {
    lw_player *player = replay->player;
    lw_text probe = probe_for(player, wanted), ignored = {0};
    cl_program program = lw_player_build(player, replay->capture, lw_text_string(&probe), &ignored);
    cl_kernel kernel = program ? clCreateKernel(program, "lw_probe", NULL) : NULL;
    cl_uint type = TYPE_COUNT;
    cl_mem answer = kernel ? clCreateBuffer(player->context, CL_MEM_READ_WRITE, sizeof type, NULL, NULL) : NULL;
    if (answer && clSetKernelArg(kernel, 0, sizeof answer, &answer) == CL_SUCCESS &&
        clEnqueueTask(player->queue, kernel, 0, NULL, NULL) == CL_SUCCESS)
        clEnqueueReadBuffer(player->queue, answer, CL_TRUE, 0, sizeof type, &type, 0, NULL, NULL);
    if (answer)
        clReleaseMemObject(answer);
    if (kernel)
        clReleaseKernel(kernel);
    lw_text_free(&probe);
    lw_text_free(&ignored);
    return type;
}

static unsigned type_of_pointer(const lw_replay *replay, uint32_t argument) {
    lw_text name = {0};
    LW_QUERY_TEXT(&name, clGetKernelArgInfo, replay->kernel, argument, CL_KERNEL_ARG_TYPE_NAME);
    while (name.size && strchr("* ", name.data[name.size - 1]))
        name.data[--name.size] = '\0';
    unsigned type = type_named(lw_text_string(&name));
    if (type == TYPE_COUNT && name.size && strcmp(name.data, "void") != 0 &&
        lw_kernel_unit(replay->capture)->kind == LW_UNIT_SOURCE)
        type = ask_compiler(replay, name.data);
    lw_text_free(&name);
    return type;
}

static lw_element texel_of(const lw_saved_memory *image) {
    unsigned texel_size = image->before.size / (image->region[0] * image->region[1] * image->region[2]);
    for (size_t i = 0; i < LW_COUNT(channels); i++) {
        unsigned lanes = texel_size / channels[i].size;
        if (channels[i].type == image->format.image_channel_data_type)
            return (lw_element){channels[i].kind, channels[i].size, lanes, lanes};
    }
    return (lw_element){LW_ELEMENT_UNSIGNED, LW_MIN(texel_size, sizeof(uint64_t)), 1, 1};
}

lw_element lw_element_type_of(const lw_replay *replay, uint32_t argument) {
    const lw_saved_memory *memory = &replay->capture->memories[replay->capture->arguments[argument].memory];
    if (lw_is_saved_image(memory))
        return texel_of(memory);
    unsigned type = type_of_pointer(replay, argument);
    if (type >= TYPE_COUNT)
        return (lw_element){LW_ELEMENT_OPAQUE, sizeof(uint32_t), 1, 1};
    unsigned scalar = type / LW_COUNT(widths), lanes = widths[type % LW_COUNT(widths)];
    return (lw_element){scalars[scalar].kind, scalars[scalar].size, lanes, lanes == 3 ? 4 : lanes};
}
