// printf's conversions, and its result in divergent code.
/* test
expect(run("formats", 1, None, 0), [
    "plain 100%",
    "-5 4294967291   +7 0x1f 017 00042 251 -9000000000 fffffffffffffffb",
    "1.500000 1.50e+00 0.1 0x1.8p+0 inf",
    "A|  text|te    |second",
    "1.0,2.5,-3.0,4.0 0xfe,0x1 -1,2,3 0.25,8",
    "chosen 3",
])
results = full(70, 5, int32)
expect(sorted(run("divergent", 70, None, results)), sorted(f"item {i}" for i in range(0, 70, 3)))
expect(results, where(arange(70) % 3, 5, 0))
*/
kernel void formats(int zero) {
    printf("plain 100%%\n");
    printf("%d %u %+4i %#x %#o %.5d %hhu %ld %lx\n", -5, -5, 7, 31, 15, 42, (uchar)-5, -9000000000L, -5L);
    printf("%f %.2e %g %a %f\n", 1.5f, 1.5f, 0.1, 1.5f, INFINITY);
    printf("%c|%6s|%-6.2s|%s\n", 'A', "text", "text", zero ? "first" : "second");
    printf("%.1v4hlf %#v2hhx %v3hd %v2lg\n", (float4)(1, 2.5f, -3, 4), (uchar2)(254, 1), (short3)(-1, 2, 3),
           (double2)(0.25, 8));
    printf(zero ? "%s\n" : "%s %d\n", "chosen", 3);
}

kernel void divergent(global int *results) {
    int i = get_global_id(0);
    if (i % 3 == 0)
        results[i] = printf("item %d\n", i);
}
