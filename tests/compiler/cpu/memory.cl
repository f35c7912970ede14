// Addresses that are strided, clamped, transposed or aliased.
/* test
n = 1003
i = arange(n)
for kind, name in (uint8, "uchar"), (int16, "short"), (int32, "int"), (int64, "long"):
    for stride in 2, 3, 4, 8, 16:
        build(f"-DT={name} -DSTRIDE={stride}")
        x = random(kind, (n, stride))
        # The last record is cut short, so that reading or writing a whole one would fault.
        out = full(n * stride - 1, 7, kind)
        run("strided", 1024, None, out, x.ravel()[:-1].copy(), n)
        expected = full((n, stride), 7, kind)
        expected[:, 0] = x[:, stride - 2]
        expected[i % 3 == 0, stride - 2] = x[i % 3 == 0, 0]
        expect(out, expected.ravel()[:-1])

build("-DT=int -DSTRIDE=2")
grid = random(int32, (40, 150))
out = zeros_like(grid)
run("clamped", (150, 40), None, out, grid, 150, 40)
padded = pad(grid, 1, "edge")
expect(out, padded[1:-1, :-2] + padded[1:-1, 2:] + padded[:-2, 1:-1] + roll(grid, -1, 1))

run("rows_and_columns", 6000, None, out, grid, 150)
expect(out.reshape(150, 40), grid.T)

sums = zeros(40 * 150 // 20, uint32)
run("own_row", 300, None, sums, grid, 20)
expect(sums, (grid.reshape(300, 20).astype(uint32) * (3 ** arange(19, -1, -1)).astype(uint32)).sum(1, uint32))

# One buffer under two names.
data = arange(1000, dtype=int32)
run("aliased", 1000, None, data, data, 3)
expect(data, arange(1000) * 8)
*/
kernel void strided(global T *out, global const T *x, int n) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    out[i * STRIDE] = x[i * STRIDE + STRIDE - 2];
    if (i % 3 == 0)
        out[i * STRIDE + STRIDE - 2] = x[i * STRIDE];
}

kernel void clamped(global int *out, global const int *grid, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    out[y * w + x] = grid[y * w + max(x - 1, 0)] + grid[y * w + min(x + 1, w - 1)] + grid[max(y - 1, 0) * w + x] +
                     grid[y * w + (x + 1) % w];
}

kernel void rows_and_columns(global int *out, global const int *grid, int w) {
    int i = get_global_id(0);
    out[i % w * 40 + i / w] = grid[i / w * w + i % w];
}

kernel void own_row(global uint *out, global const uint *grid, int w) {
    int row = get_global_id(0);
    uint sum = 0;
    for (int at = row * w; at < row * w + w; at++)
        sum = sum * 3 + grid[at];
    out[row] = sum;
}

kernel void aliased(global int *out, global const int *in, int rounds) {
    int i = get_global_id(0);
    for (int k = 0; k < rounds; k++)
        out[i] += in[i];
}
