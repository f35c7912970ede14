// Constants and pointers may leave their address space out, as on NVIDIA's compiler.
/* test
i = arange(64)
for standard in "CL1.2", "CL2.0", "CL3.0", "CLC++2021":
    build(f"-cl-std={standard} -Werror -DPOINTERS")
    out = zeros(64, int32)
    run("constants", 64, None, out)
    expect(out, 3 * array([1, 2, 4, 8])[i % 4] + array([100, 200])[i % 2] + 7000)

    data, count = i.astype(int32), zeros(2, int32)
    run("pointers", 64, 64, out, data, count)
    expect(out, (i + 2) + (63 - i) * 10 + 100 + 4)
    expect(count, [64, 64])

    run("arrays", 64, 64, out, data)
    expect(out, (i + 2) + 3 + 1 + 2 + (i + 2) + 5)

for options in "", "-cl-fast-relaxed-math -Werror", "-cl-std=CLC++":
    build(options)
    missing = zeros(64, float32)
    run("not_a_number", 64, None, missing)
    expect(missing, array([nan, nan, 1, inf])[i % 4])
*/
const float gain = 3, unused = 4;
extern const int powers[4];
const int powers[4] = {1, 2, 4, 8};
static const struct {
    int first;
    short second;
} settings = {7000, 1};

int hundreds(int i) {
    static const int table[] = {100, 200};
    return table[i % 2];
}

kernel void constants(global int *out) {
    int i = get_global_id(0);
    out[i] = gain * powers[i % 4] + hundreds(i) + settings.first;
}

constant float gap = NAN;
constant float gaps[] = {NAN, -NAN, 1, INFINITY};
constant double2 wide_gap = (double2)(NAN, 0);

kernel void not_a_number(global float *out) {
    int i = get_global_id(0);
    out[i] = i % 8 == 0 ? gap : i % 8 == 1 ? (float)wide_gap.x : gaps[i % 4];
}

#ifdef POINTERS
int get(const int *pointer) {
    return *pointer;
}

typedef struct {
    int *cell;
} holder;

kernel void pointers(global int *out, global int *data, global int *count) {
    local int shared[64];
    int i = get_global_id(0), own = 100;
    int *cell = (int *)((char *)data + 4 * i);
    *cell += 2;
    holder held = {shared + i};
    vstore2((int2)(0), 0, (int *)out + i / 2 * 2);
    *held.cell = i * 10;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    out[i] = get(data + i) + get(shared + 63 - i) + get(&own) + get(powers + 2);
    atomic_inc((int *)count);
    atomic_inc(count + 1);
}

typedef int pair[2];

int first(const int[]);
int first(const int *values) {
    return values[0];
}

int corner(int unused, int rows[][2]) {
    return rows[1][0];
}

int sum(const pair values) {
    return values[0] + values[1];
}

int named(global int far[1], private int near[1]) {
    return far[0] + near[0];
}

kernel void arrays(global int *out, global int *data) {
    int i = get_global_id(0), rows[2][2] = {{1, 2}, {3, 4}}, five = 5;
    int *anywhere = data + i, (*table)[2] = rows;
    out[i] = first(anywhere) + corner(0, table) + sum(powers) + named(data + i, &five);
}
#endif
