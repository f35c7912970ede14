// Private arrays in the frames, laid out by lane or whole.
/* test
keys = random(int32, 1000, 0, 32)
out = zeros(1000, int32)
run("private_array", 1000, None, out, keys)
words = (arange(8)[None] * 0x01020304 + arange(1000)[:, None]).astype(int32)
words.view(uint8)[arange(1000), keys] = 0xAB
expect(out, words[arange(1000), keys // 4] + words[:, 3])

out = zeros((5, 6, 6), int64)
run("row_of_private_array", (6, 6, 5), (3, 2, 5), out, 9)
expect(out, where(arange(6)[:, None] % 3 == 0, 9, arange(6) % 3))

for group in 16, 40:
    x = random(int32, 12 * group, -9999, 9999)
    out = zeros_like(x)
    run("volatile_private", x.size, group, out, x, 3)
    expect(out, x + 1)
    run("overaligned", x.size, group, out, x, 128 if queue.device.type & cl.device_type.GPU else 4096)
    expect(out, x + x[::group].repeat(group))
*/
kernel void private_array(global int *out, global const int *keys) {
    int i = get_global_id(0), words[8];
    for (int k = 0; k < 8; k++)
        words[k] = k * 0x01020304 + i;
    ((uchar *)words)[keys[i]] = 0xAB;
    out[i] = words[keys[i] / 4] + words[3];
}

// A vector holds four rows of three work-items, and each row's store has its own part of the mask.
kernel void row_of_private_array(global long *out, int value) {
    long own[3] = {get_local_id(0), 7, 8};
    own[get_global_id(1) % 3] = value;
    out[(get_global_id(2) * 6 + get_global_id(1)) * 6 + get_global_id(0)] = own[0];
}

kernel void volatile_private(global int *out, global const int *x, int at) {
    volatile float2 pairs[4];
    for (int k = 0; k < 4; k++)
        pairs[k] = (float2)(at, k);
    out[get_global_id(0)] = x[get_global_id(0)] + (int)((volatile float *)pairs)[at];
}

kernel void overaligned(global int *out, global const int *x, uint local_alignment) {
    int own[4] __attribute__((aligned(256)));
    local int shared[64] __attribute__((aligned(4096)));
    size_t i = get_global_id(0);
    shared[get_local_id(0)] = own[x[i] & 3] = x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    volatile size_t own_address = (size_t)own, shared_address = (size_t)shared;
    out[i] = own[x[i] & 3] + shared[0] + own_address % 256 + shared_address % local_alignment;
}
