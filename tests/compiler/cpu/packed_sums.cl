// Sums of distances and of products of bytes and shorts, which are taken a word at a time.
/* test
n = 101
a, b = random(uint8, (2, n, 24))
a[:4], b[:4] = [[0], [255], [128], [128]], [[255], [255], [128], [127]]
x, y = a.astype(int64), b.astype(int64)
s, t = a.view(int8).astype(int64), b.view(int8).astype(int64)

out = zeros((6, n), int32)
run("distances", n, None, out, a, b, 21)
expect(out, [
    abs(x - y)[:, :21].sum(1),
    abs(x - y[0])[:, :12].sum(1),
    abs(x - y)[:, :4].sum(1),
    abs(x[:, :5] - y[:, 4::-1]).sum(1),
    abs(s - t)[:, :4].sum(1),
    [abs(x.flat[i : i + 8] - y[0, :8]).sum() for i in range(n)],
])

shorts = random(int16, (n, 4))
shorts[0] = -32768
out = zeros((6, n), int32)
run("products", n, None, out, a, b, shorts)
wide = shorts.astype(int64)
expect(out, array([
    (x * y)[:, :4].sum(1),
    (s * t)[:, :8].sum(1),
    (x * t)[:, :6].sum(1),
    (wide * wide[0]).sum(1),
    ((wide & 0xFFFF) * wide)[:, :2].sum(1),
    (s * t)[:, :4].sum(1),
]).astype(int32))

out, changed = zeros(n, int32), a.copy()
run("store_between", n, None, out, changed, b, 2)
x[:, 2] = 7
expect(out, abs(x - y)[:, :4].sum(1))
*/
// The last three cannot be packed: their bytes are in another order, have signs, or overlap the neighbour's.
kernel void distances(global int *out, global const uchar *all_a, global const uchar *all_b, int count) {
    int i = get_global_id(0), n = get_global_size(0), sums[6] = {0};
    global const uchar *a = all_a + 24 * i, *b = all_b + 24 * i;
    for (int k = 0; k < count; k++)
        sums[0] += abs(a[k] - b[k]);
    for (int k = 0; k < 12; k++)
        sums[1] += a[k] > all_b[k] ? a[k] - all_b[k] : all_b[k] - a[k];
    uchar4 apart = abs_diff(vload4(0, a), vload4(0, b));
    sums[2] = apart.x + apart.y + apart.z + apart.w;
    for (int k = 0; k < 5; k++)
        sums[3] += abs_diff(a[k], b[4 - k]);
    for (int k = 0; k < 4; k++)
        sums[4] += abs((char)a[k] - (char)b[k]);
    for (int k = 0; k < 8; k++)
        sums[5] += abs(all_a[i + k] - all_b[k]);
    for (int k = 0; k < 6; k++)
        out[k * n + i] = sums[k];
}

kernel void products(global uint *out, global const uchar *a, global const uchar *b, global const short *shorts) {
    int i = get_global_id(0), n = get_global_size(0);
    uint sums[6] = {0};
    a += 24 * i, b += 24 * i;
    uint4 each = convert_uint4(vload4(0, a)) * convert_uint4(vload4(0, b));
    sums[0] = each.x + each.y + each.z + each.w;
    for (int k = 0; k < 8; k++)
        sums[1] += (char)a[k] * (char)b[k];
    for (int k = 0; k < 6; k++)
        sums[2] += a[k] * (char)b[k];
    for (int k = 0; k < 4; k++)
        sums[3] += shorts[4 * i + k] * shorts[k];
    for (int k = 0; k < 2; k++)
        sums[4] += (ushort)shorts[4 * i + k] * shorts[4 * i + k];
    int4 with_signs = convert_int4(as_char4(vload4(0, a))) * convert_int4(as_char4(vload4(0, b)));
    sums[5] = with_signs.x + with_signs.y + with_signs.z + with_signs.w;
    for (int k = 0; k < 6; k++)
        out[k * n + i] = sums[k];
}

// The store may change a byte that has been read already, or one that has not.
kernel void store_between(global int *out, global uchar *a, global const uchar *b, int two) {
    int i = get_global_id(0);
    a += 24 * i, b += 24 * i;
    int sum = abs(a[0] - b[0]) + abs(a[1] - b[1]);
    a[two] = 7;
    a[two - 2] = 9;
    out[i] = sum + abs(a[2] - b[2]) + abs(a[3] - b[3]);
}
