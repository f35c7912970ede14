// A program's own function, of any kind, leaves the built-in functions of its name callable.
/* test
unary = """acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 exp10 expm1 fabs floor lgamma log log2
    log10 log1p logb rint round sin sinh sqrt tan tanh tgamma trunc ilogb isnan isinf isfinite signbit rsqrt sign length
    normalize native_sin cospi convert_int""".split()
binary = "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder max min step dot".split()
calls = [f"{name}(x)" for name in unary] + [f"{name}(x, 0.5f)" for name in binary]
calls += ["fma(x, x, x)", "ldexp(x, 2)", "frexp(x, &whole)", "modf(x, &part)", "nan(1u)"]
names = [call.partition("(")[0] for call in calls]


def results(options, declaration):
    own = "".join(f"{declaration} int {name}(int n) {{ return n + 1; }}\n" for name in names if declaration is not None)
    count = "".join(f"n = {name}(n);" for name in names if declaration is not None)
    stores = "".join(f"out[{i}] = {call};" for i, call in enumerate(calls))
    body = f"int whole, n = 0; float part; {stores} {count} out[{len(calls)}] = n;"
    build(options, f"{own} kernel void all_names(global float *out, float x) {{ {body} }}")
    out = zeros(len(calls) + 1, float32)
    run("all_names", 1, None, out, 6.25)
    return out


plain = results("", None)
for options, declaration in ("", "OVERLOAD"), ("", ""), ("-cl-std=CL3.0", "static inline"), ("-cl-std=CLC++", ""):
    expect(results(options, declaration), append(plain[:-1], len(names)), what=declaration)

for options in "-DPLACES", "-DPLACES -cl-std=CLC++2021":
    build(options)
    out = zeros(10, float32)
    run("distance", 1, None, out, 6.25)
    expect(out, [2, 2.5, 106, 6, 42, 7, 8, 6.25, 5, 6.5])
*/
#define OVERLOAD __attribute__((overloadable))

#ifdef PLACES
/* It calls its namesake. */
OVERLOAD int sqrt(int n) {
    return sqrt((float)n);
}

float earlier(float x) {
    return floor((float2)x).x;
}

/* The same parameters as a built-in function's, and after a call of its kin. Only C lets the result differ. */
#ifdef __cplusplus
float floor(float x) {
#else
static int floor(float x) {
#endif
    return 100 + trunc(x);
}

float between(float x) {
    return floor((float2)earlier(x)).y;
}

OVERLOAD static int floor(half *x) {
    return 0;
}

float abs(float x) {
    return abs((int)x) + 0.5f;
}

OVERLOAD int(ceil)(int n) {
    return 42;
}

float declared_in_a_block(float x) {
    OVERLOAD int ceil(int n);
    return ceil(x);
}

constant int size = sizeof(sqrt((float2)1));

kernel void distance(global float *out, float x) {
    out[0] = sqrt(6);
    out[1] = (sqrt)(x);
    out[2] = floor(x);
    out[3] = between(x);
    out[4] = ceil(1);
    out[5] = declared_in_a_block(x);
    out[6] = size;
#ifdef __cplusplus
    out[7] = ::sqrt(x * x);
#else
    float sqrt = x;
    out[7] = sqrt;
#endif
    out[8] = distance((float2)(3, 0), (float2)(0, 4));
    out[9] = abs(-x);
}
#endif
