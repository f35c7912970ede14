// Where a call fits no overload best, it means the program's own function. Other calls keep their meaning.
/* test
for options in "", "-cl-std=CL3.0", "-cl-std=CLC++":
    build(options)
    out = zeros(10, float32)
    run("own", 1, None, out, int64(9))
    expect(out, [101, 3.5, 2, 1009, 2.5, 2009, 1011, 4, 64 * 1009, 1.5])
*/
float sqrt(float x) {
    return 100 + x;
}

float mix(float a, float b, float share) {
    return a + b + share;
}

__attribute__((overloadable)) long cbrt(int x) {
    return 1000 + x;
}

#define FOUR(x) (x + x + x + x)
#define BOTH(x, y) (cbrt(x) + (int)round(cbrt(y)))

kernel void own(global float *out, long nine) {
    out[0] = sqrt(1);
    out[1] = mix(1.0f, 2.0f, 0.5);
    out[2] = fabs(-2.0f);
    out[3] = cbrt(nine);
    out[4] = round(2 * cbrt(15.625f)) / 2;
    out[5] = cbrt(cbrt(nine));
    out[6] = BOTH(nine, 8.0f);
    out[7] = round(cbrt(cbrt(nine) - 945.0f));
    out[8] = FOUR(FOUR(FOUR(cbrt(nine))));
    out[9] = mix((float2)1, (float2)2, 0.5f).x;
}
