// The device's clock never runs backwards.
/* test
only_on_cpu()
build("-cl-std=CL3.0")
times = zeros((40, 3), uint64)
run("measure", 40, 20, times)
expect(times[:, 0] > 0, True)
expect(times[:, 1:] > times[:, :-1], True)
*/
kernel void measure(global ulong *times) {
    times += 3 * get_global_id(0);
    times[0] = clock_read_device();
    barrier(CLK_GLOBAL_MEM_FENCE);
    uint2 halves = clock_read_hilo_device();
    times[1] = upsample(halves.hi, halves.lo);
    barrier(CLK_GLOBAL_MEM_FENCE);
    times[2] = clock_read_device();
}
