// Loops of compare-and-swap: those that are atomic sums, those that only look like one, and the order of their rounding.
/* test
n, bins = 20000, 3000
where_to = random(int32, n, 0, bins)
x = random(int32, n, -50, 50)
build("-cl-std=CL2.0")

def sums(name, dtype, *more, start=0):
    out = full(bins, start, dtype)
    run(name, n, 32, out, where_to, x, *more)
    return out

totals = bincount(where_to, x, bins)
for name in "carried", "reloaded", "modern", "kept", "in_local":
    expect(sums(name, float32, start=7), totals + 7)
expect(sums("subtracted", float32), -totals)
expect(sums("doubles", float64), totals)
expect(sums("integers", int64), totals)

greatest = full(bins, -99.0)
maximum.at(greatest, where_to, x)
expect(sums("greatest", float32, start=-99), greatest)

seen = zeros(n, float32)
expect(sums("tickets", float32, seen), bincount(where_to, minlength=bins))
order = lexsort((seen, where_to))
expect(seen[order], arange(n) - searchsorted(where_to[order], where_to[order]))

# One work-item's terms round one after the other, whatever else shares their slot.
terms = random(float32, (9, n), -1, 1) * float32(10) ** random(int32, (9, n), -3, 4).astype(float32)
out = terms[0].copy()
run("in_order", n, 32, out, terms)
assert (out == cumsum(terms, axis=0, dtype=float32)[-1]).all()

out = array([-0.0, -0.0, 0.0, inf], float32)
run("carried", 4, 4, out, arange(4, dtype=int32), zeros(4, int32))
assert not signbit(out).any() and out[3] == inf

total, first_read = array([2], float32), zeros(1, float32)
run("reads_twice", 1, 1, total, first_read)
expect([first_read[0], total[0]], [2, 3.5])
*/
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define KERNEL(name, type, ...) kernel void name(global type *out, global const int *to, global const int *x, ##__VA_ARGS__)
#define I get_global_id(0)

#define UPDATE(space, address, expression)                                                      \
    uint seen = as_uint(*(address)), bits;                                                      \
    do {                                                                                        \
        float old = as_float(bits = seen);                                                      \
        seen = atomic_cmpxchg((volatile space uint *)(address), bits, as_uint(expression));     \
    } while (seen != bits)

float add(volatile global float *sum, float term) {
    UPDATE(global, sum, old + term);
    return as_float(bits);
}

KERNEL(carried, float) {
    add(out + to[I], x[I]);
}

KERNEL(reloaded, float) {
    volatile global float *sum = out + to[I];
    float term = x[I], old;
    do
        old = *sum;
    while (atomic_cmpxchg((volatile global uint *)sum, as_uint(old), as_uint(term + old)) != as_uint(old));
}

KERNEL(modern, atomic_float) {
    global atomic_float *sum = out + to[I];
    float term = x[I], old = atomic_load(sum);
    while (!atomic_compare_exchange_weak(sum, &old, old + term))
        continue;
}

__attribute__((noinline)) void add_by_call(global float *sum, float term) {
    add(sum, term);
}

KERNEL(kept, float) {
    add_by_call(out + to[I], x[I]);
}

KERNEL(in_local, float) {
    local float part[3000];
    for (int k = get_local_id(0); k < 3000; k += 32)
        part[k] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    float term = x[I];
    local float *sum = part + to[I];
    UPDATE(local, sum, old + term);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = get_local_id(0); k < 3000; k += 32)
        if (part[k] != 0)
            add(out + k, part[k]);
}

KERNEL(subtracted, float) {
    float term = x[I];
    global float *sum = out + to[I];
    UPDATE(global, sum, old - term);
}

KERNEL(doubles, ulong) {
    double term = x[I];
    global ulong *sum = out + to[I];
    ulong seen = *sum, old;
    do
        old = seen, seen = atom_cmpxchg(sum, old, as_ulong(as_double(old) + term));
    while (seen != old);
}

KERNEL(integers, long) {
    long term = x[I], seen = 0, old;
    global long *sum = out + to[I];
    do
        old = seen, seen = atom_cmpxchg(sum, old, old + term);
    while (seen != old);
}

KERNEL(greatest, float) {
    float term = x[I];
    global float *most = out + to[I];
    UPDATE(global, most, max(old, term));
}

KERNEL(tickets, float, global float *seen) {
    seen[I] = add(out + to[I], 1);
}

kernel void in_order(global float *out, global const float *terms) {
    for (int k = 1; k < 9; k++)
        add(out + I, terms[k * get_global_size(0) + I]);
}

kernel void reads_twice(volatile global float *total, global float *first_read) {
    float first, old;
    do {
        first = *total;
        old = *total;
    } while (atomic_cmpxchg((volatile global int *)total, as_int(old), as_int(old + 1.5f)) != as_int(old));
    *first_read = first;
}
