// A struct whose address goes to kept functions: the fields that they only read, and those that only seem so.
/* test
x = random(int32, 256, -1000, 1000)
ids = arange(256)

def launch(name, *arguments):
    out = zeros(256, int32)
    run(name, 256, 64, out, x, *arguments)
    return out

expect(launch("changed_between_calls"), 3 * x + 5 * x[ids ^ 1] + where(x > 0, 7 * x, 0))
expect(launch("written_below", 0), 2 * x)
expect(launch("written_below", 1), x + x[0])
expect(launch("overlapping"), (x & 0xFFFF) + x + (x & ~0xFF))
expect(launch("inner_struct"), 2 * x + 3 * x)
expect(launch("two_offsets"), 2 * x + 3 * x[ids ^ 1])
expect(launch("indexed", 1), x + 9)
*/
#define KEPT __attribute__((noinline))
#define KERNEL(name, ...) kernel void name(global int *out, global const int *x, ##__VA_ARGS__)
#define I get_global_id(0)

typedef struct {
    global const int *data;
    int index, factor, sum;
} context;

KEPT int element(const context *c) {
    return c->data[c->index];
}

KEPT void accumulate(context *c) {
    c->sum += c->factor * element(c);
}

KERNEL(changed_between_calls) {
    context c = {x, I, 3};
    accumulate(&c);
    c.index ^= 1, c.factor = 5;
    accumulate(&c);
    if (x[I] > 0) {
        c.index = I, c.factor = 7;
        accumulate(&c);
    }
    out[I] = c.sum;
}

KEPT void rewind_if(context *c, int flag) {
    if (flag)
        c->index = 0;
}

KERNEL(written_below, int flag) {
    context c = {x, I, 1};
    accumulate(&c);
    rewind_if(&c, flag);
    accumulate(&c);
    out[I] = c.sum;
}

typedef struct {
    int whole, cleared;
} pair;

KEPT int low_half_and_whole(pair *p) {
    *(uchar *)&p->cleared = 0;
    return *(ushort *)&p->whole + p->whole;
}

KERNEL(overlapping) {
    pair p = {x[I], x[I]};
    int sum = low_half_and_whole(&p);
    out[I] = sum + p.cleared;
}

typedef struct {
    context first, second;
} contexts;

KEPT int scaled(const context *c) {
    return c->factor * c->data[c->index];
}

KEPT int first_and_second(const contexts *both) {
    return both->first.factor * both->first.data[I] + scaled(&both->second);
}

KERNEL(inner_struct) {
    contexts both = {{x, 0, 2}, {x, I, 3}};
    out[I] = first_and_second(&both);
}

KERNEL(two_offsets) {
    contexts both = {{x, I, 2}, {x, I ^ 1, 3}};
    out[I] = scaled(&both.first) + scaled(&both.second);
}

KEPT int set_and_read(pair *p, int which) {
    ((int *)p)[which] = 9;
    return p->whole + p->cleared;
}

KERNEL(indexed, int which) {
    pair p = {x[I], 1};
    out[I] = set_and_read(&p, which);
}
