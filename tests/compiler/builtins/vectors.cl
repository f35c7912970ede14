// Vector loads and stores, their half forms, and shuffles.
/* test
x, out = random(int16, 1 + 37 * 3), full(1 + 37 * 3, 9, int16)
run("triples", 37, None, out, x)
expect(out, [9, *x[1:].reshape(37, 3)[:, ::-1].ravel()], what="unaligned, and with no fourth element")

x = concatenate([random(float64, 92, -70000, 70000), [1 + 2**-11 + 2**-40, 1e-9, -1e-9, inf]])
halves, floats = full((4, 24, 4), 7, float16), zeros((24, 4), float32)
run("halves", 24, None, halves, floats, x)
nearest = x.astype(float16)
up = where(nearest < x, nextafter(nearest, float16(inf)), nearest).reshape(24, 4)
down = where(nearest > x, nextafter(nearest, float16(-inf)), nearest).reshape(24, 4)
expect(halves[:3], [nearest.reshape(24, 4), up, where(x.reshape(24, 4) < 0, up, down)])
expect(halves[3], where(arange(4) < 3, down, 7), what="aligned triples are four apart")
expect(floats, nearest)

x, mask, out = random(float32, (30, 8)), random(uint32, (30, 4)), zeros((30, 3, 4), float32)
run("shuffles", 30, None, out, x, mask)
expect(out[:, 0], take_along_axis(x, mask % 2, 1))
expect(out[:, 1], take_along_axis(x, mask % 8, 1))
expect(out[:, 2], x[:, [7, 0, 1, 5]])
*/
kernel void triples(global short *out, constant short *x) {
    size_t i = get_global_id(0);
    short staged[4];
    vstore3(vload3(i, x + 1), 0, staged + 1);
    vstore3(vload3(0, staged + 1).zyx, i, out + 1);
}

kernel void halves(global half *out, global float4 *floats, global double4 *x) {
    size_t i = get_global_id(0), count = get_global_size(0);
    vstore_half4(x[i], i, out);
    vstore_half4_rtp(x[i], i + count, out);
    vstore_half4_rtz(x[i], i + 2 * count, out);
    vstorea_half3_rtn(x[i].xyz, i + 3 * count, out);
    floats[i] = (float4)(vloada_half3(i, out), vload_half(4 * i + 3, out));
}

kernel void shuffles(global float4 *out, global float8 *x, global uint4 *mask) {
    size_t i = get_global_id(0);
    out[3 * i] = shuffle(x[i].s01, mask[i]);
    out[3 * i + 1] = shuffle2(x[i].lo, x[i].hi, mask[i]);
    out[3 * i + 2] = shuffle(x[i], (uint4)(7, 0, 9, 5));
}
