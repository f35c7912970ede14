// One cast follows another, and the sub-group's barrier leaves no way around lanes.
/* test
x = random(uint8, (100, 4, 4))
for options in "", "-cl-opt-disable":
    build(f"-cl-std=CL3.0 {options}")
    out = zeros((100, 3), uint32)
    run("recast", 100, 20, out, x)
    words = ascontiguousarray(x[:, :, ::-1] + 1).reshape(100, 16)
    expect(out[:, 0], words.view(uint16)[:, 3])
    expect(out[:, 1], words.view(uint32)[:, 2])
    expect(out[:, 2], words.view(uint64)[:, 1] >> 40)
*/
kernel void recast(global uint *out, global const uchar16 *x) {
    size_t i = get_global_id(0);
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
    uint4 words = as_uint4(x[i].s32107654ba98fedc + (uchar)1);
    out[3 * i] = as_ushort8(words).s3;
    out[3 * i + 1] = as_uint4(as_ulong2(words)).z;
    out[3 * i + 2] = as_ulong2(as_ushort8(words)).y >> 40;
}
