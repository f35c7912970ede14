// As many work-items as the preferred multiple of a group's size pass values through local memory that is not volatile.
/* test
only_on_cpu()
WARP = queue.device.get_info(cl.device_info.PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
expect(WARP >= 16, True, what="programs give a 4 x 4 patch to a warp")
for options in "", "-cl-opt-disable", "-g":
    build(f"-cl-std=CL2.0 -DWARP={WARP} {options}")
    for group in (64, 1, 1), (4, 4, 3), (24, 2, 1):
        x = random(int32, (3 * prod(group) // WARP, WARP), -99, 99)
        expected = {
            "reversing": x[:, ::-1],
            "through_helpers": x[:, ::-1],
            "copying_records": x[:, ::-1],
            "summing": x.sum(1, keepdims=True),
            "from_last": x[:, -1:],
            "in_next_round": roll(x, -3, 1),
        }
        for name, values in expected.items():
            out = zeros(x.shape, int32)
            run(name, (*group[:2], 3 * group[2]), group, out, x, local(64 * 32), 3)
            expect(out, broadcast_to(values, x.shape), what=(name, group))

x, out = random(int32, (4, WARP // 4)), zeros((4, WARP // 4), int32)
run("from_last_row", x.shape[::-1], x.shape[::-1], out, x, local(64), 3)
expect(out, broadcast_to(x[3], x.shape))
*/
#define KERNEL(name) kernel void name(global int *out, global const int *x, local int *cells, int n)
#define IDS int i = get_global_linear_id(), t = get_local_linear_id(), lane = t % WARP, first = t - lane

KERNEL(reversing) {
    IDS;
    cells[t] = x[i];
    out[i] = cells[t ^ (WARP - 1)];
}

void put(int *where, int value) {
    *where = value;
}

int get(const int *where) {
    return *where;
}

KERNEL(through_helpers) {
    IDS;
    put(n ? (int *)cells + t : (int *)out, x[i]);
    out[i] = get(cells + (t ^ (WARP - 1)));
}

KERNEL(copying_records) {
    typedef struct {
        int words[5];
    } record;
    local record mine[64], theirs[64];
    IDS;
    mine[t].words[n] = x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    ((local record *)cells)[t] = mine[t];
    theirs[t] = ((local record *)cells)[t ^ (WARP - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = theirs[t].words[n];
}

KERNEL(summing) {
    IDS;
    cells[t] = x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int distance = WARP / 2; distance; distance /= 2)
        if (lane < distance)
            cells[t] += cells[t + distance];
    out[i] = cells[first];
}

// The store and the load have one address, but it is not the work-item's own.
KERNEL(from_last) {
    IDS;
    if (lane == WARP - 1)
        cells[first] = x[i];
    out[i] = cells[first];
}

KERNEL(from_last_row) {
    if (get_local_id(1) == n)
        cells[get_local_id(0)] = x[get_global_linear_id()];
    out[get_global_linear_id()] = cells[get_local_id(0)];
}

KERNEL(in_next_round) {
    IDS;
    cells[t] = x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int round = 0; round < n; round++)
        cells[t] = cells[first + (lane + 1) % WARP];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = cells[t];
}
