// The integer functions, at the edges of each type.
/* test
types = dict(char=int8, uchar=uint8, short=int16, ushort=uint16, int=int32, uint=uint32, long=int64, ulong=uint64)
for (name, dtype), width in zip(types.items(), ["", "2", "4", "", "", "2", "", ""]):
    low, high, bits = iinfo(dtype).min, iinfo(dtype).max, iinfo(dtype).bits
    edges = array([low, low + 1, 0, 1, 2, high // 2, high - 1, high], dtype)
    inputs = [concatenate([grid.ravel(), random(dtype, 64)]) for grid in meshgrid(edges, edges[::-1], ~edges)]
    x, y, z = (values.astype(object) for values in inputs)
    unsigned, count = x % 2**bits, y % bits
    each = lambda function: array([function(value) for value in unsigned], object)
    expected = dict(
        abs=abs(x), abs_diff=abs(x - y), add_sat=clip(x + y, low, high), sub_sat=clip(x - y, low, high),
        hadd=(x + y) >> 1, rhadd=(x + y + 1) >> 1, min=minimum(x, y), max=maximum(x, 7), clamp=clip(x, 3, 100),
        clz=each(lambda v: bits - v.bit_length()), ctz=each(lambda v: (v & -v).bit_length() - 1 if v else bits),
        popcount=each(int.bit_count), rotate=unsigned << count | unsigned >> (bits - count),
        mul_hi=x * y >> bits, mad_hi=(x * y >> bits) + z, mad_sat=clip(x * y + z, low, high))
    out = zeros((len(expected), len(x)), dtype)
    build(f"-cl-std=CL3.0 -DS={name} -DT={name}{width}")
    run("functions", len(x) // int(width or 1), None, out, *inputs)
    for row, (function, values) in zip(out, expected.items()):
        expect(row, (values % 2**bits).astype(uint64).astype(dtype), what=function)

x, y, out = random(int32, 50, -2**23, 2**23), random(int32, 50, -200, 200), zeros((50, 4), int64)
run("widening", 50, None, out, x, y)
expect(out.T, [x * y, x * y + 5, x.astype(int64) << 32 | y.view(uint32), int32(int16(x)) << 16 | uint16(y)])
*/
#define PUT(value) out[row++ * get_global_size(0) + i] = CAST(T, value)
#define CAST(type, value) CAST_(type, value)
#define CAST_(type, value) as_##type(value)

kernel void functions(global T *out, global T *xs, global T *ys, global T *zs) {
    size_t i = get_global_id(0), row = 0;
    T x = xs[i], y = ys[i], z = zs[i];
    PUT(abs(x));
    PUT(abs_diff(x, y));
    PUT(add_sat(x, y));
    PUT(sub_sat(x, y));
    PUT(hadd(x, y));
    PUT(rhadd(x, y));
    PUT(min(x, y));
    PUT(max(x, (S)7));
    PUT(clamp(x, (S)3, (S)100));
    PUT(clz(x));
    PUT(ctz(x));
    PUT(popcount(x));
    PUT(rotate(x, y));
    PUT(mul_hi(x, y));
    PUT(mad_hi(x, y, z));
    PUT(mad_sat(x, y, z));
}

kernel void widening(global long4 *out, global int *xs, global int *ys) {
    int i = get_global_id(0), x = xs[i], y = ys[i];
    out[i] = (long4)(mul24(x, y), mad24(x, y, 5), upsample(x, (uint)y), upsample((short)x, (ushort)y));
}
