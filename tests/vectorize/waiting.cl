/* test
only_on_cpu()
for name in "any_lock", "any_turn":
    locks, counts = zeros(3, int32), zeros(3, int32)
    run(name, 64, 64, locks, counts, 3)
    expect(counts.sum(), 64)
*/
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
