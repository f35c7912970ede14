// Bit fields and integer dot products.
/* test
build("-cl-std=CL3.0")
offset, count = uint32([(at, size) for at in range(0, 33, 4) for size in range(0, 33 - at, 2)]).T.copy()
x, y = random(uint32, (2, len(count)))
out = zeros((len(x), 8), int32)
run("bits", len(x), None, out, x, y, offset, count)
mask = (1 << int64(count)) - 1
field = int64(x) >> offset & mask
signed_x, signed_y, bytes_x, bytes_y = (int64(v.view(t).reshape(-1, 4)) for t in (int8, uint8) for v in (x, y))
expected = [field, where(field > mask // 2, field - mask - 1, field), x & ~(mask << offset) | (y & mask) << offset,
            [int(f"{value:032b}"[::-1], 2) for value in x], (bytes_x * bytes_y).sum(1), (signed_x * signed_y).sum(1),
            (bytes_x * signed_y).sum(1), minimum((signed_x * bytes_y).sum(1) + 2**31 - 100, 2**31 - 1)]
expect(out.T, array(expected).astype(int32))
*/
kernel void bits(global int8 *out, global uint *xs, global uint *ys, global uint *offsets, global uint *counts) {
    size_t i = get_global_id(0);
    uint x = xs[i], y = ys[i], offset = offsets[i], count = counts[i];
    out[i] = (int8)(bitfield_extract_unsigned(x, offset, count), bitfield_extract_signed(x, offset, count),
                    bitfield_insert((uint2)x, (uint2)y, offset, count).y, bit_reverse(x),
                    dot(as_uchar4(x), as_uchar4(y)), dot_4x8packed_ss_int(x, y), dot(as_uchar4(x), as_char4(y)),
                    dot_acc_sat_4x8packed_su_int(x, y, INT_MAX - 99));
}
