// Comparisons, classifications and selections.
/* test
for name, dtype, integer, width in ("float", float32, int32, ""), ("double", float64, int64, "2"):
    tiny = finfo(dtype).tiny
    edges = array([0, -0.0, 1, -1, tiny, tiny / 2, finfo(dtype).max, inf, -inf, nan], dtype)
    x, y = (grid.ravel() for grid in meshgrid(edges, edges))
    unordered = isnan(x) | isnan(y)
    truths = [x == y, x != y, x > y, x >= y, x < y, x <= y, (x < y) | (x > y), ~unordered, unordered, isnan(x),
              isfinite(x), isinf(x), isfinite(x) & (abs(x) >= tiny), signbit(x)]
    out = zeros((len(truths), len(x)), integer)
    build(f"-DT={name}{width} -DI={'long2' if width else 'int'}")
    run("compare", len(x) // int(width or 1), None, out, x, y)
    expect(out, array(truths) * (-1 if width else 1))

a, b, c = random(int32, (3, 60, 4), -3, 3)
out = zeros((60, 3, 4), int32)
run("choose", 60, None, out, a, b, c)
expect(out[:, 0], where(c < 0, b, a), what="a vector's select looks at the top bit")
expect(out[:, 1], a & ~c | b & c)
expect(out[:, 2].T, [where(c != 0, b, a)[:, 0], (c < 0).any(1), (c[:, :3] < 0).all(1), c[:, 0] < 0])
*/
#define PUT(value) out[row++ * get_global_size(0) + i] = value

kernel void compare(global I *out, global T *xs, global T *ys) {
    size_t i = get_global_id(0), row = 0;
    T x = xs[i], y = ys[i];
    PUT(isequal(x, y));
    PUT(isnotequal(x, y));
    PUT(isgreater(x, y));
    PUT(isgreaterequal(x, y));
    PUT(isless(x, y));
    PUT(islessequal(x, y));
    PUT(islessgreater(x, y));
    PUT(isordered(x, y));
    PUT(isunordered(x, y));
    PUT(isnan(x));
    PUT(isfinite(x));
    PUT(isinf(x));
    PUT(isnormal(x));
    PUT(signbit(x));
}

kernel void choose(global int4 *out, global int4 *a, global int4 *b, global int4 *c) {
    size_t i = get_global_id(0);
    out[3 * i] = select(a[i], b[i], as_uint4(c[i]));
    out[3 * i + 1] = as_int4(bitselect(as_float4(a[i]), as_float4(b[i]), as_float4(c[i])));
    out[3 * i + 2] = (int4)(select(a[i].x, b[i].x, c[i].x), any(c[i]), all(c[i].xyz), any(c[i].x));
}
