// Branches and loops that lanes take differently.
/* test
x = random(int32, 1000, 0, 40)
out = zeros(1000, int32)
run("join", 1000, None, out, x, 3, 9)
expect(out, where(x % 3 == 0, 3, where(x % 3 == 1, 9, 12)))

run("leave_loop", 1000, None, out, x, 30)
expect(out, where(x < 30, x * (x - 1) // 2 * 100 + x, 435 * 100 + 30))

def walk(limit):
    for a in range(6):
        for b in range(6):
            if b == limit % 4 + a:
                break
            if a * b > limit:
                return a * 10 + b
    return -1
run("leave_two_loops", 1000, None, out, x, 6)
expect(out, [walk(limit) for limit in x])

out = zeros(1000, int32)
run("leave_even_loops", 1000, None, out, x, 4)
expect(out, where(x < 16, x + 1, -16))

def bounce(n):
    total, at_second = 0, n & 1
    while True:
        total = total if at_second else total * 3 + 1
        total, at_second, n = total + n, 0, n - 7
        if n <= 0:
            return total
run("irreducible", 1000, None, out, x)
expect(out, [bounce(n) for n in x])

run("empty_mask", 1000, None, out, x, 1 << 28)
expect(out, x)

reals = where(x < 20, x, 1e30).astype(float32)
run("poison_in_mask", 1000, None, out, reals, x * 0 + 4)
expect(out, where(x < 20, where(x > 4, 2, 1), 0))

out = zeros(1000, int32)
run("leave_too_late", 1000, None, out, x, array([5, 8, 2], uint32))
expect(out, where(x % 5 == 0, 12, 0))
*/
kernel void join(global int *out, global const int *x, int a, int b) {
    int i = get_global_id(0), value;
    switch (x[i] % 3) {
    case 0:
        value = a;
        break;
    case 1:
        out[i] = -1;
        value = b;
        break;
    default:
        value = a + b;
    }
    out[i] = value;
}

/* Inside the loop `k` and `sum` are the same in every lane; after it they are not. */
kernel void leave_loop(global int *out, global const int *x, int n) {
    int i = get_global_id(0), k, sum = 0;
    for (k = 0; k < n && k != x[i]; k++)
        sum += k;
    out[i] = sum * 100 + k;
}

kernel void leave_two_loops(global int *out, global const int *x, int n) {
    int i = get_global_id(0);
    for (int a = 0; a < n; a++) {
        for (int b = 0; b < n && b != x[i] % 4 + a; b++) {
            if (a * b > x[i]) {
                out[i] = a * 10 + b;
                return;
            }
        }
    }
    out[i] = -1;
}

kernel void irreducible(global int *out, global const int *x) {
    int i = get_global_id(0), n = x[i], total = 0;
    if (n & 1)
        goto second;
first:
    total = total * 3 + 1;
second:
    total += n;
    if ((n -= 7) > 0)
        goto first;
    out[i] = total;
}

/* No lane takes the branch, and its uniform accesses and its loop would be fatal. */
kernel void empty_mask(global int *out, global int *x, int far) {
    int i = get_global_id(0), value = x[i];
    if (value < 0)
        value = x[far];
    if (value < -1)
        x[-far] = 1;
    if (value < -2)
        for (int k = 1; k != far; k += 2)
            value ^= k;
    out[i] = value;
}

/* In the inactive lanes the conversion is out of range. */
kernel void poison_in_mask(global int *out, global const float *x, global const int *limit) {
    int i = get_global_id(0);
    out[i] = 0;
    if (x[i] < 20) {
        out[i] = 1;
        if ((int)x[i] > limit[i])
            atomic_inc(&out[i]);
    }
}

// Both loops are uniform but for the return. A lane that took it must stay away from the inner one's later rounds.
kernel void leave_even_loops(global int *out, global const int *x, int rounds) {
    int i = get_global_id(0), step = 0;
    for (int a = 0; a < rounds; a++) {
        for (int b = 0; b < rounds; b++) {
            out[i]++;
            if (step++ == x[i])
                return;
        }
    }
    out[i] = -out[i];
}

// LLVM sees late that no lane reaches the jump. The flag that it would leave with is then poison, under an empty mask.
kernel void leave_too_late(global int *out, global const int *x, global const uint *rounds) {
    int i = get_global_id(0), value = x[i], count = 0;
    for (uint round = 0; round < rounds[2]; round++) {
        if (value % 5 != 0)
            continue;
        for (uint a = 0; a < rounds[0] % 2 + 2; a++) {
            for (uint b = 0; b < rounds[1] % 2 + 2; b++) {
                count++;
                if (b > 8 && value == a) {
                    out[i] = -100;
                    goto next;
                }
            }
        }
    next:;
    }
    out[i] += count;
}
