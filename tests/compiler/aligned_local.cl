// A local variable is aligned as it asks, even past what local memory itself has.
/* test
for alignment in 256, 4096:
    build(f"-DALIGNMENT={alignment}")
    out = zeros((64, 3), int32)
    run("aligned", 64, 64, out, 0)
    expect(out.T, [zeros(64), zeros(64), 3 * arange(64)[::-1]])
*/
kernel void aligned(global int *out, int zero) {
    local char first[64] __attribute__((aligned(ALIGNMENT)));
    local int second[64] __attribute__((aligned(ALIGNMENT)));
    int t = get_local_id(0);
    first[t] = t;
    second[t] = 2 * t;
    barrier(CLK_LOCAL_MEM_FENCE);
    size_t low_bits = ALIGNMENT - 1 - zero;
    vstore3((int3)((size_t)first & low_bits, (size_t)second & low_bits, first[63 - t] + second[63 - t]), t, out);
}
