/* test
x = random(int32, 256, -100, 100)
words, shorts, chars = zeros(256, int32), zeros((256, 2), int16), zeros((2, 256), int8)
run("round_by_adding", 256, None, words, shorts, chars, x.astype(float32) + float32(0.25))
expect(words, x)
expect(shorts, stack([x, -x], 1))
expect(chars, [x, x])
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
