// A sub-group may be narrower than a register, wider, or no vector at all.
/* test
only_on_cpu()
x = random(int32, 192, -99, 99)
for size in 1, 2, 4, 32, 64:
    build(f"-cl-std=CL3.0 -DSIZE={size}")
    out = zeros((192, 3), int32)
    run("exchange", 192, 64, out, x)
    rows = x.reshape(-1, size)
    expect(out.T, [repeat(rows.sum(1), size), repeat((rows < 0).sum(1), size), rows[:, ::-1].ravel()])
*/
__attribute__((intel_reqd_sub_group_size(SIZE))) kernel void exchange(global int *out, global const int *x) {
    local int shared[64];
    size_t i = get_global_id(0), t = get_local_id(0);
    shared[t] = x[i];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[3 * i] = sub_group_reduce_add(x[i]);
    out[3 * i + 1] = sub_group_ballot_bit_count(sub_group_ballot(x[i] < 0));
    out[3 * i + 2] = shared[t ^ (SIZE - 1)];
}
