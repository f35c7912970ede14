// Local arrays in which each work-item has a row: read in its own row, in others', and at indexes of its own.
/* test
x = random(int32, (128, 24), -1000, 1000)
for picks in random(int32, 40, 0, 24), array([0, 23] * 20, int32):
    out = zeros(128, int32)
    run("own_row", 128, 64, out, x, picks, 40)
    expect(out, (x[:, picks] * arange(1, 41)).sum(1))

flat = x.reshape(2, -1)
t = arange(64)
picks = random(int32, 40, -24, 48)
out = zeros(128, int32)
run("neighbours", 128, 64, out, x, picks, 40)
own = array([[flat[group, 24 * i + picks].sum() if 0 < i < 63 else 0 for i in t] for group in range(2)])
expect(out, (own + flat[:, 25:26] + take_along_axis(flat, abs(flat[:, 24 * t]), axis=1) + flat[:, t]).ravel())

out = zeros(32, int64)
run("padded", (16, 2), (16, 1), out, x, 5)
expect(out, tile(x[:16, :9].astype(int64).sum(1) * 5, 2))
*/
#define FILL                                              \
    local int rows[64 * 24];                              \
    int t = get_local_id(0), i = get_global_id(0);        \
    for (int k = 0; k < 24; k++)                          \
        rows[t * 24 + k] = x[i * 24 + k]

kernel void own_row(global int *out, global const int *x, global const int *picks, int count) {
    FILL;
    int sum = 0;
    for (int k = 0; k < count; k++)
        sum += (k + 1) * rows[t * 24 + picks[k]];
    out[i] = sum;
}

kernel void neighbours(global int *out, global const int *x, global const int *picks, int count) {
    FILL;
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = 0;
    for (int k = 0; t > 0 && t < 63 && k < count; k++)
        sum += rows[t * 24 + picks[k]];
    out[i] = sum + rows[25] + rows[abs(rows[t * 24])] + rows[t];
}

kernel void padded(global long *out, global const int *x, int rounds) {
    local long rows[16][9];
    int t = get_local_id(0);
    for (int k = 0; k < 9; k++)
        rows[t][k] = x[t * 24 + k];
    barrier(CLK_LOCAL_MEM_FENCE);
    long sum = 0;
    for (int k = 0; k < 9 * rounds; k++)
        sum += rows[t][k % 9];
    out[get_global_id(1) * 16 + t] = sum;
}
