// Spin locks beside sub-group functions. Each work-item adds one to the word behind its lock.
/* test
for size, options in (8, ""), (32, ""), (16, "-cl-opt-disable"):
    build(f"-cl-std=CL3.0 {options} -DSIZE={size}")
    for name in "retrying plain within_loop testing_first by_ticket if_wanted twice two_locks for_all".split():
        out, words = zeros(256, int32), zeros(4, int32)
        run(name, 256, 64, out, words)
        expect(out, size)
        expect(words[1], 256)
    out, words = zeros(256, int32), zeros(4, int32)
    run("voting_inside", 256, 64, out, words)
    expect(out, 1)
    expect(words[1], 256)
*/
#define KERNEL(name)                                                                                          \
    __attribute__((intel_reqd_sub_group_size(SIZE))) kernel void name(global int *out, volatile global int *lock)
#define VOTE out[get_global_id(0)] = sub_group_ballot_bit_count(sub_group_ballot(1))

void take(volatile global int *lock) {
    while (atomic_cmpxchg(lock, 0, 1))
        continue;
}

void take_after_testing(volatile global int *lock) {
    do
        while (*lock)
            continue;
    while (atomic_cmpxchg(lock, 0, 1));
}

void add(volatile global int *lock, int amount) {
    lock[1] += amount;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
}

KERNEL(retrying) {
    int old;
    do
        old = lock[1];
    while (atomic_cmpxchg(lock + 1, old, old + 1) != old);
    VOTE;
    atomic_add(lock + 1, 0);
}

KERNEL(plain) {
    take(lock);
    add(lock, 1);
    atomic_xchg(lock, 0);
    VOTE;
}

KERNEL(within_loop) {
    for (bool done = false; !done;) {
        if (!atomic_xchg(lock, 1)) {
            add(lock, 1);
            atomic_xchg(lock, 0);
            done = true;
        }
    }
    VOTE;
    atomic_xchg(lock + 3, 0);
}

KERNEL(testing_first) {
    take_after_testing(lock);
    add(lock, 1);
    *lock = 0;
    VOTE;
}

KERNEL(by_ticket) {
    int ticket = atomic_inc(lock + 2);
    while (*lock != ticket)
        continue;
    add(lock, 1);
    atomic_inc(lock);
    VOTE;
}

KERNEL(if_wanted) {
    bool wants = get_global_id(0) % 2;
    if (wants)
        take(lock);
    out[get_global_id(0)] = -1;
    if (wants) {
        add(lock, 2);
        atomic_xchg(lock, 0);
    }
    VOTE;
}

KERNEL(twice) {
    for (int round = 0; round < lock[3] + 2; round++) {
        take_after_testing(lock);
        add(lock, round);
        atomic_xchg(lock, 0);
        VOTE;
    }
}

KERNEL(two_locks) {
    take(lock + 2);
    take(lock);
    atomic_xchg(lock + 2, 0);
    add(lock, 1);
    atomic_xchg(lock, 0);
    VOTE;
}

// One work-item holds the lock for its whole sub-group, which stays together.
KERNEL(for_all) {
    if (get_sub_group_local_id() == 0)
        take(lock);
    int count = VOTE;
    if (get_sub_group_local_id() == 0) {
        add(lock, count);
        atomic_xchg(lock, 0);
    }
}

// Only the holder of the lock is there.
KERNEL(voting_inside) {
    take(lock);
    VOTE;
    add(lock, 1);
    atomic_xchg(lock, 0);
}
