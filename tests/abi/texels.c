/* Format codes, and the host's encoding of a fill colour. */
#include "abi/image.h"
#include "support/check.h"

#include <math.h>

static uint64_t encoded(cl_channel_order order, cl_channel_type type, const void *color) {
    uint64_t texel[2] = {0};
    lw_encode_texel(lw_image_format_code((cl_image_format){order, type}), color, texel);
    return texel[0];
}

TEST(colours_are_rounded_and_saturated) {
    const float color[] = {1, 0.5F, -2, NAN};
    CHECK_EQUAL(encoded(CL_RGBA, CL_UNORM_INT8, color), 0x000080ff);
    CHECK_EQUAL(encoded(CL_ARGB, CL_SNORM_INT8, color), 0x81407f00);
    CHECK_EQUAL(encoded(CL_sBGRA, CL_UNORM_INT8, color), 0x00ffbc00);
    CHECK_EQUAL(encoded(CL_RG, CL_HALF_FLOAT, color), 0x38003c00);
    CHECK_EQUAL(encoded(CL_RGB, CL_UNORM_SHORT_565, color), 0xfc00);
    CHECK_EQUAL(encoded(CL_INTENSITY, CL_UNORM_INT16, color), 0xffff);
    CHECK_EQUAL(encoded(CL_DEPTH, CL_FLOAT, &(float){0.5F}), 0x3f000000);
    CHECK_EQUAL(encoded(CL_RA, CL_SIGNED_INT8, (int[]){-300, 1, 2, 300}), 0x7f80);
}

TEST(only_listed_formats_have_a_code) {
    cl_image_format formats[256];
    size_t count = lw_list_image_formats(formats, LW_COUNT(formats));
    REQUIRE(count > 0 && count <= LW_COUNT(formats));
    for (size_t i = 0; i < count; i++)
        CHECK(lw_image_format_code(formats[i]));
    CHECK(!lw_image_format_code((cl_image_format){CL_RGB, CL_FLOAT}));
    CHECK(!lw_image_format_code((cl_image_format){CL_RGBA, CL_UNORM_SHORT_565}));
    CHECK(!lw_image_format_code((cl_image_format){0, 0}));
}
