// Intel's shuffles, block reads and block writes.
/* test
only_on_cpu()
x, out, blocks, width = random(uint32, (2, 64)), zeros((64, 8), uint32), zeros((2, 64), uint32), zeros(1, int32)
form = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8)
image = cl.Image(context, cl.mem_flags.COPY_HOST_PTR, form, (64, 2), hostbuf=x)
run("exchange", 64, 64, out, blocks, width, x, image)
first, second = x.reshape(-1, 2, width[0]).transpose(1, 0, 2)
both, step = hstack([first, second]), 1
shifted = x[:, minimum(arange(64) + 3, 63)]
expected = [first, second, both[:, step:][:, : width[0]], both[:, : -step][:, -width[0] :], first[:, ::-1],
            second[:, ::-1], shifted[1], shifted[1]]
for column, values in enumerate(expected):
    expect(out[:, column], values, what=column)
expect(blocks, stack([second, first], 1))
*/
kernel void exchange(global uint8 *out, global uint *blocks, global int *width, global uint *x,
                     read_only image2d_t image) {
    uint size = *width = get_max_sub_group_size(), start = get_sub_group_id() * size;
    uint2 pair = intel_sub_group_block_read2(x + 2 * start);
    intel_sub_group_block_write2(blocks + 2 * start, pair.yx);
    out[get_global_id(0)] =
        (uint8)(pair, intel_sub_group_shuffle_down(pair.x, pair.y, 1), intel_sub_group_shuffle_up(pair.x, pair.y, 1),
                intel_sub_group_shuffle_xor(pair, size - 1),
                intel_sub_group_block_read2(image, (int2)(4 * (start + 3), 1)));
}
