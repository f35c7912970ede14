// All kernels and all their variants see the same variables, and each build starts them afresh.
/* test
build("-cl-std=CL3.0")
out = zeros(4, int32)
run("count", 100, None, 1)
run("count", 64, 16, 2)
run("report", 1, None, out)
expect(out, [5 + 100 + 128, 30, 1, 0])
run("report", 1, 1, out)
expect(out, [5 + 100 + 128, 30, 2, 0])

build("-cl-std=CL3.0")
run("report", 1, None, out)
expect(out, [5, 30, 1, 0])

build("-cl-std=CL2.0", "kernel void with_block(global int *out) { out[^{ return get_global_id(0); }()] = *last; }")
for place in 2, 1, 0:
    run("step_back", 1, None, out)
    expect(out[:3], [place, 10 * place + 10, 1])
run("with_block", 4, None, out)
expect(out, 10)
*/
global int counter = 5;
global int *global where = &counter;
constant int table[] = {10, 20, 30};
constant int *global last = &table[2];
global char aligned[3] __attribute__((aligned(8192)));

kernel void count(int step) {
    atomic_add(where, step);
}

kernel void report(global int *out) {
    static global int calls;
    global char *volatile address = aligned;
    out[0] = counter;
    out[1] = *last;
    out[2] = ++calls;
    out[3] = (size_t)address % 8192;
}

/* A constant has one address, too. */
global const int limit = 9;
global const int *global bound = &limit;

kernel void step_back(global int *out) {
    out[0] = last - table;
    out[1] = *last;
    out[2] = bound == &limit;
    last -= last != table;
}
