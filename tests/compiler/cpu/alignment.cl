// A buffer in the host's memory may be aligned only for its elements. These end at a page, so one more element does it.
/* test
only_on_cpu()
n = 300
data = random(float32, 16 * n + 1)
rows = data[:-1].reshape(n, 4, 4)
for options in "", "-cl-opt-disable":
    build(options)
    for name, expected in (
        ("double_vectors", rows * 2),
        ("assign_structs", rows[:, [2, 3, 2, 3]]),
        ("move_vectors", rows[:, [1, 2, 3, 3]]),
    ):
        out = data.copy()
        run(name, n, None, out)
        expect(out[:-1], expected)
*/
kernel void double_vectors(global float16 *rows) {
    rows[get_global_id(0)] *= 2;
}

typedef struct {
    float4 first, second;
} pair;

kernel void assign_structs(global pair *pairs) {
    pairs[2 * get_global_id(0)] = pairs[2 * get_global_id(0) + 1];
}

kernel void move_vectors(global float4 *vectors) {
    global float4 *row = vectors + 4 * get_global_id(0);
    __builtin_memmove(row, row + 1, 3 * sizeof *row);
}
