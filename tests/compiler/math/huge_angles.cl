// Programs hash with the sine of a huge number. A rough sine may be far off there, but it stays a sine.
/* test
x = (random(float32, 4096, 1, 2) * 2.0 ** (arange(4096) % 127) * (-1) ** arange(4096)).astype(float32)
for options in "", "-cl-fast-relaxed-math":
    build(options)
    out = zeros((4096, 4), float32)
    run("rough", 4096, None, out, x)
    expect(abs(out) <= 1.0001, True)
*/
kernel void rough(global float4 *out, global const float *angles) {
    float x = angles[get_global_id(0)];
    out[get_global_id(0)] = (float4)(native_sin(x), native_cos(x), sin(x), cos(x));
}
