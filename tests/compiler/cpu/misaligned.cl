// A misaligned access to a private array does what the processor does.
/* test
only_on_cpu()
x = random(uint8, (64, 16))
for kind, size in ("ushort", 2), ("uint", 4), ("ulong", 8), ("uint4", 16):
    build(f"-DT={kind}")
    for shift in 0, 1:
        places = 3 + arange(64) * shift % 13
        expected = tile(arange(48, dtype=uint8), (64, 1))
        for row, at in enumerate(places):
            expected[row, at : at + size] = x[row, :size]
            expected[row, 32 : 32 + size] = expected[row, at + 1 : at + 1 + size].copy()
        for name in "by_index", "by_pointer":
            out = zeros((64, 48), uint8)
            run(name, 64, None, out, x, 3, shift, 6)
            expect(out, expected)
*/
#define KERNEL(name, find_place)                                                                       \
    kernel void name(global ulong *out, global const uchar *x, int first, int shift, int count) {      \
        int i = get_global_id(0), at = first + i * shift % 13;                                         \
        ulong block[8] __attribute__((aligned(16)));                                                   \
        for (int k = 0; k < count; k++)                                                                \
            block[k] = 0x0706050403020100ul + 0x0808080808080808ul * k;                                \
        uchar *place = (uchar *)block;                                                                 \
        find_place;                                                                                    \
        *(T *)place = *(global const T *)(x + 16 * i);                                                 \
        *(T *)(block + 4) = *(T *)(place + 1);                                                         \
        for (int k = 0; k < count; k++)                                                                \
            out[6 * i + k] = block[k];                                                                 \
    }

KERNEL(by_index, place += at)
KERNEL(by_pointer, while (*place != at) place++)
