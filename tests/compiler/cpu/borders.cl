// Indexes that are mirrored, wrapped or cut into short rows. Inside the picture they are taken to be unit stride.
/* test
def mirrored(at, size, shift):
    at = where(at < 0, -at - shift, at)
    return where(at >= size, 2 * size - 2 + shift - at, at)

for width, height, group in ((200, 16, (8, 4)), (64, 8, None), (5, 4, None), (1024, 2, (512, 1))):
    picture = random(int32, (height, width), 0, 1000)
    y, x = indices((height, width))
    out = zeros((7, height, width), int32)
    run("mirrors", (width, height), group, out, picture, width, height)
    expect(out, [
        sum([picture[y, mirrored(x + k, width, 1)] for k in range(-3, 4)], 0),
        picture[mirrored(y - 2, height, 0), mirrored(x + 3, width, 0)],
        picture[y, mirrored(x - 3, width, 0)],
        picture[y, mirrored(x + 3, width, 0)],
        picture[y, mirrored(x - 2, width, 0)],
        picture[y, minimum(x, width - 1 - x)],
        picture[y, abs(x - width // 2)],
    ])

    for cut in (0, width * height // 2 + 3, width * height):
        out = zeros((3, height, width), int32)
        run("choices", (width, height), group, out, picture, width, cut)
        at = y * width + x
        expect(out, [picture.flat[where(at < cut, at, 0)], where(x < y * 9, picture, -1), picture[y, x * (cut > 0)]])

    changed, copies = picture.copy(), zeros_like(picture)
    run("in_place", (width, height), group, changed, changed, copies, picture, width)
    expect([changed, copies], [picture + 1, picture[y, maximum(x - 1, 0)]])

    for axis in (0, 1):
        out = zeros((2, height, width), int32)
        run("coordinates", (width, height), group, out, picture, width, height, axis, -1.25)
        expect(out, [picture[y, x] if axis else picture[minimum(x, height - 1), y], picture[y, maximum(x - 2, 0)]])

    counts, copies = ones((2, height, width), int32)
    run("counted_once", (width, height), group, counts, copies, picture, width)
    expect(counts, 2 + picture[y, maximum(x - 1, 0)])
    expect(copies, picture[y, minimum(x + 1, width - 1)])

for width, count in ((200, 7), (40, 30)):
    row = random(int32, width, 0, 1000)
    out = zeros(width, int32)
    run("moving_tap", width, None, out, row, count, width)
    expect(out, sum([row[mirrored(arange(width) + k - count // 2, width, 1)] for k in range(count)], 0))

for count in (0, 5, 3 * 4096, 3 * 4096 + 1001):
    values = random(int32, 4 * 4096, 0, 1000)
    out = zeros((2, 4096), int32)
    run("grid_stride", 4096, 256, out, values, count)
    expect(out, where(arange(values.size) < count, values, 0).reshape(4, 4096).sum(0))

if queue.device.max_work_group_size >= 4096:
    out = zeros((3, 4096), int32)
    run("short_dividends", 4096, 4096, out)
    expect(out, [(arange(4096) * 8 + 7) // 7, (arange(4096) * 8 + 7) % 32767, arange(4096) % 21])

for start in (0, 2**31 - 20, -20):
    for bound in (30, 2**31 - 1, 2**32 - 5, 2**64 - 5):
        out = zeros((3, 64), int32)
        run("widened", 64, None, out, start, uint64(bound))
        at = (arange(64) + start).astype(int32)
        with_sign, without = at.astype(int64).view(uint64), at.view(uint32).astype(uint64)
        expect(out, [with_sign < uint64(bound), without < uint64(bound), without == uint64(bound)])

words = random(int32, 700)
for shift in range(4):
    out = zeros(160, int32)
    run("rounded_down", 160, None, out, words, shift)
    expect(out, words[0:640:4] ^ words[shift])

for kind, name in ((uint8, "uchar"), (float32, "float")):
    for width, height in ((48, 32), (16, 8)):
        picture = random(uint8, (height, width)).astype(kind)
        out = zeros_like(picture)
        run(f"halo_{name}", (width, height), (16, 8), out, picture, width, height)
        padded = pad(picture, 2, "edge")
        expect(out, maximum(padded[:-4, 4:], padded[4:, :-4]))
*/
int bounce(int at, int size) {
    if (size == 1)
        return 0;
    while (at < 0 || at >= size)
        at = at < 0 ? -at : 2 * size - 2 - at;
    return at;
}

// An index that is in range goes out and comes back.
int bounce_at_least_once(int at, int size) {
    do
        at = at < 0 ? -at : 2 * size - 2 - at;
    while (at < 0 || at >= size);
    return at;
}

