/* The image functions of every image type come down to a few of the library, which take three coordinates. */
#include "abi/image_layout.h"
#include "compiler/builtins/generate.h"

#include <string.h>

static unsigned dimensions_of(const lw_site *site) {
    const char *type = site->parameters[0].opaque_name;
    return strstr(type, "3d") ? 3 : strstr(type, "2d") ? 2 : 1;
}

static bool is_layered(const lw_site *site) {
    return strstr(site->parameters[0].opaque_name, "array");
}

/* What follows the image's own dimensions is a layer or nothing. A layer moves to z, and the rest become zero. */
static LLVMValueRef three_coordinates(const lw_site *site, LLVMValueRef given) {
    LLVMValueRef result = LLVMConstNull(LLVMVectorType(lw_element_type(LLVMTypeOf(given)), 3));
    unsigned dimensions = dimensions_of(site);
    for (unsigned i = 0; i < dimensions + is_layered(site); i++)
        result = lw_with_element(site->builder, result, i < dimensions ? i : 2, lw_element_of(site->builder, given, i));
    return result;
}

static LLVMTypeRef color_bits_type(void) {
    return LLVMVectorType(lw_int_type(32), 4);
}

static LLVMValueRef read_image(const lw_site *site) {
    LLVMBuilderRef builder = site->builder;
    bool has_sampler = site->count > 2, gives_floats = lw_is_real(site->type);
    LLVMValueRef image = site->arguments[0], at = three_coordinates(site, site->arguments[1 + has_sampler]);
    LLVMValueRef sampler =
        has_sampler ? lw_coerce(site, site->arguments[1], lw_int_type(32)) : lw_int32(LW_SAMPLER_NEAREST);
    bool is_sampled = lw_is_real(LLVMTypeOf(at));
    bool may_use_textures = is_sampled && gives_floats && dimensions_of(site) > 1 && site->unit->has_textures;
    const char *function = may_use_textures ? "__lw_sample_texture"
                           : is_sampled     ? "__lw_sample_image"
                                            : "__lw_read_image";
    LLVMValueRef arguments[] = {image,
                                sampler,
                                at,
                                lw_int32(dimensions_of(site)),
                                lw_int32(is_layered(site)),
                                lw_int32(may_use_textures ? site->is_relaxed : gives_floats)};
    LLVMValueRef color = lw_call_library(site, function, color_bits_type(), arguments, is_sampled ? 6 : 5);
    if (!gives_floats)
        return color;
    color = LLVMBuildBitCast(builder, color, LLVMVectorType(lw_real_type(32), 4), "");
    if (lw_element_count(site->type) == 1)
        color = lw_element_of(builder, color, 0);
    return LLVMBuildFPCast(builder, color, site->type, "");
}

static LLVMValueRef write_image(const lw_site *site) {
    LLVMBuilderRef builder = site->builder;
    LLVMTypeRef floats = LLVMVectorType(lw_real_type(32), 4);
    LLVMValueRef color = site->arguments[2];
    if (site->parameters[2].count == 1)
        color = lw_with_element(builder, LLVMConstNull(floats), 0, color);
    else if (site->parameters[2].kind == LW_REAL)
        color = LLVMBuildFPCast(builder, color, floats, "");
    return lw_call_library(site, "__lw_write_image", lw_void_type(),
                           LW_VALUES(site->arguments[0], three_coordinates(site, site->arguments[1]),
                                     LLVMBuildBitCast(builder, color, color_bits_type(), "")));
}

/* As many extents as the result holds, from the one that the rule names. */
static LLVMValueRef query_size(const lw_site *site) {
    LLVMValueRef size =
        lw_call_library(site, "__lw_image_size", LLVMVectorType(lw_int_type(32), 4), site->arguments, 1);
    LLVMValueRef result = LLVMGetPoison(site->type);
    for (unsigned i = 0; i < lw_element_count(site->type); i++) {
        LLVMValueRef extent = lw_element_of(site->builder, size, site->variant + i);
        result = lw_with_element(site->builder, result, i, lw_coerce(site, extent, lw_element_type(site->type)));
    }
    return result;
}

static LLVMValueRef query_format(const lw_site *site) {
    return lw_call_library(site, lw_format("__lw_%s", site->name + strlen("get_")), site->type, site->arguments, 1);
}

static LLVMValueRef load_invariant(const lw_site *site) {
    LLVMValueRef value = LLVMBuildLoad2(site->builder, site->type, site->arguments[0], "");
    lw_mark(value, "invariant.load");
    return value;
}

static bool is_color_type(const char *suffix) {
    return !strcmp(suffix, "f") || !strcmp(suffix, "h") || !strcmp(suffix, "i") || !strcmp(suffix, "ui");
}

const lw_rule lw_image_rules[] = {
    {"read_image*", 2, read_image, 0, is_color_type},
    {"write_image*", 3, write_image, 0, is_color_type},
    {"get_image_dim", 1, query_size, 0, NULL},
    {"get_image_width", 1, query_size, 0, NULL},
    {"get_image_height", 1, query_size, 1, NULL},
    {"get_image_depth", 1, query_size, 2, NULL},
    {"get_image_array_size", 1, query_size, 2, NULL},
    {"get_image_channel_order", 1, query_format, 0, NULL},
    {"get_image_channel_data_type", 1, query_format, 0, NULL},
    {"__lw_load_invariant", 1, load_invariant, 0, NULL},
    {0},
};
