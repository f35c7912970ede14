// Pipes, used by work-items, sub-groups and groups.
/* test
build("-cl-std=CL3.0")
channel = cl.Pipe(context, cl.mem_flags.READ_WRITE, 8, 100, ())
status, out, counts = zeros(120, int32), zeros((120, 2), int32), zeros(2, int32)
run("write_each", 120, None, channel, status)
expect(sort(status), [-1] * 20 + [0] * 100, what="a full pipe refuses")
run("count", 1, 1, channel, counts)
expect(counts, [100, 100])
run("read_by_group", 120, 30, channel, out)
expect(sort(out[:, 0] == -1), [0] * 90 + [1] * 30, what="the last group finds too few")

# These wrap around the end of the ring.
run("write_by_sub_group", 60, 30, channel)
rest = zeros((120, 2), int32)
run("read_each", 120, None, channel, rest)
packets = concatenate([out, rest])
packets = packets[packets[:, 0] >= 0]
expect(sort(packets[:, 0]), [*flatnonzero(status == 0), *range(1000, 1060)])
expect(packets[:, 1], -packets[:, 0])
*/
kernel void write_each(write_only pipe int2 channel, global int *status) {
    int i = get_global_id(0);
    int2 packet = (int2)(i, -i);
    status[i] = write_pipe(channel, &packet);
}

kernel void read_each(read_only pipe int2 channel, global int2 *out) {
    if (read_pipe(channel, out + get_global_id(0)))
        out[get_global_id(0)] = -1;
}

kernel void write_by_sub_group(write_only pipe int2 channel) {
    int2 packet = (1000 + (int)get_global_id(0)) * (int2)(1, -1);
    reserve_id_t reservation = sub_group_reserve_write_pipe(channel, get_sub_group_size());
    write_pipe(channel, reservation, get_sub_group_local_id(), &packet);
    sub_group_commit_write_pipe(channel, reservation);
}

kernel void read_by_group(read_only pipe int2 channel, global int2 *out) {
    int2 packet = -1;
    reserve_id_t reservation = work_group_reserve_read_pipe(channel, get_local_size(0));
    if (is_valid_reserve_id(reservation)) {
        read_pipe(channel, reservation, get_local_id(0), &packet);
        work_group_commit_read_pipe(channel, reservation);
    }
    out[get_global_id(0)] = packet;
}

kernel void count(read_only pipe int2 channel, global int2 *counts) {
    *counts = (int2)(get_pipe_num_packets(channel), get_pipe_max_packets(channel));
}
