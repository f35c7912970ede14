// Reductions, scans, broadcasts and votes across a group.
/* test
largest_group = queue.device.max_work_group_size
for name, dtype, group in ("int", int32, (50, 1)), ("ulong", uint64, (7, 5)), ("float", float32, (largest_group, 1)):
    build(f"-cl-std=CL3.0 -DT={name}")
    x = random(int32, (3, group[0] * group[1]), 0, 1000).astype(dtype)
    out = zeros((*x.shape, 8), dtype)
    run("collect", (group[0], 3 * group[1]), group, out, x)
    largest = inf if dtype is float32 else iinfo(dtype).max
    before = insert(minimum.accumulate(x, 1)[:, :-1], 0, largest, 1)
    whole = dict(axis=1, keepdims=True)
    expected = [x.sum(**whole), x.max(**whole), cumsum(x, 1), cumsum(x, 1) - x, before, x[:, 3:4],
                (x > 980).any(**whole), (x > 15).all(**whole)]
    for column, values in enumerate(expected):
        expect(out[..., column], values, what=column)
*/
#define T8 JOIN(T, 8)
#define JOIN(a, b) JOIN_(a, b)
#define JOIN_(a, b) a##b

kernel void collect(global T8 *out, global T *xs) {
    size_t i = get_global_linear_id();
    T x = xs[i];
    out[i] = (T8)(work_group_reduce_add(x), work_group_reduce_max(x), work_group_scan_inclusive_add(x),
                  work_group_scan_exclusive_add(x), work_group_scan_exclusive_min(x), work_group_broadcast(x, 3, 0),
                  work_group_any(x > 980) != 0, work_group_all(x > 15) != 0);
}
