// An aligned 32 work-items pass values through volatile global memory, in a kernel that has no sub-groups.
/* test
only_on_cpu()
for options in "", "-cl-opt-disable":
    build(options)
    for group in 32, 64, 128:
        x = random(int32, (5, group), -99, 99)
        sums = x.copy()
        run("last_steps", x.size, group, sums)
        expect(sums[:, 0], x.sum(1))
        scans = x.copy()
        run("scan", x.size, group, scans)
        expect(scans, x.reshape(-1, 32).cumsum(1).reshape(x.shape))
        counter = zeros(2, int32)
        run("count_under_lock", x.size, group, counter)
        expect(counter, [0, 5 * group * (group - 1) // 2])
        totals, ticket = zeros(41, int32), zeros(1, int32)
        totals[0] = 1
        run("look_back", 40 * group, group, totals, ticket)
        expect(totals, 1 + arange(41))
*/
kernel void last_steps(global int *values) {
    int t = get_local_id(0), size = get_local_size(0);
    volatile global int *v = values + get_group_id(0) * size;
    for (int distance = size / 2; distance > 0; distance /= 2) {
        if (t < distance)
            v[t] += v[t + distance];
        if (distance > 32)
            barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

kernel void scan(volatile global int *values) {
    volatile global int *own = values + get_global_id(0);
    for (int distance = 1; distance < 32; distance *= 2)
        if (get_local_id(0) % 32 >= distance)
            *own += own[-distance];
}

kernel void count_under_lock(volatile global int *counter) {
    while (atomic_xchg(counter, 1)) {
    }
    counter[1] += get_local_id(0);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(counter, 0);
}

// Valid without being in step: one work-item of each group waits for the group that started before.
kernel void look_back(volatile global int *totals, global int *ticket) {
    if (get_local_id(0) != 3)
        return;
    int place = atomic_inc(ticket);
    while (!totals[place]) {
    }
    totals[place + 1] = totals[place] + 1;
}
