// Functions with barriers whose calls share one copy, and barriers behind so many branches that their joins are cut.
/* test
x = random(uint32, (4, 64))
steps = array([1, 0, 2, 1, 0, 1, 1, 0, 3, 1, 1, 0], int32)

def turn(values, distance):
    return values * uint32(3) + roll(values, -distance, 1)

def twice(values, step):
    kept = values * uint32(7)
    values = turn(values, 1)
    for k in range(steps[step]):
        values = turn(values, 2 + k) ^ kept
    return values + kept

def launch(name):
    out = x.copy()
    run(name, 256, 64, out, steps)
    return out

for options in "-cl-std=CL2.0", "-cl-std=CL2.0 -cl-opt-disable":
    build(options)
    nested = twice(turn(twice(x, 0), 5), 2) + twice(x, 1)
    expect(launch("nested"), nested)
    expect(launch("summed"), x + x.sum(1, uint32)[:, None] + (x ^ 5).sum(1, uint32)[:, None])

    branched = x
    for step in range(12):
        branched = (turn(branched, step) if steps[step] else branched) + uint32(step)
    expect(launch("behind_branches"), branched)
*/
#define KEPT __attribute__((noinline))
#define KERNEL(name) kernel void name(global uint *values, global const int *steps)
#define OWN values[get_global_id(0)]

void turn_inlined(private uint *value, local uint *row, int distance) {
    row[get_local_id(0)] = *value;
    barrier(CLK_LOCAL_MEM_FENCE);
    *value = *value * 3 + row[(get_local_id(0) + distance) % 64];
    barrier(CLK_LOCAL_MEM_FENCE);
}

KEPT void turn(private uint *value, local uint *row, int distance) {
    turn_inlined(value, row, distance);
}

KEPT uint twice(uint value, local uint *row, int count) {
    uint kept = value * 7;
    turn(&value, row, 1);
    for (int k = 0; k < count; k++) {
        turn(&value, row, 2 + k);
        value ^= kept;
    }
    return value + kept;
}

KERNEL(nested) {
    local uint row[64];
    uint value = twice(OWN, row, steps[0]);
    turn(&value, row, 5);
    OWN = twice(value, row, steps[2]) + twice(OWN, row, steps[1]);
}

KEPT uint sum(uint value) {
    return work_group_reduce_add(value);
}

KERNEL(summed) {
    OWN += sum(OWN) + sum(OWN ^ 5);
}

#define STEP(step)                       \
    if (steps[step])                     \
        turn_inlined(&value, row, step); \
    value += step;
#define FOUR(step) STEP(step) STEP(step + 1) STEP(step + 2) STEP(step + 3)

KERNEL(behind_branches) {
    local uint row[64];
    uint value = OWN;
    FOUR(0) FOUR(4) FOUR(8) OWN = value;
}
