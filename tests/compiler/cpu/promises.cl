// What LLVM knows of an active work-item, or of a whole address, need not hold for other lanes or for a part.
/* test
table = random(int32, 256)
keys = random(uint32, 1024, 0, 64)
out = zeros(1024, int32)
run("large_base", 1024, None, out, table, keys + uint32(1700000000))
expect(out, table[keys])
run("wrapping_scale", 1024, None, out, table.view(uint8), keys | random(uint32, 1024, 0, 4) << 30)
expect(out, table.view(uint8)[keys * 4])
run("wrapping_factor", 1024, None, out, table, keys * uint32(0xC0000001))
expect(out, table[keys])

for group in 4, 8, 16, 40:
    t = arange(12 * group) % group
    out = full((3, t.size), -1, int32)
    run("hoisted_difference", t.size, group, out, 3)
    expect(out, where(t >= 3, t - 3, -1))
    out = zeros((4, t.size), int32)
    run("hoisted_sum", t.size, group, out, table, 3)
    expect(out[3], where((t >= 3) & (t < 11), 3 * table[t + 5] + 3 * (t + 5), 0))

far, other = int64(10**12), random(int32, 256)
out = zeros(1024, int32)
run("far_base", 1024, None, out, table, other, keys.astype(int64) + far, -far, int64(5), 1)
expect(out, table[keys])
out[:] = 0
ramp = arange(1024, dtype=int32)
run("far_base_masked", 1024, None, out, ramp, other, keys, int64(-3 << 30), int64(5), uint32(3 << 30))
expect(out, where(keys % 2, ramp, 0))
run("far_base_across_barriers", 256, 64, out, table, other, keys.astype(int64) + far, array([-far, 5]), 4)
expect(out[:256], table[keys].reshape(4, 256).sum(0, int32))
run("far_constant_base", 1024, None, out, keys.astype(int64) % 3 + far, 2)
expect(out, array([2 + 3, 3 + 5, 5 + 7])[keys % 3] ** 4)
*/
// These indexes are small, but only modulo 2^32.
kernel void large_base(global int *out, global const int *table, global const uint *times) {
    out[get_global_id(0)] = table[times[get_global_id(0)] - 1700000000u];
}

kernel void wrapping_scale(global int *out, global const uchar *table, global const uint *keys) {
    out[get_global_id(0)] = table[keys[get_global_id(0)] * 4];
}

kernel void wrapping_factor(global int *out, global const int *table, global const uint *keys) {
    out[get_global_id(0)] = table[keys[get_global_id(0)] * 0x40000001u];
}

// LLVM learns from the condition that the arithmetic is simple, then moves it to where the first lane runs it too.
kernel void hoisted_difference(global int *out, uint count) {
    uint t = get_local_id(0);
    for (uint row = 0; row < count; row++)
        if (t >= count)
            out[row * get_global_size(0) + get_global_id(0)] = t - count;
}

kernel void hoisted_sum(global int *out, global const int *table, int count) {
    uint u = (int)get_local_id(0) - count, sum = 0;
    for (int row = 0; row < count; row++) {
        if (u < 8)
            sum += table[u + 8] * row + (u + 8);
        else
            out[row * get_global_size(0) + get_global_id(0)] = 1;
    }
    out[count * get_global_size(0) + get_global_id(0)] = sum;
}

// LLVM makes `(which ? a + from_a : b + from_b)[key]` of these, whose base lies far from either buffer.
kernel void far_base(global int *out, global const int *a, global const int *b, global const long *keys, long from_a,
                     long from_b, int which) {
    long key = keys[get_global_id(0)];
    out[get_global_id(0)] = which ? a[from_a + key] : b[from_b + key];
}

kernel void far_base_masked(global int *out, global const int *a, global const int *b, global const uint *keys,
                            long from_a, long from_b, uint start) {
    uint i = get_global_id(0);
    long key = i + start;
    if (keys[i] & 1)
        out[i] = start ? a[from_a + key] : b[from_b + key];
}

kernel void far_base_across_barriers(global int *out, global const int *a, global const int *b, global const long *keys,
                                     global const long *from, int rounds) {
    long from_a = from[0], from_b = from[1];
    int sum = 0;
    for (int round = 0; round < rounds; round++) {
        long key = keys[round * get_global_size(0) + get_global_id(0)];
        sum += from_b > 0 ? a[from_a + key] : b[from_b + key];
        barrier(CLK_GLOBAL_MEM_FENCE);
        out[get_global_id(0)] = sum;
    }
}

constant int primes[] = {2, 3, 5, 7};

// Once the first loop is unrolled, the far bases are constants.
kernel void far_constant_base(global int *out, global const long *keys, int squarings) {
    long key = keys[get_global_id(0)];
    int sum = 0;
    for (int k = 0; k < 2; k++)
        sum += primes[(k - 1000000000000) + key];
    for (int k = 0; k < squarings; k++)
        sum *= sum;
    out[get_global_id(0)] = sum;
}
