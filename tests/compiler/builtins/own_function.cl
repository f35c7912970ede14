// The program's overloads win. They neither hide the others, nor get called by the library's clamp and vector min.
/* test
out = zeros((20, 4), int32)
run("calls", 20, None, out)
i = arange(20)
expect(out.T, [1000 + i, clip(i, 3, 9), minimum(i, 5), 77 + i])
*/
__attribute__((overloadable)) int min(int x, int y) {
    return 1000 + x;
}

__attribute__((overloadable)) int convert_int(float x) {
    return 77 + convert_int((short)x);
}

kernel void calls(global int4 *out) {
    int i = get_global_id(0);
    out[i] = (int4)(min(i, 5), clamp(i, 3, 9), min((int2)i, (int2)5).y, convert_int((float)i));
}
