// Reading and writing each family of image formats.
/* test
order, kind = cl.channel_order, cl.channel_type
height, width = 3, 37

def round_trip(channel_order, channel_type, texels, suffix, colors, written=None, tolerance=0):
    form = cl.ImageFormat(channel_order, channel_type)
    source = cl.Image(context, cl.mem_flags.COPY_HOST_PTR, form, (width, height), hostbuf=texels)
    target = cl.Image(context, cl.mem_flags.READ_WRITE, form, (width, height))
    seen, stored = zeros((height, width, 4), dict(f=float32, i=int32, ui=uint32)[suffix]), zeros_like(texels)
    run(f"read_{suffix}", (width, height), None, seen, source)
    expect(seen, stack(broadcast_arrays(*colors), -1), tolerance)
    if written is not None:
        # The range is larger than the image, and doubling the colours makes them saturate.
        run(f"write_{suffix}", (width + 3, height + 1), None, target, source)
        cl.enqueue_copy(queue, stored, target, origin=(0, 0), region=(width, height))
        expect(stored, written)

texels = lambda dtype, count: random(dtype, (height, width, count))
planes = lambda values: moveaxis(values, -1, 0)

t = texels(uint8, 4)
round_trip(order.BGRA, kind.UNORM_INT8, t, "f", planes(t)[[2, 1, 0, 3]] / 255, minimum(2 * int32(t), 255), 1e-7)
linear = where(t <= 10, t / 255 / 12.92, ((t / 255 + 0.055) / 1.055) ** 2.4)
round_trip(order.sRGBA, kind.UNORM_INT8, t, "f", [*planes(linear)[:3], t[..., 3] / 255], None, 1e-5)
t = texels(int16, 1)
round_trip(order.INTENSITY, kind.SNORM_INT16, t, "f", [t[..., 0] / 32767] * 4, clip(2 * int32(t), -32767, 32767), 1e-7)
t = texels(int8, 1)
round_trip(order.A, kind.SIGNED_INT8, t, "i", [0, 0, 0, t[..., 0]], clip(2 * int32(t), -128, 127))
t = texels(uint16, 4)
round_trip(order.RGBA, kind.UNSIGNED_INT16, t, "ui", planes(t), minimum(2 * int32(t), 65535))
t = texels(float16, 2)
round_trip(order.RG, kind.HALF_FLOAT, t, "f", [*planes(t), 0, 1], 2 * t)
t = texels(float32, 4)
round_trip(order.RGBA, kind.FLOAT, t, "f", planes(t), 2 * t)
t = texels(uint16, 1)[..., 0] & 0x7BEF
round_trip(order.RGB, kind.UNORM_SHORT_565, t, "f", [(t >> 11) / 31, (t >> 5 & 63) / 63, (t & 31) / 31, 1], 2 * t, 1e-7)
*/
#define KERNELS(suffix, color)                                                            \
    kernel void read_##suffix(global color *out, read_only image2d_t image) {             \
        int2 at = (int2)(get_global_id(0), get_global_id(1));                             \
        out[at.y * get_image_width(image) + at.x] = read_image##suffix(image, at);        \
    }                                                                                     \
    kernel void write_##suffix(write_only image2d_t target, read_only image2d_t source) { \
        int2 at = (int2)(get_global_id(0), get_global_id(1));                             \
        write_image##suffix(target, at, 2 * read_image##suffix(source, at));              \
    }

KERNELS(f, float4)
KERNELS(i, int4)
KERNELS(ui, uint4)
