// Indexes and counters that wrap around between lanes.
/* test
table = random(int32, 1024)
i = arange(1000)
out = zeros(1000, int32)
run("narrow", 1000, None, out, table, 250)
expect(out, table[(i + 250) % 256] + table[128 + (i + 250).astype(int8).astype(int)])

for shift in 1, 5, 16:
    run("first_lane_inactive", 1000, None, out, table, shift)
    expect(out, where(i >= shift, table[i - shift], 0))

run("past_the_sign", 1000, None, out, table, uint32(2**31 - 7))
expect(out, table[:1000])

run("bounds_wrap", 1000, None, out, 2**31 - 70)
expect(out, (i + 2**31 - 70).astype(int32) < 0)

for offset in 2**31 - 5, 2**32 - 5:
    ids = zeros(1000, int64)
    run("large_ids", 1000, None, ids, offset=offset)
    expect(ids, (i + offset).astype(int32))

starts = random(int32, 1000, -2_000_000_000, -1_900_000_000)
run("long_way", 1000, None, out, starts, 2_000_000_000, 1_500_000_000)
expect(out, 2)
out[:] = 0
run("long_way_64", 1000, None, out, starts.astype(int64) << 32, int64(2_000_000_000 << 32), int64(1_500_000_000 << 32))
expect(out, 2)

run("strides_cancel", 1000, None, out, table, 5000)
expect(out, table[:1000])

out[:] = 0
run("biased_index", 1000, None, out, table, 2**31 - 3, 0)
expect(out, where(i >= 3, table[i - 3], 0))

third = uint64(0x5555555555555556)
for limit in uint64(1 << 62), uint64(3 << 62):
    out[:] = 0
    run("long_strides", 1000, None, out, limit)
    expect(out, i.astype(uint64) * third < limit)
*/
kernel void narrow(global int *out, global const int *table, int start) {
    int i = get_global_id(0);
    out[i] = table[(uchar)(i + start)] + (table + 128)[(char)(i + start)];
}

kernel void first_lane_inactive(global int *out, global const int *table, uint shift) {
    uint i = get_global_id(0), from = i - shift;
    out[i] = i >= shift ? table[from] : 0;
}

kernel void past_the_sign(global int *out, global const int *table, uint start) {
    uint i = get_global_id(0), key = i + start;
    out[i] = table[(size_t)key - start];
}

kernel void bounds_wrap(global int *out, uint start) {
    int i = get_global_id(0);
    if ((int)(i + start) < 0)
        out[i] = 1;
    else
        atomic_xchg(&out[i], 0);
}

kernel void large_ids(global long *out) {
    int i = get_global_id(0);
    out[get_global_id(0) - get_global_offset(0)] = i;
}

/* No value overflows, but the distance from the start does. */
#define LONG_WAY(name, type)                                                               \
    kernel void name(global int *out, global const type *starts, type length, type step) { \
        type start = starts[get_global_id(0)];                                             \
        int rounds = 0;                                                                    \
        for (type at = start; at < start + length; at += step)                             \
            rounds++;                                                                      \
        out[get_global_id(0)] = rounds;                                                    \
    }
LONG_WAY(long_way, int)
LONG_WAY(long_way_64, long)

// Three strides of a third of the range each add up to next to nothing.
kernel void long_strides(global int *out, ulong limit) {
    if (get_global_id(0) * 0x5555555555555556 < limit)
        out[get_global_id(0)] = 1;
}

// The strides are -2^31 and 2^31 - 1, and their difference is 1 only modulo 2^32.
kernel void strides_cancel(global int *out, global const int *table, uint start) {
    uint i = get_global_id(0);
    out[i] = table[(long)(i * 0x80000000u + start) - (long)(i * 0x7fffffffu + start)];
}

// The first lanes are inactive, and their indexes lie just before the wrap-around.
kernel void biased_index(global int *out, global const int *table, uint start, uint flipped) {
    uint i = get_global_id(0);
    int index = (i + start) ^ flipped;
    if (index < 0)
        out[i] = table[index + 0x80000000L];
}
