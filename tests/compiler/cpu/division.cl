// Integer division, which never traps, by divisors that lanes share or not.
/* test
d = random(int32, 1000, -3, 4)
x = random(int32, 1000)
x[d == -1] = 77
quotient = lambda a, b: (abs(a.astype(int64)) // maximum(abs(b), 1) * sign(a) * sign(b)).astype(int32)
out = zeros(1000, int32)
run("guarded", 1000, None, out, x, d)
expect(out, where(d != 0, quotient(x, d), -5))

wide = zeros(1000, int64)
run("guarded_wide", 1000, None, wide, x, d)
expect(wide, where(d != 0, quotient(x, d), -5))

run("uniform_in_dead_branch", 1000, None, out, 0)
expect(out, arange(1000))

# The quotients are unspecified, but the kernel goes on.
for divisor in 0, -1:
    done = zeros(1000, int32)
    run("unguarded", 1000, None, out, wide, done, full(1000, divisor, int32), divisor, -(2**31))
    expect(done, 1)

for divisor in 1, 2, 3, 7, 1000, 65536, 65537, 2**31 - 1, 2**31, 2**31 + 1, 2**32 - 1:
    u = random(uint32, 1000)
    u[:500] = u[:500] // divisor * divisor - arange(500) % 2
    rest = zeros(1000, uint32)
    run("by_uniform", 1000, None, rest, u, uint32(divisor))
    expect(rest, u % divisor + u // divisor)

x[:3] = -(2**31), 2**31 - 1, 0
for divisor in 1, -2, 7, -1000, 2**31 - 1, -(2**31):
    run("by_signed", 1000, None, out, x, divisor)
    whole = quotient(x, full(1000, divisor, int64))
    expect(out, whole * 3 + (x - whole * int32(divisor)))

for divisor in 1, -7, 300, 2**32, -(2**40), -(2**63):
    wide[:] = -1
    run("id_by_wide", 1000, None, wide, int64(divisor))
    expect(wide, [i // abs(divisor) * (1 if divisor > 0 else -1) * 1000 + i % abs(divisor) for i in range(1000)])
*/
kernel void guarded(global int *out, global const int *x, global const int *d) {
    int i = get_global_id(0);
    out[i] = d[i] ? x[i] / d[i] : -5;
}

kernel void guarded_wide(global long *out, global const int *x, global const int *d) {
    int i = get_global_id(0);
    out[i] = d[i] ? (long)x[i] * 4 / d[i] / 4 : -5;
}

kernel void uniform_in_dead_branch(global int *out, int zero) {
    int i = get_global_id(0);
    out[i] = i > 5000 ? 100 / zero : i;
}

kernel void unguarded(global int *out, global long *wide, global int *done, global const int *d, int same, int least) {
    int i = get_global_id(0);
    out[i] = least / d[i] + least % same + least / same + i / same;
    wide[i] = ((long)least << 32) / d[i] + ((long)least << 32) % same;
    done[i] = 1;
}

kernel void by_uniform(global uint *out, global const uint *x, uint divisor) {
    int i = get_global_id(0);
    out[i] = x[i] % divisor + x[i] / divisor;
}

kernel void by_signed(global int *out, global const int *x, int divisor) {
    int i = get_global_id(0);
    out[i] = (uint)(x[i] / divisor) * 3 + x[i] % divisor;
}

kernel void id_by_wide(global long *out, long divisor) {
    long i = get_global_id(0) & 1023;
    out[i] = i / divisor * 1000 + i % divisor;
}
