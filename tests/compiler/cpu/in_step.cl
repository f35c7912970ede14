// An aligned 32 work-items pass values through local memory with no barrier, as on GPUs before Volta.
/* test
only_on_cpu()
for options in "", "-cl-opt-disable", "-cl-std=CL3.0 -DVOTES":
    build(options)
    for group in (64, 1), (8, 8), (24, 4), (40, 1):
        size = group[0] * group[1]
        x = random(int32, (3, size), -99, 99)
        runs = pad(x, ((0, 0), (0, -size % 32))).reshape(3, -1, 32)
        for name in "scan", "scan_with_fences", "scan_beside_lock":
            out = zeros(x.shape, int32)
            run(name, (group[0], 3 * group[1]), group, out, x, zeros(2, int32))
            expect(out, runs.cumsum(2).reshape(3, -1)[:, :size])
    x, sums = random(int32, (4, 128), -99, 99), zeros(4, int32)
    run("last_steps", x.size, 128, sums, x)
    expect(sums, x.sum(1))
*/
#ifdef VOTES
#define LOAD(i) (sub_group_any(x[i] < 100) ? x[i] : 0)
#else
#define LOAD(i) x[i]
#endif
#define IDS                                                                    \
    int t = get_local_id(1) * get_local_size(0) + get_local_id(0), lane = t % 32; \
    int i = get_global_id(1) * get_global_size(0) + get_global_id(0)

int scan_32(volatile local int *own, int lane, int value) {
    *own = value;
    for (int distance = 1; distance < 32; distance *= 2)
        if (lane >= distance)
            *own += own[-distance];
    return *own;
}

kernel void scan(global int *out, global const int *x, global int *lock) {
    local int cells[96];
    IDS;
    out[i] = scan_32(cells + t, lane, LOAD(i));
}

kernel void scan_with_fences(global int *out, global const int *x, global int *lock) {
    local int cells[96];
    IDS;
    cells[t] = LOAD(i);
    for (int distance = 1; distance < 32; distance *= 2) {
        mem_fence(CLK_LOCAL_MEM_FENCE);
        int below = lane >= distance ? cells[t - distance] : 0;
        mem_fence(CLK_LOCAL_MEM_FENCE);
        cells[t] += below;
    }
    out[i] = cells[t];
}

kernel void scan_beside_lock(global int *out, global const int *x, volatile global int *lock) {
    local int cells[96];
    IDS;
    int value = LOAD(i);
    barrier(CLK_LOCAL_MEM_FENCE);
    while (atomic_cmpxchg(lock, 0, 1))
        continue;
    lock[1]++;
    atomic_xchg(lock, 0);
    out[i] = scan_32(cells + t, lane, value);
}

kernel void last_steps(global int *sums, global const int *x) {
    local int cells[128];
    int t = get_local_id(0);
    cells[t] = LOAD(get_global_id(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    volatile local int *v = cells;
    if (t < 32) {
        v[t] += v[t + 32] + v[t + 64] + v[t + 96];
        for (int distance = 16; distance; distance /= 2)
            v[t] += v[t + distance];
    }
    if (t == 0)
        sums[get_group_id(0)] = v[0];
}
