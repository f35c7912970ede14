// Stores that go past the caches.
/* test
# Larger than the caches, and not aligned to their lines.
big = zeros(40_000_001, uint32)
run("fill", 40_000_000, None, big, 1)
expect(big[::997], maximum(arange(0, big.size, 997) - 1, 0))

# Large enough to outgrow the last cache of most CPUs.
n = 1 << 23
out = full(2 * n, 7, int32)
run("shared_record", n, None, out)
expect(out.reshape(-1, 4)[::997], stack(broadcast_arrays(arange(0, n // 2, 997), 7, 7, 1), 1))
*/
kernel void fill(global uint *out, int shift) {
    out[get_global_id(0) + shift] = get_global_id(0);
}

// Two work-items write the same, so a vector's stores are as many as its window is long, and still leave gaps.
kernel void shared_record(global int *out) {
    size_t record = get_global_id(0) / 2;
    out[record * 4] = record;
    out[record * 4 + 3] = 1;
}
