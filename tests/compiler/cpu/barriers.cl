// Barriers in loops and branches, and what they order.
/* test
for group in 1, 5, 16, 48, 256:
    x = random(int32, (6, group), -99, 99)
    out = zeros_like(x)
    run("nested", x.size, group, out, x, local(4 * group), 2, 3)
    expected = x.copy()
    for a in range(2):
        for b in range(3):
            if (a + b) % 2:
                expected = expected + roll(expected, -1, 1)
            expected = expected - b
    expect(out, expected)

    out = zeros(6 * group, int32)
    run("some_return", x.size, group, out, x, local(4 * group), x.size - group // 2)
    live = arange(x.size) < x.size - group // 2
    expect(out, where(live, x.ravel() + repeat(x[:, 0], group), 0))

x = random(int32, (300, 64), -99, 99)
sums = zeros(300, int32)
run("reduce", x.size, 64, sums, x)
expect(sums, x.sum(1))

for group in (16, 4), (4, 4), (10, 3), (32, 2):
    width, height = group
    out = full((height, width), -1, int32)
    run("by_row", group, group, out, local(4 * width * height))
    row = arange(height)[:, None] + zeros(width, int)
    expect(out, row * (row - 1) // 2 * 1000 + (height - 1 - row) * (height - 2 - row) // 2)

x = random(int32, 128)
out = zeros(128, int32)
run("array_across", 128, 64, out, x, 5)
expect(out, x * 5 + x.reshape(2, 64)[:, ::-1].ravel() * 5)

run("restricted", 128, 64, out)
expect(out, tile(arange(64)[::-1], 2))

x = random(float32, 128)
for group in 4, 64:
    run("retyped", 128, group, out, x, 5)
    expect(out, repeat(sum((x[::group] + float32(k)).view(int32) for k in range(5)), group))

out[:] = 0
run("swap_in_low_ids", 128, 64, out, 20, 5)
expect(out, where(arange(128) % 64 < 20, 4, 0))

build("-cl-std=CL3.0")
run("idle_sub_group_barrier", 128, 64, out)
expect(out, tile(arange(64)[::-1], 2))
*/
kernel void nested(global int *out, global const int *x, local int *shared, int outer, int inner) {
    int t = get_local_id(0), value = x[get_global_id(0)];
    for (int a = 0; a < outer; a++) {
        for (int b = 0; b < inner; b++) {
            if ((a + b) % 2) {
                shared[t] = value;
                barrier(CLK_LOCAL_MEM_FENCE);
                value += shared[(t + 1) % get_local_size(0)];
                barrier(CLK_LOCAL_MEM_FENCE);
            }
            value -= b;
        }
    }
    out[get_global_id(0)] = value;
}

/* The specification forbids this, but GPUs allow it and programs rely on it. */
kernel void some_return(global int *out, global const int *x, local int *shared, int n) {
    int i = get_global_id(0), t = get_local_id(0);
    if (i >= n)
        return;
    shared[t] = x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = shared[t] + shared[0];
}

/* Groups on different cores must not share `part`. */
kernel void reduce(global int *sums, global const int *x) {
    local int part[64];
    int t = get_local_id(0);
    part[t] = x[get_global_id(0)];
    for (int span = 32; span > 0; span /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < span)
            part[t] += part[t + span];
    }
    if (t == 0)
        sums[get_group_id(0)] = part[0];
}

/* `sum` is the same throughout a vector, but not throughout the group. */
kernel void by_row(global int *out, local int *shared) {
    int y = get_local_id(1), at = y * get_local_size(0) + get_local_id(0), sum = 0;
    for (volatile int k = 0; k < y; k++)
        sum += k;
    shared[at] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[at] = sum * 1000 + shared[get_local_size(0) * get_local_size(1) - 1 - at];
}

kernel void array_across(global int *out, global const int *x, int index) {
    local int shared[64];
    int t = get_local_id(0), multiples[8];
    for (int k = 0; k < 8; k++)
        multiples[k] = k * x[get_global_id(0)];
    shared[t] = multiples[index];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = multiples[index] + shared[63 - t];
}

/* `restrict` says nothing about other work-items. */
kernel void restricted(global int *restrict out) {
    int t = get_local_id(0), i = get_global_id(0);
    out[i] = -1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i - t + 63 - t] = t;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = out[i] * 2 / 2;
}

/* C's rules on aliasing forbid this, but a barrier makes it work on GPUs. */
kernel void retyped(global uint *out, global const float *x, int rounds) {
    local float shared[64];
    uint sum = 0;
    for (int k = 0; k < rounds; k++) {
        shared[get_local_id(0)] = x[get_global_id(0)] + k;
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += *(local uint *)shared;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sum;
}

#ifdef __opencl_c_subgroups
// The first and the last region hold nothing but the sub-group's barrier.
kernel void idle_sub_group_barrier(global int *out) {
    local int ids[64];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    barrier(CLK_LOCAL_MEM_FENCE);
    ids[get_local_id(0)] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = ids[63 - get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
}
#endif

// The region's loop ends at `count`, a value that must outlive the tidying which the swap's two results call for.
kernel void swap_in_low_ids(global int *out, int count, int rounds) {
    local int slots[64];
    int t = get_local_id(0);
    slots[t] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t < count) {
        int old, round = 0;
        do
            old = atomic_cmpxchg(&slots[t], round, round + 1);
        while (++round < rounds);
        out[get_global_id(0)] = old;
    }
}
