// Loads move up to the first of their group, and stores down to the last. They must not pass each other on the way.
/* test
n = 256
out = zeros(n, int32)
for name, first, second, early, late in ("narrow_stores", 63, 70, 0, 15), ("late_member", 12, 0, 18, 3):
    records = random(uint8, (n, 128))
    expected = records.copy()
    run(name, n, None, out, records, 7)
    expected[:, first], expected[:, second] = 7, 8
    expect(out, expected.view(int32)[:, early] ^ expected.view(int32)[:, late])
*/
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
