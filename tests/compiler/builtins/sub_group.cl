// Sub-group functions, also in partial sub-groups and divergent code.
/* test
for name, dtype, size in ("char", int8, "__attribute__((intel_reqd_sub_group_size(32)))"), ("long", int64, ""):
    build(f"-cl-std=CL3.0 -DT={name} -DSIZE={size}")
    x, out, widths = random(dtype, (2, 46)), zeros((2, 46, 16), dtype), zeros(1, int32)
    run("collect", (23, 4), (23, 2), out, widths, x)
    width = int(widths[0])
    for group, start in ndindex(2, -(-46 // width)):
        v, got = (values[group, start * width :][:width] for values in (x, out))
        lane, count = arange(len(v)), len(v)
        expected = [lane, start, count, v.sum(dtype=dtype), cumsum(v, dtype=dtype),
                    [iinfo(dtype).min, *maximum.accumulate(v)[:-1]], v[0], v[::-1], cumsum(v < 0), (v < -100).any()]
        for column, values in enumerate(expected):
            expect(got[:, column], values, what=column)

        active = v & 1 == 1
        v, got, cluster = v[active], got[active], lane[active] // 4
        expected = [arange(len(v)) == 0, v[:1], v.prod(dtype=dtype), cumsum(v, dtype=dtype) - v,
                    [v[cluster == own].min() for own in cluster], len(v) == len(v[v >= 0]) or len(v) == len(v[v < 0])]
        for column, values in enumerate(expected if len(v) else [], 10):
            expect(got[:, column], values, what=column)

out = zeros((width + 1, 4), uint32)
run("masks", width + 1, width + 1, out)
own = 1 << arange(width + 1) % width
expect(out.T, broadcast_arrays(width, width - 1, 2**width - own, 2**width - 2 * own), what="in a partial sub-group too")
*/
SIZE kernel void collect(global T *out, global int *width, global T *xs) {
    size_t i = get_global_linear_id();
    T x = xs[i];
    out += 16 * i;
    *width = get_max_sub_group_size();
    *out++ = get_sub_group_local_id();
    *out++ = get_sub_group_id();
    *out++ = get_sub_group_size();
    *out++ = sub_group_reduce_add(x);
    *out++ = sub_group_scan_inclusive_add(x);
    *out++ = sub_group_scan_exclusive_max(x);
    *out++ = sub_group_broadcast(x, 0);
    *out++ = sub_group_shuffle(x, get_sub_group_size() - 1 - get_sub_group_local_id());
    *out++ = sub_group_ballot_inclusive_scan(sub_group_ballot(x < 0));
    *out++ = sub_group_any(x < -100) != 0;
    if (x & 1) {
        *out++ = sub_group_elect();
        *out++ = sub_group_broadcast_first(x);
        *out++ = sub_group_non_uniform_reduce_mul(x);
        *out++ = sub_group_non_uniform_scan_exclusive_add(x);
        *out++ = sub_group_clustered_reduce_min(x, 4);
        *out++ = sub_group_non_uniform_all_equal(x < 0);
    }
}

kernel void masks(global int4 *out) {
    out[get_global_id(0)] = (int4)(sub_group_ballot_bit_count(UINT_MAX), sub_group_ballot_find_msb(UINT_MAX),
                                   get_sub_group_ge_mask().x, get_sub_group_gt_mask().x);
}
