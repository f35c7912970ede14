// The members of a sub-group function are the work-items that the control flow brings there.
/* test
for size in 8, 16, 32:
    build(f"-cl-std=CL3.0 -DSIZE={size}")
    x = random(int32, (256 // size, size), 0, 8)

    def check(name, takes_part):
        out = zeros(x.shape, uint32)
        run(name, 256, 128, out, x)
        bits = (takes_part * (1 << arange(size))).sum(1, keepdims=True)
        expect(out, takes_part * bits)

    check("after_return", x > 2)
    check("in_branch", x & 1 == 0)
    check("after_partial_join", x != 3)
    check("falling_through", (x == 1) | (x == 2) | (x == 5))
    check("after_one_exit", x < 4)
    check("in_last_round", x == x.max(1, keepdims=True))

    sizes = zeros((256, 3), int32)
    run("sizes", (32, 8), (16, 4), sizes)
    expect(sizes, [size, size, 64 // size])
*/
#define KERNEL(name)                                                                                            \
    __attribute__((intel_reqd_sub_group_size(SIZE))) kernel void name(global uint *out, global const int *values)
#define OWN values[get_global_id(0)]
#define VOTE out[get_global_id(0)] = sub_group_ballot(1).x

KERNEL(after_return) {
    if (OWN <= 2)
        return;
    VOTE;
}

KERNEL(in_branch) {
    if (OWN & 1)
        out[get_global_id(0)] = sub_group_non_uniform_reduce_min(0u);
    else
        VOTE;
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
}

KERNEL(after_partial_join) {
    if (OWN & 1) {
        out[get_global_id(0)] = sub_group_non_uniform_reduce_and(0u);
        if (OWN == 3)
            goto end;
    }
    VOTE;
end:
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
}

KERNEL(falling_through) {
    switch (OWN) {
    case 1:
        VOTE;
    case 2:
    case 5:
        VOTE;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
}

KERNEL(after_one_exit) {
    for (int round = 0; round != OWN; round++)
        if (round == 3)
            goto end;
    VOTE;
end:
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
}

KERNEL(in_last_round) {
    int last = sub_group_reduce_max(OWN);
    for (int round = 0; round <= OWN; round++)
        if (round == last)
            VOTE;
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
}

__attribute__((intel_reqd_sub_group_size(SIZE))) kernel void sizes(global int *out) {
    int3 found = {get_max_sub_group_size(), sub_group_reduce_add(1), work_group_reduce_add(sub_group_elect() != 0)};
    vstore3(found, get_global_linear_id(), out);
}
