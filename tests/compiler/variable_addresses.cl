// Initial values and tables that hold the addresses of program-scope variables, some in a cycle.
/* test
for options in "", "-cl-opt-disable":
    build(f"-cl-std=CL2.0 {options}")
    out = zeros(8, int32)
    run("choose", 8, None)
    run("walk", 8, None, out)
    expect(out, [1 + 6, 2 + 6, 3 + 4, 1 + 6, 2 + 6, 3 + 4, 1 + 6, 2 + 6])
    run("unpack", 1, None, out)
    expect(out[:4], [ord("x"), 2 + 6, ord("i"), 0])
*/
typedef struct node {
    int value;
    global struct node *next;
} node;

extern global node first;
global node third = {3, &first};
global node second __attribute__((aligned(4096))) = {2, &third};
global node first = {1, &second};

global struct __attribute__((packed)) {
    char letter;
    global int *number;
    constant char *words[2];
} packed = {'x', &second.value, {"ho", "hi"}};

global int large[1 << 20];
global int *global nowhere = NULL;
int *global pair[2] = {(global int *)NULL, large};

__attribute__((noinline)) global node *by_switch(int index) {
    switch (index) {
    case 0:
    case 3:
    case 6:
        return &first;
    case 1:
    case 4:
    case 7:
        return &second;
    default:
        return &third;
    }
}

kernel void choose(void) {
    global node *by_table[] = {&first, &second, &third};
    atomic_inc(&by_table[get_global_id(0) % 3]->value);
    atomic_inc(&by_switch(get_global_id(0))->value);
}

kernel void walk(global int *out) {
    global node *at = &first;
    for (size_t step = 0; step < get_global_id(0); step++)
        at = at->next;
    out[get_global_id(0)] = at->value;
}

kernel void unpack(global int *out) {
    out[0] = packed.letter;
    out[1] = *packed.number;
    out[2] = packed.words[1][1];
    out[3] = large[out[0] << 10] + (size_t)first.next % 4096 + (nowhere || pair[0] || pair[1] != large);
}
