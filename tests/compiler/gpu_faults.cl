// What the GPU's code generator or assembler would get wrong; see src/compiler/ptx/faults.c and text.c.
/* test
x = random(int32, 256, -100, 100)
words, shorts, chars = zeros(256, int32), zeros((256, 2), int16), zeros((2, 256), int8)
run("round_by_adding", 256, None, words, shorts, chars, x.astype(float32) + float32(0.25))
expect(words, x)
expect(shorts, stack([x, -x], 1))
expect(chars, [x, x])

x = random(uint32, 4096)
i, out = arange(256), zeros(256, uint32)
run("wrapping_char", 256, None, out, x)
expect(out, x[128 + (i * 8 + 100).astype(int8).astype(int)])
run("two_sizes", 256, None, out, x)
expect(out, x.view(uint8)[x[i] % 512 * 16].astype(int) * 3 + x.view(uint8)[x[i] % 512])

pairs = zeros((32, 2), uint32)
run("narrow_indexes", 32, 32, pairs, x)
expect(pairs, x.reshape(-1, 2)[12:44] * 3 + x.reshape(-1, 2)[44:76])

x[7] = 9
run("loaded_on_one_path", 256, None, out, x, 3)
expect(out, where(i == 3, 3, where(i < 9, 2, 0)) * (x[i] % 16 * 9))

run("two_ways_in", 256, 64, out, x, 26)
group, total = i // 64, zeros(256, int)
for step in range(9):
    divisor = x[where(total & 1, i, 26)] & 3
    total += where(divisor, group // maximum(divisor, 1), 3) * (step < where(group & 2, 9, 3))
expect(out, (total + x[i]).astype(uint32))

wide = zeros((3, 256), int64)
run("subtract_from_high_half", 256, None, wide, x, i % 3 << 32 | i % 2)
high, signed = x[i].astype(int) * 1000 >> 32, x[i].astype(int32).astype(int) * 1000 >> 32
expect(wide, stack([high, signed % 2**32, x[i] % 2**20 // 6]) - (i % 3 << 32 | i % 2))

doubles, reals = zeros(256), zeros((4, 256), float32)
run("least_denormals", 256, None, doubles, reals, x, 6)
expect(doubles, where(x[i] & 1, 2.0**-149, 0))
expect(reals, [i * 0, where(x[i] & 4, 0, 2.0**-24), where(x[i] & 8, 2.0**-24, 0), where(x[i] & 16, 2.0**-24, 0)])

for n in 26, -26:
    signs = zeros((4, 256), int32)
    run("negated_bits", 256, None, signs, n, int64(n))
    expect(signs, broadcast_to([[0], [n < 0], [1], [n < 0]], signs.shape))
*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// Adding a large power of two leaves the rounded number in the low bits.
kernel void round_by_adding(global int *words, global short2 *shorts, global char *chars, global const float *x) {
    size_t i = get_global_id(0);
    words[i] = as_long((double)x[i] + 0x1.8p52);
    shorts[i] = (short2)(as_int(x[i] + 0x1.8p23f), as_int(0x1.8p23f - x[i]));
    chars[i] = as_int(x[i] + 0x1.4p23f);
    chars[256 + i] = as_short((half)x[i] + 0x1.8p10h);
}

kernel void wrapping_char(global uint *out, global const uint *x) {
    uint i = get_global_id(0);
    out[i] = (x + 128)[(char)(i * 8 + 100)];
}

typedef struct {
    uchar first, rest[15];
} record;

kernel void two_sizes(global uint *out, global const uint *x) {
    uint i = get_global_id(0), at = x[i] % 512;
    out[i] = ((global const record *)x)[at].first * 3 + ((global const uchar *)x)[at];
}

// In a group of 32 these remainders fit a char. The elements are 256 bytes apart.
kernel void narrow_indexes(global uint2 *out, global const uint2 *x) {
    uint i = get_local_id(0);
    out[i] = x[(i + 192) % 90] * 3 + x[(i + 224) % 90];
}

kernel void loaded_on_one_path(global uint *out, global const uint *x, uint chosen) {
    uint i = get_global_id(0), sum = 0, rounds = 0;
    if (i != chosen)
        goto test;
add:
    sum += (uint)((float)(x[i] & 15) * (float)(x[7] & 15) + 0.5f);
test:
    if (++rounds < 3 && i < (x[7] & 15))
        goto add;
    out[i] = sum;
}

// Without the workaround, this never ends.
kernel void two_ways_in(global uint *out, global const uint *x, uint n) {
    uint i = get_global_id(0), group = get_group_id(0), key = x[i], sum = 0;
    for (uint outer = 0; outer < n % 4 + 1; outer++) {
        uint rounds = 0, divisor;
        if (key & 7)
            goto second;
    first:;
    second:
        divisor = x[sum & 1 ? i : n] & 3;
        sum += divisor ? group / divisor : 3;
        if (++rounds < 3 && group & 2 && n & 7)
            goto first;
    }
    out[i] = sum + key;
}

// Without the loop, the assembler gets these right.
kernel void least_denormals(global double *doubles, global float *reals, global uint *x, uint rounds) {
    uint i = get_global_id(0), key = x[i], sum = 0;
    for (uint round = 0; round < rounds % 4; round++)
        sum = sum * 3 + x[round * rounds];
    x[256 + i] = sum;
    doubles[i] = as_float((int)(key % 2 == 1));
    reals[i] = rint(as_float((int)(key > sum)));
    half least = key & 4 ? 0 : 0x1p-24h;
    reals[256 + i] = least;
    ((global half *)x)[2048 + i] = least;
    float2 pair = convert_float2(as_half2(-convert_short2(((uint2)(8, 16) & key) != 0)));
    reals[512 + i] = pair.x;
    reals[768 + i] = pair.y;
}

kernel void subtract_from_high_half(global long *out, global const uint *x, global const long *y) {
    uint i = get_global_id(0);
    out[i] = mul_hi(x[i], 1000u) - y[i];
    out[256 + i] = (uint)mul_hi((int)x[i], 1000) - y[i];
    out[512 + i] = x[i] % (1 << 20) / 6 - y[i];
}

// A small negative integer has the bits of a NaN, and a small positive one those of a denormal.
kernel void negated_bits(global int *out, int n, long wide) {
    uint i = get_global_id(0);
    bool is_below = as_float(-n) < 0, is_above = as_float(-n) > 0;
    bool is_absolute_above = as_float(abs(n)) > 0, is_wide_above = as_double(-wide) > 0;
    for (int round = 0; round < n; round++)
        atomic_and(out + i, is_below + 2 * is_above + 4 * is_absolute_above + 8 * is_wide_above);
    out[i] = is_below;
    out[256 + i] = is_above;
    out[512 + i] = is_absolute_above;
    out[768 + i] = is_wide_above;
}
