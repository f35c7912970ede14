// Programs get rid of a stray 0/0 with fmax, clamp or isnan, and do so under options that promise no NaN too.
/* test
expected = [0, 1, 7, 7, 7, 7, 0, 1, 7, 7, 7, 7, 2, 7, 7, 7, 0, 0, 0, 0, 3, 3, 3, 9, 3, 3, 3, 0]
for options in "", "-cl-finite-math-only", "-cl-fast-relaxed-math":
    for real, width in ("float", ""), ("float", "4"), ("double", ""), ("double", "3"), ("half", ""), ("half", "2"):
        build(f"{options} -Werror -DREAL={real} -DWIDTH={width} -DFIRST={'.x' if width else ''}")
        out = zeros((len(expected), 40), float32)
        run("strays", 40, None, out, zeros(40, float32), zeros(40, float32), 7.0)
        expect(out.T, expected)
*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define PASTE(a, b, c) a##b##c
#define JOIN(a, b, c) PASTE(a, b, c)
typedef JOIN(REAL, WIDTH, ) real;

real quotient(real x, real y) {
    return x / y;
}

kernel void strays(global float *out, global const float *x, global const float *y, float seven) {
    int i = get_global_id(0);
    real zero = (REAL)y[i], stray = quotient((REAL)x[i], zero), number = (REAL)seven, infinite = number / zero;
    float results[] = {
        fmax(stray, (REAL)0) FIRST,
        fmin(stray, (REAL)1) FIRST,
        fmax(stray, number) FIRST,
        fmax(number, stray) FIRST,
        fmin(stray, number) FIRST,
        fmin(number, stray) FIRST,
        max(stray, (REAL)0) FIRST,
        min((real)1, stray) FIRST,
        max(stray, number) FIRST,
        max(number, stray) FIRST,
        min(stray, number) FIRST,
        min(number, stray) FIRST,
        clamp(stray, (REAL)2, (REAL)9) FIRST,
        clamp(stray, number, number + 1) FIRST,
        maxmag(stray, number) FIRST,
        minmag(number, stray) FIRST,
        smoothstep(zero, zero, (real)(REAL)x[i]) FIRST,
        JOIN(convert_int, WIDTH, _sat)(stray) FIRST,
        JOIN(convert_uchar, WIDTH, _sat_rte)(stray) FIRST,
        fmax(sqrt(-number), (REAL)0) FIRST,
        isnan(stray) FIRST ? 3 : 4,
        stray FIRST != stray FIRST ? 3 : 4,
        stray FIRST >= 0 || stray FIRST < 0 ? 4 : 3,
        clamp(infinite, (REAL)2, (REAL)9) FIRST,
        isinf(infinite) FIRST ? 3 : 4,
        isfinite(infinite - infinite) FIRST ? 4 : 3,
        infinite FIRST == INFINITY ? 3 : 4,
        fmax(infinite * zero, (REAL)0) FIRST,
    };
    for (int k = 0; k < sizeof results / sizeof *results; k++)
        out[k * get_global_size(0) + i] = results[k];
}
