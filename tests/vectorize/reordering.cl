/* test
n = 256
out = zeros(n, int32)
for name, first, second, early, late in ("narrow_stores", 63, 70, 0, 15), ("late_member", 12, 0, 18, 3):
    records = random(uint8, (n, 128))
    expected = records.copy()
    run(name, n, None, out, records, 7)
    expected[:, first], expected[:, second] = 7, 8
    expect(out, expected.view(int32)[:, early] ^ expected.view(int32)[:, late])

# Large enough to outgrow the last cache of most CPUs.
n = 1 << 23
out = full(2 * n, 7, int32)
run("shared_record", n, None, out)
expect(out.reshape(-1, 4)[::997], stack(broadcast_arrays(arange(0, n // 2, 997), 7, 7, 1), 1))
*/
// Loads move up to the first of their group, and stores down to the last. They must not pass each other on the way.
kernel void narrow_stores(global int *out, global uchar *records, int value) {
    global uchar *record = records + get_global_id(0) * 128;
    record[63] = value;
    int early = ((global int *)record)[0];
    record[70] = value + 1;
    out[get_global_id(0)] = early ^ ((global int *)record)[15];
}

kernel void late_member(global int *out, global uchar *records, int value) {
    global uchar *record = records + get_global_id(0) * 128;
    record[1] = value;
    record[12] = value;
    int early = ((global int *)record)[18];
    record[0] = value + 1;
    out[get_global_id(0)] = early ^ ((global int *)record)[3];
}

// Two work-items write the same, so a vector's stores are as many as its window is long, and still leave gaps.
kernel void shared_record(global int *out) {
    size_t record = get_global_id(0) / 2;
    out[record * 4] = record;
    out[record * 4 + 3] = 1;
}
