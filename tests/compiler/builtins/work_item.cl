// The work-item functions, with a dimension that is no constant.
/* test
size, group, start = (12, 6, 4), (4, 3, 2), (5, 70, 900)
out = zeros((4, 6, 12, 4, 7), int64)
run("query", size, group, out, 0, offset=start)
position = indices(size[::-1])[::-1]
for d in range(3):
    at = position[d]
    columns = at + start[d], size[d], start[d], at % group[d], group[d], at // group[d], size[d] // group[d]
    expect(out[..., d, :], stack(broadcast_arrays(*columns), -1))
expect(out[..., 3, :], [0, 1, 0, 0, 1, 0, 1], what="a dimension that does not exist")
*/
kernel void query(global long *out, uint first) {
    size_t item = 0;
    for (int d = get_work_dim() - 1; d >= 0; d--)
        item = item * get_global_size(d) + get_global_id(d) - get_global_offset(d);
    out += item * 4 * 7;
    for (uint d = first; d < first + 4; d++) {
        *out++ = get_global_id(d);
        *out++ = get_global_size(d);
        *out++ = get_global_offset(d);
        *out++ = get_local_id(d);
        *out++ = get_local_size(d);
        *out++ = get_group_id(d);
        *out++ = get_num_groups(d);
    }
}
