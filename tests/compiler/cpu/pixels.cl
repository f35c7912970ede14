// The channels of pixels, which move as words or by blocks, and local arrays whose fields are laid apart.
/* test
n = 203
for count in (n, n + 1):  # The last pixel ends the buffer, at an odd address and at an even one.
    for shift in (0, 1):
        data = random(uint8, 3 * count + shift)
        rgb = data[shift:].reshape(count, 3).astype(int32)
        order = append(random(int32, count - 16, 0, count), [0, count - 1] * 8).astype(int32)
        out = zeros((4, count), int32)
        run("triples", count, None, out, data, order, shift)
        pair = minimum(order, count - 2)
        weighed = rgb @ [1, 1000, 1000000]
        expect(out, [weighed, weighed[order], where(order % 3, weighed[order], -1), weighed[pair] - weighed[pair + 1]])

for kind, name in ((int8, "char"), (uint16, "ushort"), (int32, "int")):
    for stride in (2, 3, 5, 6, 8):
        build(f"-DSTRIDE={stride} -DTYPE={name}")
        data = random(kind, (n, stride), 0 if kind == uint16 else -100, 100)
        out, reversed_records = zeros((2, n), int32), zeros_like(data)
        run("records", n, None, out, reversed_records, data)
        expect(out, [data.astype(int32) @ arange(1, stride + 1), data[::-1, -1]])
        expect(reversed_records, data[:, ::-1])

quads, others = random(uint8, (2, n, 4))
out = zeros_like(quads)
run("chosen_pixels", n, None, out, quads, others, 100)
expect(out, where(arange(n)[:, None] < 100, quads, others[:, ::-1]))

values = random(float32, (4, 64, 4))
out = zeros_like(values)
run("local_fields", 256, 64, out, values, 5)
expect(out, roll(values, -1, 1)[..., ::-1] + values[:, 5:6] + values[:, ::-1, :1] + values[:, ::-1, 3:])

pixels = random(float32, (n, 4))
out = zeros_like(pixels)
run("two_types", n, None, out, pixels)
expect(out, pixels * [2, 2, 2, -1])

for wanted in (0, 1):  # With none wanted, the buffer is null.
    order = random(int32, n, -n * 1000, n) if wanted else full(n, -1, int32)
    order[::7] = n - 1 if wanted else -1
    out = zeros(n, float32)
    run("masked_gather", n, None, out, pixels if wanted else None, order)
    expect(out, where(order >= 0, (pixels[:, 1] - pixels[:, 3])[maximum(order, 0)], 0))

for rows in (1, 7):
    out = zeros((8, 40), int32)
    run("single_round", (40, 8), None, out, rows)
    expect(out, (arange(8)[:, None] < rows) * (1 + arange(40)) + 100 * (arange(8)[:, None] < rows - 1))

# Several cases of a switch bring the same pixel to its end.
source, modes = random(uint8, (1000, 4)), random(int32, 1000, 0, 9)
chosen, visits = zeros_like(source), zeros(1000, int32)
run("switches", 1000, None, chosen, visits, source, modes)
expect(chosen, where(isin(modes, [1, 4, 7])[:, None], source // 2, where(modes[:, None] == 2, source[0], source)))
*/
int weigh(uchar3 pixel) {
    return pixel.x + 1000 * pixel.y + 1000000 * pixel.z;
}

kernel void triples(global int *out, global const uchar *in, global const int *order, int shift) {
    int i = get_global_id(0), n = get_global_size(0), pair = min(order[i], n - 2);
    in += shift;
    out[i] = weigh(vload3(i, in));
    out[n + i] = weigh(vload3(0, in + 3 * order[i]));
    out[2 * n + i] = order[i] % 3 ? weigh(vload3(0, in + 3 * order[i])) : -1;
    out[3 * n + i] = weigh(vload3(0, in + 3 * pair)) - weigh(vload3(1, in + 3 * pair));
}

#ifdef STRIDE
kernel void records(global int *out, global TYPE *reversed, global const TYPE *in) {
    int i = get_global_id(0), n = get_global_size(0), sum = 0;
    TYPE fields[STRIDE];
    for (int k = 0; k < STRIDE; k++)
        sum += (k + 1) * (fields[k] = in[i * STRIDE + k]);
    out[i] = sum;
    out[n + i] = in[(n - i) * STRIDE - 1];
    for (int k = 0; k < STRIDE; k++)
        reversed[i * STRIDE + k] = fields[STRIDE - 1 - k];
}
#endif

kernel void chosen_pixels(global uchar4 *out, global const uchar4 *whole, global const uchar *bytes, int cut) {
    int i = get_global_id(0);
    out[i] = i < cut ? whole[i] : (uchar4)(bytes[4 * i + 3], bytes[4 * i + 2], bytes[4 * i + 1], bytes[4 * i]);
}

// `split` is laid apart. The others cannot be: one is read by a field that only the launch knows, one as another type.
kernel void local_fields(global float4 *out, global const float4 *in, int five) {
    local float4 split[65], indexed[64], punned[64];
    int i = get_global_id(0), t = get_local_id(0);
    split[t] = indexed[t] = punned[t] = in[i];
    if (t == 0)
        split[64] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    float first = ((local float *)indexed)[4 * (63 - t) + five - 5];
    float last = as_float((uint)(((local ulong *)punned)[2 * (63 - t) + 1] >> 32));
    out[i] = split[t + 1].wzyx + split[five] + first + last;
}

kernel void two_types(global float *out, global const float *in) {
    int i = 4 * get_global_id(0);
    vstore3(vload3(0, in + i) * 2, 0, out + i);
    ((global uint *)out)[i + 3] = ((global const uint *)in)[i + 3] ^ 0x80000000;
}

kernel void masked_gather(global float *out, global const float4 *in, global const int *order) {
    int i = get_global_id(0);
    if (order[i] >= 0)
        out[i] = in[order[i]].y - in[order[i]].w;
}

// The second loop does repeat.
kernel void single_round(global int *out, int rows) {
    int x = get_global_id(0), first = get_global_id(1), rounds = 0;
    for (int y = first; y < min(rows, first + 1); y++)
        out[y * 40 + x] = x + 1;
    for (int y = first; y < min(rows, first + 2); y++)
        rounds += y - first;
    out[first * 40 + x] += 100 * rounds;
}

kernel void switches(global uchar4 *chosen, global int *visits, global const uchar4 *source, global const int *modes) {
    int i = get_global_id(0);
    uchar4 pixel = source[i] >> (uchar)1;
    switch (modes[i]) {
    case 1:
    case 4:
    case 7:
        break;
    case 2:
        visits[i]++;
        pixel = source[0];
        break;
    default:
        visits[i] = pixel.x;
        pixel = source[i];
    }
    chosen[i] = pixel;
}
