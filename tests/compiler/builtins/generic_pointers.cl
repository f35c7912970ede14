// A generic pointer knows its address space, which may differ between work-items.
/* test
build("-cl-std=CL3.0")
spaces = zeros((30, 4), int32)
run("locate", 30, 10, spaces)
expect(spaces, [[1, 0, 0, 7], [0, 1, 0, 7], [0, 0, 1, 7]] * 10)
*/
kernel void locate(global int4 *spaces) {
    local int shared[10];
    int own, i = get_global_id(0);
    int *pointer = i % 3 == 0 ? (int *)(spaces + i) : i % 3 == 1 ? (int *)(shared + get_local_id(0)) : (int *)&own;
    *pointer = 7;
    spaces[i] = (int4)(to_global(pointer) != NULL, to_local(pointer) != NULL, to_private(pointer) != NULL, *pointer);
}
