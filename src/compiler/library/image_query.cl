/* The queries about an image. */
#include "compiler/library/image.h"

int4 __lw_image_size(image source) {
    return (int4)(size_of(source), 0);
}

int __lw_image_channel_order(image source) {
    return CLK_R + (__lw_image_format(source) >> LW_IMAGE_ORDER_AT & 31);
}

int __lw_image_channel_data_type(image source) {
    return CLK_SNORM_INT8 + (__lw_image_format(source) >> LW_IMAGE_TYPE_AT & 15);
}
