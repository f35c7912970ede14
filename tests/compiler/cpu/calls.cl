// Functions that stay functions: their masks, their arguments' shapes, and the memory that they are handed.
/* test
n = 203
x = random(int32, 256, -1000, 1000)
ids = arange(256)

def launch(name, *arguments, size=256, group=64):
    out = zeros(256, int32)
    run(name, size, group, out, x, *arguments)
    return out

def digit_sums(values):
    return array([sum(map(int, str(abs(value)))) for value in values])

for options in "-cl-std=CL2.0", "-cl-std=CL2.0 -cl-opt-disable":
    build(options)
    expect(launch("masks", size=n, group=None), where(ids < n, where(x > 0, digit_sums(x), -digit_sums(x + 1)), 0))
    expect(launch("patterns", 7), x[7] + x + x[ids ^ 1] + x[abs(x) % 256] + x[255 - ids] + x[ids // 2])
    expect(launch("queries"), ids * 1000 + ids % 64 + 4)
    expect(launch("values"), where(x > 0, 10 * x + 6, 0) + 2 * x + 3)

    rows = x[:, None] + arange(8)
    expect(launch("private_rows", 3), (rows[:, 3:] ** 2).sum(1) + rows[:, :3].sum(1) + 8 * 5)
    expect(launch("two_arrays"), where(x & 1, 3 * x + 100, 3 * x + 200))
    expect(launch("same_array_twice"), 4 * x)
    if queue.device.type & cl.device_type.CPU:  # a GPU faults on a misaligned store
        expect(launch("odd_bytes", 1), (x & ~0xFFFF00) | 0x020100)
    expect(launch("odd_bytes", 2), (x & 0xFFFF) | 0x02010000)
    expect(launch("optional"), where(x > 0, 2 * x, x - 1))
    expect(launch("returned"), x + where(x & 1, 10, 20))
    expect(launch("any_space"), 3 * x + 3)
    expect(launch("across_barrier"), 2 * x.reshape(-1, 64)[:, ::-1].ravel() + 2 * x)

    total = zeros(2, int32)
    run("locked", 256, 64, total, x)
    expect(total, [0, x.sum()])
*/
#define KEPT __attribute__((noinline))
#define KERNEL(name, ...) kernel void name(global int *out, global const int *x, ##__VA_ARGS__)
#define I get_global_id(0)

KEPT int digit_sum(int value) {
    int sum = 0;
    for (value = abs(value); value; value /= 10)
        sum += value % 10;
    return sum;
}

KEPT void store_unless_positive(global int *to, int value) {
    if (value > 0)
        return;
    *to = -digit_sum(value + 1);
}

KERNEL(masks) {
    if (x[I] > 0)
        out[I] = digit_sum(x[I]);
    store_unless_positive(out + I, x[I]);
}

KEPT int element(global const int *from, int index) {
    return from[index];
}

KERNEL(patterns, int same) {
    int i = I;
    out[i] = element(x, same) + element(x, i) + element(x + (i ^ 1), 0) + element(x, abs(x[i]) % 256) +
             element(x + 255, -i) + element(x, i / 2);
}

KEPT int inner_place(void) {
    return get_local_id(0) + get_num_groups(0);
}

KEPT int place(void) {
    return 1000 * get_global_id(0) + inner_place();
}

KERNEL(queries) {
    out[I] = place();
}

typedef struct {
    int2 pair;
    char flag;
} record;

KEPT bool is_positive(int value) {
    return value > 0;
}

KEPT int4 scaled(int4 vector, bool doubles) {
    return doubles ? 2 * vector : 0;
}

KEPT record advanced(record given) {
    given.pair += (int2)(1, 2);
    return given;
}

KERNEL(values) {
    int own = x[I];
    int4 twice = scaled((int4)(own, 2 * own, own + 1, own + 2), is_positive(own));
    record first = {own, 0}, second = advanced(first);
    out[I] = twice.x + twice.y + twice.z + twice.w + second.pair.x + second.pair.y + first.pair.x - own;
}

KEPT void square(private int *from, private const int *end) {
    for (; from < end; from++)
        *from *= *from;
}

KEPT int sum_with_own_array(private const int *row, int count) {
    int own[8], sum = 0;
    for (int k = 0; k < count; k++)
        own[k] = row[k] + 5;
    while (count--)
        sum += own[count];
    return sum;
}

KERNEL(private_rows, int first) {
    int row[8];
    for (int k = 0; k < 8; k++)
        row[k] = x[I] + k;
    square(row + first, row + 8);
    out[I] = sum_with_own_array(row, first + 5);
}

KEPT void add(int *to, const int *from, int more) {
    *to += *from + more;
    to[1] = *from;
}

KERNEL(two_arrays) {
    int a[2] = {x[I], 100}, b[3] = {7, x[I], 200}, *chosen = x[I] & 1 ? a : b + 1, own = x[I];
    add(chosen, &own, chosen[1]);
    out[I] = chosen[0] + chosen[1];
}

KERNEL(same_array_twice) {
    int a[2] = {x[I], 0};
    add(a, a, 0);
    out[I] = a[0] + a[1];
}

KEPT void store_short(private ushort *to) {
    *to = 0x0201;
}

KERNEL(odd_bytes, int offset) {
    int words[2] = {x[I], 0};
    store_short((private ushort *)words + 2);
    store_short((private ushort *)((private char *)words + offset));
    out[I] = words[0] + words[1] - 0x0201;
}

KEPT int maybe_copy(private int *copy, int value) {
    if (copy)
        *copy = value;
    return value;
}

KERNEL(optional) {
    int copy = -1;
    maybe_copy(0, 5);
    int value = maybe_copy(x[I] > 0 ? &copy : 0, x[I]);
    out[I] = value + copy;
}

KEPT private int *pick(private int *pair, int which) {
    return pair + which;
}

KERNEL(returned) {
    int pair[2] = {20, 10};
    *pick(pair, x[I] & 1) += x[I];
    out[I] = pair[x[I] & 1];
}

KEPT void increment(int *anywhere) {
    ++*anywhere;
}

KERNEL(any_space) {
    local int shared[64];
    int own = x[I], t = get_local_id(0);
    shared[t] = out[I] = own;
    increment(&own);
    increment(shared + t);
    increment(out + I);
    out[I] += own + shared[t];
}

KEPT void double_into(private int *to, int value) {
    *to = 2 * value;
}

KEPT int mirrored(local int *shared, int value) {
    int doubled;
    double_into(&doubled, value);
    shared[get_local_id(0)] = doubled;
    barrier(CLK_LOCAL_MEM_FENCE);
    return shared[63 - get_local_id(0)];
}

KERNEL(across_barrier) {
    local int shared[64];
    int own;
    double_into(&own, x[I]);
    out[I] = mirrored(shared, x[I]) + own;
}

KEPT bool try_to_lock(global int *lock) {
    return atomic_cmpxchg(lock, 0, 1) == 0;
}

KEPT void unlock(global int *lock) {
    atomic_xchg(lock, 0);
}

kernel void locked(global int *total, global const int *x) {
    while (!try_to_lock(total))
        continue;
    ((volatile global int *)total)[1] += x[I];
    unlock(total);
}
