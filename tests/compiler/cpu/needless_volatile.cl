// `volatile` that waits for nobody: private, and in loops that only count. A rounding that it holds must still be made.
/* test
x = random(float32, 4096, 1, 2)
for options in "", "-cl-fast-relaxed-math":
    build(options)
    out = zeros(4096, float32)
    run("lost_bits", 4096, None, out, x)
    assert (out == (x + float32(4096)) - float32(4096) - x).all() and out.any()
    run("unfused", 4096, None, out, x)
    assert (out == x * x - float32(2)).all()

records = random(int32, (8, 100, 4), 0, 1000)
records[:, :, 0] = argsort(random(float32, (8, 100), 0, 1))
expected = take_along_axis(records, argsort(records[:, :, :1], axis=1), axis=1)
run("sort", 8 * 32, 32, records, 100)
expect(records, expected)
*/
kernel void lost_bits(global float *out, global const float *x) {
    float own = x[get_global_id(0)];
    volatile float sum = own + 4096;
    volatile float kept = sum - 4096;
    out[get_global_id(0)] = kept - own;
}

kernel void unfused(global float *out, global const float *x) {
    volatile float square = x[get_global_id(0)] * x[get_global_id(0)];
    out[get_global_id(0)] = square - 2;
}

kernel void sort(volatile global int4 *records, int count) {
    records += get_group_id(0) * count;
    for (int round = 0; round < count; round++) {
        for (int i = 2 * get_local_id(0) + round % 2; i + 1 < count; i += 2 * get_local_size(0)) {
            int4 low = records[i], high = records[i + 1];
            if (low.x > high.x)
                records[i] = high, records[i + 1] = low;
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
