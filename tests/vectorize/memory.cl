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

keys = random(int32, 1000, 0, 32)
out = zeros(1000, int32)
run("private_array", 1000, None, out, keys)
words = (arange(8)[None] * 0x01020304 + arange(1000)[:, None]).astype(int32)
words.view(uint8)[arange(1000), keys] = 0xAB
expect(out, words[arange(1000), keys // 4] + words[:, 3])

counts, places = zeros(5000, int32), zeros(1000, int32)
many = random(int32, 20000, 0, 5000)
run("count", 20000, None, counts, many)
expect(counts, bincount(many, minlength=5000))
total = zeros(1, int32)
run("reserve", 1000, None, total, places, keys)
taken = keys % 2 == 1
order = argsort(places[taken])
expect(places[taken][order], cumsum(keys[taken][order]) - keys[taken][order])
expect(total, keys[taken].sum())

# One buffer under two names.
data = arange(1000, dtype=int32)
run("aliased", 1000, None, data, data, 3)
expect(data, arange(1000) * 8)

out = zeros((5, 6, 6), int64)
run("row_of_private_array", (6, 6, 5), (3, 2, 5), out, 9)
expect(out, where(arange(6)[:, None] % 3 == 0, 9, arange(6) % 3))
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

kernel void private_array(global int *out, global const int *keys) {
    int i = get_global_id(0), words[8];
    for (int k = 0; k < 8; k++)
        words[k] = k * 0x01020304 + i;
    ((uchar *)words)[keys[i]] = 0xAB;
    out[i] = words[keys[i] / 4] + words[3];
}

kernel void count(global int *counts, global const int *keys) {
    atomic_inc(&counts[keys[get_global_id(0)]]);
}

kernel void reserve(global int *total, global int *places, global const int *sizes) {
    int i = get_global_id(0);
    if (sizes[i] & 1)
        places[i] = atomic_add(total, sizes[i]);
}

kernel void aliased(global int *out, global const int *in, int rounds) {
    int i = get_global_id(0);
    for (int k = 0; k < rounds; k++)
        out[i] += in[i];
}

// A vector holds four rows of three work-items, and each row's store has its own part of the mask.
kernel void row_of_private_array(global long *out, int value) {
    long own[3] = {get_local_id(0), 7, 8};
    own[get_global_id(1) % 3] = value;
    out[(get_global_id(2) * 6 + get_global_id(1)) * 6 + get_global_id(0)] = own[0];
}
