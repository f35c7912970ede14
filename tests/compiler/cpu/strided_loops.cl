// Loops that a group shares by its size or by the range's: each element once and in order, wherever they start and end.
/* test
x = random(int32, 6000, -1000, 1000)

def folded(indexes):
    total = 0
    for i in indexes:
        total = (3 * total + int(x[i])) % 2**32
    return total

for group in 64, 100:
    for first, end in (0, 5000), (7, 7 + 2 * group), (7, 6 + 2 * group), (40, 50), (90, 10), (0, 16 * group):
        out = zeros(2 * group, uint32)
        run("by_group", 2 * group, group, out, x, first, end)
        expect(out, tile([folded(range(first + t, end, group)) for t in range(group)][::-1], 2))

        out, marks = zeros(3 * group, uint32), zeros(6000, int32)
        run("by_range", 3 * group, group, out, marks, x, end)
        own = array([folded(range(i, end, 3 * group)) for i in range(3 * group)])
        expect(out, own.reshape(3, -1)[:, ::-1].ravel())
        expect(marks, where(arange(6000) < end, 1 + abs(x) % 3, 0))

# The first work-items start past the end, and the others wrap round to the beginning.
out = zeros(64, uint32)
run("unsigned_start", 64, 64, out, x, uint32(2**32 - 5), uint32(1000))
expect(out, [folded(range(t - 5, 1000, 64)) if t >= 5 else 0 for t in range(64)][::-1])

# What stands between a loop's first test and its first round is done once, and before any round.
out, visits = zeros(64, uint32), zeros(64, int32)
run("counts_entries", 64, 64, out, visits, x, 1000)
expect(visits, 1)
rows = x[:1024].copy()
run("adds_first", 64, 64, out, rows, 1024)
expect(rows, x[:1024].reshape(-1, 64) + x[:64])

out = zeros(256, uint32)
run("byte_index", 256, 256, out, x, uint8(150), uint8(100))
expect(out, [folded(range(t, 150, 100)) for t in range(256)][::-1])

# A work-item may see the flag or not, but does all its rounds or none.
for finder in 0, 100, 255:
    sums = zeros((16, 256), int32)
    run("stops_when_found", 256, 256, sums, x, zeros(1, int32), 4096, finder)
    whole = x[:4096].reshape(16, 256) * arange(1, 257)
    expect((sums == whole).all(0) | (sums == 0).all(0), True)
*/
#define REVERSE(total)                \
    local uint shared[256];           \
    shared[get_local_id(0)] = total;  \
    barrier(CLK_LOCAL_MEM_FENCE);     \
    out[get_global_id(0)] = shared[get_local_size(0) - 1 - get_local_id(0)]

kernel void by_group(global uint *out, global const int *x, int first, int end) {
    uint total = 0;
    for (int i = first + get_local_id(0); i < end; i += get_local_size(0))
        total = 3 * total + x[i];
    REVERSE(total);
}

kernel void by_range(global uint *out, global int *marks, global const int *x, uint end) {
    uint total = 0;
    for (uint i = get_global_id(0); i < end; i += get_global_size(0)) {
        total = 3 * total + x[i];
        for (int k = abs(x[i]) % 3; k >= 0; k--)
            marks[i]++;
    }
    REVERSE(total);
}

kernel void unsigned_start(global uint *out, global const int *x, uint first, uint end) {
    uint total = 0;
    for (uint i = first + get_local_id(0); i < end; i += 64)
        total = 3 * total + x[i];
    REVERSE(total);
}

kernel void counts_entries(global uint *out, global int *visits, global const int *x, int end) {
    uint total = 0;
    int i = get_local_id(0);
    if (i < end) {
        visits[i]++;
        for (; i < end; i += 64)
            total += x[i];
    }
    REVERSE(total);
}

kernel void adds_first(global uint *out, global int *rows, int end) {
    int id = get_local_id(0);
    if (id < end) {
        int first = rows[id];
        for (int i = id; i < end; i += 64)
            rows[i] += first;
    }
    REVERSE(id);
}

kernel void byte_index(global uint *out, global const int *x, uchar end, uchar step) {
    uint total = 0;
    for (uchar i = get_local_id(0); i < end; i += step)
        total = 3 * total + x[i];
    REVERSE(total);
}

kernel void stops_when_found(global int *sums, global const int *x, global int *found, int end, int finder) {
    local int factors[256];
    int id = get_local_id(0);
    factors[255 - id] = id + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (*found)
        return;
    int factor = factors[255 - id];
    if (id == finder)
        *found = 1;
    for (int i = id; i < end; i += 256)
        sums[i] += x[i] * factor;
}
