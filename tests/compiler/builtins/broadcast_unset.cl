// One work-item reserves room for all. The others pass a variable that they never set.
/* test
for options in "", "-cl-opt-disable":
    build(f"-cl-std=CL3.0 {options}")
    for name in "by_sub_group", "through_helper", "by_group":
        places, total = zeros(128, int32), zeros(1, int32)
        run(name, 128, 64, places, total)
        expect(total, 128)
        expect(sort(places), arange(128))
*/
kernel void by_sub_group(global int *places, global int *total) {
    int start;
    if (get_sub_group_local_id() == 0)
        start = atomic_add(total, get_sub_group_size());
    places[get_global_id(0)] = sub_group_broadcast(start, 0) + get_sub_group_local_id();
}

int from_first(int value) {
    return sub_group_shuffle(value, 0);
}

kernel void through_helper(global int *places, global int *total) {
    int start;
    if (sub_group_elect())
        start = atomic_add(total, get_sub_group_size());
    places[get_global_id(0)] = from_first(start) + get_sub_group_local_id();
}

kernel void by_group(global int *places, global int *total) {
    int start;
    if (get_local_id(0) == 0)
        start = atomic_add(total, get_local_size(0));
    places[get_global_id(0)] = work_group_broadcast(start, 0) + get_local_id(0);
}
