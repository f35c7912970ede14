// A sub-group of 64 fills two words of a ballot. Programs require that size of any device whose vendor is AMD.
/* test
only_on_cpu()
def words(lanes):
    return packbits(pad(lanes, (0, 128 - len(lanes))), bitorder="little").view(uint32)

for options in "", "-cl-opt-disable":
    build(f"-cl-std=CL3.0 {options}")
    # The second sub-group has votes only in its upper half, the third only in its lower half, and the last is partial.
    x = random(int32, 232, 1, 99)
    x[64:100] *= 2
    x[160:192] *= 2
    x[[101, 130, 200]] = 1
    out, masks = zeros((232, 14), int32), zeros((232, 6, 4), uint32)
    run("vote", 232, 232, out, masks, x)
    for start in range(0, 232, 64):
        v, got = x[start : start + 64], out[start : start + 64]
        odd, lanes = v & 1 == 1, arange(64)
        voters = flatnonzero(odd)
        for lane, own in enumerate(masks[start : start + 64]):
            sets = odd, lanes == lane, lanes < lane, lanes <= lane, lanes >= lane, lanes > lane
            expect(own, [words(each) for each in sets], what=lane)
        expected = [odd.sum(), cumsum(odd), cumsum(odd) - odd, voters[0], voters[-1], odd, 1,
                    v.sum(), cumsum(v), v[::-1]]
        for column, values in enumerate(expected):
            expect(got[:, column], values, what=column)
        v, halves = v[odd], voters // 32
        expected = [voters == voters[0], v[0], cumsum(v) - v, [v[halves == own].sum() for own in halves]]
        for column, values in enumerate(expected, 10):
            expect(got[odd, column], values, what=column)

    x, sums = random(int32, (16, 8), -99, 99), zeros(16, int32)
    run("sum_rows", (8, 16), (8, 8), sums, x, arange(64, dtype=uint32))
    expect(sums, x.sum(1) * 6)
*/
#define KERNEL __attribute__((intel_reqd_sub_group_size(64))) kernel

KERNEL void vote(global int *out, global uint4 *masks, global const int *values) {
    int i = get_global_id(0), x = values[i];
    uint4 odd = sub_group_ballot(x & 1);
    masks += 6 * i;
    *masks++ = odd;
    *masks++ = get_sub_group_eq_mask();
    *masks++ = get_sub_group_lt_mask();
    *masks++ = get_sub_group_le_mask();
    *masks++ = get_sub_group_ge_mask();
    *masks++ = get_sub_group_gt_mask();
    out += 14 * i;
    *out++ = sub_group_ballot_bit_count(odd);
    *out++ = sub_group_ballot_inclusive_scan(odd);
    *out++ = sub_group_ballot_exclusive_scan(odd);
    *out++ = sub_group_ballot_find_lsb(odd);
    *out++ = sub_group_ballot_find_msb(odd);
    *out++ = sub_group_inverse_ballot(odd);
    *out++ = sub_group_any(x & 1);
    *out++ = sub_group_reduce_add(x);
    *out++ = sub_group_scan_inclusive_add(x);
    *out++ = sub_group_shuffle(x, get_sub_group_size() - 1 - get_sub_group_local_id());
    if (x & 1) {
        *out++ = sub_group_elect();
        *out++ = sub_group_broadcast_first(x);
        *out++ = sub_group_non_uniform_scan_exclusive_add(x);
        *out++ = sub_group_clustered_reduce_add(x, 32);
    }
}

// The rows of a group share a sub-group, and talk through local memory that is not even volatile.
KERNEL void sum_rows(global int *sums, global const int *x, global const uint *factors) {
    local int cells[8][8];
    int column = get_local_id(0), row = get_local_id(1);
    uint own_factor = intel_sub_group_block_read(factors);
    for (int round = 0; round < 4; round++) {
        cells[row][column] = x[get_global_linear_id()] * sub_group_broadcast(own_factor, round);
        for (int k = 0; column == 0 && k < 8; k++)
            sums[get_global_id(1)] += cells[row][k];
    }
}
