// Linear filtering in 2-D, in layers and in 3-D, in the formats and sizes that a GPU's texture units take or refuse.
/* test
mode, order, kind = cl.addressing_mode, cl.channel_order, cl.channel_type
at = float32(random(int32, (96, 3), -600, 1100) / 509)
out, points = zeros((96, 4), float32), pad(at, [(0, 0), (0, 1)])
kinds = {uint8: kind.UNORM_INT8, int8: kind.SNORM_INT8, uint16: kind.UNORM_INT16, int16: kind.SNORM_INT16,
         float16: kind.HALF_FLOAT, float32: kind.FLOAT}
# For each component its channel, where -2 is zero and -1 is one.
sources = {order.R: [0, -2, -2, -1], order.A: [-2, -2, -2, 0], order.RA: [0, -2, -2, 1], order.RG: [0, 1, -2, -1],
           order.INTENSITY: [0, 0, 0, 0], order.BGRA: [2, 1, 0, 3], order.RGBA: [0, 1, 2, 3]}

def blend(values, position, size, addressing):
    corner, weight, blended = int32(floor(position - 0.5)), (position - 0.5) % 1, 0
    for step in ndindex(2, 2, 2):
        index, turn = corner + step, (corner + step) % (2 * size)
        moved = {mode.REPEAT: index % size, mode.MIRRORED_REPEAT: minimum(turn, 2 * size - 1 - turn)}
        x, y, z = moved.get(addressing, clip(index, 0, size - 1)).T
        counts = (addressing != mode.CLAMP) | ((index >= 0) & (index < size)).all(1)
        blended = blended + (where(step, weight, 1 - weight).prod(1) * counts)[:, None] * values[z, y, x]
    return blended

def check(name, channel_order, number, width, addressings, tolerance):
    size, channels = array([width, 4, 1 if name == "flat" else 3]), array(sources[channel_order]).max() + 1
    shape, is_real = (*size[::-1], channels), number in (float16, float32)
    texels = number(random(float32, shape, -1, 1)) if is_real else random(number, shape)
    values = float64(texels) if is_real else maximum(texels / iinfo(number).max, -1)
    position = at * size
    if name != "deep":
        position[:, 2] = clip(rint(at[:, 2]), 0, size[2] - 1) + 0.5
    image = cl.Image(context, cl.mem_flags.COPY_HOST_PTR, cl.ImageFormat(channel_order, kinds[number]),
                     tuple(map(int, size[: 2 if name == "flat" else 3])), hostbuf=texels, is_array=name == "layers")
    for addressing in addressings:
        run(name, 96, None, out, image, cl.Sampler(context, True, addressing, cl.filter_mode.LINEAR), points)
        channels = column_stack([blend(values, position, size, addressing), zeros(96), ones(96)])
        expect(out, channels[:, sources[channel_order]], tolerance)

# The hardware's own weights have eight bits.
for options, tolerance in ("", 2e-5), ("-cl-fast-relaxed-math", 2e-2):
    build(options)
    check("flat", order.R, float32, 8, [mode.CLAMP], tolerance)
    check("flat", order.R, float32, 7, [mode.CLAMP], tolerance)
    check("flat", order.RA, int16, 24, [mode.REPEAT], tolerance)
    check("flat", order.BGRA, uint8, 8, [mode.MIRRORED_REPEAT, mode.CLAMP, mode.REPEAT], tolerance)
    check("flat", order.INTENSITY, uint8, 32, [mode.CLAMP_TO_EDGE], tolerance)
    check("layers", order.A, uint16, 5, [mode.REPEAT], tolerance)
    check("layers", order.RGBA, float16, 5, [mode.CLAMP], tolerance)
    check("deep", order.RG, float16, 5, [mode.CLAMP], tolerance)
    check("deep", order.R, int8, 3, [mode.REPEAT], tolerance)
    check("deep", order.R, float32, 6, [mode.MIRRORED_REPEAT], tolerance)
    check("deep", order.RGBA, uint8, 5, [mode.CLAMP_TO_EDGE, mode.CLAMP], tolerance)
*/
kernel void flat(global float4 *out, read_only image2d_t image, sampler_t sampler, global float4 *at) {
    out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)].xy);
}

kernel void layers(global float4 *out, read_only image2d_array_t image, sampler_t sampler, global float4 *at) {
    out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)]);
}

kernel void deep(global float4 *out, read_only image3d_t image, sampler_t sampler, global float4 *at) {
    out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)]);
}
