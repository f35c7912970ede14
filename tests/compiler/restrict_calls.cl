// `restrict` speaks of one call: the next may read what this one wrote.
/* test
for rows in 1, 64, 4096:
    x = zeros((rows, 200), float32)
    run("count_along_rows", rows, None, x, 200, 1)
    expect(x, arange(200), what=f"{rows} rows")
*/
void add_one(global float *restrict to, global const float *restrict from) {
    *to = *from + 1;
}

kernel void count_along_rows(global float *x, int length, int distance) {
    global float *row = x + get_global_id(0) * length;
    for (int i = 0; i + distance < length; i++)
        add_one(row + i + distance, row + i);
}
