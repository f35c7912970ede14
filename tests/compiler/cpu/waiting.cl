// Work-items that wait for each other.
/* test
build("-cl-std=CL3.0")
count = zeros(2, int32)
run("spin_lock", 1000, None, count)
expect(count, [0, 1000])

for group in 16, 40:
    x, out = random(int32, (12, group), -9999, 9999), zeros((12, group), int32)
    run("tickets", x.size, group, out, x)
    expect(out, x.cumsum(1))
    run("critical_section", x.size, group, out)
    expect(sort(out), arange(group))

if queue.device.type & cl.device_type.CPU:
    for name in "any_lock", "any_turn":
        locks, counts = zeros(3, int32), zeros(3, int32)
        run(name, 64, 64, locks, counts, 3)
        expect(counts.sum(), 64)
*/
kernel void spin_lock(volatile global int *lock_and_count) {
    while (atomic_cmpxchg(lock_and_count, 0, 1))
        ;
    lock_and_count[1]++;
    atomic_xchg(lock_and_count, 0);
}

kernel void tickets(global int *out, global const int *x) {
    local atomic_int turn;
    local int sum;
    int t = get_local_id(0);
    if (t == 0) {
        atomic_init(&turn, 0);
        sum = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    while (atomic_load_explicit(&turn, memory_order_acquire, memory_scope_work_group) != t)
        continue;
    out[get_global_id(0)] = sum += x[get_global_id(0)];
    atomic_store_explicit(&turn, t + 1, memory_order_release, memory_scope_work_group);
}

// All read `count` at one address, but each in its turn.
kernel void critical_section(global int *out) {
    local int lock, count;
    if (get_local_id(0) == 0)
        lock = count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    while (atomic_cmpxchg(&lock, 0, 1))
        continue;
    mem_fence(CLK_LOCAL_MEM_FENCE);
    int own = count++;
    mem_fence(CLK_LOCAL_MEM_FENCE);
    atomic_xchg(&lock, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = own;
}

// All work-items go round the inner loop alike. They wait in the outer one.
kernel void any_lock(global int *locks, global volatile int *counts, int n) {
    int held = -1;
    while (held < 0)
        for (int k = 0; k < n; k++)
            if (held < 0 && atomic_xchg(&locks[k], 1) == 0)
                held = k;
    counts[held]++;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(&locks[held], 0);
}

kernel void any_turn(global int *served, global int *counts, int n) {
    int ticket = atomic_inc(counts), sum;
    do {
        sum = 0;
        for (int k = 0; k < n; k++)
            sum += atomic_or(&served[k], 0);
    } while (sum != ticket);
    atomic_inc(&served[ticket % n]);
}
