// Instructions with two results: a value and its overflow, or an exchange and its success.
/* test
build("-cl-std=CL3.0")
n = 1000
x = random(uint32, n, 0, 100000)
out = zeros(n, uint32)
run("shared_product", n, None, out, x, 70000)
expect(out, minimum(x[arange(n) // 4].astype(int64) * 70000, 2**32 - 1))

total = zeros(1, uint32)
run("retry", n, 40, total, x)
expect(total, x.sum())

slots = random(uint32, (n, 4), 0, 2)
last = slots[arange(n), x % 4]
run("last_try", n, 40, out, slots, x)
expect(out, last)

run("either_overflow", n, 40, out, x, 70000)
expect(out, where(x % 2, x.astype(int64) * 70000 >= 2**32, x >= 70000))
*/
// LLVM makes one pair of the product and its overflow, which four lanes share.
kernel void shared_product(global uint *out, global const uint *x, uint factor) {
    ulong product = (ulong)x[get_global_id(0) / 4] * factor;
    out[get_global_id(0)] = product > UINT_MAX ? UINT_MAX : (uint)product;
}

// In these a pair goes through a phi, and the sub-group's functions leave no way around lanes.
kernel void retry(global uint *total, global const uint *x) {
    uint sum = sub_group_reduce_add(x[get_global_id(0)]);
    if (get_sub_group_local_id() != 0)
        return;
    uint expected = 0, old = atomic_cmpxchg(total, expected, sum);
    while (old != expected) {
        expected = old;
        old = atomic_cmpxchg(total, expected, expected + sum);
    }
}

kernel void last_try(global uint *out, global uint *slots, global const uint *x) {
    uint i = get_global_id(0), k = 0, old;
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
    do
        old = atomic_cmpxchg(&slots[4 * i + k], 0, 9);
    while (k++ < x[i] % 4);
    out[i] = old;
}

kernel void either_overflow(global uint *out, global const uint *x, uint other) {
    uint i = get_global_id(0), result;
    bool overflows;
    if (x[i] & 1)
        overflows = __builtin_mul_overflow(x[i], other, &result);
    else
        overflows = __builtin_add_overflow(x[i], -other, &result);
    barrier(CLK_GLOBAL_MEM_FENCE);
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = overflows;
}
