// What Clang takes beyond OpenCL C.
/* test
x = random(int32, 250, -9999, 9999)
out = zeros(250, int32)
run("empty_assembly", 250, None, out, x)
expect(out, 3 * x + 1)
for name in "aliases", "never_inlined", "never_optimized", "annotated":
    out[:] = 0
    run(name, 250, None, out, x)
    expect(out, x + arange(250))
run("wide_conversions", 250, None, out, x)
expect(out, 2 * x + 4 * abs(x))
*/
kernel void empty_assembly(global int *out, global const int *x) {
    int value = x[get_global_id(0)], one = 1;
    __asm__ volatile("" ::: "memory");
    __asm__("" : "+r"(value));
    __asm__("" : "+r"(value), "+r"(one));
    out[get_global_id(0)] = 3 * value + one;
}

constant int factors[] = {1, 1};
extern constant int other_factors[2] __attribute__((alias("factors")));

int add_id(int x) {
    return x * other_factors[x & 1] + get_global_id(0);
}
int other_name(int x) __attribute__((alias("add_id")));

kernel void aliases(global int *out, global const int *x) {
    out[get_global_id(0)] = other_name(x[get_global_id(0)]);
}

__attribute__((cold, noinline, nodebug)) int add_id_rarely(int x) {
    return x + get_global_id(0);
}

kernel void never_inlined(global int *out, global const int *x) {
    out[get_global_id(0)] = add_id_rarely(x[get_global_id(0)]);
}

__attribute__((optnone)) kernel void never_optimized(global int *out, global const int *x) {
    out[get_global_id(0)] = add_id(x[get_global_id(0)]);
}

int nowhere_defined(void);

__attribute__((used)) int never_called(void) {
    return get_local_id(0) + nowhere_defined();
}

__attribute__((annotate("note"))) kernel void annotated(global int *out, global const int *x) {
    out[get_global_id(0)] = add_id(x[get_global_id(0)]);
}

kernel void wide_conversions(global int *out, global const int *x) {
    int value = x[get_global_id(0)];
    _BitInt(128) with_sign = 2 * (float)((_BitInt(128))value << 70);
    unsigned _BitInt(128) without = 4 * (float)((unsigned _BitInt(128))abs(value) << 70);
    out[get_global_id(0)] = (int)(with_sign >> 70) + (int)(without >> 70);
}
