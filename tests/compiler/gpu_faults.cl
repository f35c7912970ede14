// What the GPU's code generator or assembler would get wrong; see src/compiler/targets/ptx_faults.c and ptx_stores.c.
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

x[7] = 9
run("loaded_on_one_path", 256, None, out, x, 3)
expect(out, where(i == 3, 3, where(i < 9, 2, 0)) * (x[i] % 16 * 9))

run("two_ways_in", 256, 64, out, x, 26)
group, total = i // 64, zeros(256, int)
for step in range(9):
    divisor = x[where(total & 1, i, 26)] & 3
    total += where(divisor, group // maximum(divisor, 1), 3) * (step < where(group & 2, 9, 3))
expect(out, (total + x[i]).astype(uint32))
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
