// Arithmetic on bytes, which may get 16 bits and long vectors.
/* test
n = 1000
a, b, c = random(uint8, (3, n))
a[:4], b[:4], c[:4] = (0, 255, 0, 255), (0, 255, 255, 0), (0, 255, 0, 255)
x, y, z = (v.astype(int64) for v in (a, b, c))
s = a.view(int8).astype(int64)
out = zeros((8, n), int32)
run("promoted", n, None, out, a, b, c)
expect(out, [
    minimum(abs(x + 2 * y - 3 * z) + abs(y - z), 255),
    (77 * x + 150 * y + 29 * z) >> 8,
    (128 * x + 128 * y + 2 * z) >> 1,
    maximum(200 * x + 50 * y + z, 40000),
    (s * 100 - y * 3 - z) >> 3,
    (x + y + z + 1) // 3,
    abs(s * 256),
    (x - y - z - 1 & 0xFFFFFFFF) >> 4,
])

picked = zeros(n, uint8)
run("largest", n - 3, None, picked, a, b)
expect(picked, append(maximum(maximum(a[:-3], a[3:]), b[:-3]), [0] * 3))
*/
// Each of these lies at an edge of what 16 bits can hold, with or without a sign.
kernel void promoted(global int *out, global const uchar *a, global const uchar *b, global const uchar *c) {
    int i = get_global_id(0), n = get_global_size(0), x = a[i], y = b[i], z = c[i], s = (char)a[i];
    out[i] = min(abs(x + 2 * y - 3 * z) + abs(y - z), 255U);
    out[n + i] = (77 * x + 150 * y + 29 * z) >> 8;
    out[2 * n + i] = (128 * x + 128 * y + 2 * z) >> 1;
    out[3 * n + i] = max(200 * x + 50 * y + z, 40000);
    out[4 * n + i] = (s * 100 - y * 3 - z) >> 3;
    out[5 * n + i] = (x + y + z + 1) / 3;
    out[6 * n + i] = abs(s * 256);
    out[7 * n + i] = (uint)(x - y - z - 1) >> 4;
}

kernel void largest(global uchar *out, global const uchar *a, global const uchar *b) {
    int i = get_global_id(0);
    out[i] = max(max(a[i], a[i + 3]), b[i]);
}
