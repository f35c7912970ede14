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
