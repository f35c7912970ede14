// Which operand min and max give, where they cannot be told apart by size.
/* test
only_on_cpu()
out = zeros(5, float32)
run("ties", 1, 1, out, array([0.0, -0.0, 5.0], float32))
expect(signbit(out[:4]), [False, True, False, True])
expect(out[4], -3)
*/
// A function of the program's need not be commutative.
float fmax(float a, float b) {
    return a - b;
}

kernel void ties(global float *out, global const float *x) {
    out[0] = max(x[0], x[1]);
    out[1] = max(x[1], x[0]);
    out[2] = min(x[0], x[1]);
    out[3] = min(x[1], x[0]);
    out[4] = fmax(2.0f, x[2]);
}
