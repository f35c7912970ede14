// Names that NVIDIA's assembler reserves are as good as any.
/* test
for name in "A7", "function_name", "WARP_SZ", "_":
    out = array([2], int32)
    run(name, 1, None, out)
    expect(out, 55)
*/
constant int inlined_at[] = {1, 2, 5, 7}, A0[] = {10, 20, 50, 70};

#define KERNEL(name)                           \
    kernel void name(global int *out) {        \
        *out = inlined_at[*out] + A0[*out];    \
    }

KERNEL(A7)
KERNEL(function_name)
KERNEL(WARP_SZ)
KERNEL(_)
