// A tile that starts again at a picture's edge may write a texel twice, but not one that it has read.
/* test
only_on_cpu()
picture = random(int32, (4, 100), 0, 1000)

def image():
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    layout = cl.ImageFormat(cl.channel_order.R, cl.channel_type.SIGNED_INT32)
    return cl.Image(context, flags, layout, shape=(100, 4), hostbuf=picture)

def texels(of):
    result = zeros_like(picture)
    cl.enqueue_copy(queue, result, of, origin=(0, 0), region=(100, 4))
    return result

for is_in_place in (False, True):
    source, out = image(), zeros_like(picture)
    target = source if is_in_place else image()
    run("two_outputs", (100, 4), None, target, source, out, picture)
    expect([texels(target), out], [picture + 1, picture[:, maximum(arange(100) - 1, 0)]])
*/
kernel void two_outputs(write_only image2d_t target, read_only image2d_t source, global int *out, global const int *in) {
    int x = get_global_id(0), y = get_global_id(1);
    write_imagei(target, (int2)(x, y), read_imagei(source, (int2)(x, y)) + 1);
    out[y * 100 + x] = in[y * 100 + max(x - 1, 0)];
}
