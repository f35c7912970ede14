// Loops that walk pointers, compare them and subtract them.
/* test
n = 9
x = random(float32, 200 + 2 * n)
windows = lib.stride_tricks.sliding_window_view(x, n)[:200]
first = arange(200)
for name, expected in (
    ("largest", first + windows.argmax(1)),
    ("last_smallest", first + n - 1 - windows[:, ::-1].argmin(1)),
    ("first_negative", where((windows < 0).any(1), (windows < 0).argmax(1), n)),
    ("from_both_ends", (windows[:, : n // 2] < windows[:, : n // 2 : -1]).sum(1)),
):
    out = zeros(200, int32)
    run(name, 200, None, out, x, n)
    expect(out, expected)
*/
kernel void largest(global int *out, global const float *x, int n) {
    global const float *p = x + get_global_id(0), *end = p + n, *best = p;
    for (; p != end; p++)
        if (*p > *best)
            best = p;
    out[get_global_id(0)] = best - x;
}

kernel void last_smallest(global int *out, global const float *x, int n) {
    global const float *start = x + get_global_id(0), *p = start + n, *best = p - 1;
    while (p != start)
        if (*--p < *best)
            best = p;
    out[get_global_id(0)] = best - x;
}

kernel void first_negative(global int *out, global const float *x, int n) {
    global const float *start = x + get_global_id(0), *p = start;
    while (p != start + n && *p >= 0)
        p++;
    out[get_global_id(0)] = p - start;
}

kernel void from_both_ends(global int *out, global const float *x, int n) {
    int rising = 0;
    for (global const float *low = x + get_global_id(0), *high = low + n - 1; low != high; low++, high--)
        rising += *low < *high;
    out[get_global_id(0)] = rising;
}
