// Conversions between every two types, in each rounding mode.
/* test
types = dict(char=int8, uchar=uint8, short=int16, ushort=uint16, int=int32, uint=uint32, long=int64, ulong=uint64,
             half=float16, float=float32, double=float64)
is_real = lambda dtype: issubdtype(dtype, floating)

# A long double holds every value of every type.
def converted(exact, dtype, mode):
    if is_real(dtype):
        nearest = exact.astype(dtype)
        # NumPy reaches half through float, which can round twice.
        for other in nextafter(nearest, dtype(-inf)), nextafter(nearest, dtype(inf)):
            nearest = where(isfinite(nearest) & (abs(other - exact) < abs(nearest - exact)), other, nearest)
        nearest = where(isinf(nearest) & (abs(exact) < 65520), copysign(dtype(65504), nearest), nearest)
        up = where(nearest < exact, nextafter(nearest, dtype(inf)), nearest)
        down = where(nearest > exact, nextafter(nearest, dtype(-inf)), nearest)
        return dict(_rtp=up, _rtn=down, _rtz=where(exact < 0, up, down)).get(mode, nearest)
    whole = dict(_rte=rint, _rtp=ceil, _rtn=floor).get(mode, trunc)(exact)
    return clip(where(isnan(whole), 0, whole), longdouble(iinfo(dtype).min), longdouble(iinfo(dtype).max)).astype(dtype)

powers = longdouble(2) ** array([-150, -25, -14, -1, 0, 7, 8, 11, 15, 16, 24, 25, 31, 32, 53, 54, 63, 64, 128])
samples = add.outer(powers, [-1.5, -1, -0.5, 0, 0.5, 1, 3]).ravel()
samples = concatenate([samples, [0, 65504, 65519, 65520, 1 + 2**-11 + 2**-40, inf, nan]])
samples = concatenate([samples, -samples, random(int64, 40) * random(float64, 40) ** 15])

for source, source_type in types.items():
    x = converted(samples, source_type, "")
    cases = [(target, "" if is_real(dtype) else "_sat", mode) for target, dtype in types.items()
             for mode in (["", "_rte", "_rtz", "_rtp", "_rtn"] if is_real(dtype) or is_real(source_type) else [""])]
    body = " ".join(f"PUT({target}, convert_{target}{sat}{mode});" for target, sat, mode in cases)
    build(f"-DT={source}", f"CONVERT({body})")
    out = zeros((len(cases), len(x) * 8), uint8)
    run("convert", len(x), None, out, x)
    for row, (target, sat, mode) in zip(out, cases):
        dtype = types[target]
        expect(row.view(dtype)[: len(x)], converted(longdouble(x), dtype, mode), what=target + sat + mode)

x, narrow, wide = random(float32, (20, 16), -300, 300), zeros((20, 16), uint8), zeros((20, 4), int64)
run("vectors", 20, None, narrow, wide, x)
expect(narrow, clip(rint(x), 0, 255))
expect(wide[:, :3], floor(x[:, :3]).astype(int32).astype(int8))
*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define PUT(type, function) ((global type *)(out + row++ * get_global_size(0)))[get_global_id(0)] = function(x)
#define CONVERT(body)                                      \
    kernel void convert(global ulong *out, global T *xs) { \
        T x = xs[get_global_id(0)];                        \
        size_t row = 0;                                    \
        body                                               \
    }

kernel void vectors(global uchar16 *narrow, global long3 *wide, global float16 *x) {
    size_t i = get_global_id(0);
    narrow[i] = convert_uchar16_sat_rte(x[i]);
    wide[i] = convert_long3(convert_char3(convert_int3_rtn(x[i].xyz)));
}
