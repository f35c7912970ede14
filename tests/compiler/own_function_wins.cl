// Where a call fits no overload best, it means the program's own function.
/* test
out = zeros(3, float32)
run("own", 1, None, out)
expect(out, [101, 3.5, 2])
*/
float sqrt(float x) {
    return 100 + x;
}

float mix(float a, float b, float share) {
    return a + b + share;
}

kernel void own(global float *out) {
    out[0] = sqrt(1);
    out[1] = mix(1.0f, 2.0f, 0.5);
    out[2] = fabs(-2.0f);
}
