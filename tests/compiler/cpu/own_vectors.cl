// A kernel that keeps its own vector types, under divergent branches.
/* test
x = random(uint32, (600, 16))
out = zeros_like(x)
found = zeros(1, int32)
run("mix", 600, None, out, found, x, 9, 590)
expected = x.copy()
for k in range(9):
    expected = (expected << 3 | expected >> 29) + x
    expected[expected[:, 0] % 5 == 0] += 1
expect(out[:590], expected[:590])
expect(out[590:], 0)
expect(found, (expected[:590, 1] % 7 == 0).sum())

x = random(int32, (128, 16), -9, 9).astype(float32)
out = zeros_like(x)
run("shared_mask", 128, 64, out, x, 3)
total = 3 * 3 * x
for k in range(2):
    total = where((x[0] > 0) & (total > 0), total - x[0], total + x[0])
expect(out, total)
*/
kernel void mix(global uint16 *out, global int *found, global const uint16 *x, int rounds, int n) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    uint16 value = x[i];
    for (int k = 0; k < rounds; k++) {
        value = rotate(value, (uint16)3) + x[i];
        if (value.s0 % 5 == 0)
            value += 1;
    }
    if (value.s1 % 7 == 0)
        atomic_inc(found);
    out[i] = value;
}

#define TEN_TIMES(statement) \
    statement statement statement statement statement statement statement statement statement statement

// So many regions stay functions, and one of them takes the group's mask as a parameter.
kernel void shared_mask(global float16 *out, global const float16 *x, int rounds) {
    float16 first = x[0], total = 0;
    for (int a = 0; a < rounds; a++)
        for (int b = 0; b < rounds; b++)
            total += ((volatile global const float16 *)x)[get_global_id(0)];
    total = first > 0 && total > 0 ? total - first : total + first;
    TEN_TIMES(TEN_TIMES(barrier(CLK_LOCAL_MEM_FENCE);))
    out[get_global_id(0)] = first > 0 && total > 0 ? total - first : total + first;
}
