// A buffer that is declared const may still be written, by each of these ways.
/* test
for way in range(8):
    build(f"-DWAY={way}")
    both, out = zeros(200, int32), zeros(100, int32)
    run("sees_its_own_write", 100, None, out, both, both)
    expect(out, 5, what=f"way {way}")
    expect(both, [5, 0] * 100, what=f"way {way}")
*/
typedef struct {
    global int *pointer;
} holder;

global int *stripped(global const int *pointer) {
    return (global int *)pointer;
}

void point(global int **variable, global const int *pointer) {
    *variable = (global int *)pointer;
}

void write_five(global const int *pointer) {
    global int *copy = (global int *)pointer, *other;
    holder held;
#if WAY == 0
    *copy = 5;
#elif WAY == 1
    *stripped(pointer) = 5;
#elif WAY == 2
    point(&other, pointer);
    *other = 5;
#elif WAY == 3
    held.pointer = copy;
    *held.pointer = 5;
#elif WAY == 4
    vstore2((int2)(5, 0), 0, copy);
#elif WAY == 5
    atomic_add(copy, 5);
#elif WAY == 6
    *(global int *)(size_t)pointer = 5;
#else
    global int **alias = &other;
    other = copy;
    **alias = 5;
#endif
}

kernel void sees_its_own_write(global int *out, global const int *first, global const int *second) {
    size_t i = get_global_id(0);
    int before = second[2 * i];
    write_five(first + 2 * i);
    out[i] = second[2 * i] - before;
}
