// Asynchronous copies, plain and strided, to and from local memory.
/* test
for name, dtype, width in ("uchar", uint8, 1), ("short3", int16, 4), ("ulong2", uint64, 2):
    build(f"-DT={name}")
    x, out = random(dtype, (3, 50, 3, width)), zeros((3, 3, 50, width), dtype)
    run("copy", (18, 2), (6, 2), out, x)
    expect(out[:, 0], x.reshape(3, 150, width)[:, :50])
    scattered = out[:, 1:].reshape(3, 50, 2, width)
    expect(scattered[:, :, 0], x[:, :, 0])
    expect(scattered[:, :, 1], 0)
*/
kernel void copy(global T *out, global const T *x) {
    local T plain[50], gathered[50];
    x += 150 * get_group_id(0);
    out += 150 * get_group_id(0);
    prefetch(x, 150);
    event_t events[2] = {async_work_group_copy(plain, x, 50, 0), async_work_group_strided_copy(gathered, x, 50, 3, 0)};
    wait_group_events(2, events);
    event_t event = async_work_group_copy(out, plain, 50, 0);
    async_work_group_strided_copy(out + 50, gathered, 50, 2, event);
    wait_group_events(1, &event);
}
