// A block's function is inlined, but its address lives on.
/* test
for options in "", "-cl-opt-disable":
    build(f"-cl-std=CL2.0 {options}")
    out = zeros(64, int32)
    run("asks_for_its_id", 64, 16, out, 7)
    expect(out, arange(64) + 7)
    run("shares_within_group", 64, 16, out)
    expect(out, arange(64) ^ 1)
*/
kernel void asks_for_its_id(global int *out, int more) {
    int (^id)(void) = ^{
      return (int)get_global_id(0);
    };
    int (^sum)(void) = ^{
      return (int)get_global_id(0) + more;
    };
    void (^never_called)(void) = ^{
      barrier(CLK_LOCAL_MEM_FENCE);
    };
    out[id()] = sum();
}

kernel void shares_within_group(global int *out) {
    local int ids[16];
    local int *shared = ids;
    int (^neighbour)(int) = ^(int own) {
      shared[get_local_id(0)] = own;
      barrier(CLK_LOCAL_MEM_FENCE);
      return shared[get_local_id(0) ^ 1];
    };
    out[get_global_id(0)] = neighbour(get_global_id(0));
}
