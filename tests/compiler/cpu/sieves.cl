// Regions without lanes in which most work-items are idle: each busy one runs once, and each idle one keeps its values.
/* test
for n, share in (4099, 0.02), (4096, 0.5), (4127, 1.0), (4096, 0.0):
    active = (random(float32, n, 0, 1) < share).astype(int8)
    links = random(int32, n, 0, n)
    steps = random(int32, n, 0, 9)

    def walk(at, count):
        for _ in range(count):
            at = links[at]
        return at

    ends = array([walk(i, count) for i, count in enumerate(steps)])
    out, flags = full(n, 5, int32), active.copy()
    run("frontier", n, None, out, flags, links, steps, n - 3)
    expect(out, where(active & (arange(n) < n - 3), 5 + ends, 5))
    expect(flags[: n - 3], 0 * flags[: n - 3])

    for group in 32, 100, 256:
        size = n // group * group
        out = zeros(size, int32)
        run("across_barriers", size, group, out, active, links, steps)
        own = where(active, ends, -arange(n))[:size]
        expect(out, own + own.reshape(-1, group)[:, ::-1].ravel())

out = zeros((60, 70), int32)
run("rows", (70, 60), None, out, active := (random(int32, (60, 70), 0, 3) == 0).astype(int8), links, 3)
expect(out, where(active, links[links[links[:70]]], 0))
*/
int walk(global const int *links, int at, int count) {
    while (count--)
        at = links[at];
    return at;
}

kernel void frontier(global int *out, global char *active, global const int *links, global const int *steps, int n) {
    int i = get_global_id(0);
    if (i < n && active[i]) {
        active[i] = 0;
        for (int k = steps[i], at = i; k >= 0; k--, at = links[at])
            if (k == 0)
                atomic_add(out + i, at);
    }
}

kernel void across_barriers(global int *out, global const char *active, global const int *links,
                            global const int *steps) {
    local int shared[256];
    int i = get_global_id(0), t = get_local_id(0), own = -i;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (active[i])
        own = walk(links, i, steps[i]);
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[t] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = own + shared[get_local_size(0) - 1 - t];
}

kernel void rows(global int *out, global const char *active, global const int *links, int count) {
    int x = get_global_id(0), i = get_global_id(1) * get_global_size(0) + x;
    if (active[i])
        out[i] += walk(links, x, count);
}
