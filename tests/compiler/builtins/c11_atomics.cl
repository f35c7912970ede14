// The atomic functions of C11, on integers, reals and flags.
/* test
build("-cl-std=CL3.0")
n = 480
x = random(int64, n, -2**40, 2**40)
longs, floats, doubles, sums = zeros(3, int64), zeros(3, float32), zeros(1, float64), zeros(n // 48, int32)
run("accumulate", n, 48, longs, floats, doubles, sums, x)
expect(longs, [x.sum(), x.min(), x.sum()])
expect(floats, [(x % 8).sum(), float32(x.max()), -n])
expect(doubles, x.sum())
expect(sums, (x % 8).reshape(-1, 48).sum(1) + 1000)
*/
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

void add_through_generic(atomic_int *total, int value) {
    atomic_fetch_add_explicit(total, value, memory_order_acq_rel, memory_scope_work_group);
}

kernel void accumulate(global atomic_long *longs, global atomic_float *floats, global atomic_double *doubles,
                       global int *sums, global long *xs) {
    local atomic_int total;
    local atomic_flag taken;
    long x = xs[get_global_id(0)];
    if (get_local_id(0) == 0) {
        atomic_init(&total, 0);
        atomic_flag_clear(&taken);
    }
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    add_through_generic(&total, (x & 7) + (atomic_flag_test_and_set(&taken) ? 0 : 1000));

    atomic_fetch_add(longs, x);
    atomic_fetch_min_explicit(longs + 1, x, memory_order_relaxed);
    long seen = atomic_load_explicit(longs + 2, memory_order_acquire);
    while (!atomic_compare_exchange_weak(longs + 2, &seen, seen + x))
        continue;
    atomic_fetch_add(floats, (float)(x & 7));
    atomic_fetch_max(floats + 1, (float)x);
    atomic_fetch_sub(floats + 2, 1.0f);
    atomic_fetch_add(doubles, (double)x);

    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_device);
    sums[get_group_id(0)] = atomic_load(&total);
}
