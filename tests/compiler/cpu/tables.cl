// Look-ups in short tables, which are shuffled in registers. Nothing may be read from the page after a table's end.
/* test
n = 1000
for length in (256, 4096, 20, 3):  # Of the second, only the start is used, which begins a page.
    table, words = random(uint8, length), random(float32, length)
    keys = random(uint8, n, 0, int(minimum(length, 256)))
    out, reals = zeros((2, n), uint8), zeros(n, float32)
    run("bytes", n, None, out, keys, table)
    expect(out, [table[keys], where(keys & 1, table[keys >> 3], 0)])
    run("words", n, None, reals, keys, words)
    expect(reals, words[keys & 7] + words[keys >> 4])

table, keys = random(uint8, 256), random(uint8, 1024)
out = zeros(1024, uint8)
run("in_local_memory", 1024, 256, out, keys, table)
expect(out, table[keys])

keys = random(int32, n, -40, 40)
out = zeros((3, n), int32)
run("constants", n, None, out, keys)
steps = array([[0, -1], [-1, 1], [5, 0], [7, 9], [3, 2]])
digits = int32(frombuffer(b"0123456789abcdefghijk", uint8))
expect(out, [(steps @ [100, 1])[keys % 5], where((keys >= 10) & (keys < 31), digits[(keys - 10) % 21], -1), keys % 3 + 4])

for kind, name in ((uint8, "uchar"), (float32, "float")):
    for scale in (0.3, 1.0, 1.75, 2.25, 5.0, -0.5):
        at = floor(arange(n, dtype=float32) * float32(scale)).astype(int32)
        row = random(uint8, ptp(at) + 2).astype(kind)
        out = zeros((2, n), float32)
        run(f"resample_{name}", n, None, out, row, scale, int(-at.min()))
        expect(out, [row[at - at.min()] - 2.0 * row[at - at.min() + 1], row[arange(n) % 200 // 3]])
*/
kernel void bytes(global uchar *out, global const uchar *keys, global const uchar *table) {
    int i = get_global_id(0);
    out[i] = table[keys[i]];
    if (keys[i] & 1)
        out[get_global_size(0) + i] = table[keys[i] >> 3];
}

kernel void words(global float *out, global const uchar *keys, constant float *table) {
    int i = get_global_id(0);
    out[i] = table[keys[i] & 7] + table[keys[i] >> 4];
}

kernel void in_local_memory(global uchar *out, global const uchar *keys, global const uchar *table) {
    local uchar copy[256];
    copy[get_local_id(0)] = table[get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = copy[keys[get_global_id(0)]];
}

constant int steps[5][2] = {{0, -1}, {-1, 1}, {5, 0}, {7, 9}, {3, 2}}, three[3] = {4, 5, 6};
constant uchar digits[21] = "0123456789abcdefghijk";

// No length here fills a register, and the second index is out of range where it is not used.
kernel void constants(global int *out, global const int *keys) {
    int i = get_global_id(0), n = get_global_size(0), key = keys[i], step = (key + 40) % 5;
    out[i] = 100 * steps[step][0] + steps[step][1];
    out[n + i] = key >= 10 && key < 31 ? digits[key - 10] : -1;
    out[2 * n + i] = three[(key + 42) % 3];
}

#define RESAMPLE(type)                                                                         \
    kernel void resample_##type(global float *out, global const type *in, float scale, int start) { \
        int i = get_global_id(0), at = start + (int)floor(i * scale);                          \
        out[i] = in[at] - 2.0f * in[at + 1];                                                   \
        out[get_global_size(0) + i] = in[i % 200 / 3];                                         \
    }
RESAMPLE(uchar)
RESAMPLE(float)
