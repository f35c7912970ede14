// A variable that was never set has some value, and does not make the code that leads to it vanish.
/* test
sizes = array([1, 2, 5, 1, 8, 0, 3, 1], int32)
for name in "scalar", "in_vector", "in_struct", "as_argument":
    out = zeros(8 * 16, int32)
    run(name, 8 * 16, 16, out, sizes)
    expect(out, sizes.repeat(16) + 100)
*/
// It finds nothing to swap, which no compiler can know.
int pass(global const int *sizes, int gap, local int *shared) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (gap > 1)
        return 0;
    shared[get_local_id(0)] = sizes[gap] < 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    return shared[0];
}

#define SORT(name, declaration, swaps)                           \
    kernel void name(global int *out, global const int *sizes) { \
        local int shared[16];                                    \
        int size = sizes[get_group_id(0)];                       \
        declaration;                                             \
        for (int gap = size / 2; gap > 0; gap /= 2)              \
            swaps = pass(sizes, gap, shared);                    \
        while (swaps)                                            \
            swaps = pass(sizes, 1, shared);                      \
        out[get_global_id(0)] = size + 100;                      \
    }

SORT(scalar, int swaps, swaps)
SORT(in_vector, int2 both, both.y)
SORT(in_struct, struct { float mean; int swaps; } state, state.swaps)

__attribute__((noinline)) int plus_100(int size, int half_if_large) {
    return size > 100 ? 2 * half_if_large + 100 : size + 100;
}

kernel void as_argument(global int *out, global const int *sizes) {
    int size = sizes[get_group_id(0)], half_size;
    if (size > 100)
        half_size = atomic_add(out, 0) + size / 2;
    out[get_global_id(0)] = plus_100(size, half_size);
}
