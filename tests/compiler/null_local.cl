// The first local variable is not null, and a null pointer stays null when it becomes generic.
/* test
build("-cl-std=CL2.0")
out = zeros((64, 3), int32)
run("reads_if_given", 64, 64, out, local(4))
expect(out, [[-1, -1, 1] if i % 2 else [7, 7, 1] for i in range(64)])
*/
int read_generic(int *maybe) {
    return maybe ? *maybe : -1;
}

kernel void reads_if_given(global int *out, local int *scratch) {
    local int first;
    size_t i = get_local_id(0);
    if (i == 0)
        first = 7;
    barrier(CLK_LOCAL_MEM_FENCE);
    local int *maybe = i % 2 ? NULL : &first;
    out[3 * i] = maybe ? *maybe : -1;
    out[3 * i + 1] = read_generic(maybe);
    out[3 * i + 2] = scratch != NULL;
}
