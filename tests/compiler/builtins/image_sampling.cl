// Samplers' addressing and filtering, and the layers of an array.
/* test
mode, size = cl.addressing_mode, array([8, 4, 2])
texels = random(float32, size[::-1])
form = cl.ImageFormat(cl.channel_order.R, cl.channel_type.FLOAT)
make = lambda shape, **more: cl.Image(context, cl.mem_flags.COPY_HOST_PTR, form, shape, hostbuf=texels, **more)
at = float32(random(int32, (90, 3), -40, 72) / 32 + 1 / 128)

def fetch(index, addressing):
    turn = index % (2 * size)
    moved = {mode.REPEAT: index % size, mode.MIRRORED_REPEAT: minimum(turn, 2 * size - 1 - turn)}
    x, y, z = moved.get(addressing, clip(index, 0, size - 1)).T
    return where((addressing != mode.CLAMP) | ((index >= 0) & (index < size)).all(1), texels[z, y, x], 0)

def blend(position, addressing):
    corner, weight = int32(floor(position - 0.5)), (position - 0.5) % 1
    steps = ndindex(2, 2, 2)
    return sum(where(step, weight, 1 - weight).prod(1) * fetch(corner + step, addressing) for step in steps)

out, points = zeros(90, float32), pad(at, [(0, 0), (0, 1)])
for addressing, linear in (mode.CLAMP, 1), (mode.REPEAT, 1), (mode.MIRRORED_REPEAT, 0), (mode.CLAMP_TO_EDGE, 0):
    sampler = cl.Sampler(context, True, addressing, cl.filter_mode.LINEAR if linear else cl.filter_mode.NEAREST)
    run("volume", 90, None, out, make((8, 4, 2)), sampler, points)
    expect(out, blend(at * size, addressing) if linear else fetch(int32(floor(at * size)), addressing), 1e-6)

# A layer is rounded and clamped, never filtered.
out, facts = zeros((90, 2), float32), zeros(5, int32)
run("layers", 90, None, out, facts, make((8, 4, 2), is_array=True), points)
position = at * [8, 4, 0] + outer(clip(rint(at[:, 2]), 0, 1) + 0.5, [0, 0, 1])
expect(out[:, 0], blend(position, mode.CLAMP_TO_EDGE), 1e-6)
whole = int32(at * 4)
expect(out[:, 1], fetch(column_stack([whole[:, :2], clip(whole[:, 2], 0, 1)]), mode.CLAMP))
expect(facts, [8, 4, 2, cl.channel_order.R, cl.channel_type.FLOAT])
*/
kernel void volume(global float *out, read_only image3d_t image, sampler_t sampler, global float4 *at) {
    out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)]).x;
}

const sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
const sampler_t bordered = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

kernel void layers(global float2 *out, global int *facts, read_only image2d_array_t image, global float4 *at) {
    size_t i = get_global_id(0);
    out[i] = (float2)(read_imagef(image, smooth, at[i]).x, read_imagef(image, bordered, convert_int4(at[i] * 4)).x);
    vstore4((int4)(get_image_dim(image), get_image_array_size(image), get_image_channel_order(image)), 0, facts);
    facts[4] = get_image_channel_data_type(image);
}
