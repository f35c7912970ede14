// What all lanes share is done once and without a mask, so not at all where no lane comes by.
/* test
x = random(int32, 64, 0, 9)
for name in "shared_load", "shared_store", "shared_atomic", "endless_loop":
    out = zeros(64, int32)
    run(name, 64, None, out, x, None, 1)
    expect(out, x)
*/
#define KERNEL(name, never)                                                                    \
    kernel void name(global int *out, global const int *x, global int *nowhere, int positive) { \
        int value = x[get_global_id(0)];                                                       \
        if (value < 0)                                                                         \
            never;                                                                             \
        out[get_global_id(0)] = value;                                                         \
    }

KERNEL(shared_load, value = *nowhere)
KERNEL(shared_store, *nowhere = positive)
KERNEL(shared_atomic, atomic_inc(nowhere))
KERNEL(endless_loop, for (int k = positive; k; k = k * 2 + 1) value++)
