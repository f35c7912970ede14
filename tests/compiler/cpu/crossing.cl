// Values and pointers that live across a barrier.
/* test
build("-cl-std=CL3.0")
for group in 16, 40:
    x = random(int32, 12 * group, -9999, 9999)
    out, other = zeros_like(x), zeros_like(x)
    run("chosen_pointer", x.size, group, out, x, 1)
    expect(out, 2 * x + 5)
    run("swapped_pointers", x.size, group, out, x, 4)
    expect(out, 4 * (x + 4))
    run("stored_pointer", x.size, group, out, x, 1)
    expect(out, 2 * x + 5)

    low = zeros(x.size, int8)
    run("narrowed", x.size, group, out, other, low, x)
    for result in out, other, low:
        expect(result, x.astype(int8))

    flags = x & 1
    run("swap_result", x.size, group, out, flags, 1)
    expect(out, 1 + (x & 1 == 0))

    run("volatile_vectors", x.size, group, out, x)
    expect(out, x.reshape(12, group)[:, ::-1].ravel() + 4)
*/
// In the last region, `p` and `a` are two names for one array.
kernel void chosen_pointer(global int *out, global const int *x, int first) {
    local int a[64], b[64];
    size_t i = get_global_id(0), t = get_local_id(0);
    local int *p = first ? a : b;
    p[t] = x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    int before = p[t];
    a[t] = before + 5;
    out[i] = p[t] + before;
}

kernel void swapped_pointers(global int *out, global const int *x, int rounds) {
    local int a[128], b[128];
    size_t i = get_global_id(0), t = get_local_id(0);
    local int *from = a, *to = b;
    a[2 * t] = x[i];
    for (int round = 0; round < rounds; round++) {
        to[2 * t] = from[2 * t] + 1;
        to[2 * t + 1] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        local int *spare = from;
        from = to;
        to = spare;
    }
    int sum = from[2 * t];
    a[2 * t + 1] = 3 * sum;
    out[i] = from[2 * t + 1] + sum;
}

kernel void stored_pointer(global int *out, global int *x, int which) {
    global int *local pointers[2];
    size_t i = get_global_id(0);
    if (get_local_id(0) == 0) {
        pointers[0] = x;
        pointers[1] = out;
    }
    out[i] = x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    global int *p = pointers[which];
    int before = p[i];
    out[i] = before + 5;
    out[i] = p[i] + before;
}

// `wide` takes over the place of `whole` in the frame, and differs from it.
kernel void narrowed(global int *out, global int *other, global char *low, global const int *x) {
    size_t i = get_global_id(0);
    int whole = x[i];
    barrier(CLK_GLOBAL_MEM_FENCE);
    char narrow = whole;
    int wide = narrow;
    low[i] = narrow;
    other[i] = wide;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = wide;
}

kernel void swap_result(global int *out, global int *flags, int wanted) {
    size_t i = get_global_id(0);
    bool swapped = atomic_cmpxchg(flags + i, 0, 7) == 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (wanted)
        out[i] = sub_group_all(i < 10000) + swapped;
}

kernel void volatile_vectors(global int *out, global const int *x) {
    volatile local int4 shared[64];
    size_t i = get_global_id(0), t = get_local_id(0);
    shared[t] = (int4)(x[i], 1, 2, 3);
    barrier(CLK_LOCAL_MEM_FENCE);
    int4 mirrored = shared[get_local_size(0) - 1 - t];
    out[i] = mirrored.x + mirrored.w + sub_group_all(mirrored.y == 1);
}