// The last two are mirrored in half of the picture, and not only at its edge.
kernel void mirrors(global int *out, global const int *in, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1), plane = width * height, sum = 0;
    global const int *row = in + y * width;
    out += y * width + x;
    for (int k = -3; k <= 3; k++) {
        int from = x + k < 0 ? -1 - x - k : x + k;
        sum += row[from >= width ? 2 * width - 1 - from : from];
    }
    out[0] = sum;
    out[plane] = in[bounce(y - 2, height) * width + bounce(x + 3, width)];
    out[2 * plane] = row[clamp(x - 3, 3 - x, 2 * width + 1 - x)];
    out[3 * plane] = row[min(x + 3, 2 * width - 5 - x)];
    out[4 * plane] = row[bounce_at_least_once(x - 2, width)];
    out[5 * plane] = row[min(x, width - 1 - x)];
    out[6 * plane] = row[abs(x - width / 2)];
}

// The first bound falls between the rows of a tile, and the second has strides of its own.
kernel void choices(global int *out, global const int *in, int width, int cut) {
    int x = get_global_id(0), y = get_global_id(1), at = y * width + x, plane = width * get_global_size(1);
    out[at] = in[at < cut ? at : 0];
    out[plane + at] = x < y * 9 ? in[at] : -1;
    out[2 * plane + at] = in[y * width + (cut > 0 ? x : 0)];
}

// A tile that starts again may repeat a plain store, but not one to memory that it has read.
kernel void counted_once(global int *counts, global int *copies, global const int *in, int width) {
    int x = get_global_id(0), row = get_global_id(1) * width;
    copies[row + x] = in[row + min(x + 1, width - 1)];
    counts[row + x]++;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    counts[row + x] += in[row + max(x - 1, 0)];
}

// The first two arguments are one buffer, in spite of their promise.
kernel void in_place(global int *restrict to, global const int *restrict from, global int *restrict copies,
                     global const int *restrict in, int width) {
    int x = get_global_id(0), row = get_global_id(1) * width;
    to[row + x] = from[row + x] + 1;
    copies[row + x] = in[row + max(x - 1, 0)];
}

// An argument says which coordinate an id goes to; and an id goes through a real and back.
kernel void coordinates(global int *out, global const int *in, int width, int height, int axis, float shift) {
    int a = get_global_id(0), b = get_global_id(1);
    int x = axis ? a : b, y = min(axis ? b : a, height - 1);
    out[b * width + a] = in[y * width + x];
    out[(height + b) * width + a] = in[b * width + max((int)floor(a + shift), 0)];
}

kernel void moving_tap(global int *out, global const int *in, int count, int width) {
    int x = get_global_id(0), first = count / 2 - x, last = width - 1 - x + count / 2, sum = 0;
    for (int k = 0; k < count; k++) {
        int from = k < first ? first - k - 1 : x - count / 2 + k;
        sum += in[k > last ? width - (k - last) : from];
    }
    out[x] = sum;
}

// One tile's lanes leave these loops in different rounds.
kernel void grid_stride(global int *out, global const int *in, int count) {
    int i = get_global_id(0), first = 0, second = 0;
    for (int k = i; k < count; k += get_global_size(0))
        first += in[k];
    for (int k = i; k < count; k += 4096)
        second += in[k];
    out[i] = first;
    out[4096 + i] = second;
}

// The index wraps within some tile before it is widened.
kernel void widened(global int *out, uint start, ulong bound) {
    uint i = get_global_id(0), at = i + start;
    if ((ulong)(int)at < bound)
        out[i] = 1;
    if (at < bound)
        out[64 + i] = 1;
    if (at == bound)
        out[128 + i] = 1;
}

kernel void short_dividends(global int *out) {
    int t = get_local_id(0);
    out[t] = (t * 8 | 7) / 7;
    out[4096 + t] = (t * 8 | 7) % 32767;
    out[8192 + t] = t % 21;
}

kernel void rounded_down(global int *out, global const int *in, int shift) {
    int at = 4 * get_global_id(0) + shift;
    out[get_global_id(0)] = in[at & ~3] ^ in[at & 3];
}

// A row of the tile ends within most vectors. Clamped rows lie at the same address, and the last ends the buffer.
#define HALO(type)                                                                                 \
    kernel void halo_##type(global type *out, global const type *in, int width, int height) {      \
        local type tile[12 * 20];                                                                  \
        int left = get_group_id(0) * 16 - 2, top = get_group_id(1) * 8 - 2;                        \
        int x = get_local_id(0), y = get_local_id(1);                                              \
        for (int k = y * 16 + x; k < 12 * 20; k += 128)                                            \
            tile[k] = in[clamp(top + k / 20, 0, height - 1) * width + clamp(left + k % 20, 0, width - 1)]; \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        out[get_global_id(1) * width + get_global_id(0)] = max(tile[y * 20 + x + 4], tile[(y + 4) * 20 + x]); \
    }
HALO(uchar)
HALO(float)
