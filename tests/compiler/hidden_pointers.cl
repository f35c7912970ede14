// However a pointer comes about, it may lead into an argument's buffer.
/* test
for way in range(5):
    build(f"-cl-std=CL3.0 -fno-strict-aliasing -DWAY={way}")
    data = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=zeros(100, int32))
    out, address = zeros(100, int32), zeros(1, uint64)
    run("note_address", 1, None, address, data)
    if way == 4:
        build(f"-cl-std=CL3.0 -DWAY=4 -DADDRESS={address[0]}UL")
    run("sees_its_own_write", 100, None, out, data, address)
    expect(out, 5, what=f"way {way}")
*/
kernel void note_address(global ulong *address, global int *data) {
    *address = (ulong)data;
}

void fill(private void *variable, ulong value) {
    *(private ulong *)variable = value;
}

kernel void sees_its_own_write(global int *out, global int *data, global ulong *address) {
    global int *pointer = 0;
#if WAY == 0
    *(ulong *)&pointer = *address;
#elif WAY == 1
    __builtin_memcpy(&pointer, address, sizeof pointer);
#elif WAY == 2
    fill(&pointer, *address);
#elif WAY == 3
    pointer = __atomic_load_n((global int *global *)address, __ATOMIC_RELAXED);
#elif defined ADDRESS
    pointer = (global int *)ADDRESS;
#endif
    size_t i = get_global_id(0);
    int before = data[i];
    pointer[i] = 5;
    out[i] = data[i] - before;
}
