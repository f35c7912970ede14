// Atomic additions keep denormals, in the operand, in memory and in the sum, through every kind of pointer.
/* test
for real, bits in (float32, uint32), (float64, uint64):
    build(f"-cl-std=CL3.0 -DREAL={'float' if real == float32 else 'double'}")
    least = finfo(real).tiny
    sizes = [0, 2**-20, 0.5, 0.999, 1, 1.5, 2, 2**23, 2**24, 2**25, 2**26, 2**27, 2**30]
    values = array([sign * size * least for size in sizes for sign in (1, -1)] + [1, inf], real)
    before, operands = (grid.ravel() for grid in meshgrid(values, values))
    seterr(invalid="ignore")
    for way in range(5):
        sums, seen = before.copy(), zeros_like(before)
        run("add_once", before.size, 28, sums, seen, operands, way)
        expected = before - operands if way == 4 else before + operands
        expect(sums, expected, what=f"way {way}")
        expect(signbit(sums)[expected == 0], signbit(expected)[expected == 0], what=f"signs, way {way}")
        expect(seen.view(bits), before.view(bits), what=f"old values, way {way}")

    steps = random(int32, 4096, 0, 3)
    total = zeros(1, bits)
    run("add_together", 4096, 64, total, steps.astype(bits))
    expect(total, steps.sum())
*/
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#ifndef REAL
#define REAL float
#endif
#define JOIN(first, second) first##second
#define ATOMIC(type) JOIN(atomic_, type)

kernel void add_once(global ATOMIC(REAL) * sums, global REAL *seen, global const REAL *operands, int way) {
    local ATOMIC(REAL) copies[28];
    size_t i = get_global_id(0);
    local ATOMIC(REAL) *copy = copies + get_local_id(0);
    atomic_init(copy, atomic_load(sums + i));
    bool is_local = way == 3 || (way == 2 && i % 2);
    ATOMIC(REAL) *volatile either = is_local ? (ATOMIC(REAL) *)copy : (ATOMIC(REAL) *)(sums + i);
    if (way == 0)
        seen[i] = atomic_fetch_add(sums + i, operands[i]);
    else if (way == 1)
        seen[i] = atomic_fetch_add_explicit(sums + i, operands[i], memory_order_relaxed);
    else if (way == 2)
        seen[i] = atomic_fetch_add(either, operands[i]);
    else if (way == 3)
        seen[i] = atomic_fetch_add(copy, operands[i]);
    else
        seen[i] = atomic_fetch_sub(sums + i, operands[i]);
    if (is_local)
        atomic_store(sums + i, atomic_load(copy));
}

kernel void add_together(global ATOMIC(REAL) * total, global const REAL *steps) {
    atomic_fetch_add_explicit(total, steps[get_global_id(0)], memory_order_relaxed);
}
