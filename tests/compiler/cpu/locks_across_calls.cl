// Spin locks whose release lies in another function or past a join, in kernels whose work-items run in step.
/* test
for options in "-DKEPT=", "-DKEPT=__attribute__((noinline))":
    build(f"-cl-std=CL3.0 {options}")
    for name, rounds in ("atomic_release", 2), ("plain_release", 2), ("with_sub_groups", 1), ("past_a_join", 1):
        words = zeros(3, int32)
        run(name, 160, 32, words)
        expect(words[:2], [0, 160 * rounds], what=name)
*/
void lock(global int *words) {
    while (atomic_cmpxchg(words, 0, 1))
        continue;
}

KEPT void count_and_unlock(global int *words, local int *own) {
    *own = ((volatile global int *)words)[1]++;
    atomic_xchg(words, 0);
}

kernel void atomic_release(global int *words) {
    local int seen[32];
    int t = get_local_id(0);
    lock(words);
    count_and_unlock(words, seen + t);
    lock(words);
    count_and_unlock(words, seen + t);
    words[2] = seen[t ^ 1];
}

KEPT void unlock_plainly(global int *words) {
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    words[0] = 0;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
}

kernel void plain_release(global int *words) {
    local int ids[32];
    int t = get_local_id(0);
    ids[t] = t;
    words[2] = ids[t ^ 1];
    for (int round = 0; round < 2; round++) {
        lock(words);
        ((volatile global int *)words)[1]++;
        unlock_plainly(words);
    }
}

kernel void with_sub_groups(global int *words) {
    local int seen[32];
    int size = sub_group_reduce_add(1);
    lock(words);
    count_and_unlock(words, seen + get_local_id(0));
    words[2] = sub_group_reduce_add(size);
}

#define TAKE_AFTER_BARRIER(mark)           \
    barrier(CLK_GLOBAL_MEM_FENCE);         \
    while (atomic_cmpxchg(words, 0, mark)) \
        continue;                          \
    break;

kernel void past_a_join(global int *words) {
    switch (get_group_id(0)) {
    case 0:
        TAKE_AFTER_BARRIER(1)
    case 1:
        TAKE_AFTER_BARRIER(2)
    case 2:
        TAKE_AFTER_BARRIER(3)
    default:
        TAKE_AFTER_BARRIER(4)
    }
    ((volatile global int *)words)[1]++;
    atomic_xchg(words, 0);
}
