// Checks that LLVM joins into one check of several values' bits.
/* test
for shift in -9, 0, 5:
    out = zeros((70, 100), int32)
    run("joined", (100, 70), None, out, shift)
    x, y = arange(100)[None, :] + shift, arange(70)[:, None] + shift
    inside = (x >= 0) & (x < 64) & (y >= 0) & (y < 64)
    expect(out, 1 * inside + 2 * ((x < 0) | (y < 0) | (x < y)))
*/
kernel void joined(global int *out, int shift) {
    int x = get_global_id(0) + shift, y = get_global_id(1) + shift;
    global int *own = out + get_global_id(1) * 100 + get_global_id(0);
    if ((uint)x < 64 && (uint)y < 64)
        *own += 1;
    if (x < 0 || y < 0 || x - y < 0)
        *own += 2;
}
