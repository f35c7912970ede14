// The atomic functions of OpenCL 1.x, on global and local memory.
/* test
n = 960
x, tickets = random(int32, n), zeros(n, int32)
cells = int32([0, 0, 0, 0, 0, -1, 0, -1, 0, 0, 0, 0])
run("reduce", n, 48, cells, tickets, x)
total, unsigned = x.sum(dtype=int32), x.view(uint32)
expect(cells, [total, -total, n, x.min(), x.max(), int32(unsigned.min()), int32(unsigned.max()),
               bitwise_and.reduce(x | 5), bitwise_or.reduce(x & 77), bitwise_xor.reduce(x), total, -n])
expect(sort(tickets), arange(n), what="each increment sees another value")

bins, last, previous = zeros((n // 48, 8), int32), float32([-1]), zeros(n, float32)
run("histogram", n, 48, bins, last, previous, x)
expect(bins, [bincount(group & 7, minlength=8) for group in x.reshape(-1, 48)])
expect(sort([*previous, *last]), arange(-1, n), what="exchanges lose no value")
*/
kernel void reduce(global int *cells, global int *tickets, global int *xs) {
    int i = get_global_id(0), x = xs[i];
    atomic_add(cells, x);
    atom_sub(cells + 1, x);
    tickets[i] = atomic_inc(cells + 2);
    atomic_min(cells + 3, x);
    atomic_max(cells + 4, x);
    atomic_min((global uint *)cells + 5, (uint)x);
    atomic_max((global uint *)cells + 6, (uint)x);
    atomic_and(cells + 7, x | 5);
    atomic_or(cells + 8, x & 77);
    atomic_xor(cells + 9, x);
    for (int seen = 0, found; (found = atomic_cmpxchg(cells + 10, seen, (uint)seen + x)) != seen;)
        seen = found;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_dec(cells + 11);
}

kernel void histogram(global int *bins, global float *last, global float *previous, global int *x) {
    local int counts[8];
    int i = get_global_id(0), t = get_local_id(0);
    if (t < 8)
        counts[t] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(counts + (x[i] & 7));
    previous[i] = atomic_xchg(last, (float)i);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t < 8)
        bins[get_group_id(0) * 8 + t] = counts[t];
}
